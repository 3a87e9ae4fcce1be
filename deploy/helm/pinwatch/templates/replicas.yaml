{{- if .Values.replicas.enabled }}
{{- $name := include "pinwatch.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-replica
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "pinwatch.labels" . | nindent 4 }}
    app.kubernetes.io/component: replica
  ports: [{ name: http, port: 7469 }]
---
# A StatefulSet only for its stable names, which the shards go by.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-replica
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}-replica
  replicas: {{ .Values.replicas.count }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "pinwatch.labels" . | nindent 6 }}
      app.kubernetes.io/component: replica
  template: {{- include "pinwatch.pod" (list . "replica") | nindent 4 }}
{{- end }}
