groups:
  - name: pinwatch
    rules:
      - alert: PinnedAppLockedOut
        expr: pinwatch_findings{code="lockout", severity="critical"} > 0
        labels: { severity: critical }
        annotations: { summary: "An app release is locked out of {{ $labels.host }}." }
      - alert: PinwatchCriticalFinding
        expr: pinwatch_findings{code!="lockout", severity="critical"} > 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "pinwatch reports {{ $labels.code }} for {{ $labels.host }}." }
      - alert: PinnedAppLockoutAhead
        expr: pinwatch_forecast_lockout_seconds < 14 * 86400
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "A lockout at {{ $labels.host }} is less than 14 days off." }
      - alert: PinwatchOutcomeUnknown
        expr: pinwatch_releases_unknown > 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "Nobody can say whether every release connects to {{ $labels.host }}." }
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
