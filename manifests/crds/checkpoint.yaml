apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: autoscalercheckpoints.rollscale.dev
spec:
  group: rollscale.dev
  scope: Namespaced
  names:
    kind: AutoscalerCheckpoint
    plural: autoscalercheckpoints
    singular: autoscalercheckpoint
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Saved, type: date, jsonPath: .savedAt}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: What the Autoscaler of the same name remembers across restarts. One named forecast-UID holds the demand history of the Autoscaler with that uid. Only rollscale writes it, and deleting it loses only what is remembered.
          properties:
            autoscalerUid:
              type: string
              description: The Autoscaler that it belongs to. A later one of the same name starts afresh.
            savedAt:
              type: string
              format: date-time
            checksum:
              type: string
              description: The CRC-32 of memory.
            memory:
              type: string
              maxLength: 65536
              description: Recent proposals and scale events, the pools' total, and what was learned of each revision, as JSON.
            history:
              type: object
              description: A ring of pages, which `rollscale history` prints.
              maxProperties: 12
              x-kubernetes-map-type: atomic
              additionalProperties:
                type: object
                properties:
                  page:
                    type: integer
                    format: int32
                    minimum: 0
                    description: How many came before it.
                  entries:
                    type: string
                    maxLength: 4096
                    description: Lines of JSON, compressed with zlib, in base64.
