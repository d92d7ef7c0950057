{{- if (.Values.podDisruptionBudget).enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "rollscale.metadata" (list . dict) }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "rollscale.labels" . | nindent 6 }}
{{- end }}
{{- if (.Values.priorityClass).create }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "rollscale.priorityClassName" . | quote }}
value: {{ .Values.priorityClass.value | default 1000000 | int }}
description: Keeps rollscale running when the workloads that it scales have filled the cluster.
{{- end }}
