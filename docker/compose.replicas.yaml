# Two replicas on PostgreSQL, behind nginx. Keep both secrets in docker/.env.
#
#   printf 'RELOCD_TOKEN=%s\nPOSTGRES_PASSWORD=%s\n' \
#       "$(openssl rand -hex 24)" "$(openssl rand -hex 24)" > docker/.env
#   docker compose -f docker/compose.replicas.yaml up -d
name: relocd-replicas

x-replica: &replica
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    RELOCD_DATABASE: postgresql://relocd@postgres/relocd
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    RELOCD_TOKEN: ${RELOCD_TOKEN:?set RELOCD_TOKEN}
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped

services:
  relocd-1: *replica
  relocd-2: *replica

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: relocd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    healthcheck:
      # Over TCP, which opens only once the first start has set the database up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, relocd]
      interval: 2s
      retries: 30
    volumes:
      - database:/var/lib/postgresql/data
    restart: unless-stopped

  proxy:
    image: nginx:stable
    depends_on:
      # nginx looks the replicas' addresses up at its start, so it restarts with them.
      relocd-1: {condition: service_healthy, restart: true}
      relocd-2: {condition: service_healthy, restart: true}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
    restart: unless-stopped

volumes:
  database:
