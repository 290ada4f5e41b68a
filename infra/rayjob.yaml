# Training on a cluster of its own, which needs the KubeRay operator: kubectl apply -f infra/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: structsum-train
spec:
  # --workers is replicas times num-cpus below. With --resume, applying this again goes on
  # from the checkpoint if the head was lost.
  entrypoint: >-
    structsum train --features s3://newsroom/features --output s3://newsroom/models/desk.model
    --sentences 3 --workers 8 --resume
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # the head only coordinates
      template: &pod
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: ray
              image: registry.example.com/structsum:VERSION
              envFrom:
                - secretRef:
                    name: structsum-storage  # AWS_ACCESS_KEY_ID and the like
                    optional: true
              resources:
                requests: {cpu: "4", memory: 8Gi}
                limits: {cpu: "4", memory: 8Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
    workerGroupSpecs:
      - groupName: workers
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams:
          num-cpus: "4"
        template: *pod
