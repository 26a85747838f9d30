# Put each secret that is listed at the end in a file of its own. The containers run as other users, so the files must be
# readable by all, and it is the folder that keeps others out:
#   mkdir -m 700 deploy/secrets && cd deploy/secrets
#   for name in postgres_password api_token admin_password; do openssl rand -hex 24 > $name; done
#   echo "postgres://sendonce:$(cat postgres_password)@postgres/sendonce" > database_url
#   cat > twilio_auth_token                                             paste it, then Enter and Ctrl-D
#   chmod 644 * && cd ../..
# Any other secret, such as BIRD_API_KEY, goes the same way. Put your other settings in deploy/sendonce.env, then:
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
  secrets: [database_url, twilio_auth_token, api_token, admin_password]
  environment:
    DATABASE_URL_FILE: /run/secrets/database_url
    TWILIO_AUTH_TOKEN_FILE: /run/secrets/twilio_auth_token
    SENDONCE_API_TOKEN_FILE: /run/secrets/api_token
    SENDONCE_ADMIN_PASSWORD_FILE: /run/secrets/admin_password
    # docs/internals/guarantees.md says what automatic resends assume. Set 0 in sendonce.env to leave them to a person.
    SENDONCE_AUTO_RESENDS: ${SENDONCE_AUTO_RESENDS:-3}
    # Put a number that the shop owns in sendonce.env, so that the day's last order need not wait for the next:
    #   SENDONCE_CANARY_TO=+12025550199

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sendonce
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password
    secrets: [postgres_password]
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

secrets:
  postgres_password: {file: secrets/postgres_password}
  database_url: {file: secrets/database_url}
  twilio_auth_token: {file: secrets/twilio_auth_token}
  api_token: {file: secrets/api_token}
  admin_password: {file: secrets/admin_password}
