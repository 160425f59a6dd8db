# A StatefulSet, because a runner's volume holds its identity and its cache. The pod's name becomes the runner's.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: slipway-runner
spec:
  replicas: 2
  # Runners only dial out, so no such Service has to exist.
  serviceName: slipway-runner
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: slipway-runner
  template:
    metadata:
      labels:
        app.kubernetes.io/name: slipway-runner
    spec:
      # SLIPWAY_DRAIN_TIME, and the five minutes for which a runner may go on saving.
      terminationGracePeriodSeconds: 930
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: slipway-runner
      containers:
        - name: runner
          image: slipway
          args: [runner, start]
          envFrom:
            - configMapRef:
                name: slipway-runner
          env:
            - name: SLIPWAY_ENROLMENT_TOKEN_FILE
              value: /enrolment/token
            - name: SLIPWAY_DRAIN_TIME
              value: 10m
            - name: SLIPWAY_HEALTH_PORT
              value: "7548"
          ports:
            - name: health
              containerPort: 7548
          # It makes namespaces, mounts, cgroups and loop devices for its sandboxes.
          securityContext:
            privileged: true
          # Sandboxes count against these.
          resources:
            requests:
              cpu: "2"
              memory: 8Gi
            limits:
              memory: 8Gi
          startupProbe:
            httpGet: { path: /live, port: health }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /live, port: health }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /ready, port: health }
            periodSeconds: 10
            timeoutSeconds: 5
          volumeMounts:
            - name: data
              mountPath: /data
            - name: enrolment
              mountPath: /enrolment
              readOnly: true
      volumes:
        - name: enrolment
          secret:
            secretName: slipway-enrolment
            defaultMode: 0400
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 100Gi
