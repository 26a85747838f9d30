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
              summary: "The service or its database does not answer."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncedown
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
              summary: "The service or its database does not answer."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncedown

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
              summary: "The service or its database does not answer."
              next: sendonce doctor
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncedown

  # The other rules are all alike, so one stands for them. Go's tests cover when each alarm is raised.
  - name: replicas make one alert for each brand, which outlasts a missed scrape and then ends
    interval: 1m
    input_series:
      - series: 'sendonce_alarm{job="sendonce",instance="a",name="SendonceSendingStalled"}'
        values: 0x15
      - series: 'sendonce_alarm{job="sendonce",instance="a",name="SendonceSendingStalled",brand="acme"}'
        values: 1x4 stale 1x3 stale
      - series: 'sendonce_alarm{job="sendonce",instance="b",name="SendonceSendingStalled",brand="acme"}'
        values: 1x4 stale
    alert_rule_test:
      - {eval_time: 0m, alertname: SendonceSendingStalled, exp_alerts: []}
      - eval_time: 1m
        alertname: SendonceSendingStalled
        exp_alerts: &stalled
          - exp_labels: {job: sendonce, brand: acme, severity: critical}
            exp_annotations:
              summary: "Brand acme: No text has gone for ten minutes."
              next: sendonce status
              runbook_url: https://github.com/sendonce/sendonce/blob/main/docs/operate/runbook.md#sendoncesendingstalled
      - {eval_time: 5m, alertname: SendonceSendingStalled, exp_alerts: *stalled}
      - {eval_time: 6m, alertname: SendonceSendingStalled, exp_alerts: *stalled}
      - {eval_time: 12m, alertname: SendonceSendingStalled, exp_alerts: []}

  - name: a start after a long stop has a minute to catch up
    interval: 1m
    input_series:
      - series: 'sendonce_alarm{job="sendonce",name="SendonceReconcilerSilent"}'
        values: 1 0x5
    alert_rule_test:
      - {eval_time: 0m, alertname: SendonceReconcilerSilent, exp_alerts: []}
      - {eval_time: 1m, alertname: SendonceReconcilerSilent, exp_alerts: []}
