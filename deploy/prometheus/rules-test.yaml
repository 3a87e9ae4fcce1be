# promtool test rules rules-test.yaml
rule_files: [rules.yaml]
tests:
  - name: a lockout fires at once and clears, and an accepted one never fires
    interval: 1m
    input_series:
      - { series: 'pinwatch_findings{host="a", code="lockout", severity="critical"}', values: "_ 1 1 stale" }
      - { series: 'pinwatch_findings{host="b", code="lockout-accepted", severity="info"}', values: "1x4" }
    promql_expr_test:
      - { eval_time: 1m, expr: 'count by (alertname, host) (ALERTS{alertstate="firing"})',
          exp_samples: [{ labels: '{alertname="PinnedAppLockedOut", host="a"}', value: 1 }] }
      - { eval_time: 4m, expr: 'ALERTS{alertstate="firing"}', exp_samples: [] }
  - name: what lasts fires, and what is well does not
    interval: 1m
    input_series:
      - { series: 'pinwatch_findings{host="a", code="unreachable", severity="critical"}', values: "1x20" }
      - { series: 'pinwatch_forecast_lockout_seconds{host="a"}', values: "86400x20" }
      - { series: 'pinwatch_forecast_lockout_seconds{host="b"}', values: "8640000x20" }
      - { series: 'pinwatch_releases_unknown{host="a"}', values: "2x20" }
      - { series: 'pinwatch_releases_unknown{host="b"}', values: "0x20" }
      - { series: 'pinwatch_alerts_pending{channel="slack"}', values: "1x20" }
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, host) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="PinwatchCriticalFinding", host="a"}', value: 1 }
          - { labels: '{alertname="PinnedAppLockoutAhead", host="a"}', value: 1 }
          - { labels: '{alertname="PinwatchOutcomeUnknown", host="a"}', value: 1 }
          - { labels: '{alertname="PinwatchAlertsStuck"}', value: 1 }
  - name: silence is an alarm
    interval: 1m
    alert_rule_test:
      - eval_time: 16m
        alertname: PinwatchSilent
        exp_alerts: [{ exp_labels: { severity: critical }, exp_annotations: { summary: "No pinwatch is reporting." } }]
