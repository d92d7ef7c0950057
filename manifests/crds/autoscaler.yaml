apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: autoscalers.rollscale.dev
spec:
  group: rollscale.dev
  scope: Namespaced
  names:
    kind: Autoscaler
    plural: autoscalers
    singular: autoscaler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Reference, type: string, jsonPath: .status.reference}
        - {name: Targets, type: string, jsonPath: .status.targets}
        - {name: MinPods, type: integer, jsonPath: .spec.minReplicas}
        - {name: MaxPods, type: integer, jsonPath: .spec.maxReplicas}
        - {name: Replicas, type: integer, jsonPath: .status.currentReplicas}
        - {name: Desired, type: integer, jsonPath: .status.desiredReplicas}
        - {name: Observing, type: string, jsonPath: '.status.conditions[?(@.type=="Observing")].reason'}
        - {name: Bounds, type: string, jsonPath: .status.bounds.setBy}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Other, type: integer, jsonPath: .status.otherDesiredReplicas, priority: 1}
        - {name: Reason, type: string, jsonPath: .status.reason, priority: 1}
      schema:
        openAPIV3Schema:
          description: Sets a workload's replica count from metrics, like a HorizontalPodAutoscaler that knows about releases.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The first five fields are those of autoscaling/v2.
              type: object
              required: [scaleTargetRef]
              x-kubernetes-validations:
                - rule: has(self.maxReplicas) || has(self.metricsFrom)
                  message: maxReplicas is required
                - rule: '!has(self.metricsFrom) || ((!has(self.metrics) || size(self.metrics) == 0) && (!has(self.pools) || size(self.pools) == 0))'
                  message: metricsFrom cannot be given together with metrics or pools
                - rule: '!has(self.maxReplicas) || self.maxReplicas >= self.minReplicas'
                  message: maxReplicas may not be below minReplicas
                - rule: >-
                    !has(self.pools) || self.pools.all(p, !has(p.thresholds)) ||
                    ((!has(self.metrics) || size(self.metrics) == 0) && !has(self.behavior))
                  message: thresholds take the place of metrics and behavior; give one or the other
                - rule: >-
                    self.minReplicas > 0 || has(self.schedules) ||
                    (has(self.metrics) && self.metrics.exists(m, has(m.external) || has(m.object) || has(m.prometheus)))
                  message: minReplicas may be 0 only with something to wake it, which is a metric of the whole workload or a schedule
                # Kubernetes 1.29 cannot bound the cost of a sum, so the operator and `lint` check that.
                - rule: '!has(self.pools) || !has(self.maxReplicas) || self.pools.all(p, !has(p.minReplicas) || p.minReplicas <= self.maxReplicas)'
                  message: maxReplicas is below a pool's minReplicas
              properties:
                scaleTargetRef:
                  description: The workload to scale. It may be of any kind that has /scale.
                  <<: &reference
                    type: object
                    required: [kind, name]
                    properties:
                      apiVersion: {type: string, description: Its API group and version.}
                      kind:
                        description: Its kind.
                        <<: &segment {type: string, pattern: '^[^/%]+$', not: {enum: ['.', '..']}}
                      name: {<<: *segment, description: Its name.}
                minReplicas: {type: integer, format: int32, minimum: 0, default: 1, description: 'The fewest replicas. 0 needs a metric of the whole workload, or a schedule, to wake it.'}
                maxReplicas: {type: integer, format: int32, minimum: 1, description: The most replicas. It is required without metricsFrom.}
                metrics:
                  description: Each metric proposes a count, and the highest wins. With none, the target is 80% CPU.
                  type: array
                  maxItems: 100
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [type]
                    x-kubernetes-validations:
                      - rule: >-
                          has(self.resource) == (self.type == 'Resource') &&
                          has(self.containerResource) == (self.type == 'ContainerResource') &&
                          has(self.pods) == (self.type == 'Pods') &&
                          has(self.object) == (self.type == 'Object') &&
                          has(self.external) == (self.type == 'External') &&
                          has(self.prometheus) == (self.type == 'Prometheus')
                        message: give exactly the source that type names
                    properties:
                      type:
                        description: Which of the sources is given.
                        type: string
                        enum: [Resource, ContainerResource, Pods, Object, External, Prometheus]
                      resource:
                        description: CPU or memory of whole pods.
                        type: object
                        required: [name, target]
                        properties:
                          name: &resourceName {type: string, minLength: 1, description: cpu or memory.}
                          target: &resourceTarget
                            description: Exactly one of averageUtilization and averageValue.
                            oneOf: [{required: [averageUtilization]}, {required: [averageValue]}]
                            <<: &target
                              type: object
                              required: [type]
                              properties:
                                type:
                                  description: Which of the values is meant.
                                  type: string
                                  enum: [Utilization, AverageValue, Value]
                                averageUtilization:
                                  description: A percentage of the pods' requests, never of their limits. It may be above 100.
                                  type: integer
                                  format: int32
                                  minimum: 1
                                averageValue:
                                  description: A quantity for each pod.
                                  # The HPA takes 0.5 as well as "500m", which int-or-string would refuse.
                                  <<: &positiveQuantity
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: '^\+?(0*[1-9][0-9]*(\.[0-9]*)?|0*\.0*[1-9][0-9]*)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$'
                                    minimum: 0
                                    exclusiveMinimum: true
                                value: {<<: *positiveQuantity, description: A quantity for the whole workload.}
                      containerResource:
                        description: CPU or memory of one container in each pod.
                        type: object
                        required: [name, container, target]
                        properties:
                          name: *resourceName
                          container: {type: string, minLength: 1, description: The container's name.}
                          target: *resourceTarget
                      pods:
                        description: A custom metric that each pod reports.
                        type: object
                        required: [metric, target]
                        properties:
                          metric: &metric
                            description: The metric to ask for.
                            type: object
                            required: [name]
                            properties:
                              name: {<<: *segment, description: Its name.}
                              selector:
                                description: Narrows the metric to the series with these labels.
                                type: object
                                x-kubernetes-map-type: atomic
                                properties:
                                  matchLabels:
                                    description: Labels that must have these values.
                                    type: object
                                    additionalProperties: {type: string}
                                  matchExpressions:
                                    description: Conditions that must all hold.
                                    type: array
                                    items:
                                      type: object
                                      required: [key, operator]
                                      properties:
                                        key: {type: string, description: The label.}
                                        operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist], description: The test.}
                                        values: {type: array, items: {type: string}, description: For In and NotIn.}
                          target: {<<: *target, required: [type, averageValue], description: An averageValue.}
                      object:
                        description: A custom metric of one other object.
                        type: object
                        required: [describedObject, metric, target]
                        properties:
                          describedObject: {<<: *reference, description: The object that the metric describes.}
                          metric: *metric
                          target:
                            <<: *target
                            description: A value or an averageValue.
                            anyOf: [{required: [value]}, {required: [averageValue]}]
                      external:
                        description: A metric from outside the cluster. All of its series are added up.
                        type: object
                        required: [metric, target]
                        properties:
                          metric: *metric
                          target:
                            <<: *target
                            description: Exactly one of value and averageValue.
                            oneOf: [{required: [value]}, {required: [averageValue]}]
                      prometheus:
                        description: An instant query to one of the servers that the operator was started with.
                        type: object
                        required: [server, query, target]
                        properties:
                          server: {type: string, minLength: 1, description: The server's name.}
                          query: {type: string, minLength: 1, maxLength: 8192, description: PromQL.}
                          per:
                            description: What each series describes. The default is Workload, which takes one series.
                            type: string
                            enum: [Pod, Revision, Workload]
                          window:
                            description: How long the query takes to show a change, up to 15m. By default its own range, or else 1m.
                            <<: &duration {type: string, pattern: '^(([0-9]+(\.[0-9]+)?(h|m|s|ms))+|[0-9]+)$'}
                          target:
                            <<: *target
                            description: averageValue for a figure that adds up over pods, such as a rate. value for one that does not, such as a latency.
                            oneOf: [{required: [value]}, {required: [averageValue]}]
                metricsFrom:
                  description: Takes the metrics and the bounds from this object, and decides the count once its HPA is muted.
                  type: object
                  required: [kind, name]
                  properties:
                    kind: {type: string, enum: [ScaledObject, HorizontalPodAutoscaler], description: Its kind.}
                    name: {type: string, minLength: 1, description: 'Its name, in this namespace.'}
                behavior:
                  description: How fast the count may change.
                  type: object
                  properties:
                    scaleUp:
                      description: By default there is no window, and a step of 4 pods or 100% in 15 s.
                      <<: &rules
                        type: object
                        properties:
                          stabilizationWindowSeconds:
                            description: How long every proposal must agree before the count moves.
                            type: integer
                            format: int32
                            minimum: 0
                            maximum: 3600
                          selectPolicy:
                            description: Whether the largest or the smallest step applies, or none at all.
                            type: string
                            enum: [Max, Min, Disabled]
                          tolerance:
                            description: How far from the target a metric may be before it counts. The default is 0.1.
                            x-kubernetes-preserve-unknown-fields: true
                            pattern: '^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$'
                            minimum: 0
                          policies:
                            description: Limits on the change within a period.
                            type: array
                            minItems: 1
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              required: [type, value, periodSeconds]
                              properties:
                                type: {type: string, enum: [Pods, Percent], description: The unit of value.}
                                value: {type: integer, format: int32, minimum: 1, description: The largest change.}
                                periodSeconds: {type: integer, format: int32, minimum: 1, maximum: 1800, description: The period.}
                    scaleDown: {<<: *rules, description: 'By default there is a window of 300 s, and no limit on a step.'}
                schedules:
                  description: Bounds for certain times. Of several that are on, the highest bound wins.
                  type: array
                  maxItems: 50
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name, start, end]
                    anyOf: [{required: [minReplicas]}, {required: [maxReplicas]}]
                    properties:
                      name: {type: string, minLength: 1, maxLength: 63, description: The schedule's name.}
                      start: {type: string, maxLength: 512, description: 'A cron line such as "30 8 * * 1-5", or a date and time such as 2027-11-26T00:00.'}
                      end: {type: string, maxLength: 512, description: In the same form as start. It is on from a start until the first end after it.}
                      timeZone: {type: string, maxLength: 64, description: An IANA name such as Europe/Berlin. The default is UTC.}
                      minReplicas: {type: integer, format: int32, minimum: 0, description: In place of the spec's.}
                      maxReplicas: {type: integer, format: int32, minimum: 1, description: In place of the spec's.}
                fallback:
                  description: A floor while a metric fails. It never lowers the count.
                  type: object
                  required: [replicas]
                  properties:
                    after: {<<: *duration, description: How long a metric must have failed. The default is 2m.}
                    replicas: {type: integer, format: int32, minimum: 1, description: 'The floor, within maxReplicas.'}
                idleAfter: {<<: *duration, description: 'With a minimum of 0, how long there must be no demand before it sleeps. The default is 5m.'}
                forecast:
                  description: Act raises the count one start-up time before demand that it has learned to expect. Observe only reports that. The default is Disabled.
                  type: string
                  enum: [Disabled, Observe, Act]
                calculation:
                  description: RolloutAware, the default, judges each revision by its own pods and traffic. Kubernetes is exactly the HPA.
                  type: string
                  enum: [RolloutAware, Kubernetes]
                dryRun: {type: boolean, description: 'Decide and report, but do not scale.'}
                warmUpSeconds:
                  description: For this long after it starts, a pod counts as having no sample.
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 3600
                excludeContainers:
                  description: Containers whose usage and requests are left out of Resource metrics.
                  type: array
                  items: {type: string}
                podSelection:
                  description: Owner leaves out pods that match the selector but belong to something else. It is the default for RolloutAware, and Labels for Kubernetes.
                  type: string
                  enum: [Owner, Labels]
                flavors:
                  description: For serverless pods. Utilization is measured against the smallest size that holds the pod's requests and the overhead.
                  type: object
                  required: [sizes]
                  properties:
                    overhead:
                      description: What the platform reserves in each pod.
                      <<: &podSize
                        type: object
                        properties:
                          cpu: {<<: *positiveQuantity, description: Cores.}
                          memory: {<<: *positiveQuantity, description: Bytes.}
                    sizes:
                      description: The sizes on offer.
                      type: array
                      minItems: 1
                      items: {<<: *podSize, required: [cpu, memory]}
                pools:
                  description: Workloads, here or in member clusters, that share the count.
                  type: array
                  maxItems: 100
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  x-kubernetes-validations:
                    - rule: self.all(p, !has(p.burstInto) || self.exists(q, q.name == p.burstInto && q.name != p.name))
                      message: burstInto must name another pool
                    - rule: self.all(p, has(p.thresholds)) || self.all(p, !has(p.thresholds))
                      message: give thresholds to every pool or to none
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: '!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas'
                        message: a pool's maxReplicas may not be below its minReplicas
                    properties:
                      name: {type: string, minLength: 1, maxLength: 63, description: The pool's name.}
                      cluster: {type: string, description: A member that the operator was started with. By default this cluster.}
                      targetName: {<<: *segment, description: "The workload, in the Autoscaler's namespace. By default scaleTargetRef.name."}
                      weight: {type: integer, format: int32, minimum: 0, description: Its part of the total. The default is 1.}
                      minReplicas: {type: integer, format: int32, minimum: 0, description: The fewest replicas. The default is 0.}
                      maxReplicas: {type: integer, format: int32, minimum: 0, description: The most replicas.}
                      burstInto: {type: string, maxLength: 63, description: The pool that grows once this one is full.}
                      thresholds:
                        description: Scales the pool in steps on its own CPU, instead of by metrics.
                        type: object
                        x-kubernetes-validations:
                          - rule: '!has(self.cpuMin) || !has(self.cpuMax) || self.cpuMin < self.cpuMax'
                            message: cpuMin must be below cpuMax
                        properties:
                          cpuMax: {type: integer, format: int32, minimum: 1, description: Grow above this percentage of the request.}
                          cpuMin: {type: integer, format: int32, minimum: 0, description: Shrink below this percentage of the request.}
                          scaleBy: {type: integer, format: int32, minimum: 1, maximum: 10000, description: The step. The default is 1.}
            status:
              description: The last decision. It is not rewritten for every sample.
              type: object
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that was judged.}
                reference: {type: string, description: The target's kind and name.}
                targets: {type: string, description: Each metric against its target.}
                currentReplicas: {type: integer, format: int64, description: The target's count.}
                desiredReplicas: {type: integer, format: int64, description: The count that was chosen.}
                otherDesiredReplicas: {type: integer, format: int64, description: 'While only observing, what the autoscaler in charge chose.'}
                lastScaleTime: {type: string, format: date-time, description: When the count was last written.}
                reason: {type: string, description: Why that count was chosen.}
                bounds:
                  description: The bounds that apply.
                  type: object
                  properties:
                    minReplicas: {type: integer, format: int64, description: The lower one.}
                    maxReplicas: {type: integer, format: int64, description: The upper one.}
                    setBy: {type: string, description: 'The schedule, pin or fallback that sets them, if any.'}
                    nextChange: {type: string, description: 'The next start or end of a schedule, or expiry of a pin.'}
                    nextChangeTime: {type: string, format: date-time, description: When that is.}
                forecast:
                  description: The last forecast. Demand is given as the fewest pods that keep it within the tolerance.
                  type: object
                  properties:
                    state: {type: string, description: 'Trusted, or why it is not.'}
                    time: {type: string, format: date-time, description: When it was made.}
                    horizonSeconds: {type: integer, format: int64, description: How far it looks ahead.}
                    replicasAhead: {type: integer, format: int64, description: The demand to be ready for within that time.}
                    replicasExpected: {type: integer, format: int64, description: What it had forecast for this moment.}
                    replicasNeeded: {type: integer, format: int64, description: The demand that came.}
                    learningSeconds: {type: integer, format: int64, description: How much more demand it must see before it can be trusted.}
                    errorPercent: {type: integer, format: int64, description: Its error as a percentage of that of plain reaction.}
                currentMetrics:
                  description: As in autoscaling/v2. A metric that failed has an empty entry.
                  type: array
                  items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                conditions:
                  description: The HPA's conditions, then rollscale's own while they hold.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string, description: The condition.}
                      status: {type: string, description: True or False.}
                      reason: {type: string, description: 'Why, in one word.'}
                      message: {type: string, description: 'Why, in a sentence.'}
                      lastTransitionTime: {type: string, format: date-time, description: When status last changed.}
                pools:
                  description: Each pool's part of the decision.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string, description: The pool.}
                      currentReplicas: {type: integer, format: int64, description: 'Its count, or the last known one.'}
                      desiredReplicas: {type: integer, format: int64, description: The count that was chosen for it.}
                      reachable: {type: boolean, description: Whether it could be read.}
                      simulatedCpu: {type: integer, format: int64, description: The load that an annotation sets in place of the measured one.}
                      reason: {type: string, description: Why it has that count.}
