apiVersion: v2
name: rollscale
description: Keeps the right number of pods behind an Argo Rollout
type: application
version: 0.1.0
appVersion: 0.1.0
