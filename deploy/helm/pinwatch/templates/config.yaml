{{- $name := include "pinwatch.name" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
data:
  {{- range $component := list "daemon" "replica" "check" }}
  {{ $component }}.yaml: |
    {{- include "pinwatch.config" (list $ $component) | nindent 4 }}
  {{- end }}
  {{- range $file, $text := .Values.files }}
  {{ quote $file }}: {{ toJson $text }}
  {{- end }}
{{- if not .Values.tokenSecret }}
{{- $existing := lookup "v1" "Secret" .Release.Namespace (print $name "-token") }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-token
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 40 | b64enc) $existing }}
{{- end }}
