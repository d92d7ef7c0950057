apiVersion: v2
name: rollscale
description: Keeps the right number of pods behind an Argo Rollout
type: application
kubeVersion: ">=1.29.0-0"
version: 0.1.0
appVersion: 0.1.0
