# docs/deployment.md says what to do about each.
groups:
  - name: filterd
    rules:
      - alert: FilterdStopped
        expr: absent(up{job="filterd"} == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No filterd process answers.

      - alert: FilterdProcessDown
        expr: up{job="filterd"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: FilterdNotReady
        expr: filterd_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot work. Its /readyz says why."

      # In seconds of work, so that it suits any volume. A transaction's end marker leaves a lag
      # of 1 in an idle partition.
      - alert: FilterdLagging
        expr: >
          sum by (job) (clamp_min(filterd_consumer_lag - 1, 0))
          > 10 * sum by (job) (rate(filterd_delay_seconds_count[2m]))
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | printf "%.0f" }} messages wait, which is over 10 s of work.'

      # increase() misses what is counted before a process's first scrape, and the start is when
      # these two are likeliest. The second half catches that.
      - alert: FilterdRecordsExpired
        expr: >
          increase(filterd_expired_records_total[1h]) > 0
          or (filterd_expired_records_total > 0 and time() - process_start_time_seconds < 3600)
        labels: { severity: critical }
        annotations:
          summary: Retention removed messages before they were read. They have no decision.

      - alert: FilterdRecordsNotForwarded
        expr: >
          increase(filterd_unforwarded_records_total[1h]) > 0
          or (filterd_unforwarded_records_total > 0 and time() - process_start_time_seconds < 3600)
        labels: { severity: critical }
        annotations:
          summary: Records were too large for the topic they are forwarded to.

      - alert: FilterdUnreadableRecords
        expr: >
          sum by (job) (rate(filterd_unreadable_records_total[5m]))
          / sum by (job) (rate(filterd_decisions_total[5m])) > 0.01
          and sum by (job) (increase(filterd_unreadable_records_total[5m])) >= 10
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of records are unreadable, and pass unscored."

      - alert: FilterdReloadFailed
        expr: filterd_reload_failed == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refused its new {{ $labels.file }}, and uses the old."

      - alert: FilterdFeedbackUnread
        expr: filterd_feedback_failing == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot read new reports, and uses those that it has."

      - record: job:filterd_blocked:ratio_rate10m
        expr: >
          sum by (job) (rate(filterd_decisions_total{action="block"}[10m]))
          / (sum by (job) (rate(filterd_decisions_total[10m])) > 0)

      # Doubled, or halfway to blocking everything, since a usual share over a half cannot double.
      - alert: FilterdBlockRateJumped
        expr: >
          (
            job:filterd_blocked:ratio_rate10m
            > 0.02 + 2 * avg_over_time(job:filterd_blocked:ratio_rate10m[6h] offset 30m)
            or job:filterd_blocked:ratio_rate10m
            > (1 + avg_over_time(job:filterd_blocked:ratio_rate10m[6h] offset 30m)) / 2
          )
          and sum by (job) (increase(filterd_decisions_total[10m])) >= 100
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value | humanizePercentage }} of messages are blocked, far more than usual."

      - alert: FilterdRequestsFailing
        expr: sum by (job, path, status) (rate(filterd_http_failures_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.path }} keeps answering {{ $labels.status }}, with no decision."
