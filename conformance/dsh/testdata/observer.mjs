// A DSH plugin that prints the error code of each failed call as DSH sees it. The model sees only the message.
export const inject = ['tools']

export function apply(ctx) {
  ctx.on('tools/result', (exec, result) => {
    if (result.isError) console.error(`observed ${exec.name}: ${result.error.info?.name} ${result.error.info?.code}`)
  })
}
