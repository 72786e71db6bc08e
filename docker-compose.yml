# PostgreSQL, Temporal, its UI, the API and a worker. Secrets and settings come from .env: see docs/operations.md.
name: probeyard

x-probeyard: &probeyard
  build:
    context: .
    args:
      ENGINES: ${PROBEYARD_ENGINES-garak promptfoo pyrit}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: [docker-compose.env, { path: .env, required: false }]
  environment:
    # Apart from the URL, in which some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # A proxy cannot reach the other containers, or the host.
    NO_PROXY: &direct temporal,host.docker.internal,${no_proxy:-${NO_PROXY:-}}
    no_proxy: *direct
    PROBEYARD_SECRET_KEY: ${PROBEYARD_SECRET_KEY:?set it in .env}
    PROBEYARD_ADMIN_TOKEN: ${PROBEYARD_ADMIN_TOKEN:?set it in .env}
    PROBEYARD_HOST: 0.0.0.0
    PROBEYARD_PORT: 8080
    PROBEYARD_DATA_DIR: /var/lib/probeyard
    PROBEYARD_TOOLS_DIR: /var/cache/probeyard
  # Lets an agent name a model that runs on the host.
  extra_hosts: ['host.docker.internal:host-gateway']
  depends_on:
    postgres: { condition: service_healthy }
    temporal-namespace: { condition: service_completed_successfully }

x-temporal-job: &temporal-job
  image: temporalio/admin-tools:1.30.1
  restart: on-failure:10
  entrypoint: [/bin/sh, -euc]

services:
  api:
    <<: *probeyard
    command: [api]
    ports: ['${PROBEYARD_PUBLISH:-127.0.0.1:8080}:8080']
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *probeyard
    command: [worker]

  postgres:
    image: postgres:18
    restart: unless-stopped
    shm_size: 256mb
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: probeyard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ['postgres:/var/lib/postgresql']
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, probeyard]
      interval: 2s
      retries: 60

  temporal-schema:
    <<: *temporal-job
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user probeyard --database $$1"
          $$tool create
          $$tool setup-schema --version 0.0
          $$tool update-schema --schema-dir "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: probeyard
      POSTGRES_PWD: ${POSTGRES_PASSWORD:?set it in .env}
      BIND_ON_IP: 0.0.0.0
      TEMPORAL_VERSION_CHECK_DISABLED: '1'
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{ source: temporal-dynamic, target: /etc/temporal/dynamic.yaml }]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 2s
      retries: 90
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-job
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    # `create` does not read TEMPORAL_NAMESPACE, so the name is a flag.
    command:
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace probeyard && exit 0
          temporal operator namespace create --namespace probeyard --retention 2160h || true
          sleep 2
        done
        exit 1
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: probeyard
      TEMPORAL_NOTIFY_ON_NEW_VERSION: 'false'
    # It has no sign-in, so it stays on loopback.
    ports: ['127.0.0.1:8233:8080']
    depends_on:
      temporal: { condition: service_healthy }

configs:
  temporal-dynamic:
    content: |
      # Probeyard registers its search attributes at start, and uses them at once.
      system.forceSearchAttributesCacheRefreshOnRead: [{ value: true }]

volumes:
  postgres:
