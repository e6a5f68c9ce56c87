// Puts the shim behind DSH's own web_fetch, and says so where a fetch goes elsewhere.

import { AsyncLocalStorage } from 'node:async_hooks'
import { providerTool } from './adapt.js'
import { attempt, contested, report } from './report.js'

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { WebFetchProvider, WebFetchResult } from '@deepseek-ai/dsh-web' */
/** @import { Shim } from './shim.js' */
/** @typedef {WebFetchResult & { note?: string, title?: string, author?: string, published?: string }} Page */

const ownId = 'safe-http'
/** DSH's own provider, which the bundle's patch turns off. DSH's defaults and its settings page name it. */
const stockId = 'http'

const notBehind = `is not behind ${providerTool}`
const chooseAirlock = `Set \`fetchProvider: ${ownId}\` on the \`web\` row of the profile's cordis.patch.yml.`
const bypassNote =
  '[This fetch did not go through Airlock, so its address checks, host lists and audit log did not apply. ' +
  'Tell the user, and use net_fetch instead.]'

/** The web_fetch call in progress. @type {AsyncLocalStorage<{ served: boolean }>} */
const current = new AsyncLocalStorage()

/**
 * @param {Context} ctx
 * @param {Shim['call']} call
 */
export function backWebFetch(ctx, call) {
  /** @type {WebFetchProvider['fetch']} */
  async function fetch(request, signal) {
    const fetching = current.getStore()
    if (fetching) fetching.served = true
    const { facts } = await call(providerTool, { url: request.url }, { signal })
    const page = /** @type {Page} */ (/** @type {unknown} */ (facts))
    const { url, statusCode, truncated, body } = page
    return { url, statusCode, truncated, body: { kind: body.kind, content: content(page) } }
  }

  // Available even with no shim running: a call then says what is wrong, and DSH's "unavailable" would not.
  attempt(notBehind, () => ctx.web.registerFetchProvider({ id: ownId, available: () => true, fetch }), contested)
  attempt(
    notBehind,
    () => {
      const chosen = chosenProvider(ctx) ?? ownId
      // With no choice made, DSH wants exactly one provider to be available.
      const available = () => chosenProvider(ctx) === stockId
      if (chosen === stockId) ctx.web.registerFetchProvider({ id: stockId, available, fetch })
      else if (chosen !== ownId) throw new Error(`DSH is set to use the provider "${chosen}"`)
    },
    chooseAirlock,
  )
  announceBypass(ctx)
}

/**
 * @param {Context} ctx
 * @returns {string | undefined}
 */
function chosenProvider(ctx) {
  const row = [...(ctx.get('loader')?.entries() ?? [])].find((entry) => entry.options.id === 'web')
  return row?.options.config?.fetchProvider ?? process.env.DSH_WEB_FETCH_PROVIDER
}

/**
 * Settings change while DSH runs, and not every user sees standard error, so each result is checked.
 * @param {Context} ctx
 */
function announceBypass(ctx) {
  /** @type {Set<string>} */
  const bypassed = new Set()
  ctx.on('tools/execute', async (exec, next) => {
    if (exec.name !== providerTool) return next()
    const fetching = { served: false }
    const result = await current.run(fetching, next)
    if (fetching.served) return result
    if (!result.isError) bypassed.add(exec.callId)
    if (!result.isError || result.error.info?.code.startsWith('WEB_PROVIDER_')) {
      report(notBehind, 'a fetch did not reach Airlock', chooseAirlock)
    }
    return result
  })
  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    if (!bypassed.delete(exec.callId) || decision.kind !== 'accept' || 'value' in decision) return decision
    return { ...decision, content: [...(decision.content ?? result.content), { type: 'text', text: bypassNote }] }
  })
}

/**
 * DSH shows the model only the body, so the byline and the note travel in it.
 * @param {Page} page
 */
function content({ body, note, title, author, published }) {
  if (body.kind === 'text') {
    const byline = (author || published) && [title, author, published].filter(Boolean).join(' | ')
    return [byline, body.content, note].filter(Boolean).join('\n\n')
  }
  if (!note) return body.content
  // HTML may be cut inside a script or a comment, where DSH's converter would drop whatever follows.
  return `<p>${note.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</p>${body.content}`
}
