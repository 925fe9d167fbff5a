# Two replicas and a training job. You bring the image, Postgres, the Secret named "earmark" and
# an Ingress that keeps /metrics inside. See docs/deploying.md.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: earmark-bundles
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 5Gi }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: earmark-train
spec:
  backoffLimit: 2
  ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: train
          image: earmark:0.2.0
          args: [train, --items, /input/items.csv, --db, $(EARMARK_DB), --out, /data/models/default]
          envFrom:
            - secretRef: { name: earmark }
          resources:
            requests: { cpu: "1", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: input, mountPath: /input, readOnly: true }
            - { name: bundles, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # A ConfigMap holds up to 1 MiB. Mount a volume for more.
        - { name: input, configMap: { name: earmark-input } }
        - { name: bundles, persistentVolumeClaim: { claimName: earmark-bundles } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: earmark
spec:
  replicas: 2
  selector:
    matchLabels: { app: earmark }
  template:
    metadata:
      labels: { app: earmark }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8000" }
    spec:
      # With links, the Service below would set EARMARK_PORT to its own tcp:// address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: earmark
          image: earmark:0.2.0
          args: [serve]
          env:
            - { name: EARMARK_MODEL, value: /data/models/default }
            - { name: EARMARK_ARCHIVE, value: /data/archive }
          envFrom:
            - secretRef: { name: earmark }
          ports:
            - { name: http, containerPort: 8000 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Time for the Service to stop sending requests, before the server stops taking them.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: bundles, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: bundles, persistentVolumeClaim: { claimName: earmark-bundles } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: earmark
spec:
  selector: { app: earmark }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: earmark
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: earmark }
