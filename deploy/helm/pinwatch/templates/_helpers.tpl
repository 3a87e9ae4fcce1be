{{- define "pinwatch.name" -}}
{{- ternary .Release.Name (printf "%s-pinwatch" .Release.Name) (contains "pinwatch" .Release.Name) | trunc 43 | trimSuffix "-" -}}
{{- end }}

{{- define "pinwatch.labels" -}}
app.kubernetes.io/name: pinwatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "pinwatch.webhookSecret" -}}
{{- .Values.webhook.tlsSecret | default (printf "%s-webhook" (include "pinwatch.name" .)) -}}
{{- end }}

{{/* The namespaces whose Secrets may be read, as a JSON object's `names`. Labels are seen only by a Helm that reaches the cluster. */}}
{{- define "pinwatch.guarded" -}}
{{- $names := concat .Values.cluster.namespaces .Values.cluster.secretNamespaces }}
{{- $wanted := .Values.webhook.namespaceSelector.matchLabels }}
{{- if and $wanted (not .Values.cluster.namespaces) }}
{{- range (lookup "v1" "Namespace" "" "").items }}
{{- $labels := .metadata.labels | default dict }}
{{- if and (not .metadata.deletionTimestamp) (deepEqual (merge (deepCopy $wanted) $labels) $labels) }}
{{- $names = append $names .metadata.name }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson (dict "names" (uniq $names)) }}
{{- end }}

{{/* The config of one component. Takes (list $ COMPONENT). */}}
{{- define "pinwatch.config" -}}
{{- $root := index . 0 }}
{{- $component := index . 1 }}
{{- $config := omit $root.Values.config "state" "admission" "kubernetes" "token" "token_file" "token_credential" }}
{{- $_ := set $config "token_env" "PINWATCH_TOKEN" }}
{{- /* A replica's volume is its own and temporary. It keeps the last good copy of `releases_from` there. */}}
{{- $_ := set $config "state" "/var/lib/pinwatch/state.db" }}
{{- if and $root.Values.cluster.enabled (ne $component "replica") }}
{{- $_ := set $config "kubernetes" (dict "namespaces" $root.Values.cluster.namespaces) }}
{{- end }}
{{- if and $root.Values.webhook.enabled (eq $component "daemon") }}
{{- $files := "/etc/pinwatch-webhook" }}
{{- $listen := printf "[::]:%d" (int $root.Values.webhook.port) }}
{{- $_ := set $config "admission" (dict "listen" $listen "cert" (print $files "/tls.crt") "key" (print $files "/tls.key")) }}
{{- end }}
{{- toYaml $config }}
{{- end }}

{{/* The Pod template of one component, as Pod Security's `restricted` level wants it. Takes (list $ COMPONENT). */}}
{{- define "pinwatch.pod" -}}
{{- $root := index . 0 }}
{{- $component := index . 1 }}
{{- $name := include "pinwatch.name" $root }}
{{- $values := $root.Values }}
{{- $admits := and $values.webhook.enabled (eq $component "daemon") }}
{{- $scheme := ternary "HTTPS" "HTTP" (hasKey $values.config "tls") -}}
metadata:
  labels:
    {{- include "pinwatch.labels" $root | nindent 4 }}
    app.kubernetes.io/component: {{ $component }}
  annotations:
    # A changed pin file is noticed, and a changed config takes a new Pod.
    checksum/config: {{ include "pinwatch.config" . | sha256sum }}
spec:
  serviceAccountName: {{ $name }}
  automountServiceAccountToken: {{ and $values.cluster.enabled (ne $component "replica") }}
  enableServiceLinks: false
  {{- if eq $component "check" }}
  restartPolicy: Never
  {{- end }}
  {{- if and $values.daemon.priorityClassName (eq $component "daemon") }}
  priorityClassName: {{ $values.daemon.priorityClassName | quote }}
  {{- end }}
  imagePullSecrets: {{ toJson $values.imagePullSecrets }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65534
    runAsGroup: 65534
    fsGroup: 65534
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: pinwatch
      image: {{ printf "%s:%s" $values.image.repository (toString ($values.image.tag | default $root.Chart.AppVersion)) | quote }}
      imagePullPolicy: {{ $values.image.pullPolicy }}
      {{- if eq $component "check" }}
      args: [check, --notify, --fail-on, critical]
      {{- else }}
      args: [daemon, --listen, "[::]:7469"{{ if eq $component "replica" }}, --stateless{{ end }}]
      ports:
        - { name: http, containerPort: 7469 }
        {{- if $admits }}
        - { name: webhook, containerPort: {{ $values.webhook.port }} }
        {{- end }}
      startupProbe: { tcpSocket: { port: http }, periodSeconds: 2, failureThreshold: 150 }
      # A daemon that is behind with its probes still answers the API server.
      readinessProbe: { tcpSocket: { port: http } }
      livenessProbe: { httpGet: { path: /healthz, port: http, scheme: {{ $scheme }} }, periodSeconds: 30, failureThreshold: 20 }
      {{- end }}
      env:
        - name: PINWATCH_TOKEN
          valueFrom: { secretKeyRef: { name: {{ $values.tokenSecret | default (print $name "-token") | quote }}, key: token } }
        - { name: PINWATCH_CONFIG, value: /etc/pinwatch/{{ $component }}.yaml }
      {{- with $values.environmentSecret }}
      envFrom: [{ secretRef: { name: {{ quote . }} } }]
      {{- end }}
      resources: {{ toJson $values.resources }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
      volumeMounts:
        - { name: config, mountPath: /etc/pinwatch, readOnly: true }
        - { name: state, mountPath: /var/lib/pinwatch }
        - { name: temporary, mountPath: /tmp }
        {{- if $admits }}
        - { name: webhook, mountPath: /etc/pinwatch-webhook, readOnly: true }
        {{- end }}
  volumes:
    - { name: config, configMap: { name: {{ $name }} } }
    - { name: temporary, emptyDir: {} }
    {{- if eq $component "replica" }}
    - { name: state, emptyDir: {} }
    {{- else }}
    - { name: state, persistentVolumeClaim: { claimName: {{ $name }}-{{ $component }} } }
    {{- end }}
    {{- if $admits }}
    - { name: webhook, secret: { secretName: {{ include "pinwatch.webhookSecret" $root | quote }} } }
    {{- end }}
{{- end }}

{{/* The volume of one component's state. Without it, every start would alert again. Takes (list $ COMPONENT). */}}
{{- define "pinwatch.claim" -}}
{{- $root := index . 0 -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "pinwatch.name" $root }}-{{ index . 1 }}
  namespace: {{ $root.Release.Namespace }}
  labels: {{- include "pinwatch.labels" $root | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $root.Values.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: { requests: { storage: {{ $root.Values.storage.size }} } }
{{- end }}
