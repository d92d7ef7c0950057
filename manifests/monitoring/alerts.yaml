groups:
  - name: rollscale
    rules:
      - alert: RollscaleHasNoLeader
        expr: max(rollscale_leader) < 1 or absent(rollscale_leader)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No rollscale instance is writing, so Autoscalers are not scaling.
      - alert: RollscaleCacheIsStale
        expr: rollscale_cache_age_seconds > 120
        labels: {severity: warning}
        annotations:
          summary: rollscale cannot watch {{ $labels.resource }}. Its log says why.
      - alert: RollscaleApiErrors
        expr: rate(rollscale_api_errors_total[5m]) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Many of rollscale's requests to the API server are failing.
      - alert: AutoscalerIsStuck
        expr: rollscale_autoscaler_held{reason=~"Failed.*|Invalid.*|AmbiguousSelector|TooManyReplicas|ReplicasOverwritten|MorePodsDoNotHelp"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Autoscaler {{ $labels.name }} is held back by {{ $labels.reason }}.
      - alert: AutoscalerIgnoresSetting
        expr: rollscale_autoscaler_ignored_settings > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Autoscaler {{ $labels.name }} ignores a wrong schedule or pin. Its condition InvalidSetting says which.
      - alert: RollscaleHoldIsForgotten
        expr: rollscale_hold_remaining_seconds > 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.name }} has been on hold for an hour with no expiry in sight, so it cannot grow.'
      - alert: AutoscalerDisagreesWithHpa
        expr: rollscale_autoscaler_disagreement_replicas != 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Autoscaler {{ $labels.name }} would choose another count than the HPA beside it.
