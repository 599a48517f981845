# A trial on one machine: docker compose up --build. See docs/deployment.md.
name: filterd

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-build: &build
  context: .
  dockerfile: deploy/image/Dockerfile

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      # Containers connect to kafka:19092, and programs on the host to 127.0.0.1:9092.
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_RETENTION_HOURS: 24

  topics:
    <<: *confined
    build: *build
    entrypoint: [python, /compose/create_topics.py]
    environment: &kafka
      FILTERD_BROKERS: kafka:19092
      FILTERD_FEEDBACK_TOPIC: feedback
    volumes: ["./deploy/compose:/compose:ro"]
    depends_on: [kafka]

  filterd:
    <<: *confined
    build: *build
    ports: ["127.0.0.1:9464:9464"]
    environment:
      <<: *kafka
      # In a container filterd is not on loopback, so with no token it serves only metrics and health.
      FILTERD_API_TOKEN: ${FILTERD_API_TOKEN:-}
    restart: unless-stopped
    # Longer than stop_timeout.
    stop_grace_period: 30s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:9464/readyz")
      interval: 5s
      start_period: 60s
    depends_on:
      topics: { condition: service_completed_successfully }

  feeder:
    <<: *confined
    build: *build
    entrypoint: [python, /compose/feed.py]
    # As process 1, Python would ignore SIGTERM.
    init: true
    environment: *kafka
    volumes: ["./deploy/compose:/compose:ro"]
    depends_on:
      filterd: { condition: service_healthy }

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro"]

  grafana:
    image: grafana/grafana:12.1.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone on this machine may look, and there is no admin with a well-known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/filterd.json
    volumes:
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/filterd.json:ro
      - ./deploy/grafana/datasource.yml:/etc/grafana/provisioning/datasources/filterd.yml:ro
      - ./deploy/grafana/provider.yml:/etc/grafana/provisioning/dashboards/filterd.yml:ro
    depends_on: [prometheus]
