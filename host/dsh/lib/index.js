// The DSH plugin. It holds no policy and defines no tool: both are the shim's.

import { providerTool, toolDefinition } from './adapt.js'
import { formerSettings } from './former.js'
import { addGuidance } from './prompt.js'
import { backWebFetch } from './provider.js'
import { attempt, contested } from './report.js'
import { Failure, noLimit, Shim } from './shim.js'

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import {} from '@deepseek-ai/cordis-plugin-loader' */
/** @import { Session } from './shim.js' */

export const name = 'airlock'
export const inject = ['web', 'tools', 'systemPrompt']

/**
 * A throw here would stop all of DSH, so every failure is reported instead.
 * @param {Context} ctx
 * @param {object} [config] The row's settings.
 */
export async function apply(ctx, config) {
  await attempt('could not load', async () => {
    // Modules that come through the loader are the running DSH's own, however this package was installed.
    const loader = /** @type {Context['loader']} */ (ctx.get('loader'))

    // The provider and code mode need the structured results, whatever config.yaml says for other clients.
    const shim = new Shim({ ...(await formerSettings(ctx, loader)), ...config, results: 'both' })
    ctx.effect(() => () => shim.close())

    const [web, toolWeb, session] = await Promise.all([
      loader.import('@deepseek-ai/dsh-web'),
      loader.import('@deepseek-ai/dsh-tool-web'),
      attempt('is not running', () => shim.connect()),
    ])

    // Registering last leaves a contested name with the other plugin, which would throw on losing it.
    // The loader waits for this function, so this function must not wait for the loader.
    loader.await().then(
      () => register(ctx, shim, session, { WebError: web.WebError, toolWeb }),
      () => {}, // DSH reports its own failure to boot.
    )
  })
}

/**
 * @param {Context} ctx
 * @param {Shim} shim
 * @param {Session | undefined} session Absent if the shim did not start.
 * @param {object} dsh
 * @param {typeof import('@deepseek-ai/dsh-web').WebError} dsh.WebError
 * @param {typeof import('@deepseek-ai/dsh-tool-web')} dsh.toolWeb
 */
function register(ctx, shim, session, { WebError, toolWeb }) {
  let offered = false

  /** @param {Session} session */
  function offer({ tools, guidance }) {
    if (offered) return
    offered = true
    attempt('left out its guidance', () => addGuidance(ctx, guidance))
    for (const tool of tools.filter((tool) => tool.name !== providerTool)) {
      attempt(`left out ${tool.name}`, () => ctx.tools.register(toolDefinition(ctx, tool, call)), contested)
    }
  }

  /** @type {Shim['call']} */
  async function call(...args) {
    try {
      // If the shim did not start with DSH, its tools appear once it does.
      offer(await shim.connect())
      return await shim.call(...args)
    } catch (cause) {
      throw cause instanceof Failure ? new WebError(cause.message, cause.code, { cause }) : cause
    }
  }

  backWebFetch(ctx, call)
  attempt(`left out ${providerTool}`, async () => {
    if (ctx.tools.get(providerTool)) return
    // DSH's own limits would override larger timeoutMs and maxBodyChars settings.
    await ctx.plugin(toolWeb, { search: false, fetch: true, fetchTimeoutMs: noLimit, fetchMaxOutputChars: noLimit })
  })
  if (session) offer(session)
}
