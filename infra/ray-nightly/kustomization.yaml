# One night on a Ray cluster of its own. It needs the KubeRay operator; see docs/kubernetes.md.
# Applying a finished RayJob again does nothing, so each night replaces the last:
#   kubectl replace --force -k infra/ray-nightly
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rayjob.yaml
configMapGenerator:
  - name: structsum-ray-nightly
    files:
      - nightly.toml
    options:
      disableNameSuffixHash: true  # kustomize would not put the new name into a RayJob
images:
  - name: structsum
    newName: registry.example.com/structsum
    newTag: "VERSION"
