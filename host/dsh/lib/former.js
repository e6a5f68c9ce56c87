// The settings that the user's patch still addresses to dsh-safe-web-fetch. DSH skips a patch whose
// row is gone without a word, and a deny list must not lapse because its owner switched plugins.

import { attempt } from './report.js'

/** @import { Context } from '@deepseek-ai/cordis' */
/** @typedef {{ id?: string, config?: object }} Patch */

/**
 * @param {Context} ctx
 * @param {Context['loader']} loader
 */
export async function formerSettings(ctx, loader) {
  const patches = await attempt(
    'cannot look for a safe-web-fetch row, so its denyHosts and other settings do not apply',
    () => readPatches(ctx, loader),
    'If your patch has such a row, move its config to the airlock row.',
  )
  return patches?.findLast((patch) => patch.id === 'safe-web-fetch' && patch.config)?.config
}

/**
 * @param {Context} ctx
 * @param {Context['loader']} loader
 * @returns {Promise<Patch[]>} The patches as they were written.
 */
async function readPatches(ctx, loader) {
  const profile = ctx.get('profileContext')
  if (profile) {
    const boot = await loader.import('@deepseek-ai/dsh-app-boot')
    return boot.readProfilePatches('dsh', profile)
  }
  // Versions with no profileContext have no public way to the patches.
  /** @type {Patch[]} */
  const patches = ctx.fiber.entry?.parent.tree.ctx.fiber.config?.patches ?? []
  // This bundle's own patch addresses a row, so a list in which none does is not the original.
  if (!patches.some((patch) => patch.id)) throw new Error('this version of DSH does not show its patches')
  return patches
}
