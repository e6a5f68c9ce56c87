// The shapes in which later versions of DSH hold their patches.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { formerSettings } from '../../../host/dsh/lib/former.js'

const folded = [{ insert: [{ id: 'airlock', name: 'dsh-airlock' }] }]
const context = (profile) => ({
  get: (name) => (name === 'profileContext' ? profile : undefined),
  fiber: { entry: { parent: { tree: { ctx: { fiber: { config: { patches: folded } } } } } } },
})

test('the originals are read where DSH offers them', async () => {
  const profile = { dir: 'profile' }
  const config = { denyHosts: ['denied.test'] }
  const readProfilePatches = (_name, given) => (given === profile ? [{ id: 'safe-web-fetch', config }] : [])
  assert.equal(await formerSettings(context(profile), { import: async () => ({ readProfilePatches }) }), config)
})

for (const [name, profile] of Object.entries({ 'only folded patches': undefined, 'no readProfilePatches': {} })) {
  test(`with ${name}, the loss is announced`, async (t) => {
    const printed = t.mock.method(console, 'error', () => {})
    assert.equal(await formerSettings(context(profile), { import: async () => ({}) }), undefined)
    assert.match(printed.mock.calls[0].arguments[0], /safe-web-fetch row.*denyHosts/)
  })
}
