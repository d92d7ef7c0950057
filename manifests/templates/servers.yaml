{{- with (.Values.prometheus).servers }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-servers
  namespace: {{ $.Release.Namespace }}
data:
  servers.yaml: |
    {{- toYaml (dict "servers" .) | nindent 4 }}
{{- end }}
