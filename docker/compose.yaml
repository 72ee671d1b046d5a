# One node on SQLite.
#
#   docker compose -f docker/compose.yaml up -d
#   docker compose -f docker/compose.yaml exec relocd cat /data/token
name: relocd

services:
  relocd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      # If this is empty, the service makes a token and keeps it in /data/token.
      RELOCD_TOKEN: ${RELOCD_TOKEN:-}
      RELOCD_EXAMPLES: "true"
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  data:
