version: "2"

run:
  build-tags: [e2e]
  relative-path-mode: cfg
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
  settings:
    # Each side effect has one home.
    depguard:
      rules:
        processes:
          files:
            - $all
            - "!$test"
            - "!**/corpus/internal/process/**" # decoders and producers
            - "!**/verifier/internal/git/**" # git
            - "!**/tools/internal/affected/**" # Bazel
            - "!**/tools/rules/cmd/launch/**" # icecore itself, under bazel run
            - "!**/tools/internal/e2e/**" # support for end-to-end tests
            - "!**/decoder/**/codegen/**" # the go command, on generated code
          deny:
            - pkg: os/exec
              desc: corpus/internal/process starts decoders, and verifier/internal/git runs git
        # Bazel's visibility says the same; this reaches those who build with Go alone.
        reference-decoders:
          files:
            - "**/corpus/**"
            - "**/verifier/**"
            - "**/tools/**"
            - "!**/decoder/**"
            - "!**/tools/internal/e2e/**"
            - "!$test"
          deny:
            - pkg: github.com/icecore-dev/icecore/decoder/
              desc: icecore links no reference decoder, only the contract package
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print(f|ln)?|print(ln)?|log\.(Print|Fatal|Panic)(f|ln)?|os\.(Stdout|Stderr|Exit))$
          msg: libraries don't print or exit; take an io.Writer, or return an error
        - pattern: ^(os\.StartProcess|syscall\.(Exec|ForkExec|StartProcess))$
          msg: corpus/internal/process starts decoders, and verifier/internal/git runs git
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    presets: [std-error-handling]
    rules:
      # Programs and tests print.
      - linters: [forbidigo]
        path: (^|/)cmd/|(^|/)main\.go$|_test\.go$|^tools/internal/e2e/
        text: libraries don't print
      # Gazelle points to its v2 API, which has no release yet. gazelle_binary takes the first.
      - linters: [govet, staticcheck]
        path: ^tools/(gazelle|internal/(layers|targets))/
        text: should be inlined|bazel-gazelle/v2

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
