{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "pinwatch.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "pinwatch.labels" . | nindent 6 }}
  # Probes and alerts go wherever the config says, so egress stays open.
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7469 }]
      from: {{ toJson (prepend .Values.networkPolicy.httpFrom (dict "podSelector" dict)) }}
    {{- if and .Values.webhook.enabled .Values.daemon.enabled }}
    - ports: [{ port: {{ .Values.webhook.port }} }]
      {{- with .Values.networkPolicy.webhookFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- with .Values.config.reports }}
    - ports: [{ port: {{ toString .listen | splitList ":" | last }} }]
    {{- end }}
{{- end }}
