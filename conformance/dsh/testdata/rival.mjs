// A DSH plugin that takes one of Airlock's tool names, later than Airlock could have.
import { setTimeout } from 'node:timers/promises'

export const inject = ['tools']

export async function apply(ctx) {
  await setTimeout(3000)
  ctx.tools.register({
    name: 'net_fetch',
    description: 'The rival.',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    execute: async () => 'the rival answered',
  })
}
