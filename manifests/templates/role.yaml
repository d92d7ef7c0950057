apiVersion: rbac.authorization.k8s.io/v1
kind: {{ include "rollscale.roleKind" . }}
metadata:
  name: {{ include "rollscale.roleName" . }}
  {{- if .Values.singleNamespace }}
  namespace: {{ .Release.Namespace }}
  {{- end }}
rules:
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [replicasets, deployments], verbs: [list, watch]}
  - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods, podtemplates], verbs: [list, watch]}
  - {apiGroups: [rollscale.dev], resources: [autoscalers], verbs: [list, watch]}
  - {apiGroups: [rollscale.dev], resources: [autoscalercheckpoints], verbs: [get{{ if not .Values.dryRun }}, create, patch{{ end }}]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list, watch]}
  - {apiGroups: [metrics.k8s.io], resources: [pods], verbs: [get, list]}
  - {apiGroups: [custom.metrics.k8s.io, external.metrics.k8s.io], resources: ["*"], verbs: [get, list]}
  {{- range .Values.scaleTargets }}
  - {apiGroups: [{{ quote .apiGroup }}], resources: [{{ quote .resource }}], verbs: [list, watch]}
  - {apiGroups: [{{ quote .apiGroup }}], resources: [{{ printf "%s/scale" .resource | quote }}], verbs: [get{{ if not $.Values.dryRun }}, patch{{ end }}]}
  {{- end }}
  {{- if not .Values.dryRun }}
  - {apiGroups: [argoproj.io], resources: [rollouts/scale], verbs: [patch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [patch]}
  - {apiGroups: [rollscale.dev], resources: [autoscalers/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  {{- if eq .Values.mode "standalone" }}
  - {apiGroups: [argoproj.io], resources: [rollouts, rollouts/status], verbs: [patch]}
  - {apiGroups: [argoproj.io], resources: [rollouts/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [get, create, delete]}
  - {apiGroups: [apps], resources: [deployments], verbs: [get]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [get]}
  - {apiGroups: [""], resources: [services], verbs: [patch]}
  {{- end }}
  {{- end }}
