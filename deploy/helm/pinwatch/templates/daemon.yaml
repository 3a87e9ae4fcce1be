{{- if .Values.daemon.enabled }}
{{- $name := include "pinwatch.name" . }}
{{ include "pinwatch.claim" (list . "daemon") }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
spec:
  ipFamilyPolicy: PreferDualStack
  selector: {{- include "pinwatch.labels" . | nindent 4 }}
    app.kubernetes.io/component: daemon
  ports:
    - { name: http, port: 7469, targetPort: http }
    {{- if .Values.webhook.enabled }}
    - { name: webhook, port: {{ .Values.webhook.port }}, targetPort: webhook }
    {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
spec:
  # The state is one SQLite file, on a volume that one node mounts.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "pinwatch.labels" . | nindent 6 }}
      app.kubernetes.io/component: daemon
  template: {{- include "pinwatch.pod" (list . "daemon") | nindent 4 }}
{{- end }}
