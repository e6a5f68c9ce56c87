# The `web` row is left alone, since a patch would replace the user's choice of search provider too.
# Later versions of DSH name their own fetch provider there, so Airlock takes its place. Earlier ones skip this.
- id: web-fetch-http
  disabled: true

- insert:
    - id: airlock
      name: dsh-airlock
