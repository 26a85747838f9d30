# Alerting rules for Prometheus 2.42 or later. docs/monitoring.md says how to load them.
#
# The scrape job must be named "sendonce", and another installation's "sendonce-staging" or the like.
# Every replica reports the same database, so replicas are combined with max or min, never sum.
# "for" lets a service that has just started catch up. "keep_firing_for" rides out a missed scrape.
groups:
  - name: sendonce
    rules:
      # No replica answers a scrape. A scrape fails when the ledger cannot be read, so this is also
      # what the built-in pager calls SendonceDatabaseUnreachable.
      # Add an absent() for each further installation, or its targets can vanish unnoticed.
      - alert: SendonceDown
        expr: |
          max by (job) (up{job=~"sendonce.*"}) == 0
          or absent(up{job="sendonce"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "No replica can be scraped: the service is gone, or its database does not answer."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncedown

      # A long wait alone is only a backlog. It is a fault when nothing moves either.
      - alert: SendonceSendingStalled
        expr: |
          time() - min by (job) (sendonce_oldest_due_timestamp_seconds) >= 600
          unless time() - max by (job) (sendonce_last_progress_timestamp_seconds) < 600
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Nothing is going out, and the oldest notice has been due for {{ $value | humanizeDuration }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingstalled

      - alert: SendonceReconcilerSilent
        expr: time() - max by (job) (sendonce_reconciler_last_pass_timestamp_seconds) >= 300
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The reconciler has not finished a pass for {{ $value | humanizeDuration }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncereconcilersilent

      - alert: SendonceUnconfirmedBacklog
        expr: max by (job) (sendonce_long_unconfirmed_notices) >= min by (job) (sendonce_page_threshold_notices)
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} notices have been unconfirmed for over five minutes."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedbacklog

      - alert: SendonceUnconfirmedOld
        expr: |
          time() - min by (job) (sendonce_oldest_open_timestamp_seconds{state="unconfirmed"})
          >= min by (job) (sendonce_page_threshold_seconds)
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A notice has been unconfirmed for {{ $value | humanizeDuration }}."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedold

      # Over half of at least ten texts. The sum is over states, after the replicas are combined.
      - alert: SendonceMostlyUndelivered
        expr: |
          max by (job) (sendonce_recent_closed_notices{state="undelivered"})
          / (sum by (job) (max by (job, state) (sendonce_recent_closed_notices{state!="not_sent"})) >= 10)
          > 0.5
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of the last 30 minutes' texts were not delivered."
          next: sendonce list --state undelivered
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyundelivered

      # The offset keeps an outbox that was only just found unreadable from paging early.
      - alert: SendonceOutboxStalled
        expr: |
          time() - min by (job) (sendonce_outbox_oldest_timestamp_seconds) >= 600
          or (
            max by (job) (max_over_time(sendonce_outbox_up[10m])) == 0
            and max by (job) (sendonce_outbox_up offset 10m)
            and max by (job) (sendonce_outbox_up)
          )
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The outbox has not been emptied, or could not be read, for ten minutes."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceoutboxstalled

      - alert: SendonceNoticesAbsent
        expr: max by (job) (sendonce_recent_absent_notices) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Notices closed as absent in the last 30 minutes: {{ $value }}. Their customers got no text."
          next: sendonce list --state not_sent --reason absent
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncenoticesabsent

      - alert: SendonceMostlyRejected
        expr: |
          max by (job) (delta(sendonce_closed_notices{reason="rejected"}[30m])) >= 10
          and max by (job) (delta(sendonce_closed_notices{reason="rejected"}[30m]))
            > max by (job) (sum by (job, instance) (sendonce_recent_closed_notices{state!="not_sent"}))
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: The gateway refused most of the notices of the last 30 minutes.
          next: sendonce list --state not_sent --reason rejected
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyrejected

      - alert: SendonceUnreadableInput
        expr: |
          max by (job) (sendonce_unreadable_jobs) > 0
          or max by (job) (sendonce_outbox_stuck_rows) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Outbox rows or jobs were set aside as refused or unreadable."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunreadableinput
