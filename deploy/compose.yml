# Put POSTGRES_PASSWORD (letters and digits) and your settings in deploy/sendonce.env, then:
#   docker compose -f deploy/compose.yml --env-file deploy/sendonce.env up -d
name: sendonce

x-sendonce: &sendonce
  build: ..
  env_file: sendonce.env
  environment:
    DATABASE_URL: postgres://sendonce:${POSTGRES_PASSWORD:?set it in sendonce.env}@postgres/sendonce

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sendonce
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in sendonce.env}
    volumes:
      - ledger:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, sendonce]
      interval: 2s
      retries: 30

  migrate:
    <<: *sendonce
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  serve:
    <<: *sendonce
    restart: unless-stopped
    # Time for the attempts in flight to finish and be recorded.
    stop_grace_period: 60s
    # Loopback only: a proxy that ends TLS belongs in front.
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      migrate: {condition: service_completed_successfully}

volumes:
  ledger:
