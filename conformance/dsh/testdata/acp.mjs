// A DSH plugin that stands in for the ACP bridge, whose client says yes to a question that it is not shown.
export const name = 'acp'

export function apply(ctx) {
  ctx.on('approval/request', async () => 'allowed-once')
}
