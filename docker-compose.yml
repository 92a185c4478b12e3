# docs/deployment.md says what to put in .env.
name: revisor

x-revisor: &revisor
  build:
    context: .
    args:
      TORCH_INDEX_URL: ${TORCH_INDEX_URL:-}
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A language model on the host. Docker Desktop knows this name, and Docker on Linux must be told it.
  extra_hosts: ["host.docker.internal:host-gateway"]
  env_file:
    - path: .env
      required: false
  environment:
    REVISOR_URL: ${REVISOR_URL:?set it in .env to the address at which people reach Revisor}
    REVISOR_SECRET_KEY: ${REVISOR_SECRET_KEY:?set it in .env to the output of openssl rand -hex 32}
    DATABASE_URL: postgres://revisor:${POSTGRES_PASSWORD:?set it in .env to the output of openssl rand -hex 32}@postgres/revisor
    REDIS_URL: redis://redis:6379/0
    # The port is published on loopback only, so a proxy's requests come from Docker's own network.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}

services:
  web:
    <<: *revisor
    command: [revisor, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:${REVISOR_PORT:-8000}:8000"]
    volumes: ["data:/data", "models:/models"]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"]
      interval: 10s
      start_period: 30m  # The first start downloads the models.

  worker:
    <<: *revisor
    command: [revisor, worker]
    volumes: ["models:/models"]
    stop_grace_period: 1m  # It ends its batch first.
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD-SHELL, 'find "$$REVISOR_HOME/worker-alive" -mmin -1 | grep -q .']
      interval: 10s
      start_period: 5m

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: revisor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env to the output of openssl rand -hex 32}
    command: [postgres, -c, shared_buffers=512MB, -c, max_connections=200]
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, revisor]
      interval: 5s
      start_period: 1m

  # It only wakes things up, so it keeps nothing.
  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  data:
  models:
  postgres:
