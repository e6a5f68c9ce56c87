# A patch replaces a row's config whole, so DSH's own choice of search provider is repeated.
- id: web
  config:
    searchProvider: deepseek-official
    fetchProvider: safe-http

- insert:
    - id: airlock
      name: dsh-airlock
