{{- if and .Values.webhook.enabled .Values.daemon.enabled }}
{{- $name := include "pinwatch.name" . }}
{{- $secret := include "pinwatch.webhookSecret" . }}
{{- $caBundle := b64enc .Values.webhook.caBundle }}
{{- if not .Values.webhook.tlsSecret }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secret).data }}
{{- if not $data }}
{{- $authority := genCA "pinwatch webhook CA" 3650 }}
{{- $pair := genSignedCert $name nil (list (printf "%s.%s.svc" $name .Release.Namespace)) 3650 $authority }}
{{- $data = dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
{{- $caBundle = index $data "ca.crt" }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}-webhook
  namespace: {{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
data: {{- toYaml $data | nindent 2 }}
---
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}-{{ .Release.Namespace }}
  labels: {{- include "pinwatch.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.webhook.annotations }}
webhooks:
  {{- range $layer := list "secrets" "deletions" "requests" "renewals" }}
  - name: {{ $layer }}.pinwatch.internal
    admissionReviewVersions: [v1]
    # It alerts and keeps a record, except on a dry run.
    sideEffects: NoneOnDryRun
    failurePolicy: {{ $.Values.webhook.failurePolicy }}
    timeoutSeconds: {{ $.Values.webhook.timeoutSeconds }}
    namespaceSelector: {{ toJson $.Values.webhook.namespaceSelector }}
    clientConfig:
      service: { name: {{ $name }}, namespace: {{ $.Release.Namespace }}, port: {{ $.Values.webhook.port }}, path: /admit }
      {{- with $caBundle }}
      caBundle: {{ . }}
      {{- end }}
    {{- if eq $layer "secrets" }}
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE] }
    matchConditions:
      # cert-manager keeps a Secret's type, which may be Opaque.
      - name: has-a-certificate
        expression: >-
          (has(object.data) && 'tls.crt' in object.data)
          || (oldObject != null && has(oldObject.data) && 'tls.crt' in oldObject.data)
      - name: changes-the-pair
        expression: >-
          oldObject == null || !has(object.data) || !has(oldObject.data) || ['tls.crt', 'tls.key'].exists(member,
          (member in object.data) != (member in oldObject.data)
          || (member in object.data && object.data[member] != oldObject.data[member]))
      - name: is-not-the-webhooks-own
        expression: "!(request.namespace == '{{ $.Release.Namespace }}' && has(request.name) && request.name == '{{ $secret }}')"
    {{- else if eq $layer "deletions" }}
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [DELETE] }
    matchConditions:
      - name: holds-a-pair
        expression: "has(oldObject.data) && 'tls.crt' in oldObject.data && 'tls.key' in oldObject.data"
      # A namespace can be deleted while the daemon is down.
      - name: namespace-stays
        expression: "request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller'"
      - name: is-not-the-webhooks-own
        expression: "!(request.namespace == '{{ $.Release.Namespace }}' && oldObject.metadata.name == '{{ $secret }}')"
    {{- else if eq $layer "requests" }}
    rules:
      - { apiGroups: [cert-manager.io], apiVersions: [v1], resources: [certificaterequests], operations: [CREATE] }
    matchConditions:
      - name: is-not-the-webhooks-own
        expression: >-
          !(request.namespace == '{{ $.Release.Namespace }}' && has(object.metadata.annotations)
          && 'cert-manager.io/certificate-name' in object.metadata.annotations
          && object.metadata.annotations['cert-manager.io/certificate-name'] == '{{ $secret }}')
    {{- else }}
    rules:
      - { apiGroups: [cert-manager.io], apiVersions: [v1], resources: [certificates], operations: [CREATE, UPDATE] }
      - { apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE] }
      - apiGroups: [gateway.networking.k8s.io]
        apiVersions: ["*"]
        resources: [gateways, listenersets]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: asks-cert-manager
        expression: >-
          request.kind.kind == 'Certificate' || (has(object.metadata.annotations)
          && ['cert-manager.io/issuer', 'cert-manager.io/cluster-issuer', 'kubernetes.io/tls-acme'].exists(key,
          key in object.metadata.annotations))
    {{- end }}
  {{- end }}
{{- end }}
