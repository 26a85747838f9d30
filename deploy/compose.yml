# Put POSTGRES_PASSWORD (letters and digits) and your settings in deploy/sendonce.env, then:
#   docker compose -f deploy/compose.yml --env-file deploy/sendonce.env up -d
#
# The folder deploy/files appears as /etc/sendonce. If you keep templates or a config file there, add to sendonce.env:
#   SENDONCE_TEMPLATES=/etc/sendonce/templates
#   SENDONCE_CONFIG=/etc/sendonce/sendonce.yml
#
# To upgrade, read CHANGELOG.md. Then, with the same "docker compose -f … --env-file …" before each:
#   exec -T postgres pg_dump -U sendonce -Fc sendonce > backup.dump     there is no other way back
#   build --pull
#   stop serve
#   up -d                                                               migrates, and then starts
name: sendonce

x-sendonce: &sendonce
  build: ..
  env_file: sendonce.env
  volumes:
    - ./files:/etc/sendonce:ro
  environment:
    DATABASE_URL: postgres://sendonce:${POSTGRES_PASSWORD:?set it in sendonce.env}@postgres/sendonce
    # docs/guarantees.md says what automatic resends assume. Set 0 in sendonce.env to leave them to a person.
    SENDONCE_AUTO_RESENDS: ${SENDONCE_AUTO_RESENDS:-3}
    # Put a number that the shop owns in sendonce.env, so that the day's last order need not wait for the next:
    #   SENDONCE_CANARY_TO=+12025550199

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
    # A mail in flight may take SENDONCE_SMTP_TIMEOUT, and recording it up to a minute more.
    stop_grace_period: 180s
    # Loopback only: a proxy that ends TLS belongs in front.
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      migrate: {condition: service_completed_successfully}

volumes:
  ledger:
