// The MCP connection to `airlock serve`. Nothing here knows about DSH.

import { randomUUID } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import manifest from '../package.json' with { type: 'json' }

/** @import { CallToolResult, ElicitRequest, ElicitResult, Tool } from '@modelcontextprotocol/sdk/types.js' */
/**
 * Throws if nobody can be asked.
 * @typedef {(question: string, signal: AbortSignal) => Promise<ElicitResult['action']>} Ask
 */
/** @typedef {{ client: Client, tools: Tool[], guidance: string }} Session */

/** The longest delay that a timer takes. The shim keeps the real deadlines, and stops them while a person decides. */
export const noLimit = 2 ** 31 - 1

const binary = fileURLToPath(new URL(`../bin/airlock${process.platform === 'win32' ? '.exe' : ''}`, import.meta.url))
const callKey = 'airlock/call'
const startTimeoutMs = 30_000
const maxStderrChars = 2000

// The largest maxBodyChars, as text and as structured content, with every character escaped.
const maxMessageBytes = 128 << 20

/** A failed call. Its message is `CODE: what happened`, then a line with the likely fix. */
export class Failure extends Error {
  code = /^[A-Z_]+(?=: )/.exec(this.message)?.[0] ?? 'WEB_PROVIDER_ERROR'
}

/** One `airlock serve` process, started when first needed and again if it has died. Calls may overlap. */
export class Shim {
  /** @type {Promise<Session> | undefined} */
  #session
  /** @type {Client | undefined} */
  #client
  /** @type {Map<unknown, Ask>} Who answers the questions of each call in progress. */
  #askers = new Map()
  #closed = false
  #stderr = ''
  #settings

  /** @param {unknown} settings The shim validates them. */
  constructor(settings) {
    this.#settings = JSON.stringify(settings)
  }

  /** Starts the process unless it is running. */
  async connect() {
    if (this.#closed) throw new Failure('WEB_ABORTED: Airlock was unloaded')
    return (this.#session ??= this.#start())
  }

  /**
   * Calls a tool once: a call that the process did not survive may have had its effect, so it is not repeated.
   * @param {string} name
   * @param {unknown} args
   * @param {{ signal?: AbortSignal, ask?: Ask }} caller
   */
  async call(name, args, { signal, ask }) {
    const { client } = await this.connect()
    const token = randomUUID()
    const request = { name, arguments: /** @type {Record<string, unknown>} */ (args), _meta: { [callKey]: token } }
    if (ask) this.#askers.set(token, ask)
    const result = /** @type {CallToolResult} */ (
      await client
        .callTool(request, undefined, { signal, timeout: noLimit })
        .catch((cause) => Promise.reject(this.#explainCall(cause, client, signal)))
        .finally(() => this.#askers.delete(token))
    )
    const text = result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')
    if (result.isError) throw new Failure(text)
    return { text, facts: result.structuredContent, image: result.content.find((block) => block.type === 'image') }
  }

  /** Ends the process for good. */
  async close() {
    this.#closed = true
    await this.#client?.close()
  }

  /** @returns {Promise<Session>} */
  async #start() {
    const transport = new StdioClientTransport({
      command: binary,
      args: ['serve'],
      // By default the SDK drops the proxy variables, DISPLAY and DSH_HOME.
      env: { ...process.env, AIRLOCK_SETTINGS: this.#settings },
      stderr: 'pipe',
      maxBufferSize: maxMessageBytes,
    })
    this.#stderr = ''
    transport.stderr?.on('data', (chunk) => (this.#stderr = (this.#stderr + chunk).slice(0, maxStderrChars)))

    const capabilities = { elicitation: { form: {} } }
    const client = new Client({ name: manifest.name, version: manifest.version }, { capabilities })
    client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => this.#answer(params, signal))
    this.#client = client
    try {
      await client.connect(transport, { timeout: startTimeoutMs })
      const { tools } = await client.listTools(undefined, { timeout: startTimeoutMs })
      client.onclose = () => (this.#session = undefined)
      return { client, tools, guidance: client.getInstructions() ?? '' }
    } catch (cause) {
      await client.close()
      this.#session = undefined
      throw this.#explainStart(cause)
    }
  }

  /**
   * @param {ElicitRequest['params']} question
   * @param {AbortSignal} signal Aborts when the shim withdraws the question, or dies.
   * @returns {Promise<ElicitResult>}
   */
  async #answer(question, signal) {
    const ask = this.#askers.get(question._meta?.[callKey])
    if (!ask) throw new Error('this call has nobody to ask')
    const action = await ask(question.message, signal)
    return action === 'accept' ? { action, content: {} } : { action }
  }

  /** @param {unknown} cause */
  #explainStart(cause) {
    const said = this.#stderr.trim()
    if (said.startsWith('INVALID_ARGS: ')) return new Failure(said)
    return new Failure(
      `WEB_PROVIDER_ERROR: ${binary} did not start: ${said || cause}\n` +
        `Install the dsh-airlock package for ${process.platform}-${process.arch} again with \`dsh plugin add\`.`,
      { cause },
    )
  }

  /**
   * @param {unknown} cause
   * @param {Client} client
   * @param {AbortSignal} [signal]
   */
  #explainCall(cause, client, signal) {
    if (signal?.aborted) return new Failure('WEB_ABORTED: the call was cancelled', { cause })
    if (client.transport) return new Failure(`WEB_PROVIDER_ERROR: ${cause}`, { cause })
    const [lastWords] = this.#stderr.split('\n')
    return new Failure(
      `WEB_PROVIDER_ERROR: the airlock process ended during the call${lastWords && `: ${lastWords}`}\n` +
        'The next call starts a new one. Before repeating a write, check whether it took effect.',
      { cause },
    )
  }
}
