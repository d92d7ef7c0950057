# It has no probes, no memory limit and no listener, and it waits out API errors instead of exiting, so that
# it gives the kubelet no reason to call Argo's pod unready.
- op: add
  path: /spec/template/spec/containers/-
  value:
    name: rollscale
    image: rollscale:0.1.0
    args: [run, --leader-elect, --listen, ""]
    resources:
      requests: {cpu: 10m, memory: 40Mi}
    securityContext:
      runAsNonRoot: true
      readOnlyRootFilesystem: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
      seccompProfile: {type: RuntimeDefault}
