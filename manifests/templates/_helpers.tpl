{{/* `helm upgrade --reuse-values` brings no new defaults, so the templates do without any value that 0.1.0 lacked. */}}

{{- define "rollscale.labels" -}}
app.kubernetes.io/name: rollscale
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "rollscale.roleKind" -}}
{{ ternary "Role" "ClusterRole" .Values.singleNamespace }}
{{- end }}

{{- define "rollscale.roleName" -}}
{{ ternary .Release.Name (printf "%s-%s" .Release.Namespace .Release.Name) .Values.singleNamespace }}
{{- end }}

{{- define "rollscale.priorityClassName" -}}
{{- if .Values.priorityClassName -}}
{{ .Values.priorityClassName }}
{{- else if (.Values.priorityClass).create -}}
{{ .Release.Name }}-{{ .Release.Namespace }}
{{- end }}
{{- end }}

{{/* The metadata of an optional object. It takes the chart's context and that object's settings. */}}
{{- define "rollscale.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ $root.Release.Name }}
  namespace: {{ $root.Release.Namespace }}
  labels:
    {{- toYaml (merge (include "rollscale.labels" $root | fromYaml) ((index . 1).labels | default dict)) | nindent 4 }}
{{- end }}
