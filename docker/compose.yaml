name: trodden

x-trodden: &trodden
  build:
    context: ..
    dockerfile: docker/Dockerfile
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    TRODDEN_DATABASE_URL: postgresql://trodden:${POSTGRES_PASSWORD:?set it to the output of openssl rand -hex 16}@postgres/trodden
    TRODDEN_BROKER_URL: redis://redis:6379/0
    TRODDEN_WALLET_KEY: ${TRODDEN_WALLET_KEY:?set it to the output of openssl rand -base64 32}
    TRODDEN_ALLOWED_HOSTS: ${TRODDEN_ALLOWED_HOSTS:-}
    TRODDEN_BROWSER_ARGS: ${TRODDEN_BROWSER_ARGS:-}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, trodden, health]
    interval: 1m
    timeout: 30s
    start_period: 30s

services:
  web:
    <<: *trodden
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:6969:6969"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:6969/health"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *trodden
    command: [worker, --queue, default, --queue, watch]
    deploy: {replicas: 2}

  browser:
    <<: *trodden
    command: [worker, --queue, browser]
    shm_size: 512m

  beat:
    <<: *trodden
    command: [beat]

  proxy:
    <<: *trodden
    profiles: [proxy]
    command: proxy ${PROXY_SITES:-localhost} --host 0.0.0.0
    ports: ["127.0.0.1:8877:8877"]
    # Browsers have been told to trust its certificate authority, which must outlive the container.
    volumes: ["proxy:/home/trodden/.trodden"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: trodden
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, trodden]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only wake-ups, so there is nothing to save.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
  proxy:
