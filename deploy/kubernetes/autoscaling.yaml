apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: filterd
spec:
  scaleTargetRef: { name: filterd }
  minReplicaCount: 2
  # No more than the input topic has partitions.
  maxReplicaCount: 24
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change moves partitions, so shrink slowly.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{ type: Pods, value: 1, periodSeconds: 120 }]
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: from settings.env
        topic: from settings.env
        consumerGroup: from settings.env
        offsetResetPolicy: earliest
        # For each pod: about two seconds of work, which a message's missing part can hold back.
        lagThreshold: "200000"
    # Lag is low whenever the pods keep up, so by itself it would remove them until they do not.
    - type: cpu
      metricType: Utilization
      metadata: { value: "60" }
