---
# Source: unifabric/templates/hooks.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: unifabric-hook
  namespace: "unifabric"
  labels:
    app.kubernetes.io/name: unifabric
    app.kubernetes.io/component: hook
data:
  unifabric.yaml: |
    health:
      forgetAfter: 168h
      restoreDelay: 10s
    kubernetes:
      namespace: unifabric
    latencyProbe:
      enabled: false
      interval: 30s
      port: 5027
    leader:
      dryRun: false
      eligible: false
    metrics:
      cableInterval: 0
      detail: ports
      interval: 30s
      port: 5025
    rdmaNeighbor:
      enableScaleOutLeafGroup: true
      enabled: true
      gpuRdmaNicFilter: ""
      lldpd:
        interfaces: ""
        managementIPPattern: ""
        socket: /run/lldpd/lldpd.socket
        txInterval: ""
      nodeTopoZoneLabelKey: dce.unifabric.io/scaleout-group
      storageRdmaNicFilter: ""
      timeToWaitSyncLLDPToFabricNode: 1m
---
# Source: unifabric/templates/hooks.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: unifabric-leader
  namespace: "unifabric"
  labels:
    app.kubernetes.io/name: unifabric
    app.kubernetes.io/component: leader
  annotations:
    unifabric.io/group-keys: "dce.unifabric.io/scaleout-group"
data:
  unifabric.yaml: |
    health:
      forgetAfter: 168h
      restoreDelay: 10s
    kubernetes:
      namespace: unifabric
    latencyProbe:
      enabled: false
      interval: 30s
      port: 5027
    leader:
      dryRun: false
      eligible: true
    metrics:
      cableInterval: 10m
      detail: ports
      interval: 30s
      port: 5026
      secretName: ""
    outputs:
      file:
        path: ""
        severity: info
      kubernetes:
        severity: info
      snmp:
        severity: warning
        target: ""
      syslog:
        facility: daemon
        severity: "off"
        socket: /host/syslog
      webhook:
        severity: warning
        url: ""
    rdmaNeighbor:
      enableScaleOutLeafGroup: true
      enabled: true
      gpuRdmaNicFilter: ""
      lldpd:
        interfaces: ""
        managementIPPattern: ""
        socket: /run/lldpd/lldpd.socket
        txInterval: ""
      nodeTopoZoneLabelKey: dce.unifabric.io/scaleout-group
      storageRdmaNicFilter: ""
      timeToWaitSyncLLDPToFabricNode: 1m
---
# Source: unifabric/templates/hooks.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unifabric-hook
  namespace: "unifabric"
  labels:
    app.kubernetes.io/name: unifabric
    app.kubernetes.io/component: hook
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: unifabric
      app.kubernetes.io/component: hook
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: unifabric
        app.kubernetes.io/component: hook
      annotations:
        checksum/config: "180ae72339d42b12bc87a7eb6fb88d52b18ad99f197f65a1c48ba15bbda642b8"
        kubectl.kubernetes.io/default-container: hook
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: unifabric.io/deploy
                    operator: NotIn
                    values: ["true", "false"]
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      hostNetwork: true
      enableServiceLinks: false
      serviceAccountName: unifabric-hook
      # lldpd reads frames from the wire, and gets no token.
      automountServiceAccountToken: false
      securityContext:
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hook
          image: "localhost/unifabric:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          command: [unifabric-lldpd-hook, --config, /etc/unifabric/unifabric.yaml]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          ports:
            - {name: metrics, containerPort: 5025}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 5m
              memory: 24Mi
          securityContext:
            runAsUser: 65532
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/unifabric, readOnly: true}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
            - {name: lldpd, mountPath: /run/lldpd, readOnly: true}
        - name: lldpd
          image: "localhost/unifabric:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          command: [unifabric-lldpd]
          env:
            - name: NODE_IPADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 5m
              memory: 16Mi
          # It starts as root, and changes to its own user. Without CHOWN its socket stays in the
          # pod's group, which lets the hook in.
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [DAC_OVERRIDE, NET_ADMIN, NET_RAW, SETGID, SETUID, SYS_CHROOT]
          volumeMounts:
            - {name: lldpd, mountPath: /run}
      volumes:
        - name: config
          configMap: {name: unifabric-hook}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
        - name: lldpd
          emptyDir: {}
---
# Source: unifabric/templates/hooks.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unifabric-leader
  namespace: "unifabric"
  labels:
    app.kubernetes.io/name: unifabric
    app.kubernetes.io/component: leader
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: unifabric
      app.kubernetes.io/component: leader
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: unifabric
        app.kubernetes.io/component: leader
      annotations:
        checksum/config: "4b55b507b8a97bf24d07e884dd5fa49b344f6f77914e034bac7803cce185b904"
        kubectl.kubernetes.io/default-container: hook
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: unifabric.io/deploy
                    operator: In
                    values: ["true"]
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      hostNetwork: true
      enableServiceLinks: false
      serviceAccountName: unifabric-leader
      # lldpd reads frames from the wire, and gets no token.
      automountServiceAccountToken: false
      securityContext:
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hook
          image: "localhost/unifabric:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          command: [unifabric-lldpd-hook, --config, /etc/unifabric/unifabric.yaml]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          ports:
            - {name: metrics, containerPort: 5026}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            runAsUser: 65532
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: config, mountPath: /etc/unifabric, readOnly: true}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
            - {name: lldpd, mountPath: /run/lldpd, readOnly: true}
        - name: lldpd
          image: "localhost/unifabric:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          command: [unifabric-lldpd]
          env:
            - name: NODE_IPADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
          resources:
            limits:
              memory: 64Mi
            requests:
              cpu: 5m
              memory: 16Mi
          # It starts as root, and changes to its own user. Without CHOWN its socket stays in the
          # pod's group, which lets the hook in.
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [DAC_OVERRIDE, NET_ADMIN, NET_RAW, SETGID, SETUID, SYS_CHROOT]
          volumeMounts:
            - {name: lldpd, mountPath: /run}
      volumes:
        - name: config
          configMap: {name: unifabric-leader}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
        - name: lldpd
          emptyDir: {}
