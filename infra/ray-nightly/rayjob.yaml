apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: structsum-ray-nightly
spec:
  entrypoint: structsum nightly --config /etc/structsum/nightly.toml
  preRunningDeadlineSeconds: 1800  # for pods that cannot be scheduled, or an image that is missing
  activeDeadlineSeconds: 21600
  # The operator retries whatever the exit status. After status 3 for an earlier date the retry
  # would find nothing to do, and succeed, and nobody would hear of the crossed limit.
  backoffLimit: 0
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    rayVersion: "2.61.0"  # the image's, as in constraints.txt
    authOptions:
      mode: token  # the operator makes one and gives it to every pod
    enableInTreeAutoscaling: true
    autoscalerOptions:
      securityContext: &container-security
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"  # the head only coordinates and publishes
      template:
        spec:
          securityContext: &pod-security
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: ray
              image: structsum
              envFrom: &credentials
                - secretRef:
                    name: structsum-storage  # AWS_ACCESS_KEY_ID and the like
                    optional: true
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {cpu: "2", memory: 8Gi}
              securityContext: *container-security
              volumeMounts:
                - {name: config, mountPath: /etc/structsum, readOnly: true}
          volumes:
            - name: config
              configMap:
                name: structsum-ray-nightly
    workerGroupSpecs:
      - groupName: workers
        replicas: 1
        minReplicas: 1
        maxReplicas: 8
        rayStartParams:
          num-cpus: "4"
        template:
          spec:
            securityContext: *pod-security
            containers:
              - name: ray
                image: structsum
                envFrom: *credentials
                resources:
                  requests: {cpu: "4", memory: 8Gi}
                  limits: {cpu: "4", memory: 8Gi}
                securityContext: *container-security
  submitterPodTemplate:  # the operator's own does not pass the restricted policy
    spec:
      restartPolicy: Never
      securityContext: *pod-security
      containers:
        - name: submitter
          image: structsum
          resources:
            requests: {cpu: 500m, memory: 200Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext: *container-security
