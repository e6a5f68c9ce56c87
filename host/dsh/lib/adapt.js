// Presents the shim's tools as DSH's, and its questions as DSH's approvals.

/** @import { Context } from '@deepseek-ai/cordis' */
/** @import { JsonSchemaNode, ToolDefinition, ToolRunContext } from '@deepseek-ai/dsh-tools' */
/** @import { ImageAttachmentRef } from '@deepseek-ai/dsh-attachment' */
/** @import {} from '@deepseek-ai/dsh-llm' */
/** @import {} from '@deepseek-ai/dsh-user-approval' */
/** @import { ImageContent, Tool } from '@modelcontextprotocol/sdk/types.js' */
/** @import { Ask, Shim } from './shim.js' */

/** The shim's tool that backs DSH's own tool of the same name. */
export const providerTool = 'web_fetch'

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
      render: (_args, value) => {
        const { text, attachment } = /** @type {{ text: string, attachment?: ImageAttachmentRef }} */ (
          /** @type {unknown} */ (value)
        )
        const words = /** @type {const} */ ({ type: 'text', text })
        return attachment ? [words, { type: 'image', attachment }] : [words]
      },
    },
    isConcurrencySafe: () => tool.annotations?.readOnlyHint === true,
    async execute(args, exec) {
      const { text, facts, image } = await call(tool.name, args, { signal: exec.signal, ask: asker(ctx, exec) })
      if (!image) return { ...facts, text }
      // The call's steps have been taken, so nothing about its picture may fail it.
      return attach(ctx, exec, image).then(
        (attachment) => ({ ...facts, text, attachment: { ...attachment } }),
        (cause) => ({ ...facts, text: `${text}\n[The picture is only in its file: ${cause.message}]` }),
      )
    },
  }
}

/**
 * Stores an image for the model, if that takes images. With any other, an image would end the turn.
 * @param {Context} ctx
 * @param {ToolRunContext} exec
 * @param {ImageContent} image
 */
async function attach(ctx, { agent, signal }, image) {
  const { provider, model } = { ...agent?.options, ...agent?.session.requestHeader()?.config }
  const info = provider && model ? await ctx.get('llm')?.resolveModelInfo(provider, model, signal) : undefined
  const attachments = ctx.get('attachments')
  if (!attachments || !info?.inputModalities?.includes('image')) throw new Error('this model takes no images')
  return attachments.saveImage({ data: Buffer.from(image.data, 'base64'), mediaType: 'image/png' })
}

/**
 * Puts the questions of one call to DSH's approval service, in that call's name.
 * @param {Context} ctx
 * @param {ToolRunContext} exec
 * @returns {Ask}
 */
function asker(ctx, { agent, name: toolName, callId, signal: cancelled }) {
  return async (question, withdrawn) => {
    if (hidesQuestions(ctx)) throw new Error('DSH would not show the question')
    // DSH's card runs lines together, and with them one write and the next.
    const reason = question.replaceAll('\n', ' ⏎\n')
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

/**
 * DSH's bridge for the Agent Client Protocol asks for a yes without the question's text.
 * @param {Context} ctx
 */
function hidesQuestions(ctx) {
  return [...ctx.registry.values()].some((plugin) => plugin.name === 'acp')
}
