# Generated from internal/monitor/alarm/table.go by: go test ./internal/monitor/metrics -run Generated -update
#
# Alerting rules for Prometheus 2.42 or later. docs/operate/monitoring.md says how to load them.
# The scrape job must be named "sendonce", and another installation's "sendonce-staging" or the like.
# "for" lets a service that has just started catch up. "keep_firing_for" rides out a missed scrape.
groups:
  - name: sendonce
    rules:
      # Add an absent() for each further installation, or its targets can vanish unnoticed.
      - alert: SendonceDown
        expr: max by (job) (up{job=~"sendonce.*"}) == 0 or absent(up{job="sendonce"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The service or its database does not answer."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncedown

      - alert: SendonceDatabaseUnwritable
        expr: max by (job, brand) (sendonce_alarm{name="SendonceDatabaseUnwritable"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Postgres answers, but takes no writes."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncedatabaseunwritable

      - alert: SendonceLedgerMoved
        expr: max by (job, brand) (sendonce_alarm{name="SendonceLedgerMoved"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The database was restored or copied, and waits for a person."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceledgermoved

      - alert: SendonceCatchUpStalled
        expr: max by (job, brand) (sendonce_alarm{name="SendonceCatchUpStalled"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Sending waits for a catch-up that does not end."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncecatchupstalled

      - alert: SendonceCommitsLost
        expr: max by (job, brand) (sendonce_alarm{name="SendonceCommitsLost"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The database may have lost its last commits."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncecommitslost

      - alert: SendonceSenderRefused
        expr: max by (job, brand) (sendonce_alarm{name="SendonceSenderRefused"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}The gateway refuses our account or sender."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncesenderrefused

      - alert: SendonceUnconfigured
        expr: max by (job, brand) (sendonce_alarm{name="SendonceUnconfigured"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Notices need a setting or a template that is missing."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceunconfigured

      - alert: SendonceDailyLimit
        expr: max by (job, brand) (sendonce_alarm{name="SendonceDailyLimit"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}Notices wait because their brand has reached its daily limit."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncedailylimit

      - alert: SendonceUnusualVolume
        expr: max by (job, brand) (sendonce_alarm{name="SendonceUnusualVolume"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}A brand sends far more than it ever has."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceunusualvolume

      - alert: SendonceSendingStalled
        expr: max by (job, brand) (sendonce_alarm{name="SendonceSendingStalled"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}No text has gone for ten minutes."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncesendingstalled

      - alert: SendonceMailStalled
        expr: max by (job, brand) (sendonce_alarm{name="SendonceMailStalled"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "No mail has gone for ten minutes."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncemailstalled

      - alert: SendonceReconcilerSilent
        expr: max by (job, brand) (sendonce_alarm{name="SendonceReconcilerSilent"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The background checks have stopped."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncereconcilersilent

      - alert: SendonceUnconfirmedBacklog
        expr: max by (job, brand) (sendonce_alarm{name="SendonceUnconfirmedBacklog"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "We cannot tell whether many texts went."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceunconfirmedbacklog

      - alert: SendonceUnconfirmedOld
        expr: max by (job, brand) (sendonce_alarm{name="SendonceUnconfirmedOld"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "We still cannot tell whether one text went."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceunconfirmedold

      - alert: SendonceSecondText
        expr: max by (job, brand) (sendonce_alarm{name="SendonceSecondText"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A customer was texted twice."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncesecondtext

      - alert: SendonceMostlyUndelivered
        expr: max by (job, brand) (sendonce_alarm{name="SendonceMostlyUndelivered"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}Texts go out and do not arrive."
          next: sendonce list --state undelivered
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncemostlyundelivered

      - alert: SendonceNothingSent
        expr: max by (job, brand) (sendonce_alarm{name="SendonceNothingSent"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}Every notice of the last day was refused or expired."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncenothingsent

      - alert: SendonceCustomersMissed
        expr: max by (job, brand) (sendonce_alarm{name="SendonceCustomersMissed"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Many customers need a resend."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncecustomersmissed

      - alert: SendonceOutboxStalled
        expr: max by (job, brand) (sendonce_alarm{name="SendonceOutboxStalled"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Notices are not leaving the order service's table."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceoutboxstalled

      - alert: SendonceSendingHeld
        expr: max by (job, brand) (sendonce_alarm{name="SendonceSendingHeld"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The gateway is down or slows us."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncesendingheld

      - alert: SendonceMailHeld
        expr: max by (job, brand) (sendonce_alarm{name="SendonceMailHeld"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The mail server is down or puts a mail off."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncemailheld

      - alert: SendonceMailUnconfirmed
        expr: max by (job, brand) (sendonce_alarm{name="SendonceMailUnconfirmed"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "We cannot tell whether a mail went."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncemailunconfirmed

      - alert: SendonceQueuePaused
        expr: max by (job, brand) (sendonce_alarm{name="SendonceQueuePaused"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Someone has paused something."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncequeuepaused

      - alert: SendonceUnconfirmedWaiting
        expr: max by (job, brand) (sendonce_alarm{name="SendonceUnconfirmedWaiting"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "It is too early to tell whether a text went."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceunconfirmedwaiting

      - alert: SendonceResendsSuspended
        expr: max by (job, brand) (sendonce_alarm{name="SendonceResendsSuspended"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A text that we had called not sent did go."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceresendssuspended

      - alert: SendonceNoticesAbsent
        expr: max by (job, brand) (sendonce_alarm{name="SendonceNoticesAbsent"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A text was lost on its way to the gateway."
          next: sendonce list --state not_sent --reason absent
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncenoticesabsent

      - alert: SendonceTooMany
        expr: max by (job, brand) (sendonce_alarm{name="SendonceTooMany"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A customer was offered more messages than the limits allow."
          next: sendonce list --state not_sent --reason too_many
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncetoomany

      - alert: SendonceMostlyRejected
        expr: max by (job, brand) (sendonce_alarm{name="SendonceMostlyRejected"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}The gateway refuses most texts."
          next: sendonce list --state not_sent --reason rejected
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncemostlyrejected

      - alert: SendonceManyUntold
        expr: max by (job, brand) (sendonce_alarm{name="SendonceManyUntold"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}More customers than usual were not told."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncemanyuntold

      - alert: SendonceWebhooksFailing
        expr: max by (job, brand) (sendonce_alarm{name="SendonceWebhooksFailing"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The order service takes no webhooks."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncewebhooksfailing

      - alert: SendonceCallbacksRefused
        expr: max by (job, brand) (sendonce_alarm{name="SendonceCallbacksRefused"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "We refuse the gateway's delivery reports."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncecallbacksrefused

      - alert: SendonceRepliesUnread
        expr: max by (job, brand) (sendonce_alarm{name="SendonceRepliesUnread"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "We cannot read customers' replies."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncerepliesunread

      - alert: SendonceShopifyRefused
        expr: max by (job, brand) (sendonce_alarm{name="SendonceShopifyRefused"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "We refuse Shopify's webhooks."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceshopifyrefused

      - alert: SendonceUnreadableInput
        expr: max by (job, brand) (sendonce_alarm{name="SendonceUnreadableInput"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A notice was handed in that we cannot use."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendonceunreadableinput
