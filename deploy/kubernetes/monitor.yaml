# By pod, since a Service hides the pods that are not ready.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: filterd
spec:
  # Gives job="filterd", which the alerts select.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: { app.kubernetes.io/name: filterd }
  podMetricsEndpoints:
    - port: http
