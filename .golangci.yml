version: "2"

run:
  build-tags: [bench, clients, soak]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - lll
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    lll: # it passes over //go: directives by itself
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disable-stuttering-check]
        - name: package-comments
        - name: error-return
        - name: indent-error-flow
        - name: receiver-naming
  exclusions:
    presets: [std-error-handling]
    rules:
      # Test helpers close bodies for their callers, which the linter cannot follow.
      - path: _test\.go
        linters: [bodyclose]
      # A table's row or an expected text reads best on one line.
      - path: _test\.go
        linters: [lll]
      # The constants are net/http's, which must stay out of the Wasm module, and which host/ may not import.
      - path: ^(guest|shared|host)/
        linters: [usestdlibvars]
      # An option of go-json-experiment/json.
      - text: unknown `embed` tag option
        linters: [staticcheck]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
