# Each alert about a host is one, however many probers and machines report it. A failed scrape does not end a
# lockout or a hold. If your targets have a label `host`, scrape them with `honor_labels: true`.
groups:
  - name: pinwatch
    rules:
      - alert: PinnedAppLockedOut
        expr: >-
          max by (host, port, code) (pinwatch_findings{code="lockout", severity="critical"}
          or last_over_time(pinwatch_findings{code="lockout", severity="critical"}[30m]) and on (job, instance, region) up == 0) > 0
        labels: { severity: critical }
        annotations: { summary: "An app release is locked out of {{ $labels.host }}." }
      - alert: PinwatchCriticalFinding
        expr: max by (host, port, code) (pinwatch_findings{code!~"lockout|renewal-blocked|expiring", severity="critical"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "pinwatch reports {{ $labels.code }} for {{ $labels.host }}." }
      - alert: PinwatchRenewalHeld
        expr: >-
          max by (host, port, code) (pinwatch_findings{code="renewal-blocked", severity="critical"}
          or last_over_time(pinwatch_findings{code="renewal-blocked", severity="critical"}[30m]) and on (job, instance, region) up == 0) > 0
        labels: { severity: critical }
        annotations: { summary: "A renewal for {{ $labels.host }} was stopped, and the certificate in use is running out." }
      - alert: PinwatchCertificateExpiring
        expr: >-
          max by (host, port, code) (pinwatch_findings{code="expiring", severity="critical"}
          or last_over_time(pinwatch_findings{code="expiring", severity="critical"}[30m]) and on (job, instance, region) up == 0) > 0
        labels: { severity: critical }
        annotations: { summary: "The certificate of {{ $labels.host }} is about to expire." }
      - alert: PinwatchGuardImpaired
        expr: >-
          max by (instance, region, code) (pinwatch_findings{severity="warning",
          code=~"hook-failed|hook-ineffective|centre-unavailable|fleet-unavailable|machine-silent|state-unusable"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "pinwatch on {{ $labels.instance }} reports {{ $labels.code }}." }
      - alert: PinnedAppLockoutAhead
        expr: min by (host, port) (pinwatch_forecast_lockout_seconds) < 14 * 86400
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "A lockout at {{ $labels.host }} is less than 14 days off." }
      - alert: PinwatchOutcomeUnknown
        expr: max by (host, port) (pinwatch_releases_unknown) > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Nobody can say whether every release connects to {{ $labels.host }}." }
      # Some prober does not see a key that another sees.
      - alert: PinwatchRegionsDisagree
        expr: >-
          min by (host, port) (count by (host, port, pin) (group by (host, port, pin, job, instance, region) (pinwatch_served_pin_info)))
          < count by (host, port) (group by (host, port, job, instance, region) (pinwatch_served_pin_info))
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.host }} serves different keys in different places." }
      - alert: PinwatchAlertsStuck
        expr: pinwatch_alerts_pending > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "The channel {{ $labels.channel }} takes no alerts." }
      - alert: PinwatchSilent
        expr: absent(pinwatch_releases_unknown)
        for: 15m
        labels: { severity: critical }
        annotations: { summary: "No pinwatch is reporting." }
      # A daemon, or the replica that probes this target. A job of another name is known by what it used to give.
      - alert: PinwatchProberDown
        expr: >-
          up{job=~".*pinwatch.*"} == 0
          or up == 0 and on (job, instance, region) (
            last_over_time(pinwatch_releases_unknown[7d])
            unless on (job, instance, region) last_over_time(pinwatch_machine_last_run_timestamp_seconds[7d]))
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "No pinwatch answers for {{ $labels.instance }}." }
      # node_exporter serves a file for ever, however old it is.
      - alert: PinwatchMetricsFileStale
        expr: >-
          time() - max without (hostname) (pinwatch_machine_last_run_timestamp_seconds) > (
            clamp_min(3 * pinwatch_machine_interval_seconds, 900)
            or 900 * group without (hostname) (pinwatch_machine_last_run_timestamp_seconds))
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "pinwatch has stopped running on {{ $labels.instance }}." }
      # It lasts for a week after a machine has gone. Silence it for one that is gone for good.
      - alert: PinwatchMachineVanished
        expr: >-
          group without (hostname) (last_over_time(pinwatch_machine_last_run_timestamp_seconds[7d]))
          unless group without (hostname) (pinwatch_machine_last_run_timestamp_seconds)
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "The metrics of pinwatch on {{ $labels.instance }} are gone." }
