// Plays the vectors of one file (see docs/abi.md) and prints what the guest did in each, as JSON:
// node vectors.js FILE. The tests in ../vectors judge it, as they judge the Go host.

import { readFile } from 'node:fs/promises'
import { callGuest, loadGuest } from './guest.js'

/** @typedef {import('./guest.js').Message} Message */

/**
 * Turns a vector's notation into the value to send.
 * @param {any} value
 * @returns {any}
 */
function literal(value) {
  if (Array.isArray(value)) return value.map(literal)
  if (value === null || typeof value !== 'object') return value
  if ('$base64' in value) return Buffer.from(value.$base64, 'base64')
  if ('$utf8' in value) return Buffer.from(literal(value.$utf8))
  if ('$json' in value) return JSON.stringify(value.$json)
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, literal(member)]))
}

/**
 * @param {WebAssembly.Module} module
 * @param {Message} file
 * @param {Message} vector
 */
async function play(module, file, vector) {
  /** @type {Message[]} */
  const calls = []
  /** @type {import('./guest.js').Host} */
  const host = (name, request) => {
    const step = vector.calls[calls.length]
    calls.push({ function: name, request })
    if (step?.function !== name) throw new Error(`call ${calls.length}, to ${name}, is not in the script`)
    return literal(step.reply)
  }
  try {
    const input = literal({ ...file.input, ...vector.input })
    return { calls, output: await callGuest(module, file.export, input, host, AbortSignal.timeout(60_000)) }
  } catch (error) {
    return { calls, failure: String(error) }
  }
}

const module = await loadGuest()
const file = JSON.parse(await readFile(process.argv[2], 'utf8'))
const transcripts = []
for (const vector of file.vectors) transcripts.push(await play(module, file, vector))
console.log(JSON.stringify(transcripts))
