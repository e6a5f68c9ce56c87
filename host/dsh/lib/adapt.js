// Presents the shim's tools in DSH's two shapes: a fetch provider and a plain tool.

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { JsonSchemaNode, ToolDefinition, ToolRunContext } from '@deepseek-ai/dsh-tools' */
/** @import {} from '@deepseek-ai/dsh-user-approval' */
/** @import { WebFetchProvider, WebFetchResult } from '@deepseek-ai/dsh-web' */
/** @import { Tool } from '@modelcontextprotocol/sdk/types.js' */
/** @import { Ask, Shim } from './shim.js' */

/** The shim's tool that backs DSH's own tool of the same name. */
export const providerTool = 'web_fetch'

/**
 * @param {Shim['call']} call
 * @returns {WebFetchProvider}
 */
export function fetchProvider(call) {
  return {
    id: 'safe-http',
    // Even with no shim running: a call then says what is wrong, and DSH's "unavailable" would not.
    available: () => true,
    async fetch(request, signal) {
      const { facts } = await call(providerTool, { url: request.url }, { signal })
      const { url, statusCode, body, truncated, note } = /** @type {WebFetchResult & { note?: string }} */ (/** @type {unknown} */ (facts))
      return { url, statusCode, truncated, body: { kind: body.kind, content: withNote(body, note) } }
    },
  }
}

/**
 * DSH shows the model only the body, so the note travels in it.
 * @param {WebFetchResult['body']} body
 * @param {string} [note]
 */
function withNote({ kind, content }, note) {
  if (!note) return content
  if (kind === 'text') return `${content}\n\n${note}`
  // HTML may be cut inside a script or a comment, where DSH's converter would drop whatever follows.
  return `<p>${note.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</p>${content}`
}

/**
 * The tool's value is the structured result with `text` added: the model reads the text, and
 * programs in DSH's code mode get the facts too.
 * @param {Context} ctx
 * @param {Tool} tool
 * @param {Shim['call']} call
 * @returns {ToolDefinition}
 */
export function toolDefinition(ctx, tool, call) {
  const properties = /** @type {Record<string, JsonSchemaNode>} */ (tool.outputSchema?.properties)
  return {
    name: tool.name,
    description: tool.description ?? '',
    parameters: tool.inputSchema,
    output: {
      schema: { type: 'object', properties: { ...properties, text: { type: 'string' } }, required: ['text'] },
      render: (_args, value) => [{ type: 'text', text: /** @type {{ text: string }} */ (value).text }],
    },
    isConcurrencySafe: () => tool.annotations?.readOnlyHint === true,
    async execute(args, exec) {
      const { text, facts } = await call(tool.name, args, { signal: exec.signal, ask: asker(ctx, exec) })
      return { ...facts, text }
    },
  }
}

/**
 * Puts the questions of one call to DSH's approval service, in that call's name.
 * @param {Context} ctx
 * @param {ToolRunContext} exec
 * @returns {Ask}
 */
function asker(ctx, { agent, name: toolName, callId, signal: cancelled }) {
  return async (reason, withdrawn) => {
    const signal = AbortSignal.any([cancelled, withdrawn])
    const outcome = agent && (await ctx.get('approval')?.request({ agent, toolName, callId, reason, signal }))
    switch (outcome) {
      case 'allowed-once':
        return 'accept'
      case 'rejected':
        return 'decline'
      case 'cancelled':
        return 'cancel'
      default:
        throw new Error('DSH has nobody to ask')
    }
  }
}
