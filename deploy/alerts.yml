# Alerting rules for Prometheus 2.42 or later. docs/monitoring.md says how to load them.
#
# The scrape job must be named "sendonce", and another installation's "sendonce-staging" or the like.
# Every replica reports the same database, so replicas are combined with max or min, never sum.
# The severity "critical" pages: a person can do something now. "warning" should wake nobody.
# "for" lets a service that has just started catch up. "keep_firing_for" rides out a missed scrape.
# A share is judged for each brand. After "or on (job)" it is judged for all together, if no brand fails alone.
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

      - alert: SendonceDatabaseUnwritable
        expr: min by (job) (sendonce_database_writable) == 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The database takes no writes, so notices can be neither taken nor sent."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncedatabaseunwritable

      # No retry mends our own account or sender, and it may concern one country while the rest flows.
      - alert: SendonceSenderRefused
        expr: time() - min by (job, brand, route) (sendonce_brand_refused_timestamp_seconds) >= 60
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}The gateway refuses our account or sender{{ with $labels.route }} on the route {{ . }}{{ end }}, so notices are held."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesenderrefused

      - alert: SendonceUnconfigured
        expr: time() - min by (job) (sendonce_oldest_unconfigured_timestamp_seconds) >= 60
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Notices wait for something that the settings lack: a brand, a route, a template or one of its values, or a mail server."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfigured

      # A long wait alone is only a backlog. It is a fault when nothing moves either.
      - alert: SendonceSendingStalled
        expr: |
          time() - min by (job, brand) (sendonce_brand_oldest_due_timestamp_seconds) >= 600
          unless time() - max by (job, brand) (sendonce_brand_last_progress_timestamp_seconds) < 600
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}Nothing is going out, and the oldest notice has been due for {{ $value | humanizeDuration }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingstalled

      # Mail is the last resort, so these customers have no other way to be told.
      - alert: SendonceMailStalled
        expr: time() - min by (job) (sendonce_mail_stuck_timestamp_seconds) >= 600
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Mail has been stuck for {{ $value | humanizeDuration }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemailstalled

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
        expr: max by (job) (sendonce_doubt_notices{kind="stuck"}) >= min by (job) (sendonce_page_threshold_notices)
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} notices have been unconfirmed for over five minutes."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedbacklog

      # A notice that should settle by itself pages once it has outlasted a night.
      - alert: SendonceUnconfirmedOld
        expr: |
          time() - min by (job) (sendonce_oldest_doubt_timestamp_seconds{kind="stuck"})
            >= min by (job) (sendonce_page_threshold_seconds)
          or time() - min by (job) (sendonce_oldest_doubt_timestamp_seconds{kind="waiting"})
            >= clamp_min(min by (job) (sendonce_page_threshold_seconds), 43200)
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A notice has been unconfirmed for {{ $value | humanizeDuration }}."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedold

      - alert: SendonceSecondText
        expr: max by (job) (sendonce_second_text_customers) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "Customers who had the same text twice in the last day: {{ $value }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesecondtext

      # Over half of at least ten texts, leaving out those that were resent. Mails are taken off the accepted notices.
      # Here and below, a sum is over labels, after the replicas are combined.
      - alert: SendonceMostlyUndelivered
        expr: |
          (
            max by (job, brand) (sendonce_brand_recent_untold_customers{outcome="undelivered"})
            / (
              max by (job, brand) (sendonce_brand_recent_untold_customers{outcome="undelivered"})
              + sum by (job, brand) (
                max by (job, brand, state) (sendonce_brand_recent_closed_notices{state=~"accepted|delivered"})
                or -max by (job, brand) (sendonce_brand_recent_accepted_mails)
              )
              >= 10
            ) > 0.5
          ) or on (job) (
            max by (job) (sendonce_recent_untold_customers{outcome="undelivered"})
            / (
              max by (job) (sendonce_recent_untold_customers{outcome="undelivered"})
              + sum by (job) (
                max by (job, state) (sendonce_recent_closed_notices{state=~"accepted|delivered"})
                or -max by (job, brand) (sendonce_brand_recent_accepted_mails)
              )
              >= 10
            ) > 0.5
          )
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}{{ $value | humanizePercentage }} of the last 30 minutes' texts were not delivered."
          next: sendonce list --state undelivered
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyundelivered

      - alert: SendonceNothingSent
        expr: |
          (
            sum by (job, brand) (max by (job, brand, outcome) (sendonce_brand_untold_customers{outcome=~"rejected|expired"})) >= 10
            and sum by (job, brand) (max by (job, brand, state) (sendonce_brand_day_closed_notices{state=~"accepted|delivered"})) == 0
          ) or on (job) (
            sum by (job) (max by (job, outcome) (sendonce_untold_customers{outcome=~"rejected|expired"})) >= 10
            and sum by (job) (max by (job, state) (sendonce_day_closed_notices{state=~"accepted|delivered"})) == 0
          )
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}No customer got a text in the last day, and {{ $value }} notices were refused or expired."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncenothingsent

      - alert: SendonceCustomersMissed
        expr: max by (job) (sendonce_missed_customers) >= min by (job) (sendonce_page_threshold_notices)
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} customers got no text in the last day, and a resend would reach them."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncecustomersmissed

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

      - alert: SendonceSendingHeld
        expr: |
          (
            max by (job, route) (sendonce_route_held) > 0
            and on (job, route) (sendonce_route_brand unless on (job, brand) ALERTS{alertname=~"SendonceSenderRefused|SendonceSendingStalled"})
          ) or on (job) (
            (max by (job) (sendonce_open_breakers) > 0 or max by (job) (sendonce_held_notices) > 0)
            unless on (job) ALERTS{alertname=~"SendonceSenderRefused|SendonceSendingStalled"}
          )
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The gateway holds posts back{{ with $labels.route }} on the route {{ . }}{{ end }}. Notices wait safely, and are tried again."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncesendingheld

      - alert: SendonceMailHeld
        expr: |
          (max by (job) (sendonce_mail_server_held) > 0 or max by (job) (sendonce_held_mails) > 0)
          unless on (job) ALERTS{alertname="SendonceMailStalled"}
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The mail server is down, or holds mail back. Mails wait safely, and texts go on."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemailheld

      # SMTP has no lookup, so nobody can mend this, however many there are.
      - alert: SendonceMailUnconfirmed
        expr: max by (job) (sendonce_day_unconfirmed_mails) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Mails of the last day whose last reply was lost: {{ $value }}. They are never repeated."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemailunconfirmed

      - alert: SendonceQueuePaused
        expr: |
          max by (job) (sendonce_paused_queues) > 0
          or max by (job) (sendonce_paused) > 0
          or max by (job, brand) (sendonce_brand_paused) > 0
          or max by (job, route) (sendonce_route_paused) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ if $labels.brand }}The brand {{ $labels.brand }} is paused{{ else if $labels.route }}The route {{ $labels.route }} is paused{{ else }}Sending or a queue is paused{{ end }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncequeuepaused

      - alert: SendonceUnconfirmedWaiting
        expr: max by (job) (sendonce_doubt_notices{kind="waiting"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Unconfirmed notices that sendonce expects to settle by itself: {{ $value }}."
          next: sendonce list --state unconfirmed
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunconfirmedwaiting

      - alert: SendonceResendsSuspended
        expr: max by (job) (sendonce_overturned_notices) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "A late receipt overturned a notice closed as not sent, so its account makes no automatic resends for a day."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceresendssuspended

      - alert: SendonceNoticesAbsent
        expr: max by (job) (sendonce_untold_customers{outcome="absent"}) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Customers whose post vanished in the last day, and was not resent: {{ $value }}."
          next: sendonce list --state not_sent --reason absent
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncenoticesabsent

      - alert: SendonceMostlyRejected
        expr: |
          (
            max by (job, brand) (sendonce_brand_recent_untold_customers{outcome="rejected"}) >= 10
            and max by (job, brand) (sendonce_brand_recent_untold_customers{outcome="rejected"})
              > sum by (job, brand) (max by (job, brand, state) (sendonce_brand_recent_closed_notices{state!="not_sent"}))
          ) or on (job) (
            max by (job) (sendonce_recent_untold_customers{outcome="rejected"}) >= 10
            and max by (job) (sendonce_recent_untold_customers{outcome="rejected"})
              > sum by (job) (max by (job, state) (sendonce_recent_closed_notices{state!="not_sent"}))
          )
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}The gateway refused most of the notices of the last 30 minutes."
          next: sendonce list --state not_sent --reason rejected
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemostlyrejected

      # At least ten customers and one in twenty, or a hundred whatever their share.
      - alert: SendonceManyUntold
        expr: |
          (
            (
              sum by (job, brand) (max by (job, brand, outcome) (sendonce_brand_untold_customers{outcome!~"opted_out|canceled"})) >= 10
                >= sum by (job, brand) (max by (job, brand, state) (sendonce_brand_day_closed_notices{state=~"accepted|delivered"})) / 19
              or sum by (job, brand) (max by (job, brand, outcome) (sendonce_brand_untold_customers{outcome!~"opted_out|canceled"}))
                >= on (job) group_left clamp_min(min by (job) (sendonce_page_threshold_notices), 100)
            )
            unless on (job, brand) ALERTS{alertname=~"SendonceMostlyUndelivered|SendonceNothingSent"}
            unless on (job) ALERTS{alertname="SendonceCustomersMissed"}
          ) or on (job) (
            (
              sum by (job) (max by (job, outcome) (sendonce_untold_customers{outcome!~"opted_out|canceled"})) >= 10
                >= sum by (job) (max by (job, state) (sendonce_day_closed_notices{state=~"accepted|delivered"})) / 19
              or sum by (job) (max by (job, outcome) (sendonce_untold_customers{outcome!~"opted_out|canceled"}))
                >= clamp_min(min by (job) (sendonce_page_threshold_notices), 100)
            )
            unless on (job) ALERTS{alertname=~"SendonceMostlyUndelivered|SendonceNothingSent|SendonceCustomersMissed"}
          )
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ with $labels.brand }}Brand {{ . }}: {{ end }}{{ $value }} customers got no text in the last day."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncemanyuntold

      - alert: SendonceWebhooksFailing
        expr: time() - min by (job) (sendonce_webhook_failing_timestamp_seconds) >= 60
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "No webhook has got through for {{ $value | humanizeDuration }}."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncewebhooksfailing

      - alert: SendonceCallbacksRefused
        expr: max by (job, route) (sendonce_route_refused_callbacks) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "We refuse the gateway's status callbacks{{ with $labels.route }} on the route {{ . }}{{ end }}: check SENDONCE_PUBLIC_URL and the auth token."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncecallbacksrefused

      - alert: SendonceRepliesUnread
        expr: time() - min by (job) (sendonce_unread_replies_timestamp_seconds) >= 3600
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Replies could not be read from the gateway's log for {{ $value | humanizeDuration }}, so a STOP may be missed."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendoncerepliesunread

      # It only warns, because anyone can post a wrong signature.
      - alert: SendonceShopifyRefused
        expr: time() - min by (job, brand) (sendonce_shopify_refused_timestamp_seconds) >= 60
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "We refuse the webhooks to /shopify/{{ $labels.brand }}: check the brand's Shopify secret."
          next: sendonce doctor
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceshopifyrefused

      - alert: SendonceUnreadableInput
        expr: |
          max by (job) (sendonce_unreadable_jobs) > 0
          or max by (job) (sendonce_outbox_stuck_rows) > 0
          or max by (job) (increase(sendonce_shopify_skipped_total{cause=~"no_contact|unreadable|other_brand"}[1d])) > 0
        for: 1m
        keep_firing_for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Outbox rows, jobs or Shopify's parcels were set aside as refused or unreadable."
          next: sendonce status
          runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/runbook.md#sendonceunreadableinput
