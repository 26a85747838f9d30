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
    # Imports point down. docs/internals/architecture.md lists the layers.
    depguard:
      rules:
        notice:
          files: ["${base-path}/notice/*.go", "${base-path}/internal/phone/*.go", "!$test"]
          list-mode: strict
          allow:
            - bytes$
            - cmp$
            - encoding/json$
            - errors$
            - fmt$
            - math/big$
            - regexp$
            - slices$
            - strconv$
            - strings$
            - sync$
            - time
            - unicode
            - github.com/nyaruka/phonenumbers
            - github.com/tidwall/gjson
            - golang.org/x/text
            - github.com/sendonce/sendonce/internal/phone$
            - github.com/sendonce/sendonce/internal/names$
        lifecycle:
          files: ["${base-path}/internal/lifecycle/**", "!$test"]
          # The rules of change do no I/O, so nothing here reaches a network, a file or a database.
          list-mode: strict
          allow:
            - cmp$
            - crypto/sha256$
            - encoding/json$
            - hash/crc32$
            - errors$
            - fmt$
            - github.com/sendonce/sendonce/internal/backoff$
            - github.com/sendonce/sendonce/internal/optout$
            - github.com/sendonce/sendonce/internal/policy$
            - github.com/sendonce/sendonce/internal/segments$
            - maps$
            - math
            - regexp$
            - slices$
            - strconv$
            - strings$
            - time$
            - unicode
            - github.com/sendonce/sendonce/gateway$
            - github.com/sendonce/sendonce/notice$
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
          files: ["${base-path}/enqueue/**", "${base-path}/internal/intake/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sendonce/sendonce/internal/intake$
            - github.com/sendonce/sendonce/internal/phone$
            - github.com/sendonce/sendonce/internal/names$
          deny:
            - { pkg: github.com/riverqueue, desc: an order service must not have to build River }
            - { pkg: riverqueue.com, desc: an order service must not have to build River }
            - { pkg: github.com/sendonce/sendonce/gateway, desc: an order service must not have to build a gateway }
            - { pkg: github.com/sendonce/sendonce/internal, desc: enqueue stands on notice and intake alone }
        ledger:
          files: ["${base-path}/internal/ledger/**", "!$test"]
          deny:
            - { pkg: github.com/sendonce/sendonce/gateway/, desc: the ledger knows no provider }
            - { pkg: github.com/sendonce/sendonce/internal/report, desc: reports lie above the ledger }
        installation:
          files: ["${base-path}/internal/installation/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/sendonce/sendonce/internal/postgres$
          deny:
            - { pkg: github.com/sendonce/sendonce/, desc: the installation lies beneath the ledger and knows no notice }
        jobs:
          files: ["${base-path}/worker/**", "${base-path}/reconcile/**", "!$test"]
          deny:
            - { pkg: github.com/sendonce/sendonce/gateway/, desc: jobs know the gateway contract and no provider }
        simulator:
          files: ["${base-path}/internal/lab/simulator/**"]
          deny:
            - { pkg: github.com/sendonce/sendonce/gateway, desc: a fake that shares code with its client shares its mistakes }
            - { pkg: github.com/sendonce/sendonce/notice, desc: a fake that shares code with its client shares its mistakes }
        # Each of these four names a layer, and spares it and the layers above it.
        service:
          files: ["$all", "!$test", "!${base-path}/{cmd,examples,service}/**", "!${base-path}/internal/{command,lab,service}/**"]
          deny:
            - { pkg: github.com/sendonce/sendonce/service, desc: the service lies above its parts }
            - { pkg: github.com/sendonce/sendonce/internal/service, desc: the service lies above its parts }
            - { pkg: github.com/sendonce/sendonce/worker, desc: only the service runs jobs }
            - { pkg: github.com/sendonce/sendonce/reconcile, desc: only the service runs jobs }
        ops:
          files: ["$all", "!$test", "!${base-path}/{cmd,examples,service}/**", "!${base-path}/internal/{command,lab,service,ops}/**"]
          deny:
            - { pkg: github.com/sendonce/sendonce/internal/ops/, desc: ops lies just below the service }
            - { pkg: github.com/sendonce/sendonce/internal/setup, desc: what lies lower is handed its parts }
        monitor:
          files: ["$all", "!$test", "!${base-path}/{cmd,examples,service}/**", "!${base-path}/internal/{command,lab,service,ops,monitor}/**"]
          deny:
            - { pkg: github.com/sendonce/sendonce/internal/monitor/, desc: monitor lies above what it watches }
        edge:
          files: ["$all", "!$test", "!${base-path}/{cmd,examples,service}/**", "!${base-path}/internal/{command,lab,service,ops,monitor,edge}/**"]
          deny:
            - { pkg: github.com/sendonce/sendonce/internal/edge/, desc: the doors lie above what they share }
        lab:
          files:
            - "$all"
            - "!$test"
            - "!${base-path}/internal/lab/**"
            - "!${base-path}/cmd/sendonce/demo*.go"
            - "!${base-path}/cmd/sendonce/simulator*.go"
          deny:
            - { pkg: github.com/sendonce/sendonce/internal/lab, desc: only the commands demo and simulator ship what tests and benchmarks use }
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
