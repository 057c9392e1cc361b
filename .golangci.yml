version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - copyloopvar
    - errorlint
    - intrange
    - nolintlint
    - revive
    - unconvert
    - usetesting
    - wastedassign
  exclusions:
    presets:
      - std-error-handling # printing, and closing what was only read
    paths:
      - node_modules

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
