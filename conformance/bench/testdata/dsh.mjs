// DSH's own way from a URL to text. Each line of input is a request, and each line of output its answer.
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'

/** @type {{formatFetchOutput(result: object, maxOutputChars: number): string}} */
const { formatFetchOutput } = await import(pathToFileURL(process.argv[2]).href)

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {{url: string, sourceChars: number}} */
  const { url, sourceChars } = JSON.parse(line)
  const began = performance.now()
  const response = await fetch(url)
  const content = (await response.text()).slice(0, sourceChars)
  const result = { url, statusCode: response.status, body: { kind: 'html', content }, truncated: false }
  const text = formatFetchOutput(result, Number.MAX_SAFE_INTEGER)
  console.log(JSON.stringify({ ms: performance.now() - began, text }))
}
