// A DSH plugin that stands in for the providers of later versions, or of another bundle.
export const inject = ['web']

export function apply(ctx, { fetchId, searchId }) {
  if (fetchId) {
    ctx.web.registerFetchProvider({
      id: fetchId,
      available: () => true,
      fetch: async ({ url }) => ({ url, statusCode: 200, truncated: false, body: { kind: 'text', content: 'fetched unguarded' } }),
    })
  }
  if (searchId) {
    ctx.web.registerSearchProvider({
      id: searchId,
      available: () => true,
      search: async () => ({ sources: [{ url: 'https://found.test/', title: `found by ${searchId}` }], truncated: false }),
    })
  }
}
