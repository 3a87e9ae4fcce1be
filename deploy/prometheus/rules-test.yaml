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
  - name: a second prober doubles nothing, and only one that sees another key is told of
    interval: 1m
    input_series:
      - { series: 'pinwatch_releases_unknown{host="a", region="eu"}', values: "0x20" }
      - { series: 'pinwatch_findings{host="a", code="lockout", severity="critical", region="eu"}', values: "1x20" }
      - { series: 'pinwatch_findings{host="a", code="lockout", severity="critical", region="us"}', values: "1x20" }
      - { series: 'pinwatch_findings{host="c", code="renewal-blocked", severity="critical", instance="web"}', values: "1x20" }
      - { series: 'pinwatch_findings{host="c", code="renewal-blocked", severity="critical", region="eu"}', values: "1x20" }
      - { series: 'pinwatch_served_pin_info{host="a", pin="ec", region="eu"}', values: "1x20" }
      - { series: 'pinwatch_served_pin_info{host="a", pin="rsa", region="eu"}', values: "1x20" }
      - { series: 'pinwatch_served_pin_info{host="a", pin="ec", region="us"}', values: "1x20" }
      - { series: 'pinwatch_served_pin_info{host="a", pin="rsa", region="us"}', values: "1x20" }
      - { series: 'pinwatch_served_pin_info{host="b", pin="old", region="eu"}', values: "1x20" }
      - { series: 'pinwatch_served_pin_info{host="b", pin="new", region="us"}', values: "1x20" }
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname, host) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="PinnedAppLockedOut", host="a"}', value: 1 }
          - { labels: '{alertname="PinwatchRenewalHeld", host="c"}', value: 1 }
          - { labels: '{alertname="PinwatchRegionsDisagree", host="b"}', value: 1 }
  - name: a stale file, a vanished machine and a dead prober fire while the others report
    interval: 1m
    input_series:
      - { series: 'pinwatch_releases_unknown{job="node", instance="well"}', values: "0x60" }
      - { series: 'pinwatch_machine_last_run_timestamp_seconds{job="node", instance="well", hostname="w"}', values: "0+60x60" }
      - { series: 'pinwatch_machine_last_run_timestamp_seconds{job="node", instance="stale", hostname="s"}', values: "0x60" }
      - { series: 'pinwatch_machine_last_run_timestamp_seconds{job="node", instance="daily", hostname="d"}', values: "0x60" }
      - { series: 'pinwatch_machine_interval_seconds{job="node", instance="daily"}', values: "86400x60" }
      - { series: 'pinwatch_machine_last_run_timestamp_seconds{job="node", instance="gone", hostname="g"}', values: "0+60x9 stale" }
      - { series: 'pinwatch_releases_unknown{job="node", instance="gone"}', values: "0x9 stale" }
      - { series: 'up{job="node", instance="gone"}', values: "1x9 0x50" }
      - { series: 'up{job="node", instance="stranger"}', values: "0x60" }
      - { series: 'up{job="pinwatch", instance="never"}', values: "0x60" }
      - { series: 'pinwatch_releases_unknown{job="tls", instance="dead"}', values: "0x9 stale" }
      - { series: 'up{job="tls", instance="dead"}', values: "1x9 0x50" }
    promql_expr_test:
      - eval_time: 1h
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="PinwatchMetricsFileStale", instance="stale"}', value: 1 }
          - { labels: '{alertname="PinwatchMachineVanished", instance="gone"}', value: 1 }
          - { labels: '{alertname="PinwatchProberDown", instance="never"}', value: 1 }
          - { labels: '{alertname="PinwatchProberDown", instance="dead"}', value: 1 }
  - name: a failed scrape ends no hold, and a failed hook is told of
    interval: 1m
    input_series:
      - { series: 'pinwatch_releases_unknown{instance="other"}', values: "0x20" }
      - { series: 'pinwatch_findings{instance="other", code="hook-failed", severity="warning"}', values: "1x20" }
      - { series: 'pinwatch_findings{instance="web", host="a", code="renewal-blocked", severity="critical"}', values: "1x17 stale" }
      - { series: 'up{instance="web"}', values: "1x17 0x5" }
    promql_expr_test:
      - eval_time: 20m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="PinwatchRenewalHeld"}', value: 1 }
          - { labels: '{alertname="PinwatchGuardImpaired"}', value: 1 }
  - name: a certificate pages as soon as its expiry is critical, also while its prober is down
    interval: 1m
    input_series:
      - { series: 'pinwatch_findings{host="a", code="expiring", severity="critical", instance="x"}', values: "1 1 stale" }
      - { series: 'pinwatch_findings{host="b", code="expiring", severity="warning", instance="y"}', values: "1x9" }
      - { series: 'up{instance="x"}', values: "1 1 0x7" }
    promql_expr_test:
      - { eval_time: 0m, expr: 'count by (alertname, host, severity) (ALERTS{alertstate="firing"})',
          exp_samples: [{ labels: '{alertname="PinwatchCertificateExpiring", host="a", severity="critical"}', value: 1 }] }
      - { eval_time: 8m, expr: 'count by (alertname, host) (ALERTS{alertstate="firing"})',
          exp_samples: [{ labels: '{alertname="PinwatchCertificateExpiring", host="a"}', value: 1 }] }
