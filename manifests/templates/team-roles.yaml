{{- if and (not .Values.singleNamespace) (dig "aggregateRoles" true .Values.AsMap) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "rollscale.roleName" . }}-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - {apiGroups: [rollscale.dev], resources: [autoscalers, autoscalers/status, autoscalercheckpoints], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "rollscale.roleName" . }}-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - {apiGroups: [rollscale.dev], resources: [autoscalers], verbs: [create, update, patch, delete, deletecollection]}
  - {apiGroups: [rollscale.dev], resources: [autoscalercheckpoints], verbs: [delete]}
{{- end }}
