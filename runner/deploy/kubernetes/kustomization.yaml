# Runners for an edge that runs elsewhere. Set the image and the address below, put a reusable enrolment token into
# the file `token` here, and run `kubectl apply --kustomize` on this folder. docs/deploying.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: slipway

resources:
  - namespace.yaml
  - runners.yaml
  - disruption-budget.yaml

images:
  - name: slipway
    newName: registry.example.com/slipway
    newTag: 0.1.0

# Any variable of `slipway runner start`. A change replaces the runners one by one.
configMapGenerator:
  - name: slipway-runner
    literals:
      - SLIPWAY_URL=https://slipway.example.com

secretGenerator:
  - name: slipway-enrolment
    files: [token]
    # Runners that have enrolled need no token, so a new one should not replace them.
    options:
      disableNameSuffixHash: true
