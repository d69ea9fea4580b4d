# Copy compose.env to .env in this folder, fill it in, and run `docker compose up --detach`.
name: groupgrade

x-tool: &tool
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  environment:
    GROUPGRADE_BASE_URL: https://${DOMAIN:?}
    GROUPGRADE_SECRET: ${SECRET:?}
    GROUPGRADE_DATABASE_URL: postgresql://groupgrade:${DATABASE_PASSWORD:?}@database/groupgrade
    GROUPGRADE_REDIS_URL: redis://queue
    GROUPGRADE_METRICS_TOKEN: ${METRICS_TOKEN:-}
    GROUPGRADE_RETENTION_DAYS: ${RETENTION_DAYS:-}
  volumes:
    - models:/var/cache/groupgrade
  depends_on:
    database:
      condition: service_healthy
    queue:
      condition: service_started
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *tool
    command: [serve, --workers, "0"]

  worker:
    <<: *tool
    command: [worker]
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: groupgrade
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, groupgrade]
      interval: 3s
      retries: 20

  queue:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN:?}
      UPSTREAMS: web:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    depends_on: [web]

volumes:
  certificates:
  database:
  models:
