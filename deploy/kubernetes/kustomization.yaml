apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - disruption-budget.yaml
  - service.yaml
  # These two need KEDA and the Prometheus Operator. Remove the one that your cluster lacks.
  - autoscaling.yaml
  - monitor.yaml

images:
  - name: filterd
    # The name that you pushed the image under.
    newName: filterd
    newTag: 0.1.0

configMapGenerator:
  # Its name has a hash of the content, so a change replaces the pods.
  - name: filterd-settings
    envs: [settings.env]
  # Its name stays, so a change reaches the running pods, which reload it.
  - name: filterd-rules
    files: [rules.toml]
    options: { disableNameSuffixHash: true }

# The scaler watches the brokers, topic and group that filterd is given.
replacements:
  - source: { kind: ConfigMap, name: filterd-settings, fieldPath: data.FILTERD_BROKERS }
    targets:
      - select: { kind: ScaledObject }
        fieldPaths: [spec.triggers.0.metadata.bootstrapServers]
  - source: { kind: ConfigMap, name: filterd-settings, fieldPath: data.FILTERD_INPUT_TOPIC }
    targets:
      - select: { kind: ScaledObject }
        fieldPaths: [spec.triggers.0.metadata.topic]
  - source: { kind: ConfigMap, name: filterd-settings, fieldPath: data.FILTERD_GROUP }
    targets:
      - select: { kind: ScaledObject }
        fieldPaths: [spec.triggers.0.metadata.consumerGroup]
