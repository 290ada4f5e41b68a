# The nightly job and its configuration: kubectl apply -k infra
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cronjob.yaml
configMapGenerator:
  - name: structsum-nightly
    files:
      - nightly.toml
images:
  - name: structsum
    newName: registry.example.com/structsum
    newTag: "VERSION"
