// How the bundle tells the user of trouble: on standard error, since DSH prints no plugin's log.

export const contested = 'If another plugin has that name, remove it with `dsh plugin --profile PROFILE remove PLUGIN`.'

/**
 * @param {string} consequence
 * @param {string} cause
 * @param {string} [hint]
 */
export function report(consequence, cause, hint) {
  console.error(`dsh-airlock ${consequence}: ${cause}${hint ? `\n${hint}` : ''}`)
}

/**
 * Runs step, and reports its failure.
 * @template T
 * @param {string} consequence
 * @param {() => T | Promise<T>} step
 * @param {string} [hint]
 */
export async function attempt(consequence, step, hint) {
  try {
    return await step()
  } catch (error) {
    report(consequence, error instanceof Error ? error.message : String(error), hint)
    return undefined
  }
}
