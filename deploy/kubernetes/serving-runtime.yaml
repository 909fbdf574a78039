# Lets a KServe InferenceService ask for `runtime: opserve`.
apiVersion: serving.kserve.io/v1alpha1
kind: ServingRuntime
metadata:
  name: opserve
spec:
  protocolVersions: [v2]
  supportedModelFormats:
    - name: tflite
    - name: circle
    - name: onnx
  containers:
    - name: kserve-container
      image: opserve:0.2.0
      args: [serve, --port, "8080", --models, /mnt/models, --drain-delay, "5"]
      ports:
        - containerPort: 8080
          protocol: TCP
      resources:
        requests: { cpu: "1", memory: 4Gi }
        limits: { cpu: "2", memory: 4Gi }
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        runAsNonRoot: true
        capabilities:
          drop: [ALL]
