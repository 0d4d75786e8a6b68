# A registry on Postgres for one machine: `docker compose up`, then http://127.0.0.1:8081.
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: registryd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-registryd}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=registryd]
      interval: 2s
      timeout: 2s
      retries: 30
    restart: unless-stopped

  registryd:
    build: .
    environment:
      REGISTRYD_DATABASE: postgres://registryd@postgres:5432/registryd?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:-registryd}
      # Only this machine can reach the port below. Replace this with REGISTRYD_AUTH_FILE before you publish it more widely.
      REGISTRYD_ALLOW_ANONYMOUS: "true"
    ports:
      - 127.0.0.1:8081:8081
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    # Requests under way get up to 20 seconds to finish.
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  postgres:
