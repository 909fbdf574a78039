# Build the Dockerfile, push it to your registry, and put its name in place of opserve:0.2.0.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: opserve
  labels: &labels
    app.kubernetes.io/name: opserve
spec:
  selector:
    matchLabels: *labels
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      automountServiceAccountToken: false
      # A Service called opserve would otherwise set OPSERVE_PORT to a URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 130
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: opserve
          image: opserve:0.2.0
          args: [serve, --threads, "2", --drain-delay, "5"]
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            httpGet: { path: /v2/health/ready, port: http }
            periodSeconds: 2
          livenessProbe:
            httpGet: { path: /v2/health/live, port: http }
            periodSeconds: 10
          resources:
            requests: { cpu: "1", memory: 4Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: opserve
spec:
  selector:
    app.kubernetes.io/name: opserve
  ports:
    - name: http
      port: 8000
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: opserve
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: opserve }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: opserve
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: opserve
