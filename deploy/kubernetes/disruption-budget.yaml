apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: filterd
spec:
  maxUnavailable: 1
  # While Kafka is away no pod is ready, and that must not stop a node from being drained.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: filterd }
