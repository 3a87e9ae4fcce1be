# A check with alerts every five minutes. The volume keeps the state, without which each run would alert again.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: pinwatch-state }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: pinwatch }
spec:
  schedule: "*/5 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext: { fsGroup: 65534 }
          containers:
            - name: pinwatch
              image: pinwatch
              args: [check, --notify, --fail-on, critical, --state, /var/lib/pinwatch/state.db]
              envFrom: [{ secretRef: { name: pinwatch, optional: true } }]
              securityContext:
                { runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
              volumeMounts:
                - { name: config, mountPath: /etc/pinwatch, readOnly: true }
                - { name: state, mountPath: /var/lib/pinwatch }
          volumes:
            - { name: config, configMap: { name: pinwatch } }
            - { name: state, persistentVolumeClaim: { claimName: pinwatch-state } }
