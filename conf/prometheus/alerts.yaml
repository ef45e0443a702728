# Alerts on Unifabric itself, and on its FabricAlarms. Links and switches have no rules here: the
# leader judges those, since it knows of maintenance and of common causes. See docs/dashboards.md.
#
# A process that dies takes its series with it, so some rules look back for what there was.
groups:
  - name: unifabric-publishing
    rules:
      - alert: UnifabricNoLeader
        expr: |
          max by (cluster_name) (max_over_time(unifabric_cluster_has_leader[6h]))
            unless max by (cluster_name) (unifabric_cluster_has_leader) == 1
          or absent_over_time(unifabric_cluster_has_leader[6h])
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Nobody leads{{ with $labels.cluster_name }} the cluster {{ . }}{{ end }}
          description: A host whose link fails keeps its label. Run "unifabric doctor".

      - alert: UnifabricNoPublisher
        expr: |
          max by (cluster_name, fabric) (unifabric_fabric_has_publisher) == 0
          or (max by (cluster_name, fabric) (max_over_time(unifabric_fabric_has_publisher[6h]))
            unless on (cluster_name) unifabric_cluster_has_leader)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Nobody publishes the fabric {{ $labels.fabric }}
          description: Its resources stay as they were. Run "unifabric doctor".

      - alert: UnifabricFabricHeld
        expr: max by (cluster_name, fabric) (unifabric_fabric_held) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The fabric {{ $labels.fabric }} is held
          description: Its changes are not published. Its condition Held says why.

      - alert: UnifabricDaemonsDown
        expr: |
          count by (job) (up == 0 and on (job, instance) max_over_time(unifabric_build_info[6h]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Daemons that cannot be scraped: {{ $value }}"
          description: Prometheus's page of targets lists them.

      - alert: UnifabricClusterUnreachable
        expr: count by (cluster_name) (unifabric_cluster_reachable == 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Daemons that cannot use the cluster {{ $labels.cluster_name }}: {{ $value }}"
          description: Their logs say why. Their credentials may have expired.

      - alert: UnifabricWritesStuck
        expr: |
          count by (cluster_name) (unifabric_cluster_pending_writes > 0
            and increase(unifabric_cluster_request_errors_total[5m]) > 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Daemons whose writes keep failing: {{ $value }}"
          description: Their logs say why. After an upgrade, apply the new CRDs and roles.

      - alert: UnifabricSlowWithdrawals
        expr: |
          sum by (cluster_name) (
            increase(unifabric_cluster_label_delay_seconds_count{change="withdrawal"}[30m])
            - ignoring (le) increase(
              unifabric_cluster_label_delay_seconds_bucket{change="withdrawal", le=~"5|5.0"}[30m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: An unhealthy host kept its label for more than 5 s
          description: The API server is slow, or throttles the leader.

      - alert: UnifabricLldpdUnreadable
        expr: count(unifabric_lldpd_readable == 0)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Hooks that cannot read lldpd: {{ $value }}"
          description: Their FabricNodes are Stale, and say why.

  - name: unifabric-fabric
    rules:
      - alert: UnifabricCriticalAlarms
        expr: max by (cluster_name) (unifabric_alarms{severity="critical", state="open"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "Critical FabricAlarms: {{ $value }}"
          description: Run "unifabric alarms". Acknowledging them ends this alert.

      - alert: UnifabricAlarms
        expr: |
          sum by (cluster_name) (max by (cluster_name, severity) (
            unifabric_alarms{severity=~"warning|minor", state="open"})) > 0
        labels: {severity: warning}
        annotations:
          summary: "Minor or warning FabricAlarms: {{ $value }}"
          description: Run "unifabric alarms". Acknowledging them ends this alert.

      - alert: UnifabricManyHostsUnhealthy
        expr: |
          max by (cluster_name) (unifabric_hosts{health="unhealthy"} > 1)
          / sum by (cluster_name) (max by (cluster_name, health) (unifabric_hosts)) > 0.1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the hosts are unhealthy"
          description: Run "unifabric nodes" for the reasons.

      - alert: UnifabricNoMasterSubnetManager
        expr: max by (fabric) (unifabric_sm_state{state="master"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No OpenSM that is scraped is the master of {{ $labels.fabric }}
          description: Run "sminfo" to see whether another has taken over.

      - alert: UnifabricSeveralMasterSubnetManagers
        expr: sum by (fabric) (unifabric_sm_state{state="master"}) > 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.fabric }} has {{ $value }} masters"
          description: The subnet is split, or two subnets have the same infiniband.fabric.

  - name: unifabric-telemetry
    rules:
      - alert: UnifabricPerfMgrOff
        expr: max by (fabric, instance) (unifabric_perfmgr_enabled) == 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: The OpenSM at {{ $labels.instance }} reads no counters
          description: Put "perfmgr TRUE" in its opensm.conf, and restart it.

      - alert: UnifabricCountersStale
        expr: sum by (fabric, source) (unifabric_telemetry_ports{state="stale"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Ports of {{ $labels.fabric }} that are no longer read: {{ $value }}"
          description: Their errors raise no alarm. unifabric_port_stale names them.

      - alert: UnifabricOutputFailing
        expr: min by (instance, output) (unifabric_output_up) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The output {{ $labels.output }} of {{ $labels.instance }} is failing
          description: Events wait for up to an hour. The daemon's log says why.

      - alert: UnifabricEventsDropped
        expr: sum by (instance, output) (increase(unifabric_output_dropped_events_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The output {{ $labels.output }} of {{ $labels.instance }} has dropped events
          description: Run "unifabric alarms" for what is still wrong.
