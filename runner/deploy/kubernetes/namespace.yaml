apiVersion: v1
kind: Namespace
metadata:
  name: slipway
  labels:
    pod-security.kubernetes.io/enforce: privileged
