# Three stateless replicas that answer /probe; ../prometheus/sharded-scrape.yaml spreads the targets over them.
# The ConfigMap `pinwatch` holds pinwatch.yaml, with `token_env: PINWATCH_TOKEN`, and the apps' pin files.
apiVersion: v1
kind: Service
metadata: { name: pinwatch }
spec:
  clusterIP: None
  selector: { app: pinwatch }
  ports: [{ name: http, port: 7469 }]
---
# A StatefulSet only for its stable names, which the shards go by.
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: pinwatch }
spec:
  serviceName: pinwatch
  replicas: 3
  podManagementPolicy: Parallel
  selector: { matchLabels: { app: pinwatch } }
  template:
    metadata: { labels: { app: pinwatch } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: pinwatch
          image: pinwatch
          args: [daemon, --stateless, --listen, "0.0.0.0:7469"]
          env: [{ name: PINWATCH_TOKEN, valueFrom: { secretKeyRef: { name: pinwatch, key: token } } }]
          ports: [{ name: http, containerPort: 7469 }]
          readinessProbe: { httpGet: { path: /healthz, port: http } }
          livenessProbe: { httpGet: { path: /healthz, port: http } }
          resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 512Mi } }
          securityContext:
            { runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: config, mountPath: /etc/pinwatch, readOnly: true }]
      volumes: [{ name: config, configMap: { name: pinwatch } }]
