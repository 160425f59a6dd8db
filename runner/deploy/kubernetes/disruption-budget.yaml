apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: slipway-runner
spec:
  maxUnavailable: 1
  # A runner that cannot reach the edge should not hold up the draining of its node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: slipway-runner
