# Training on a cluster of its own. It needs the KubeRay operator; see docs/kubernetes.md.
#   kubectl replace --force -f infra/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: structsum-train
spec:
  # --workers is replicas times num-cpus below.
  entrypoint: >-
    structsum train --features s3://newsroom/features --output s3://newsroom/models/desk.model
    --sentences 3 --workers 8 --resume
  preRunningDeadlineSeconds: 1800  # for pods that cannot be scheduled, or an image that is missing
  activeDeadlineSeconds: 86400  # raise it for a training of over a day
  backoffLimit: 2  # each retry gets a new cluster, and --resume goes on from the checkpoint
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    rayVersion: "2.61.0"  # the image's, as in constraints.txt
    authOptions:
      mode: token  # the operator makes one and gives it to every pod
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # the head only coordinates
      template: &node
        spec:
          securityContext: &pod-security
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: ray
              image: &image registry.example.com/structsum:VERSION
              envFrom:
                - secretRef:
                    name: structsum-storage  # AWS_ACCESS_KEY_ID and the like
                    optional: true
              resources:
                requests: {cpu: "4", memory: 8Gi}
                limits: {cpu: "4", memory: 8Gi}
              securityContext: &container-security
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
        template: *node
  submitterPodTemplate:  # the operator's own does not pass the restricted policy
    spec:
      restartPolicy: Never
      securityContext: *pod-security
      containers:
        - name: submitter
          image: *image
          resources:
            requests: {cpu: 500m, memory: 200Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext: *container-security
