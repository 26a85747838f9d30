version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - revive
    - unconvert
    - unparam

  settings:
    # Imports point down: cmd > worker, reconcile, api > ledger, gateway > notice.
    depguard:
      rules:
        notice:
          files: ["${base-path}/notice/*.go", "!$test"]
          list-mode: strict
          allow:
            - bytes$
            - cmp$
            - encoding/json$
            - errors$
            - fmt$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - sync$
            - time
            - unicode
            - github.com/nyaruka/phonenumbers
            - golang.org/x/text
        gateway:
          files: ["${base-path}/gateway/**", "!$test"]
          deny:
            - { pkg: github.com/riverqueue, desc: a gateway knows nothing of jobs }
            - { pkg: riverqueue.com, desc: a gateway knows nothing of jobs }
            - { pkg: github.com/jackc, desc: a gateway knows nothing of the database }
            - { pkg: github.com/sendonce/sendonce/internal, desc: a gateway stands on notice alone }
        twilio-sdk:
          files: ["$all", "!${base-path}/gateway/twilio/**", "!${base-path}/internal/lab/bench/**"]
          deny:
            - { pkg: github.com/twilio/twilio-go, desc: only gateway/twilio knows the SDK }
        enqueue:
          files: ["${base-path}/enqueue/**", "!$test"]
          deny:
            - { pkg: github.com/riverqueue, desc: an order service must not have to build River }
            - { pkg: riverqueue.com, desc: an order service must not have to build River }
            - { pkg: github.com/sendonce/sendonce/gateway, desc: an order service must not have to build a gateway }
            - { pkg: github.com/sendonce/sendonce/internal, desc: enqueue stands on notice alone }
        ledger:
          files: ["${base-path}/internal/ledger/**", "!$test"]
          deny:
            - { pkg: github.com/sendonce/sendonce/worker, desc: the ledger lies below its callers }
            - { pkg: github.com/sendonce/sendonce/reconcile, desc: the ledger lies below its callers }
            - { pkg: github.com/sendonce/sendonce/internal/edge/api, desc: the ledger lies below its callers }
            - { pkg: github.com/sendonce/sendonce/gateway/, desc: the ledger knows no provider }
        jobs:
          files: ["${base-path}/worker/**", "${base-path}/reconcile/**", "!$test"]
          deny:
            - { pkg: github.com/sendonce/sendonce/gateway/, desc: jobs know the gateway contract and no provider }
        simulator:
          files: ["${base-path}/internal/lab/simulator/**"]
          deny:
            - { pkg: github.com/sendonce/sendonce/gateway, desc: a fake that shares code with its client shares its mistakes }
            - { pkg: github.com/sendonce/sendonce/notice, desc: a fake that shares code with its client shares its mistakes }
        cmd:
          files: ["$all"]
          deny:
            - { pkg: github.com/sendonce/sendonce/cmd, desc: cmd only wires }

  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: _test\.go$
        linters: [noctx]
      - path: ^internal/
        linters: [revive]
        text: "^exported:"

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
