{{- if .Values.cronJob.enabled }}
{{- $name := include "pinwatch.name" . }}
{{ include "pinwatch.claim" (list . "check") }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}-check
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
spec:
  schedule: {{ quote .Values.cronJob.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template: {{- include "pinwatch.pod" (list . "check") | nindent 8 }}
{{- end }}
