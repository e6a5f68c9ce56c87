// Airlock's part of the system prompt.

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { AssembledSection } from '@deepseek-ai/dsh-system-prompt' */

// Just after the guidance of DSH's own web tools.
const guidance = { name: 'airlock', order: 112 }

// In code mode DSH copies each tool's description into the second of these.
const sectionsWithOurText = [guidance.name, 'tools:sdk']

/**
 * DSH takes `{{x}}` in the prompt for a variable and fails the turn if it knows none, yet the shim
 * describes placeholders in that very form. A variable's value is the one way to write the braces.
 * @param {Context} ctx
 * @param {string} text
 */
export function addGuidance(ctx, text) {
  ctx.systemPrompt.variable('airlock_braces', () => '{{')
  ctx.on('system-prompt/assemble', async (_assembly, _context, next) => {
    const assembly = await next()
    return { ...assembly, sections: assembly.sections.map(keepBraces) }
  })
  ctx.systemPrompt.section({ ...guidance, text })
}

/** @param {AssembledSection & { interpolate?: boolean }} section Later versions of DSH mark literal sections. */
function keepBraces(section) {
  if (section.interpolate === false || !sectionsWithOurText.includes(section.name)) return section
  return { ...section, text: section.text.replaceAll('{{', '{{airlock_braces}}') }
}
