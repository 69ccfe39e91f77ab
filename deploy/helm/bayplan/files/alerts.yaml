# Alerts on Bayplan's own health, as a Prometheus rule file. The chart puts its own selector in place of the job's.
# A cluster that cannot be seen is not collected or recorded either, so only the first cause raises an alert.
groups:
  - name: bayplan
    rules:
      - alert: BayplanIsDown
        expr: absent(up{job="bayplan"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No Bayplan process answers Prometheus.
          description: Either it is not running, and sends no alerts, or it refuses Prometheus' token. The target's last error says which.

      - alert: BayplanCannotSeeTheCluster
        expr: max by (cluster) (bayplan_cluster_state{job="bayplan", state="live"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Bayplan cannot see the cluster {{ $labels.cluster }}.
          description: Its answers about that cluster are out of date. The dashboard and `bayplan doctor` give the cause.

      - alert: BayplanHasNoCollector
        expr: |
          max by (cluster) (bayplan_history_collector{job="bayplan"}) == 0
          and on (cluster) bayplan_cluster_state{job="bayplan", state="live"} == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Bayplan process records or alerts for {{ $labels.cluster }}.
          description: None holds the cluster's lease. Most often the database is down.

      - alert: BayplanIsNotRecording
        expr: |
          max by (cluster) (bayplan_history_collector{job="bayplan"}) == 1
          and on (cluster) bayplan_cluster_state{job="bayplan", state="live"} == 1
          unless on (cluster) time() - bayplan_history_recorded_through_timestamp_seconds{job="bayplan"} < 120
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The history of {{ $labels.cluster }} is not being recorded.
          description: The database is down, full or too slow, and Bayplan cannot send its own alerts without it. Its log has the cause.

      - alert: BayplanDroppedChanges
        expr: sum by (cluster) (increase(bayplan_history_overflows_total{job="bayplan"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: The history of {{ $labels.cluster }} has a new gap.
          description: Too many changes were waiting for the database, so they were dropped.

      - alert: BayplanCannotReachAReceiver
        expr: |
          max by (cluster, receiver) (bayplan_alert_receiver_failing{job="bayplan"}) == 1
          and on (cluster, receiver) bayplan_alert_messages_queued{job="bayplan"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Bayplan's alerts for {{ $labels.cluster }} do not reach {{ $labels.receiver }}.
          description: They are queued and tried again. `bayplan alerts test` shows what the receiver answers.

      - alert: BayplanRefusedItsConfiguration
        expr: min(bayplan_config_last_reload_successful{job="bayplan"}) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Bayplan has refused its changed configuration.
          description: The previous one stays in force, tokens included, and a restart would fail. The log has the line that is wrong.
