apiVersion: apps/v1
kind: Deployment
metadata:
  name: filterd
spec:
  # No `replicas`: each apply would undo the autoscaler's choice.
  selector:
    matchLabels: { app.kubernetes.io/name: filterd }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { app.kubernetes.io/name: filterd }
    spec:
      automountServiceAccountToken: false
      # A Service named filterd would put its own FILTERD_* variables among the settings.
      enableServiceLinks: false
      # Longer than the pause before the stop and stop_timeout together.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: filterd }
      containers:
        - name: filterd
          image: filterd
          envFrom:
            - configMapRef: { name: filterd-settings }
            # Without FILTERD_API_TOKEN here, the pod serves only metrics and health.
            - secretRef: { name: filterd, optional: true }
          ports:
            - { name: http, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 120
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Time for the Service to stop sending requests here.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            # No CPU limit: throttling would hold up decisions.
            requests: { cpu: "1", memory: 384Mi }
            limits: { memory: 768Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            readOnlyRootFilesystem: true
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            # Not with subPath, which would never see a change.
            - { name: rules, mountPath: /etc/filterd, readOnly: true }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 64Mi }
        - name: rules
          configMap: { name: filterd-rules }
