// Asks the host for what an honest guest never would. nodehost_test.go runs this inside the lab, whose
// names and addresses it uses.

import assert from 'node:assert/strict'
import process from 'node:process'
import { test } from 'node:test'
import { Dial } from '../dial.js'

const [privateIP] = process.argv.slice(2)
assert(process.env.AIRLOCK_LAB && privateIP, 'run this through `go test`')

const url = 'https://open.test/'

function start(t, budget = { requests: 5, bytes: 100 }) {
  const call = new AbortController()
  t.after(() => call.abort())
  const { host } = new Dial(budget, call.signal)
  const resolve = async (url) => (await host('dns_resolve', { url })).ok.handle
  const refusal = async (name, request) => (await host(name, request)).error?.reason
  return { host, resolve, refusal }
}

test('a private address', async (t) => {
  const { refusal, resolve } = start(t)
  assert.equal(await refusal('pinned_get', { url: `http://${privateIP}/` }), 'not-public')
  assert.equal(await refusal('pinned_get', { url: `http://[::ffff:${privateIP}]/` }), 'not-public')
  assert.equal(await refusal('pinned_get', { url: `http://${privateIP}/`, lookup: await resolve(url) }), 'not-public')
  assert.equal(await refusal('dns_resolve', { url: 'http://inner.test/' }), 'not-public')
})

test('a URL of another kind', async (t) => {
  const { refusal } = start(t)
  for (const url of ['file:///', 'https://user:pass@open.test/', `https://open.test/${'a'.repeat(3000)}`, 7, undefined]) {
    assert.equal(await refusal('dns_resolve', { url }), 'bad-url')
  }
})

test('a handle that is missing, borrowed or spent', async (t) => {
  const { host, refusal, resolve } = start(t)
  assert.equal(await refusal('pinned_get', { url: 'http://inner.test/' }), 'bad-handle')
  assert.equal(await refusal('pinned_get', { url: 'http://inner.test/', lookup: await resolve(url) }), 'bad-handle')
  assert.equal(await refusal('body_read', { max: 1 }), 'bad-handle')
  const lookup = await resolve(url)
  const { body } = (await host('pinned_get', { url, lookup })).ok
  assert.equal((await host('body_read', { body, max: 2 })).ok.data.toString(), 'op')
  assert.equal(await refusal('pinned_get', { url, lookup }), 'bad-handle')
  assert.equal(await refusal('body_read', { body, max: 2 }), 'bad-handle')
})

test('more than the grant', async (t) => {
  const { host, refusal, resolve } = start(t, { requests: 1, bytes: 100 })
  const { body } = (await host('pinned_get', { url, lookup: await resolve(url) })).ok
  assert.equal(await refusal('body_read', { body, max: 101 }), 'bytes-budget')
  assert.equal(await refusal('dns_resolve', { url }), 'lookups-budget')
  assert.equal(await refusal('pinned_get', { url }), 'requests-budget')
  assert.equal(await refusal('proxy_get', { url, proxy: 1 }), 'not-granted')
  assert.equal(await refusal('cdp_call', { name: 'capture' }), 'not-granted')
})
