{{- $name := include "pinwatch.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
{{- if .Values.cluster.enabled }}
{{- $role := printf "%s-%s" $name .Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
rules:
  - { apiGroups: [cert-manager.io], resources: [certificates, issuers, clusterissuers], verbs: [list] }
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [list] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gateways, listenersets], verbs: [list] }
  # To see that a Secret's namespace is being deleted.
  - { apiGroups: [""], resources: [namespaces], verbs: [get] }
{{- range $namespace := .Values.cluster.namespaces | default (list "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if $namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ $role }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "pinwatch.labels" $ | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }} }
subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace }} }]
{{- end }}
{{- if .Values.cluster.readSecrets }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}-secrets
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
rules:
  - { apiGroups: [""], resources: [secrets], verbs: [get] }
{{- range $namespace := (include "pinwatch.guarded" . | fromJson).names }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}-secrets
  namespace: {{ quote $namespace }}
  labels: {{- include "pinwatch.labels" $ | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}-secrets }
subjects: [{ kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace }} }]
{{- end }}
{{- end }}
{{- end }}
