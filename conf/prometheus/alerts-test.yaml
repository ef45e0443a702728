# promtool test rules alerts-test.yaml
#
# A sample is a minute. Each rule is checked when it must be quiet, and when it must fire.
rule_files: [alerts.yaml]
tests:
  - name: A handover is no alert, and a Lease that stays free is
    interval: 1m
    input_series:
      - {series: 'unifabric_cluster_has_leader{cluster_name="east"}', values: 1 0 0 1 1 0x10}
      - {series: 'unifabric_cluster_has_leader{cluster_name="west"}', values: 1x15}
    alert_rule_test:
      - {eval_time: 2m, alertname: UnifabricNoLeader}
      - {eval_time: 4m, alertname: UnifabricNoLeader}
      - eval_time: 7m
        alertname: UnifabricNoLeader
        exp_alerts:
          - exp_labels: {severity: critical, cluster_name: east}
            exp_annotations:
              summary: Nobody leads the cluster east
              description: A host whose link fails keeps its label. Run "unifabric doctor".

  - name: The only daemon that may lead dies
    interval: 1m
    input_series:
      - {series: 'unifabric_cluster_has_leader{cluster_name="east"}', values: 1x5 stale}
    alert_rule_test:
      - {eval_time: 5m, alertname: UnifabricNoLeader}
      - eval_time: 8m
        alertname: UnifabricNoLeader
        exp_alerts:
          - exp_labels: {severity: critical, cluster_name: east}
            exp_annotations:
              summary: Nobody leads the cluster east
              description: A host whose link fails keeps its label. Run "unifabric doctor".
      - eval_time: 7h
        alertname: UnifabricNoLeader
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Nobody leads
              description: A host whose link fails keeps its label. Run "unifabric doctor".

  - name: One of two daemons dies
    interval: 1m
    input_series:
      - series: unifabric_cluster_has_leader{cluster_name="east", instance="a"}
        values: 1x5 stale
      - {series: 'unifabric_cluster_has_leader{cluster_name="east", instance="b"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 20m, alertname: UnifabricNoLeader}

  - name: A fabric loses its publisher, and another is deleted
    interval: 1m
    input_series:
      - {series: 'unifabric_cluster_has_leader{cluster_name="east"}', values: 1x20}
      - series: unifabric_fabric_has_publisher{cluster_name="east", fabric="ib0"}
        values: 1 0 0 1 1 0x15
      - series: unifabric_fabric_has_publisher{cluster_name="east", fabric="ib1"}
        values: 1 1 stale
    alert_rule_test:
      - {eval_time: 2m, alertname: UnifabricNoPublisher}
      - {eval_time: 4m, alertname: UnifabricNoPublisher}
      - eval_time: 10m
        alertname: UnifabricNoPublisher
        exp_alerts:
          - exp_labels: {severity: critical, cluster_name: east, fabric: ib0}
            exp_annotations:
              summary: Nobody publishes the fabric ib0
              description: Its resources stay as they were. Run "unifabric doctor".

  - name: The publisher dies, and nobody is left to say so
    interval: 1m
    input_series:
      - {series: 'unifabric_cluster_has_leader{cluster_name="east"}', values: 1x5 stale}
      - series: unifabric_fabric_has_publisher{cluster_name="east", fabric="ib0"}
        values: 1x5 stale
    alert_rule_test:
      - {eval_time: 5m, alertname: UnifabricNoPublisher}
      - eval_time: 8m
        alertname: UnifabricNoPublisher
        exp_alerts:
          - exp_labels: {severity: critical, cluster_name: east, fabric: ib0}
            exp_annotations:
              summary: Nobody publishes the fabric ib0
              description: Its resources stay as they were. Run "unifabric doctor".

  - name: A fabric is held
    interval: 1m
    input_series:
      - {series: 'unifabric_fabric_held{cluster_name="east", fabric="ib0"}', values: 0 0 0 1 0 1x5}
    alert_rule_test:
      - {eval_time: 3m, alertname: UnifabricFabricHeld}
      - eval_time: 7m
        alertname: UnifabricFabricHeld
        exp_alerts:
          - exp_labels: {severity: critical, cluster_name: east, fabric: ib0}
            exp_annotations:
              summary: The fabric ib0 is held
              description: Its changes are not published. Its condition Held says why.

  - name: Only our own targets count, and not for a reboot
    interval: 1m
    input_series:
      - {series: 'up{job="hooks", instance="a"}', values: 1 0x10 1 0x20}
      - {series: 'unifabric_build_info{job="hooks", instance="a"}', values: 1 stale}
      - {series: 'up{job="hooks", instance="b"}', values: 1x40}
      - {series: 'unifabric_build_info{job="hooks", instance="b"}', values: 1x40}
      - {series: 'up{job="other", instance="a"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: UnifabricDaemonsDown}
      - eval_time: 30m
        alertname: UnifabricDaemonsDown
        exp_alerts:
          - exp_labels: {severity: warning, job: hooks}
            exp_annotations:
              summary: "Daemons that cannot be scraped: 1"
              description: Prometheus's page of targets lists them.

  - name: Two daemons that lose the cluster are one alert
    interval: 1m
    input_series:
      - {series: 'unifabric_cluster_reachable{cluster_name="east", instance="a"}', values: 1x6 0x10}
      - {series: 'unifabric_cluster_reachable{cluster_name="east", instance="b"}', values: 1x6 0x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: UnifabricClusterUnreachable}
      - eval_time: 12m
        alertname: UnifabricClusterUnreachable
        exp_alerts:
          - exp_labels: {severity: warning, cluster_name: east}
            exp_annotations:
              summary: "Daemons that cannot use the cluster east: 2"
              description: Their logs say why. Their credentials may have expired.

  - name: A backlog counts only with errors
    interval: 1m
    input_series:
      - {series: 'unifabric_cluster_pending_writes{cluster_name="east"}', values: 3x50}
      - {series: 'unifabric_cluster_request_errors_total{cluster_name="east"}', values: 7x20 8+6x30}
    alert_rule_test:
      - {eval_time: 20m, alertname: UnifabricWritesStuck}
      - eval_time: 40m
        alertname: UnifabricWritesStuck
        exp_alerts:
          - exp_labels: {severity: warning, cluster_name: east}
            exp_annotations:
              summary: "Daemons whose writes keep failing: 1"
              description: Their logs say why. After an upgrade, apply the new CRDs and roles.

  - name: One slow withdrawal among quick ones
    interval: 1m
    input_series:
      - series: unifabric_cluster_label_delay_seconds_count{change="withdrawal"}
        values: 0+1x10 10x40
      - series: unifabric_cluster_label_delay_seconds_bucket{change="withdrawal", le="5"}
        values: 0+1x9 9x41
      - {series: 'unifabric_cluster_label_delay_seconds_count{change="other"}', values: 0+1x50}
      - series: unifabric_cluster_label_delay_seconds_bucket{change="other", le="5"}
        values: 0x50
    alert_rule_test:
      - {eval_time: 9m, alertname: UnifabricSlowWithdrawals}
      - eval_time: 10m
        alertname: UnifabricSlowWithdrawals
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An unhealthy host kept its label for more than 5 s
              description: The API server is slow, or throttles the leader.
      - {eval_time: 45m, alertname: UnifabricSlowWithdrawals}

  - name: lldpd stops on one host
    interval: 1m
    input_series:
      - {series: 'unifabric_lldpd_readable{instance="a"}', values: 1x30}
      - {series: 'unifabric_lldpd_readable{instance="b"}', values: 1x10 0x20}
    alert_rule_test:
      - {eval_time: 15m, alertname: UnifabricLldpdUnreadable}
      - eval_time: 25m
        alertname: UnifabricLldpdUnreadable
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Hooks that cannot read lldpd: 1"
              description: Their FabricNodes are Stale, and say why.

  - name: A critical alarm, until it is acknowledged
    interval: 1m
    input_series:
      - {series: 'unifabric_alarms{severity="critical", state="open"}', values: 0 1 0}
      - {series: 'unifabric_alarms{severity="critical", state="acknowledged"}', values: 0 0 1}
      - {series: 'unifabric_alarms{severity="minor", state="open"}', values: 1 1 1}
    alert_rule_test:
      - {eval_time: 0m, alertname: UnifabricCriticalAlarms}
      - eval_time: 1m
        alertname: UnifabricCriticalAlarms
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "Critical FabricAlarms: 1"
              description: Run "unifabric alarms". Acknowledging them ends this alert.
      - {eval_time: 2m, alertname: UnifabricCriticalAlarms}

  - name: Lesser alarms that are open
    interval: 1m
    input_series:
      - {series: 'unifabric_alarms{severity="minor", state="open"}', values: 0 1}
      - {series: 'unifabric_alarms{severity="warning", state="open"}', values: 0 2}
      - {series: 'unifabric_alarms{severity="warning", state="silenced"}', values: 4 4}
      - {series: 'unifabric_alarms{severity="info", state="open"}', values: 8 8}
    alert_rule_test:
      - {eval_time: 0m, alertname: UnifabricAlarms}
      - eval_time: 1m
        alertname: UnifabricAlarms
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Minor or warning FabricAlarms: 3"
              description: Run "unifabric alarms". Acknowledging them ends this alert.

  - name: One host of five is no alert, and two are
    interval: 1m
    input_series:
      - {series: 'unifabric_hosts{health="healthy"}', values: 4x15 3x15}
      - {series: 'unifabric_hosts{health="unhealthy"}', values: 1x15 2x15}
    alert_rule_test:
      - {eval_time: 15m, alertname: UnifabricManyHostsUnhealthy}
      - eval_time: 30m
        alertname: UnifabricManyHostsUnhealthy
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 40% of the hosts are unhealthy
              description: Run "unifabric nodes" for the reasons.

  - name: Fifty hosts of a thousand are no alert
    interval: 1m
    input_series:
      - {series: 'unifabric_hosts{health="healthy"}', values: 950x15}
      - {series: 'unifabric_hosts{health="unhealthy"}', values: 50x15}
    alert_rule_test:
      - {eval_time: 15m, alertname: UnifabricManyHostsUnhealthy}

  - name: The master dies, and the standby does not take over
    interval: 1m
    input_series:
      - series: unifabric_sm_state{fabric="ib0", state="master", instance="a"}
        values: 1x10 stale
      - {series: 'unifabric_sm_state{fabric="ib0", state="master", instance="b"}', values: 0x20}
      - {series: 'unifabric_sm_state{fabric="ib0", state="standby", instance="b"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: UnifabricNoMasterSubnetManager}
      - eval_time: 20m
        alertname: UnifabricNoMasterSubnetManager
        exp_alerts:
          - exp_labels: {severity: critical, fabric: ib0}
            exp_annotations:
              summary: No OpenSM that is scraped is the master of ib0
              description: Run "sminfo" to see whether another has taken over.

  - name: The standby becomes a second master
    interval: 1m
    input_series:
      - {series: 'unifabric_sm_state{fabric="ib0", state="master", instance="a"}', values: 1x20}
      - series: unifabric_sm_state{fabric="ib0", state="master", instance="b"}
        values: 0x10 1x10
      - series: unifabric_sm_state{fabric="ib0", state="standby", instance="b"}
        values: 1x10 0x10
    alert_rule_test:
      - {eval_time: 10m, alertname: UnifabricSeveralMasterSubnetManagers}
      - eval_time: 20m
        alertname: UnifabricSeveralMasterSubnetManagers
        exp_alerts:
          - exp_labels: {severity: critical, fabric: ib0}
            exp_annotations:
              summary: ib0 has 2 masters
              description: The subnet is split, or two subnets have the same infiniband.fabric.

  - name: One OpenSM of two has PerfMgr off
    interval: 1m
    input_series:
      - {series: 'unifabric_perfmgr_enabled{fabric="ib0", instance="a"}', values: 1x20}
      - {series: 'unifabric_perfmgr_enabled{fabric="ib0", instance="b"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 10m, alertname: UnifabricPerfMgrOff}
      - eval_time: 20m
        alertname: UnifabricPerfMgrOff
        exp_alerts:
          - exp_labels: {severity: info, fabric: ib0, instance: b}
            exp_annotations:
              summary: The OpenSM at b reads no counters
              description: Put "perfmgr TRUE" in its opensm.conf, and restart it.

  - name: Ports go stale
    interval: 1m
    input_series:
      - {series: 'unifabric_telemetry_ports{fabric="ib0", state="up"}', values: 80x40}
      - {series: 'unifabric_telemetry_ports{fabric="ib0", state="stale"}', values: 0x20 4x20}
    alert_rule_test:
      - {eval_time: 30m, alertname: UnifabricCountersStale}
      - eval_time: 40m
        alertname: UnifabricCountersStale
        exp_alerts:
          - exp_labels: {severity: warning, fabric: ib0}
            exp_annotations:
              summary: "Ports of ib0 that are no longer read: 4"
              description: Their errors raise no alarm. unifabric_port_stale names them.

  - name: A receiver is away briefly, and then for long
    interval: 1m
    input_series:
      - {series: 'unifabric_output_up{instance="a", output="webhook"}', values: 0x5 1x10 0x15}
    alert_rule_test:
      - {eval_time: 15m, alertname: UnifabricOutputFailing}
      - eval_time: 30m
        alertname: UnifabricOutputFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, output: webhook}
            exp_annotations:
              summary: The output webhook of a is failing
              description: Events wait for up to an hour. The daemon's log says why.

  - name: An event is dropped, and a restart drops none
    interval: 1m
    input_series:
      - series: unifabric_output_dropped_events_total{instance="a", output="snmp"}
        values: 3x5 0x5 1x20
    alert_rule_test:
      - {eval_time: 10m, alertname: UnifabricEventsDropped}
      - eval_time: 12m
        alertname: UnifabricEventsDropped
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, output: snmp}
            exp_annotations:
              summary: The output snmp of a has dropped events
              description: Run "unifabric alarms" for what is still wrong.
      - {eval_time: 30m, alertname: UnifabricEventsDropped}
