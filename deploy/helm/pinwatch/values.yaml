image:
  repository: pinwatch
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# pinwatch.yaml. It needs `apps` or `releases_from`, and `alerts`. The chart sets `state`, `token_env`, `admission` and
# `kubernetes`.
config: {}
# Files that the config names, by name, as in: --set-file 'files.pins\.json=pins.json'
files: {}
# A Secret whose members become environment variables, for the config's `*_env` keys.
environmentSecret: ""
# A Secret whose member `token` guards the dashboard and the metrics. One is made if this is empty.
tokenSecret: ""

resources:
  requests: { cpu: 100m, memory: 128Mi }
  limits: { memory: 512Mi }
storage:
  size: 1Gi
  className: ""

# Probes on a schedule, sends alerts, and serves the dashboard and the webhook.
daemon:
  enabled: true
  priorityClassName: ""

# The daemon and the CronJob list cert-manager's objects, and judge each next renewal.
cluster:
  enabled: true
  # All, if empty.
  namespaces: []
  # Lets them get a Secret by name, and never list any. That holds in `namespaces`, or else in those that have the
  # webhook's labels when Helm runs. Elsewhere `rotationPolicy: Never` is `renewal-unknown`, since nothing shows which
  # key is kept.
  readSecrets: true
  # Further namespaces in which they may. List the guarded ones here if Helm only renders, as under Argo CD.
  secretNamespaces: []

# Needs the daemon.
webhook:
  enabled: true
  port: 8443
  namespaceSelector:
    matchLabels: { pinwatch/guard: "true" }
  # Fail: while the daemon is down, no certificate in a guarded namespace can change. The ones in use keep working, and
  # cert-manager tries again every 30 seconds, so a renewal is only late. Other Secrets are not affected.
  # Ignore: every write goes through while the daemon is down, also one that locks users out and overwrites their key.
  failurePolicy: Fail
  # cert-manager gives a write ten seconds.
  timeoutSeconds: 8
  # A TLS Secret for NAME.NAMESPACE.svc. If this is empty, the chart makes one that lasts ten years.
  tlsSecret: ""
  # With `tlsSecret`: the PEM of its CA, or an annotation such as cert-manager.io/inject-ca-from.
  caBundle: ""
  annotations: {}

# Who may connect to the Pods. Each list holds the peers of a NetworkPolicy.
networkPolicy:
  enabled: true
  # The dashboard, the metrics and /probe, beside the Pods of the chart's own namespace.
  httpFrom:
    - namespaceSelector:
        matchLabels: { pinwatch/scrape: "true" }
    - namespaceSelector:
        matchExpressions: [{ key: kubernetes.io/metadata.name, operator: In, values: [monitoring, prometheus] }]
  # The webhook; every source, if empty. Where an API server's calls come from differs from one network plug-in to the next, and
  # a wrong guess would stop every renewal. An example: [{ ipBlock: { cidr: 10.0.0.0/28 } }]
  webhookFrom: []

# Stateless replicas that answer /probe. deploy/prometheus/sharded-scrape.yaml spreads the targets over them.
replicas:
  enabled: false
  count: 3

# `check --notify` on a schedule, in place of the daemon.
cronJob:
  enabled: false
  schedule: "*/5 * * * *"
