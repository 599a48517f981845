apiVersion: v1
kind: Service
metadata:
  name: filterd
spec:
  selector: { app.kubernetes.io/name: filterd }
  # The parts of a long message must reach one pod.
  sessionAffinity: ClientIP
  ports:
    - { name: http, port: 9464, targetPort: http }
