version: "3"

tasks:
  default:
    cmd: task --list
    silent: true

  setup:
    desc: Install what the tests and linters need
    run: once
    cmd: .ci/setup

  wasm:
    desc: Build wasm/airlock.wasm
    run: once
    cmd: go generate ./wasm

  build:
    desc: Build bin/airlock and wasm/airlock.wasm
    deps: [wasm]
    cmd: go build -o bin/airlock{{exeExt}} ./cmd/shim

  test:
    desc: Run every test; arguments after -- go to `go test`
    cmd: .ci/test {{.CLI_ARGS}}

  test:race:
    desc: Run every test under the race detector
    cmd: AIRLOCK_TEST_RACE=1 .ci/test -race -timeout 45m {{.CLI_ARGS}}

  test:apps:
    desc: Run recon against all the real web apps, and let their data judge the write gate
    deps: [setup, wasm]
    cmds:
      - conformance/apps/install
      - . .ci/env && AIRLOCK_TEST_APPS=all go test -count 1 -timeout 30m -v {{.CLI_ARGS}} ./conformance/apps
      - . .ci/env && AIRLOCK_TEST_APPS=all go test -count 1 -timeout 6h -v {{.CLI_ARGS}} ./conformance/judged

  test:clients:
    desc: Run the real Claude Code and Codex against a scripted model
    deps: [setup, wasm]
    cmds:
      - conformance/clients/install
      - . .ci/env && go test -tags clients -count 1 -timeout 20m -v {{.CLI_ARGS}} ./conformance/clients

  bench:
    desc: Measure speed and memory
    deps: [setup, wasm]
    cmds:
      - go test -tags bench -count 1 -run '^TestTrain$' ./guest/internal/markdown
      - conformance/bench/install-manuals
      - conformance/bench/install-pdfs
      - . .ci/env && go test -tags bench -count 1 -timeout 45m -v {{.CLI_ARGS}} ./conformance/bench
      - . .ci/env && go test -tags bench -count 1 -v -run Figures ./conformance/page
      - . .ci/env && go test -run '^$' -bench Hundred -benchtime 1x ./conformance/gate
      - conformance/apps/install
      - . .ci/env && AIRLOCK_TEST_APPS=all go test -tags bench -count 1 -timeout 30m -v -run Figures ./conformance/apps

  train:
    desc: Learn guest/internal/markdown/model.bin from the training sites of WCXB
    cmd: go test -tags bench -count 1 -run '^TestTrain$' ./guest/internal/markdown -update

  soak:
    desc: Look for leaks under a long load
    deps: [setup, wasm]
    cmd: . .ci/env && go test -tags soak -count 1 -timeout 2h -v {{.CLI_ARGS}} ./conformance/soak

  fuzz:
    desc: Run each fuzz target for FUZZTIME (10s)
    deps: [wasm]
    cmd: .ci/fuzz {{.FUZZTIME}}

  lint:
    desc: Lint and type-check all Go and JavaScript
    cmds:
      - task: lint:go
      - task: lint:js

  lint:go:
    deps: [setup]
    env:
      # Cached findings hold absolute paths, which another checkout's exclusions and nolint comments would not match.
      GOLANGCI_LINT_CACHE: "{{.ROOT_DIR}}/.task/lint"
    vars:
      # What ships as Wasm, and any other package with files that only a Wasm build compiles.
      WASM:
        sh: echo ./guest/... ./shared/... $(grep -rl --include '*.go' '^//go:build wasip1' conformance | sed 's|/[^/]*$||; s|^|./|' | sort -u)
      WINDOWS:
        sh: git ls-files '*_windows.go' | sed 's|/[^/]*$||; s|^|./|' | sort -u | xargs
    cmds:
      - . .ci/env && golangci-lint run ./...
      - . .ci/env && GOOS=windows CGO_ENABLED=0 golangci-lint run --tests=false {{.WINDOWS}}
      # `unused` does not know that go:wasmexport is a use.
      - . .ci/env && GOOS=wasip1 GOARCH=wasm golangci-lint run --disable unused --tests=false {{.WASM}}

  lint:js:
    deps: [setup]
    cmds:
      - . .ci/env && eslint --config .ci/eslint.config.mjs --max-warnings 0 .
      - . .ci/env && tsc --project .ci/tsconfig.node.json
      - . .ci/env && tsc --project .ci/tsconfig.page.json

  cross-build:
    desc: Check that the binary builds for Windows and macOS
    env: { CGO_ENABLED: 0 }
    cmds:
      - GOOS=windows GOARCH=amd64 go build ./cmd/... ./host/... ./hostfuncs/...
      - GOOS=darwin GOARCH=arm64 go build ./cmd/... ./host/... ./hostfuncs/...

  package:
    desc: Write dist/dsh-airlock-VERSION.tgz for this platform
    deps: [wasm]
    cmd: go run ./host/dsh/pack package

  release:
    desc: Write the binaries and DSH packages of every platform, the guest and checksums to dist/
    deps: [wasm]
    cmd: go run ./host/dsh/pack release
