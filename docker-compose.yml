# Postgres, a one-shot training job, two replicas and a proxy. See docs/deploying.md.
name: earmark

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-database: &database
  EARMARK_DB: postgresql://earmark@postgres:5432/earmark
  # Apart from the URL, so that a password needs no escaping.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in .env, as docs/deploying.md shows}

x-replica: &replica
  <<: *confined
  build: .
  command: serve
  environment:
    <<: *database
    EARMARK_MODEL: /data/models/default
    EARMARK_ARCHIVE: /data/archive
    EARMARK_API_KEY: ${EARMARK_API_KEY:?set it in .env, as docs/deploying.md shows}
    # These are passed on only if they are set.
    EARMARK_ADMIN_KEY:
    EARMARK_ORIGINS:
    EARMARK_WORKERS:
    EARMARK_SESSION_DAYS:
    EARMARK_MAX_IN_FLIGHT:
  volumes: ["bundles:/data"]
  depends_on:
    postgres: { condition: service_healthy }
    train: { condition: service_completed_successfully }
  restart: unless-stopped
  stop_grace_period: 40s

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: earmark
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the image's set-up runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, earmark]
      interval: 2s
      retries: 30
    restart: unless-stopped

  train:
    <<: *confined
    build: .
    command: >-
      train --out /data/models/default --db postgresql://earmark@postgres:5432/earmark
      ${TRAIN_FLAGS:---items /input/dishes.csv --phrasebook /input/phrasebook.toml}
    environment: *database
    volumes: ["bundles:/data", "${TRAIN_INPUT:-./app/earmark/demo}:/input:ro"]
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck: { disable: true }

  replica-1: *replica
  replica-2: *replica

  proxy:
    <<: *confined
    image: nginxinc/nginx-unprivileged:stable-alpine
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    ports: ["${PROXY_ADDRESS:-127.0.0.1:8000}:8080"]
    depends_on:
      # nginx looks the replicas up when it starts, so it restarts when they are replaced.
      replica-1: { condition: service_healthy, restart: true }
      replica-2: { condition: service_healthy, restart: true }
    restart: unless-stopped

volumes:
  bundles:
  database:
