# Set HOLDOUT_URL and POSTGRES_PASSWORD in a file called .env. See docs/deploying.md.
name: holdout

x-holdout: &holdout
  build: .
  restart: unless-stopped
  init: true
  volumes: [data:/data]
  env_file: [{ path: .env, required: false }]
  environment:
    HOLDOUT_DATA_DIR: /data
    HOLDOUT_URL: ${HOLDOUT_URL:?Set the public address, such as https://holdout.example.edu}
    HOLDOUT_DATABASE_URL: postgres://holdout:${POSTGRES_PASSWORD:?Set a password of letters and digits}@postgres:5432/holdout
    HOLDOUT_BROKER_URL: redis://redis:6379/0
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *holdout
    command: [holdout, serve, --host, 0.0.0.0, --port, "8000", --processes, "2"]
    ports: ["127.0.0.1:8000:8000"] # for the proxy on this machine only
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *holdout
    command: [holdout, worker]
    healthcheck:
      test: [CMD, holdout, worker, --check]
      interval: 60s
      start_period: 60s

  postgres:
    image: postgres:15
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: holdout
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set a password of letters and digits}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, holdout]
      interval: 5s
      start_period: 30s

  redis: # it holds only nudges, so it keeps nothing
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  data:
  postgres:
