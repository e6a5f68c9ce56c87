// Runs one export of airlock.wasm on a fresh instance. It grants nothing: each call brings its host functions.

import { readFile } from 'node:fs/promises'
import { setFlagsFromString } from 'node:v8'
import { createPlugin } from '@extism/extism'
import { decode, encode } from '@msgpack/msgpack'

/** @typedef {Record<string, any>} Message */
/** @typedef {(name: string, request: Message) => Message | Promise<Message>} Host gives a function's reply, or throws to stop the guest */

export const maxResponseBytes = 5_000_000

const abiVersion = 1
const hostFunctions = ['dns_resolve', 'pinned_get', 'proxy_get', 'proxy_ping', 'body_read', 'cdp_call', 'cdp_events']
const maxRequestBytes = 1 << 20
const memoryLimit = (96 << 20) + 32 * maxResponseBytes

/** Compiles the module that `go generate ./wasm` builds. */
export async function loadGuest() {
  // The SDK has no memory limit of its own.
  setFlagsFromString(`--wasm-max-mem-pages=${memoryLimit >> 16}`)
  return WebAssembly.compile(await readFile(new URL('../../wasm/airlock.wasm', import.meta.url)))
}

/**
 * The decoder allocates what a length claims, so no collection may claim more than the ABI allows.
 * @param {Uint8Array} bytes
 */
function fromGuest(bytes) {
  return /** @type {Message} */ (decode(bytes, { maxArrayLength: 1 << 16, maxMapLength: 1 << 16, maxExtLength: 0 }))
}

/**
 * @param {WebAssembly.Module} module
 * @param {string} name the export
 * @param {Message} input
 * @param {Host} host
 * @param {AbortSignal} signal ends the call, even if the guest spins
 * @returns {Promise<Message>} the guest's Output
 */
export async function callGuest(module, name, input, host, signal) {
  /** @type {Promise<never>} */
  const aborted = new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
  aborted.catch(() => {}) // it may come when nothing waits for it

  /** @param {string} hostFunction */
  const serve = (hostFunction) => async (/** @type {import('@extism/extism').CallContext} */ context, /** @type {bigint} */ offset) => {
    const request = context.read(offset)?.bytes()
    if (!request || request.length > maxRequestBytes) throw new Error(`the guest's request to ${hostFunction} is missing or too long`)
    const reply = await Promise.race([host(hostFunction, fromGuest(request)), aborted])
    return context.store(encode(reply))
  }

  const plugin = await createPlugin(
    { wasm: [{ module }] },
    {
      useWasi: true,
      enableWasiOutput: false,
      runInWorker: true, // host functions can be async only there, and a worker can be ended
      sharedArrayBufferSize: maxResponseBytes + (1 << 16), // a whole body crosses in one piece
      functions: { 'extism:host/user': Object.fromEntries(hostFunctions.map((each) => [each, serve(each)])) },
    },
  )
  try {
    const bytes = (await Promise.race([plugin.call(name, encode(input)), aborted]))?.bytes()
    const output = bytes?.length ? fromGuest(bytes) : undefined
    if (output?.abi !== abiVersion) throw new Error(`the guest gave no answer of ABI version ${abiVersion}`)
    return output
  } finally {
    await plugin.close()
  }
}
