# docker compose up --build --detach
# docker compose exec serve cat state/token    then sign in at http://127.0.0.1:8000/
name: pitchwire

x-pitchwire: &pitchwire
  build: .
  init: true
  environment: &servers
    PITCHWIRE_KAFKA: kafka:19092
    PITCHWIRE_REDIS: redis://redis:6379

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  kafka:
    image: apache/kafka:4.3.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:19093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      <<: *health
      interval: 15s # each check starts a JVM
      test: ["CMD", "/opt/kafka/bin/kafka-broker-api-versions.sh", "--bootstrap-server", "kafka:19092"]

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: ["redis-server", "--appendonly", "yes", "--maxmemory-policy", "noeviction"]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: ["CMD", "redis-cli", "-e", "ping"]

  worker:
    <<: *pitchwire
    restart: unless-stopped
    command: ["pitchwire", "worker", "--metrics-port", "9464"]
    depends_on:
      kafka: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/readyz')"]

  replay:
    <<: *pitchwire
    command:
      - sh
      - -ec
      - |
        pitchwire forget demo
        exec pitchwire replay demo/tracking.jsonl.gz --match-id demo --speed "$$SPEED"
    environment:
      <<: *servers
      SPEED: ${PITCHWIRE_DEMO_SPEED:-5}
    depends_on:
      worker: { condition: service_healthy }

  serve:
    <<: *pitchwire
    restart: unless-stopped
    # Inside its container it listens beyond loopback, so it needs a token: yours, or a random one made once.
    command:
      - sh
      - -ec
      - |
        umask 077
        [ -z "$$PITCHWIRE_TOKEN" ] || printf '%s\n' "$$PITCHWIRE_TOKEN" > state/token
        [ -s state/token ] || python -c 'import secrets; print(secrets.token_urlsafe(16))' > state/token
        PITCHWIRE_TOKEN="$$(cat state/token)" exec pitchwire serve --host 0.0.0.0 --port 8000
    environment:
      <<: *servers
      PITCHWIRE_TOKEN: ${PITCHWIRE_TOKEN:-}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["serve:/home/pitchwire/state"]
    depends_on:
      redis: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

volumes:
  kafka:
  redis:
  serve:
