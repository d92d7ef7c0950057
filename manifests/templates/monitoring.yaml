{{- if (.Values.podMonitor).enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "rollscale.metadata" (list . .Values.podMonitor) }}
spec:
  selector:
    matchLabels:
      {{- include "rollscale.labels" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      # The label "namespace" is each Autoscaler's, and not the operator's.
      honorLabels: true
{{- end }}
{{- if (.Values.prometheusRule).enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "rollscale.metadata" (list . .Values.prometheusRule) }}
spec:
  {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if (.Values.grafanaDashboard).enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "rollscale.metadata" (list . (dict "labels" (.Values.grafanaDashboard.labels | default (dict "grafana_dashboard" "1")))) }}
data:
  rollscale.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
