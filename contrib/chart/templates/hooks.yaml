{{- $lldpd := .Values.features.rdmaNeighbor.lldpd }}
{{- $host := .Values.hostLldpd }}
{{- if and $host.enabled (not $host.groups) }}
  {{- fail "hostLldpd.groups must have the number of the group that owns lldpd's socket: run \"stat -c %g /run/lldpd.socket\" on the nodes" }}
{{- end }}
{{- if and $lldpd.socket (not $host.enabled) }}
  {{- fail "features.rdmaNeighbor.lldpd.socket names the socket of the host's lldpd, so it needs hostLldpd.enabled=true" }}
{{- end }}
{{- $metrics := .Values.metrics }}
{{- $probe := .Values.latencyProbe }}
{{- if and $probe.enabled (not $probe.deviceResource) }}
  {{- fail "latencyProbe.deviceResource must name a device plugin's resource, such as rdma/rdma_shared_device_a: nothing else lets an unprivileged container open /dev/infiniband" }}
{{- end }}

{{- range $role := list "hook" "leader" }}
{{- with dict "role" $role "Values" $.Values "Release" $.Release "Chart" $.Chart }}
{{- $config := include "unifabric.config" . }}
{{- $secrets := and (eq $role "leader") (include "unifabric.outputSecrets" . | trim) }}
{{- $syslog := and (eq $role "leader") (not (has .Values.outputs.syslog.severity (list "off" false))) }}
{{- $resources := (get .Values $role).resources | default dict | deepCopy }}
{{- if $probe.enabled }}
  {{- $_ := merge $resources (dict "limits" (dict $probe.deviceResource 1)) }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: unifabric-{{ $role }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "unifabric.labels" . | nindent 4 }}
  {{- if eq $role "leader" }}
  annotations:
    unifabric.io/group-keys: {{ include "unifabric.groupKeys" . | quote }}
  {{- end }}
data:
  unifabric.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: unifabric-{{ $role }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "unifabric.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "unifabric.labels" . | nindent 6 }}
  updateStrategy:
    rollingUpdate:
      maxUnavailable: {{ eq $role "leader" | ternary 1 .Values.maxUnavailable }}
  template:
    metadata:
      labels:
        {{- include "unifabric.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config | quote }}
        kubectl.kubernetes.io/default-container: hook
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: unifabric.io/deploy
                    {{- if eq $role "leader" }}
                    operator: In
                    values: ["true"]
                    {{- else }}
                    operator: NotIn
                    values: ["true", "false"]
                    {{- end }}
      {{- range $key, $value := pick .Values "nodeSelector" "tolerations" "priorityClassName" "imagePullSecrets" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      hostNetwork: true
      {{- if $metrics.queuePairOwners }}
      hostPID: true
      {{- end }}
      enableServiceLinks: false
      serviceAccountName: unifabric-{{ $role }}
      # lldpd reads frames from the wire, and gets no token.
      automountServiceAccountToken: false
      securityContext:
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
        {{- if $host.enabled }}
        supplementalGroups: {{ toJson $host.groups }}
        {{- end }}
      containers:
        - name: hook
          {{- include "unifabric.container" . | nindent 10 }}
          command: [unifabric-lldpd-hook, --config, /etc/unifabric/unifabric.yaml]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            {{- if $host.enabled }}
            - {name: LD_LIBRARY_PATH, value: /host/lib}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ (get .Values $role).metricsPort }}}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 30
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            {{- toYaml $resources | nindent 12 }}
          securityContext:
            {{- if $metrics.modules }}
            # No other user keeps a capability.
            runAsUser: 0
            {{- else }}
            runAsUser: 65532
            runAsNonRoot: true
            {{- end }}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              {{- if $metrics.modules }}
              add: [NET_ADMIN]
              {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/unifabric, readOnly: true}
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
            - {name: lldpd, mountPath: /run/lldpd, readOnly: true}
            {{- if $host.enabled }}
            - {name: liblldpctl, mountPath: /host/lib/liblldpctl.so.4, readOnly: true}
            {{- end }}
            {{- if $metrics.queuePairOwners }}
            - {name: pod-names, mountPath: /var/log/containers, readOnly: true}
            {{- end }}
            {{- if $secrets }}
            - {name: outputs, mountPath: /etc/unifabric-outputs, readOnly: true}
            {{- end }}
            {{- if $syslog }}
            - {name: syslog, mountPath: /host/syslog, readOnly: true}
            {{- end }}
        {{- if and .Values.features.rdmaNeighbor.enabled (not $host.enabled) }}
        - name: lldpd
          {{- include "unifabric.container" . | nindent 10 }}
          command: [unifabric-lldpd]
          env:
            - name: NODE_IPADDRESS
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
            {{- with $lldpd.txInterval }}
            - {name: LLDPD_TX_INTERVAL, value: {{ quote . }}}
            {{- end }}
            {{- with $lldpd.interfaces }}
            - {name: LLDPD_INTERFACE_PATTERN, value: {{ quote . }}}
            {{- end }}
          resources:
            {{- .Values.lldpd.resources | default dict | toYaml | nindent 12 }}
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
        {{- end }}
      volumes:
        - name: config
          configMap: {name: unifabric-{{ $role }}}
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
        {{- if $host.enabled }}
        # The folder, since lldpd makes a new socket at each start.
        - name: lldpd
          hostPath: {path: {{ include "unifabric.hostSocket" . | dir | quote }}, type: Directory}
        - name: liblldpctl
          hostPath: {path: {{ quote $host.library }}, type: File}
        {{- else }}
        - name: lldpd
          emptyDir: {}
        {{- end }}
        {{- if $metrics.queuePairOwners }}
        # It holds the kubelet's links, and none of the logs that they lead to.
        - name: pod-names
          hostPath: {path: /var/log/containers, type: Directory}
        {{- end }}
        {{- if $secrets }}
        - name: outputs
          projected:
            sources:
              {{- $secrets | nindent 14 }}
        {{- end }}
        {{- if $syslog }}
        - name: syslog
          hostPath: {path: {{ quote .Values.outputs.syslog.socket }}, type: Socket}
        {{- end }}
{{- end }}
{{- end }}
