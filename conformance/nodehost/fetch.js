// Fetches one public page through airlock.wasm: node fetch.js URL [TIMEOUT_MS]

import { Dial } from './dial.js'
import { maxUrlLength } from './floor.js'
import { callGuest, loadGuest, maxResponseBytes } from './guest.js'

const maxRedirects = 5

const [url, timeoutMs = '30000'] = process.argv.slice(2)
if (!url || !/^[1-9]\d{0,8}$/.test(timeoutMs)) {
  console.error('usage: node fetch.js URL [TIMEOUT_MS]')
  process.exit(2)
}

const module = await loadGuest()
const call = new AbortController()
const timer = setTimeout(() => call.abort(), Number(timeoutMs))
const input = {
  url,
  network: { policy: { maxUrlLength, proxyDns: 'check', fakeIp: 'deny' } },
  redirects: 'any',
  maxRedirects,
  maxBytes: maxResponseBytes,
  format: 'main',
  maxChars: 100_000,
}
const dial = new Dial({ requests: maxRedirects + 1, bytes: maxResponseBytes }, call.signal)
const { error, text, page } = await callGuest(module, 'fetch', input, dial.host, call.signal).catch(
  /** @returns {import('./guest.js').Message} */
  (cause) => ({
    error: call.signal.aborted
      ? { code: 'WEB_FETCH_TIMEOUT', message: `no result after ${timeoutMs}ms`, hint: 'Try again, or allow more time.' }
      : { code: 'GUEST_FAILED', message: cause.message, hint: 'Build the guest again with `go generate ./wasm`.' },
  }),
)
clearTimeout(timer)
call.abort() // closes what the guest left open

/**
 * A page must not be able to drive the terminal.
 * @param {string[]} lines
 */
const printable = (lines) => lines.filter(Boolean).join('\n').replace(/(?![\n\t])\p{Cc}/gu, '')

if (error) {
  console.error(printable([`${error.code}: ${error.message}`, error.hint]))
  process.exitCode = 1
} else {
  console.log(printable([text, page.body, page.note]))
}
