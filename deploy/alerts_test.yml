# Run with: promtool test rules deploy/alerts_test.yml
# Time starts at zero, and each series has a sample a minute.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one live replica is enough, and the last to go pages
    interval: 1m
    input_series:
      - series: 'up{job="sendonce",instance="a"}'
        values: 0x30
      - series: 'up{job="sendonce",instance="b"}'
        values: 1x9 0x9 1x9
    alert_rule_test:
      - {eval_time: 9m, alertname: SendonceDown, exp_alerts: []}
      - {eval_time: 11m, alertname: SendonceDown, exp_alerts: []}
      - eval_time: 12m
        alertname: SendonceDown
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "No replica can be scraped: the service is gone, or its database does not answer."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncedown
      - {eval_time: 20m, alertname: SendonceDown, exp_alerts: []}

  - name: targets that vanish page, though staging is up
    interval: 1m
    input_series:
      - series: 'up{job="sendonce"}'
        values: 1x4 stale
      - series: 'up{job="sendonce-staging"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceDown, exp_alerts: []}
      - eval_time: 7m
        alertname: SendonceDown
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "No replica can be scraped: the service is gone, or its database does not answer."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncedown

  - name: staging pages under its own job
    interval: 1m
    input_series:
      - series: 'up{job="sendonce"}'
        values: 1x9
      - series: 'up{job="sendonce-staging"}'
        values: 0x9
    alert_rule_test:
      - eval_time: 5m
        alertname: SendonceDown
        exp_alerts:
          - exp_labels: {job: sendonce-staging, severity: critical}
            exp_annotations:
              summary: "No replica can be scraped: the service is gone, or its database does not answer."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncedown

  - name: due notices that never move page, until they have gone
    interval: 1m
    input_series:
      - series: 'sendonce_brand_oldest_due_timestamp_seconds{job="sendonce"}'
        values: 0x14 stale
    alert_rule_test:
      - {eval_time: 10m, alertname: SendonceSendingStalled, exp_alerts: []}
      - eval_time: 11m
        alertname: SendonceSendingStalled
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "Nothing is going out, and the oldest notice has been due for 11m 0s."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingstalled
      - {eval_time: 17m, alertname: SendonceSendingStalled, exp_alerts: []}

  - name: a long backlog pages only ten minutes after it stops moving
    interval: 1m
    input_series:
      - series: 'sendonce_brand_oldest_due_timestamp_seconds{job="sendonce"}'
        values: 0x60
      - series: 'sendonce_brand_last_progress_timestamp_seconds{job="sendonce"}'
        values: 0+60x30 1800x30
    alert_rule_test:
      - {eval_time: 30m, alertname: SendonceSendingStalled, exp_alerts: []}
      - {eval_time: 40m, alertname: SendonceSendingStalled, exp_alerts: []}
      - eval_time: 41m
        alertname: SendonceSendingStalled
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "Nothing is going out, and the oldest notice has been due for 41m 0s."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingstalled

  - name: notices that wait for their time page nobody, nor do they when it comes
    interval: 1m
    input_series:
      - series: 'sendonce_oldest_open_timestamp_seconds{job="sendonce",state="pending"}'
        values: 0x70
      - series: 'sendonce_page_threshold_seconds{job="sendonce"}'
        values: 2700x70
      - series: 'sendonce_brand_last_progress_timestamp_seconds{job="sendonce"}'
        values: 0x59 stale
      - series: 'sendonce_brand_oldest_due_timestamp_seconds{job="sendonce"}'
        values: _x60 3600x8
    alert_rule_test:
      - {eval_time: 59m, alertname: SendonceSendingStalled, exp_alerts: []}
      - {eval_time: 59m, alertname: SendonceUnconfirmedOld, exp_alerts: []}
      - {eval_time: 65m, alertname: SendonceSendingStalled, exp_alerts: []}

  - name: a silent reconciler pages until its next pass
    interval: 1m
    input_series:
      - series: 'sendonce_reconciler_last_pass_timestamp_seconds{job="sendonce"}'
        values: 0+60x10 600x8 1200+60x9
    alert_rule_test:
      - {eval_time: 15m, alertname: SendonceReconcilerSilent, exp_alerts: []}
      - eval_time: 16m
        alertname: SendonceReconcilerSilent
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "The reconciler has not finished a pass for 6m 0s."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncereconcilersilent
      - {eval_time: 22m, alertname: SendonceReconcilerSilent, exp_alerts: []}

  - name: a start after a long stop has a minute to catch up
    interval: 1m
    input_series:
      - series: 'sendonce_reconciler_last_pass_timestamp_seconds{job="sendonce"}'
        values: _x60 0 3660+60x5
      - series: 'sendonce_brand_oldest_due_timestamp_seconds{job="sendonce"}'
        values: _x60 0 stale
    alert_rule_test:
      - {eval_time: 60m, alertname: SendonceReconcilerSilent, exp_alerts: []}
      - {eval_time: 61m, alertname: SendonceReconcilerSilent, exp_alerts: []}
      - {eval_time: 61m, alertname: SendonceSendingStalled, exp_alerts: []}

  - name: the backlog follows the setting, counts replicas once, and outlasts a missed scrape
    interval: 1m
    input_series:
      - series: 'sendonce_doubt_notices{job="sendonce",kind="stuck",instance="a"}'
        values: 6x4 7x2 stale 7x2 0x5
      - series: 'sendonce_doubt_notices{job="sendonce",kind="stuck",instance="b"}'
        values: 6x4 7x2 stale 7x2 0x5
      - series: 'sendonce_page_threshold_notices{job="sendonce",instance="a"}'
        values: 7x20
      - series: 'sendonce_page_threshold_notices{job="sendonce",instance="b"}'
        values: 7x20
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceUnconfirmedBacklog, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceUnconfirmedBacklog
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "7 notices have been unconfirmed for over five minutes."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedbacklog
      - eval_time: 8m
        alertname: SendonceUnconfirmedBacklog
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "7 notices have been unconfirmed for over five minutes."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedbacklog
      - eval_time: 9m
        alertname: SendonceUnconfirmedBacklog
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "7 notices have been unconfirmed for over five minutes."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedbacklog
      - {eval_time: 14m, alertname: SendonceUnconfirmedBacklog, exp_alerts: []}

  - name: one unconfirmed notice pages at the age that is set
    interval: 1m
    input_series:
      - series: 'sendonce_oldest_doubt_timestamp_seconds{job="sendonce",kind="stuck"}'
        values: 0x24 stale
      - series: 'sendonce_page_threshold_seconds{job="sendonce"}'
        values: 1200x30
    alert_rule_test:
      - {eval_time: 20m, alertname: SendonceUnconfirmedOld, exp_alerts: []}
      - eval_time: 21m
        alertname: SendonceUnconfirmedOld
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "A notice has been unconfirmed for 21m 0s."
              next: sendonce list --state unconfirmed
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedold
      - {eval_time: 27m, alertname: SendonceUnconfirmedOld, exp_alerts: []}

  - name: six of ten undelivered page
    interval: 1m
    input_series:
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="accepted"}'
        values: 1x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="delivered"}'
        values: 3x10
      - series: 'sendonce_recent_untold_customers{job="sendonce",instance="a",outcome="undelivered"}'
        values: 6x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="not_sent"}'
        values: 50x10
    alert_rule_test:
      - eval_time: 5m
        alertname: SendonceMostlyUndelivered
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "60% of the last 30 minutes' texts were not delivered."
              next: sendonce list --state undelivered
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyundelivered

  - name: half is not most, and opt-outs do not count
    interval: 1m
    input_series:
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="accepted"}'
        values: 5x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="delivered"}'
        values: 0x10
      - series: 'sendonce_recent_untold_customers{job="sendonce",instance="a",outcome="undelivered"}'
        values: 5x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="not_sent"}'
        values: 50x10
    alert_rule_test:
      - {eval_time: 5m, alertname: SendonceMostlyUndelivered, exp_alerts: []}

  - name: nine texts are too few, however many replicas report them
    interval: 1m
    input_series:
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="accepted"}'
        values: 0x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="delivered"}'
        values: 0x10
      - series: 'sendonce_recent_untold_customers{job="sendonce",instance="a",outcome="undelivered"}'
        values: 9x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="not_sent"}'
        values: 50x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="b",state="accepted"}'
        values: 0x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="b",state="delivered"}'
        values: 0x10
      - series: 'sendonce_recent_untold_customers{job="sendonce",instance="b",outcome="undelivered"}'
        values: 9x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="b",state="not_sent"}'
        values: 50x10
    alert_rule_test:
      - {eval_time: 5m, alertname: SendonceMostlyUndelivered, exp_alerts: []}

  - name: an idle shop pages nobody
    interval: 1m
    input_series:
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="accepted"}'
        values: 0x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="delivered"}'
        values: 0x10
      - series: 'sendonce_recent_untold_customers{job="sendonce",instance="a",outcome="undelivered"}'
        values: 0x10
      - series: 'sendonce_recent_closed_notices{job="sendonce",instance="a",state="not_sent"}'
        values: 0x10
    alert_rule_test:
      - {eval_time: 5m, alertname: SendonceMostlyUndelivered, exp_alerts: []}

  - name: an old outbox row pages though the ledger moves
    interval: 1m
    input_series:
      - series: 'sendonce_outbox_oldest_timestamp_seconds{job="sendonce"}'
        values: 0x14 stale
      - series: 'sendonce_outbox_up{job="sendonce"}'
        values: 1x20
      - series: 'sendonce_brand_last_progress_timestamp_seconds{job="sendonce"}'
        values: 0+60x20
    alert_rule_test:
      - {eval_time: 10m, alertname: SendonceOutboxStalled, exp_alerts: []}
      - eval_time: 11m
        alertname: SendonceOutboxStalled
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "The outbox has not been emptied, or could not be read, for ten minutes."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceoutboxstalled
      - {eval_time: 17m, alertname: SendonceOutboxStalled, exp_alerts: []}

  - name: an outbox that is unreadable from the start pages after ten minutes
    interval: 1m
    input_series:
      - series: 'sendonce_outbox_up{job="sendonce"}'
        values: 0x14 1x9
    alert_rule_test:
      - {eval_time: 9m, alertname: SendonceOutboxStalled, exp_alerts: []}
      - eval_time: 11m
        alertname: SendonceOutboxStalled
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "The outbox has not been emptied, or could not be read, for ten minutes."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceoutboxstalled
      - {eval_time: 17m, alertname: SendonceOutboxStalled, exp_alerts: []}

  - name: a busy outbox with a short outage pages nobody
    interval: 1m
    input_series:
      - series: 'sendonce_outbox_up{job="sendonce"}'
        values: 1x14 0x5 1x9
      - series: 'sendonce_outbox_oldest_timestamp_seconds{job="sendonce"}'
        values: 0+60x30
    alert_rule_test:
      - {eval_time: 20m, alertname: SendonceOutboxStalled, exp_alerts: []}

  - name: a refused sender pages though other countries flow, and its warning gives way
    interval: 1m
    input_series:
      - series: 'sendonce_brand_refused_timestamp_seconds{job="sendonce"}'
        values: 0x9 stale
      - series: 'sendonce_held_notices{job="sendonce",fault="sender"}'
        values: 1x9 0x9
      - series: 'sendonce_brand_last_progress_timestamp_seconds{job="sendonce"}'
        values: 0+60x20
    alert_rule_test:
      - eval_time: 2m
        alertname: SendonceSenderRefused
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "The gateway refuses our account or sender, so notices are held."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesenderrefused
      - {eval_time: 5m, alertname: SendonceSendingHeld, exp_alerts: []}
      - {eval_time: 13m, alertname: SendonceSenderRefused, exp_alerts: []}

  - name: an outage or a speed limit only warns
    interval: 1m
    input_series:
      - series: 'sendonce_oldest_held_timestamp_seconds{job="sendonce",fault="rate"}'
        values: 0x9
      - series: 'sendonce_held_notices{job="sendonce",fault="rate"}'
        values: 4x9
      - series: 'sendonce_open_breakers{job="sendonce"}'
        values: 0x9
    alert_rule_test:
      - {eval_time: 5m, alertname: SendonceSenderRefused, exp_alerts: []}
      - eval_time: 5m
        alertname: SendonceSendingHeld
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "The gateway holds posts back. Notices wait safely, and are tried again."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingheld

  - name: notices that wait for a control warn, and page only after twelve hours
    interval: 1m
    input_series:
      - series: 'sendonce_doubt_notices{job="sendonce",kind="waiting"}'
        values: 100x730
      - series: 'sendonce_doubt_notices{job="sendonce",kind="stuck"}'
        values: 0x730
      - series: 'sendonce_oldest_doubt_timestamp_seconds{job="sendonce",kind="waiting"}'
        values: 0x730
      - series: 'sendonce_page_threshold_notices{job="sendonce"}'
        values: 25x730
      - series: 'sendonce_page_threshold_seconds{job="sendonce"}'
        values: 2700x730
    alert_rule_test:
      - eval_time: 5m
        alertname: SendonceUnconfirmedWaiting
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Unconfirmed notices that sendonce expects to settle by itself: 100."
              next: sendonce list --state unconfirmed
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedwaiting
      - {eval_time: 12h, alertname: SendonceUnconfirmedBacklog, exp_alerts: []}
      - {eval_time: 12h, alertname: SendonceUnconfirmedOld, exp_alerts: []}
      - eval_time: 12h1m
        alertname: SendonceUnconfirmedOld
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "A notice has been unconfirmed for 12h 1m 0s."
              next: sendonce list --state unconfirmed
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedold

  - name: an overturned notice warns, and a second text pages
    interval: 1m
    input_series:
      - series: 'sendonce_overturned_notices{job="sendonce"}'
        values: 1x9
      - series: 'sendonce_second_text_customers{job="sendonce"}'
        values: 0x4 1x4
    alert_rule_test:
      - eval_time: 4m
        alertname: SendonceResendsSuspended
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "A late receipt overturned a notice closed as not sent, so its account makes no automatic resends for a day."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceresendssuspended
      - {eval_time: 4m, alertname: SendonceSecondText, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceSecondText
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "Customers who had the same text twice in the last day: 1."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesecondtext

  - name: a day of refusals and expiries pages from ten, until a text goes out
    interval: 1m
    input_series:
      - series: 'sendonce_untold_customers{job="sendonce",outcome="rejected"}'
        values: 5x20
      - series: 'sendonce_untold_customers{job="sendonce",outcome="expired"}'
        values: 4x4 5x15
      - series: 'sendonce_untold_customers{job="sendonce",outcome="opted_out"}'
        values: 50x20
      - series: 'sendonce_untold_customers{job="sendonce",outcome="canceled"}'
        values: 50x20
      - series: 'sendonce_day_closed_notices{job="sendonce",state="accepted"}'
        values: 0x9 1x10
      - series: 'sendonce_day_closed_notices{job="sendonce",state="not_sent"}'
        values: 110x20
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceNothingSent, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceNothingSent
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "No customer got a text in the last day, and 10 notices were refused or expired."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncenothingsent
      - {eval_time: 6m, alertname: SendonceManyUntold, exp_alerts: []}
      - {eval_time: 13m, alertname: SendonceNothingSent, exp_alerts: []}
      - eval_time: 16m
        alertname: SendonceManyUntold
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "10 customers got no text in the last day."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemanyuntold

  - name: one absent customer warns, and many page until they are resent
    interval: 1m
    input_series:
      - series: 'sendonce_untold_customers{job="sendonce",outcome="absent"}'
        values: 1x4 100x4 0x5
      - series: 'sendonce_missed_customers{job="sendonce"}'
        values: 1x4 100x4 0x5
      - series: 'sendonce_page_threshold_notices{job="sendonce"}'
        values: 25x20
    alert_rule_test:
      - eval_time: 4m
        alertname: SendonceNoticesAbsent
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Customers whose post vanished in the last day, and was not resent: 1."
              next: sendonce list --state not_sent --reason absent
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncenoticesabsent
      - {eval_time: 4m, alertname: SendonceCustomersMissed, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceCustomersMissed
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "100 customers got no text in the last day, and a resend would reach them."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncecustomersmissed
      - {eval_time: 12m, alertname: SendonceCustomersMissed, exp_alerts: []}
      - {eval_time: 12m, alertname: SendonceNoticesAbsent, exp_alerts: []}

  - name: dead numbers in a busy shop warn only from a hundred
    interval: 1m
    input_series:
      - series: 'sendonce_untold_customers{job="sendonce",outcome="undelivered"}'
        values: 99x4 100x4
      - series: 'sendonce_day_closed_notices{job="sendonce",state="delivered"}'
        values: 9000x9
      - series: 'sendonce_page_threshold_notices{job="sendonce"}'
        values: 25x9
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceManyUntold, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceManyUntold
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "100 customers got no text in the last day."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemanyuntold

  - name: rejections warn once they outnumber the texts that went out
    interval: 1m
    input_series:
      - series: 'sendonce_recent_untold_customers{job="sendonce",outcome="rejected"}'
        values: 60x9
      - series: 'sendonce_recent_closed_notices{job="sendonce",state="delivered"}'
        values: 500x4 5x4
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceMostlyRejected, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceMostlyRejected
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "The gateway refused most of the notices of the last 30 minutes."
              next: sendonce list --state not_sent --reason rejected
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyrejected

  - name: a paused queue, a dead receiver and refused callbacks warn
    interval: 1m
    input_series:
      - series: 'sendonce_paused_queues{job="sendonce"}'
        values: 0x4 2x4
      - series: 'sendonce_webhook_failing_timestamp_seconds{job="sendonce"}'
        values: _x4 240x5
      - series: 'sendonce_route_refused_callbacks{job="sendonce"}'
        values: 0x4 3x4
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceQueuePaused, exp_alerts: []}
      - {eval_time: 5m, alertname: SendonceWebhooksFailing, exp_alerts: []}
      - {eval_time: 4m, alertname: SendonceCallbacksRefused, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceQueuePaused
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Sending or a queue is paused."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncequeuepaused
      - eval_time: 6m
        alertname: SendonceWebhooksFailing
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "No webhook has got through for 2m 0s."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncewebhooksfailing
      - eval_time: 6m
        alertname: SendonceCallbacksRefused
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "We refuse the gateway's status callbacks: check SENDONCE_PUBLIC_URL and the auth token."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncecallbacksrefused

  - name: an unreadable job warns with the outbox off
    interval: 1m
    input_series:
      - series: 'sendonce_unreadable_jobs{job="sendonce"}'
        values: 0x4 1x4
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceUnreadableInput, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceUnreadableInput
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Outbox rows, jobs or Shopify's parcels were set aside as refused or unreadable."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunreadableinput

  - name: a stuck outbox row warns
    interval: 1m
    input_series:
      - series: 'sendonce_unreadable_jobs{job="sendonce"}'
        values: 0x9
      - series: 'sendonce_outbox_stuck_rows{job="sendonce"}'
        values: 0x4 3x4
    alert_rule_test:
      - {eval_time: 4m, alertname: SendonceUnreadableInput, exp_alerts: []}
      - eval_time: 6m
        alertname: SendonceUnreadableInput
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Outbox rows, jobs or Shopify's parcels were set aside as refused or unreadable."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunreadableinput

  - name: one brand's progress hides no other's stall, and a route with a spare only warns
    interval: 1m
    input_series:
      - series: 'sendonce_brand_oldest_due_timestamp_seconds{job="sendonce",brand="acme"}'
        values: 0x20
      - series: 'sendonce_brand_oldest_due_timestamp_seconds{job="sendonce",brand="bolt"}'
        values: 0x20
      - series: 'sendonce_brand_last_progress_timestamp_seconds{job="sendonce",brand="acme"}'
        values: 0+60x20
      - series: 'sendonce_route_held{job="sendonce",route="main"}'
        values: 1x20
      - series: 'sendonce_route_held{job="sendonce",route="lone"}'
        values: 1x20
      - series: 'sendonce_route_brand{job="sendonce",route="main",brand="acme"}'
        values: 1x20
      - series: 'sendonce_route_brand{job="sendonce",route="lone",brand="bolt"}'
        values: 1x20
    alert_rule_test:
      - eval_time: 15m
        alertname: SendonceSendingStalled
        exp_alerts:
          - exp_labels: {job: sendonce, brand: bolt, severity: critical}
            exp_annotations:
              summary: "Brand bolt: Nothing is going out, and the oldest notice has been due for 15m 0s."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingstalled
      - eval_time: 15m
        alertname: SendonceSendingHeld
        exp_alerts:
          - exp_labels: {job: sendonce, route: main, severity: warning}
            exp_annotations:
              summary: "The gateway holds posts back on the route main. Notices wait safely, and are tried again."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingheld

  - name: a small brand's failures page beside a large brand that is well
    interval: 1m
    input_series:
      - series: 'sendonce_brand_recent_untold_customers{job="sendonce",brand="bolt",outcome="undelivered"}'
        values: 12x20
      - series: 'sendonce_brand_untold_customers{job="sendonce",brand="bolt",outcome="undelivered"}'
        values: 12x20
      - series: 'sendonce_brand_recent_closed_notices{job="sendonce",brand="bolt",state="delivered"}'
        values: 0x20
      - series: 'sendonce_brand_day_closed_notices{job="sendonce",brand="bolt",state="delivered"}'
        values: 0x20
      - series: 'sendonce_brand_untold_customers{job="sendonce",brand="core",outcome="rejected"}'
        values: 10x20
      - series: 'sendonce_brand_day_closed_notices{job="sendonce",brand="core",state="delivered"}'
        values: 0x20
      - series: 'sendonce_recent_untold_customers{job="sendonce",outcome="undelivered"}'
        values: 12x20
      - series: 'sendonce_recent_closed_notices{job="sendonce",state="delivered"}'
        values: 900x20
      - series: 'sendonce_page_threshold_notices{job="sendonce"}'
        values: 25x20
    alert_rule_test:
      - eval_time: 15m
        alertname: SendonceMostlyUndelivered
        exp_alerts:
          - exp_labels: {job: sendonce, brand: bolt, severity: critical}
            exp_annotations:
              summary: "Brand bolt: 100% of the last 30 minutes' texts were not delivered."
              next: sendonce list --state undelivered
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyundelivered
      - eval_time: 15m
        alertname: SendonceNothingSent
        exp_alerts:
          - exp_labels: {job: sendonce, brand: core, severity: critical}
            exp_annotations:
              summary: "Brand core: No customer got a text in the last day, and 10 notices were refused or expired."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncenothingsent
      - {eval_time: 15m, alertname: SendonceManyUntold, exp_alerts: []}

  - name: a database that takes no writes pages after a minute
    interval: 1m
    input_series:
      - series: 'sendonce_database_writable{job="sendonce"}'
        values: 1 1 0 0 1 1 1
    alert_rule_test:
      - {eval_time: 2m, alertname: SendonceDatabaseUnwritable, exp_alerts: []}
      - eval_time: 3m
        alertname: SendonceDatabaseUnwritable
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "The database takes no writes, so notices can be neither taken nor sent."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncedatabaseunwritable
      - {eval_time: 6m, alertname: SendonceDatabaseUnwritable, exp_alerts: []}

  - name: a pause of all sending warns
    interval: 1m
    input_series:
      - series: 'sendonce_paused{job="sendonce"}'
        values: 1x5
    alert_rule_test:
      - eval_time: 2m
        alertname: SendonceQueuePaused
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Sending or a queue is paused."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncequeuepaused

  - name: a lack in the settings pages, and a paused route warns
    interval: 1m
    input_series:
      - series: 'sendonce_oldest_unconfigured_timestamp_seconds{job="sendonce"}'
        values: 0x20
      - series: 'sendonce_route_paused{job="sendonce",route="main"}'
        values: 1x20
    alert_rule_test:
      - eval_time: 15m
        alertname: SendonceUnconfigured
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "Notices wait for something that the settings lack: a brand, a route, a template or one of its values, or a mail server."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfigured
      - eval_time: 15m
        alertname: SendonceQueuePaused
        exp_alerts:
          - exp_labels: {job: sendonce, route: main, severity: warning}
            exp_annotations:
              summary: "The route main is paused."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncequeuepaused

  - name: a mail server that is down warns, then pages, and both end
    interval: 1m
    input_series:
      - series: 'sendonce_mail_server_held{job="sendonce"}'
        values: 1x15 0x10
      - series: 'sendonce_mail_stuck_timestamp_seconds{job="sendonce"}'
        values: 0x15 stale
    alert_rule_test:
      - eval_time: 5m
        alertname: SendonceMailHeld
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "The mail server is down, or holds mail back. Mails wait safely, and texts go on."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemailheld
      - {eval_time: 10m, alertname: SendonceMailStalled, exp_alerts: []}
      - eval_time: 14m
        alertname: SendonceMailStalled
        exp_alerts:
          - exp_labels: {job: sendonce, severity: critical}
            exp_annotations:
              summary: "Mail has been stuck for 14m 0s."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemailstalled
      - {eval_time: 14m, alertname: SendonceMailHeld, exp_alerts: []}
      - {eval_time: 20m, alertname: SendonceMailStalled, exp_alerts: []}
      - {eval_time: 20m, alertname: SendonceMailHeld, exp_alerts: []}

  - name: unconfirmed mails warn, however many
    interval: 1m
    input_series:
      - series: 'sendonce_day_unconfirmed_mails{job="sendonce"}'
        values: 500x60
    alert_rule_test:
      - eval_time: 60m
        alertname: SendonceMailUnconfirmed
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Mails of the last day whose last reply was lost: 500. They are never repeated."
              next: sendonce list --state unconfirmed
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemailunconfirmed

  - name: mails do not hide that texts fail
    interval: 1m
    input_series:
      - series: 'sendonce_brand_recent_untold_customers{job="sendonce",brand="acme",outcome="undelivered"}'
        values: 9x5
      - series: 'sendonce_brand_recent_closed_notices{job="sendonce",brand="acme",state="accepted"}'
        values: 31x5
      - series: 'sendonce_brand_recent_accepted_mails{job="sendonce",brand="acme"}'
        values: 30x5
    alert_rule_test:
      - eval_time: 5m
        alertname: SendonceMostlyUndelivered
        exp_alerts:
          - exp_labels: {job: sendonce, brand: acme, severity: critical}
            exp_annotations:
              summary: "Brand acme: 90% of the last 30 minutes' texts were not delivered."
              next: sendonce list --state undelivered
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyundelivered

  - name: wrong signatures from Shopify warn
    interval: 1m
    input_series:
      - series: 'sendonce_shopify_refused_timestamp_seconds{job="sendonce",brand="acme"}'
        values: 0x5 stale
    alert_rule_test:
      - eval_time: 4m
        alertname: SendonceShopifyRefused
        exp_alerts:
          - exp_labels: {job: sendonce, brand: acme, severity: warning}
            exp_annotations:
              summary: "We refuse the webhooks to /shopify/acme: check the brand's Shopify secret."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceshopifyrefused
      - {eval_time: 9m, alertname: SendonceShopifyRefused, exp_alerts: []}

  - name: replies that cannot be read warn after an hour
    interval: 1m
    input_series:
      - series: 'sendonce_unread_replies_timestamp_seconds{job="sendonce"}'
        values: 0x70 stale
    alert_rule_test:
      - {eval_time: 59m, alertname: SendonceRepliesUnread, exp_alerts: []}
      - eval_time: 65m
        alertname: SendonceRepliesUnread
        exp_alerts:
          - exp_labels: {job: sendonce, severity: warning}
            exp_annotations:
              summary: "Replies could not be read from the gateway's log for 1h 5m 0s, so a STOP may be missed."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncerepliesunread
      - {eval_time: 75m, alertname: SendonceRepliesUnread, exp_alerts: []}
