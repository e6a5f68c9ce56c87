// The JavaScript client, pinned to revision 2026-07-28. pinned_test.go runs it with the binary and an authorised site.
import assert from 'node:assert/strict'
import { createRequire } from 'node:module'

const require = createRequire(`${process.env.AIRLOCK_DEV}/clients/`)
const { Client } = require('@modelcontextprotocol/client')
const { StdioClientTransport } = require('@modelcontextprotocol/client/stdio')
const [command, site] = process.argv.slice(2)

const client = new Client(
  { name: 'pinned', version: '1' },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: '2026-07-28' } } },
)
const questions = []
client.setRequestHandler('elicitation/create', ({ params }) => {
  questions.push(params.message)
  return { action: 'accept', content: { approve: true } }
})
await client.connect(new StdioClientTransport({ command, args: ['serve'], env: process.env }))
assert.equal(client.getNegotiatedProtocolVersion(), '2026-07-28')

const { tools } = await client.listTools()
assert.ok(tools.some((tool) => tool.name === 'web_replay') && tools.every((tool) => tool.title))

const write = (text) => ({
  name: 'web_replay',
  arguments: { site, endpoint: 'POST /api/notes', add: true, body: { text }, allowWrite: true },
})
assert.ok(!(await client.callTool(write('approved'))).isError)
assert.match(questions.join(), /text: "?approved/)

const { requestState, inputRequests } = await client.callTool(write('by hand'), { allowInputRequired: true })
const inputResponses = { [Object.keys(inputRequests)[0]]: { action: 'accept' } }
const answer = async (text, state) =>
  (await client.callTool({ ...write(text), inputResponses, requestState: state })).content[0].text
const refused = /^APPROVAL_REQUIRED: the answer is refused/
assert.match(await answer('by hand', `A${requestState}`), refused)
assert.match(await answer('never asked', undefined), refused)
assert.match(await answer('another value', requestState), refused)
assert.doesNotMatch(await answer('by hand', requestState), refused)
assert.match(await answer('by hand', requestState), refused)
await client.close()
