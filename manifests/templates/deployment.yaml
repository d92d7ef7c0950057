{{- $servers := (.Values.prometheus).servers }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  labels: &labels
    {{- include "rollscale.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
      {{- if or $servers (not (.Values.podMonitor).enabled) }}
      annotations:
        {{- if not (.Values.podMonitor).enabled }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "8091"
        {{- end }}
        {{- with $servers }}
        # The file is read at the start, so a change must replace the pods.
        checksum/servers: {{ toJson . | sha256sum }}
        {{- end }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      securityContext:
        {{- mergeOverwrite (dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault")) (.Values.podSecurityContext | default dict) | toYaml | nindent 8 }}
      topologySpreadConstraints:
        {{- range .Values.spreadOver | default (list "kubernetes.io/hostname") }}
        - maxSkew: 1
          topologyKey: {{ quote . }}
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
        {{- end }}
      containers:
        - name: rollscale
          image: {{ printf "%s:%s" .Values.image.repository (toString (.Values.image.tag | default .Chart.AppVersion)) | quote }}
          args:
            - run
            - --mode={{ .Values.mode }}
            - --listen=$(POD_IP):8091
            - --leader-elect
            - --lease={{ .Release.Name }}
            - --log-format={{ .Values.logFormat }}
            {{- if .Values.dryRun }}
            - --dry-run
            {{- end }}
            {{- with .Values.selector }}
            - {{ printf "--selector=%s" . | quote }}
            {{- end }}
            {{- with .Values.instanceId }}
            - {{ printf "--instance-id=%s" . | quote }}
            {{- end }}
            {{- if .Values.singleNamespace }}
            - --namespace={{ .Release.Namespace }}
            {{- end }}
            {{- range $context, $namespaces := .Values.members.clusters }}
            - {{ printf "--member=%s=%s" $context (join "," $namespaces) | quote }}
            {{- end }}
            {{- if .Values.members.clusters }}
            - --member-kubeconfig=/members/kubeconfig
            {{- end }}
            {{- if $servers }}
            - --prometheus-servers=/prometheus/servers.yaml
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: metrics, containerPort: 8091}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      {{- if or .Values.members.clusters $servers }}
          volumeMounts:
            {{- if .Values.members.clusters }}
            - {name: members, mountPath: /members, readOnly: true}
            {{- end }}
            {{- if $servers }}
            - {name: servers, mountPath: /prometheus/servers.yaml, subPath: servers.yaml, readOnly: true}
            {{- range $index, $secret := .Values.prometheus.secrets }}
            - {name: server-secret-{{ $index }}, mountPath: {{ printf "/prometheus/%s" $secret | quote }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        {{- if .Values.members.clusters }}
        - name: members
          secret:
            secretName: {{ required "members.clusters needs members.secretName" .Values.members.secretName | quote }}
        {{- end }}
        {{- if $servers }}
        - {name: servers, configMap: {name: {{ .Release.Name }}-servers}}
        {{- range $index, $secret := .Values.prometheus.secrets }}
        - {name: server-secret-{{ $index }}, secret: {secretName: {{ quote $secret }}}}
        {{- end }}
        {{- end }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      {{- with include "rollscale.priorityClassName" . }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ toJson . }}
      {{- end }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
