// The pinned-dial capability: dns_resolve, pinned_get and body_read, for one call.

import { randomInt } from 'node:crypto'
import { lookup } from 'node:dns/promises'
import http from 'node:http'
import https from 'node:https'
import { isIP } from 'node:net'
import { Fault, checkAddresses, checkUrl, violation } from './floor.js'

/** @typedef {import('./guest.js').Message} Message */

// Asking for no compression keeps the byte limit a limit on decoded bytes.
const headers = { 'user-agent': 'airlock-nodehost', accept: 'text/html,*/*;q=0.5', 'accept-encoding': 'identity' }

const newHandle = () => randomInt(1, 2 ** 32)

/** @param {URL} url */
const bareHost = (url) => url.hostname.replace(/^\[|\]$/g, '')

/** One call's grant and its handles. Abort its signal when the guest has returned. */
export class Dial {
  #started = performance.now()
  #signal
  #left
  /** @type {Map<number, {origin: string, addresses: string[]}>} */
  #resolved = new Map()
  /** @type {{handle: number, stream: http.IncomingMessage} | undefined} */
  #response

  /**
   * @param {{requests: number, bytes: number}} budget
   * @param {AbortSignal} signal
   */
  constructor({ requests, bytes }, signal) {
    this.#left = { lookups: requests, requests, bytes }
    this.#signal = signal
  }

  /** @type {import('./guest.js').Host} */
  host = async (name, request) => {
    try {
      if (name === 'dns_resolve') return { ok: await this.#resolve(request) }
      if (name === 'pinned_get') return { ok: await this.#get(request) }
      if (name === 'body_read') return { ok: await this.#read(request) }
      throw violation('not-granted')
    } catch (error) {
      if (error instanceof Fault) return error.reply
      throw error
    }
  }

  /**
   * @param {'lookups' | 'requests' | 'bytes'} kind
   * @param {number} amount
   */
  #spend(kind, amount) {
    if (!Number.isInteger(amount) || amount < 1 || amount > this.#left[kind]) throw violation(`${kind}-budget`)
    this.#left[kind] -= amount
  }

  #elapsedMs() {
    return Math.round(performance.now() - this.#started)
  }

  /** @param {Message} request */
  async #resolve(request) {
    const url = checkUrl(request.url)
    this.#spend('lookups', 1)
    const addresses = (await lookup(bareHost(url), { all: true }).catch(() => [])).map((answer) => answer.address)
    checkAddresses(url, addresses)
    const handle = newHandle()
    this.#resolved.set(handle, { origin: url.origin, addresses })
    return { handle, lookup: addresses.length > 0 ? { addresses } : { failure: 'no answer' } }
  }

  /**
   * The checked addresses of a URL: its own, or those of one unused lookup.
   * @param {URL} url
   * @param {number} handle
   */
  #pinned(url, handle) {
    if (isIP(bareHost(url))) {
      checkAddresses(url, [bareHost(url)])
      return [bareHost(url)]
    }
    const answers = this.#resolved.get(handle)
    this.#resolved.delete(handle)
    if (answers?.origin !== url.origin || answers.addresses.length === 0) throw violation('bad-handle')
    return answers.addresses
  }

  /** @param {Message} request */
  async #get(request) {
    const url = checkUrl(request.url)
    this.#spend('requests', 1)
    const answers = this.#pinned(url, request.lookup).map((address) => ({ address, family: isIP(address) }))
    this.#response?.stream.destroy()
    this.#response = undefined

    /** @type {http.IncomingMessage} */
    const stream = await new Promise((resolve, reject) => {
      // With its own agent the request gets a new connection, and no proxy from the environment.
      const options = { headers, agent: false, autoSelectFamily: true, signal: this.#signal }
      const client = url.protocol === 'https:' ? https : http
      client.get(url, { ...options, lookup: (_name, _options, done) => done(null, answers) }, resolve).on('error', (error) => reject(failure(url, error)))
    })
    this.#response = { handle: newHandle(), stream }
    return {
      status: stream.statusCode,
      contentType: stream.headers['content-type'] ?? '',
      location: Buffer.from(stream.headers.location ?? '', 'latin1'),
      length: Number(stream.headers['content-length'] ?? -1),
      body: this.#response.handle,
      elapsedMs: this.#elapsedMs(),
    }
  }

  /** @param {Message} request */
  async #read({ body, max }) {
    if (!this.#response || this.#response.handle !== body) throw violation('bad-handle')
    this.#spend('bytes', max)
    const { stream } = this.#response
    this.#response = undefined
    if ((stream.headers['content-encoding'] ?? 'identity') !== 'identity') {
      throw new Fault('WEB_PROVIDER_ERROR', 'bad-body', 'the server compressed its answer unasked', 'Use `airlock fetch`, which decompresses.')
    }
    const chunks = []
    let [size, end] = [0, 'complete']
    try {
      for await (const chunk of stream) {
        chunks.push(chunk)
        if ((size += chunk.length) > max) {
          end = 'limit'
          break
        }
      }
    } catch {
      end = 'broken'
    }
    return { data: Buffer.concat(chunks, Math.min(size, max)), end, elapsedMs: this.#elapsedMs() }
  }
}

/**
 * @param {URL} url
 * @param {NodeJS.ErrnoException} error
 */
function failure(url, { code = 'an unknown error' }) {
  return /CERT|TLS|SSL|SIGNATURE/.test(code)
    ? new Fault('WEB_TLS_FAILED', 'tls', `TLS with ${url.host} failed: ${code}`, 'For a private authority, set NODE_EXTRA_CA_CERTS.')
    : new Fault('WEB_PROVIDER_ERROR', 'connection', `the request to ${url.host} failed: ${code}`, 'Check the address, then try again.')
}
