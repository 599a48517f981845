# promtool test rules alerts.test.yml. Each trouble stands beside an innocent look-alike.
rule_files: [alerts.yml]

tests:
  - name: One process of two dies, and then the other
    interval: 1m
    input_series:
      - { series: 'up{job="filterd", instance="a"}', values: 1x4 0x15 }
      - { series: 'up{job="filterd", instance="b"}', values: 1x9 0x10 }
    alert_rule_test:
      - { eval_time: 6m, alertname: FilterdProcessDown }
      - eval_time: 8m
        alertname: FilterdProcessDown
        exp_alerts:
          - exp_labels: { severity: warning, job: filterd, instance: a }
            exp_annotations: { summary: a does not answer. }
      - { eval_time: 9m, alertname: FilterdStopped }
      - eval_time: 12m
        alertname: FilterdStopped
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No filterd process answers. }

  - name: A process stays unready, and another is so for a rebalance
    interval: 1m
    input_series:
      - { series: 'filterd_ready{instance="a"}', values: 1 0x5 }
      - { series: 'filterd_ready{instance="b"}', values: 1 1 1 1 0 1 }
    alert_rule_test:
      - eval_time: 4m
        alertname: FilterdNotReady
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: a cannot work. Its /readyz says why. }

  - name: Lag counts in seconds of work
    interval: 1m
    input_series:
      # 100,000 a second, and two seconds behind.
      - { series: 'filterd_delay_seconds_count{job="busy"}', values: 0+6000000x10 }
      - { series: 'filterd_consumer_lag{job="busy", partition="0"}', values: 200000x10 }
      # 100 a second, and twenty seconds behind.
      - { series: 'filterd_delay_seconds_count{job="slow"}', values: 0+6000x10 }
      - { series: 'filterd_consumer_lag{job="slow", partition="0"}', values: 1001x10 }
      - { series: 'filterd_consumer_lag{job="slow", partition="1"}', values: 1001x10 }
      - { series: 'filterd_delay_seconds_count{job="stalled"}', values: 500x10 }
      - { series: 'filterd_consumer_lag{job="stalled", partition="0"}', values: 31x10 }
      # Only a transaction's end marker is left.
      - { series: 'filterd_delay_seconds_count{job="idle"}', values: 500x10 }
      - { series: 'filterd_consumer_lag{job="idle", partition="0"}', values: 1x10 }
    alert_rule_test:
      - eval_time: 5m
        alertname: FilterdLagging
        exp_alerts:
          - exp_labels: { severity: critical, job: slow }
            exp_annotations: { summary: "2000 messages wait, which is over 10 s of work." }
          - exp_labels: { severity: critical, job: stalled }
            exp_annotations: { summary: "30 messages wait, which is over 10 s of work." }

  - name: Retention takes offsets before the first scrape, and later from another process
    interval: 1m
    input_series:
      - { series: 'filterd_expired_records_total{instance="a"}', values: 40x200 }
      - { series: 'process_start_time_seconds{instance="a"}', values: 0x200 }
      - { series: 'filterd_expired_records_total{instance="b"}', values: 0x99 7x100 }
      - { series: 'process_start_time_seconds{instance="b"}', values: 0x200 }
    alert_rule_test:
      - eval_time: 1m
        alertname: FilterdRecordsExpired
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: &expired
              summary: Retention removed messages before they were read. They have no decision.
      - eval_time: 101m
        alertname: FilterdRecordsExpired
        exp_alerts:
          - exp_labels: { severity: critical, instance: b }
            exp_annotations: *expired
      - { eval_time: 170m, alertname: FilterdRecordsExpired }

  - name: A record is too large to forward
    interval: 1m
    input_series:
      - { series: 'filterd_unforwarded_records_total{instance="a"}', values: 0x4 1x5 }
    alert_rule_test:
      - { eval_time: 4m, alertname: FilterdRecordsNotForwarded }
      - eval_time: 5m
        alertname: FilterdRecordsNotForwarded
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: Records were too large for the topic they are forwarded to. }

  - name: A producer changes its format
    interval: 1m
    input_series:
      - { series: 'filterd_decisions_total{job="changed"}', values: 0+1000x10 }
      - { series: 'filterd_unreadable_records_total{job="changed"}', values: 0+250x10 }
      - { series: 'filterd_decisions_total{job="trickle"}', values: 0+10000x10 }
      - { series: 'filterd_unreadable_records_total{job="trickle"}', values: 0+20x10 }
      - { series: 'filterd_decisions_total{job="night"}', values: 0+2x10 }
      - { series: 'filterd_unreadable_records_total{job="night"}', values: 0+1x10 }
    alert_rule_test:
      - eval_time: 8m
        alertname: FilterdUnreadableRecords
        exp_alerts:
          - exp_labels: { severity: warning, job: changed }
            exp_annotations: { summary: "25% of records are unreadable, and pass unscored." }

  - name: A model is refused, and then mended
    interval: 1m
    input_series:
      - { series: 'filterd_reload_failed{instance="a", file="model"}', values: 0 1x4 0x3 }
      - { series: 'filterd_reload_failed{instance="a", file="rules"}', values: 0 0 0 1 0x5 }
    alert_rule_test:
      - eval_time: 3m
        alertname: FilterdReloadFailed
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, file: model }
            exp_annotations: { summary: "a refused its new model, and uses the old." }
      - { eval_time: 7m, alertname: FilterdReloadFailed }

  - name: The feedback topic stays unreadable for one process, and is so briefly for another
    interval: 1m
    input_series:
      - { series: 'filterd_feedback_failing{instance="a"}', values: 0 1x9 }
      - { series: 'filterd_feedback_failing{instance="b"}', values: 0x5 1x2 0 }
    alert_rule_test:
      - eval_time: 7m
        alertname: FilterdFeedbackUnread
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a cannot read new reports, and uses those that it has." }

  - name: After an hour, the blocked share changes
    interval: 1m
    input_series:
      # From 5% to 40%.
      - { series: 'filterd_decisions_total{job="jump", action="block"}', values: 0+50x60 3400+400x30 }
      - { series: 'filterd_decisions_total{job="jump", action="pass"}', values: 0+950x60 57600+600x30 }
      # From 60% to all.
      - { series: 'filterd_decisions_total{job="all", action="block"}', values: 0+600x60 37000+1000x30 }
      - { series: 'filterd_decisions_total{job="all", action="pass"}', values: 0+400x60 24000x30 }
      # Ten times the traffic, at 5%.
      - { series: 'filterd_decisions_total{job="rush", action="block"}', values: 0+50x60 3500+500x30 }
      - { series: 'filterd_decisions_total{job="rush", action="pass"}', values: 0+950x60 66500+9500x30 }
      # From none to half, of two messages a minute.
      - { series: 'filterd_decisions_total{job="night", action="block"}', values: 0x60 1+1x30 }
      - { series: 'filterd_decisions_total{job="night", action="pass"}', values: 0+1x90 }
    alert_rule_test:
      - { eval_time: 60m, alertname: FilterdBlockRateJumped }
      - eval_time: 75m
        alertname: FilterdBlockRateJumped
        exp_alerts:
          - exp_labels: { severity: warning, job: jump }
            exp_annotations: { summary: "40% of messages are blocked, far more than usual." }
          - exp_labels: { severity: warning, job: all }
            exp_annotations: { summary: "100% of messages are blocked, far more than usual." }

  - name: A hook keeps sending the wrong token, and one caller makes one mistake
    interval: 1m
    input_series:
      - series: 'filterd_http_failures_total{job="filterd", path="/hook", status="401"}'
        values: 0+60x10
      - series: 'filterd_http_failures_total{job="filterd", path="/v1/check", status="400"}'
        values: 0x6 1x3
    alert_rule_test:
      - eval_time: 8m
        alertname: FilterdRequestsFailing
        exp_alerts:
          - exp_labels: { severity: warning, job: filterd, path: /hook, status: "401" }
            exp_annotations: { summary: "/hook keeps answering 401, with no decision." }
