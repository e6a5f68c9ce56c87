// A DSH plugin that stands in for the user: the test answers each approval over HTTP.
export function apply(ctx, { url }) {
  ctx.on('approval/request', async ({ toolName, callId, reason }, next) => {
    const response = await fetch(url, { method: 'POST', body: JSON.stringify({ toolName, callId, reason }) })
    return (await response.text()) || next()
  })
}
