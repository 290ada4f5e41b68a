apiVersion: batch/v1
kind: CronJob
metadata:
  name: structsum-nightly
spec:
  schedule: "0 2 * * *"
  timeZone: Etc/UTC  # the job's "yesterday" is UTC's too
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 21600  # a night that is missed altogether is done by the next one
  jobTemplate:
    spec:
      activeDeadlineSeconds: 21600
      backoffLimit: 6  # the pauses add up to ten minutes, which outlasts a killed pod's lock
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions:
              - type: DisruptionTarget
          - action: FailJob  # a wrong call or a crossed limit would only happen again
            onExitCodes:
              containerName: nightly
              operator: In
              values: [2, 3]
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: nightly
              image: structsum
              args: [nightly, --config, /etc/structsum/nightly.toml]
              envFrom:
                - secretRef:
                    name: structsum-storage  # AWS_ACCESS_KEY_ID and the like
                    optional: true
              resources:
                requests: {cpu: "4", memory: 4Gi}
                limits: {cpu: "4", memory: 4Gi}  # one worker is started for each CPU of the limit
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: config, mountPath: /etc/structsum, readOnly: true}
                - {name: scratch, mountPath: /tmp}  # the only folder that it writes in
          volumes:
            - name: config
              configMap:
                name: structsum-nightly
            - name: scratch
              emptyDir: {}
