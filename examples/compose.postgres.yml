# Keeps the results in PostgreSQL. See docs/operating.md.
services:
  server:
    environment:
      PLYGROUND_DB: postgresql://plyground@postgres/plyground
      PGPASSWORD: ${PLYGROUND_DB_PASSWORD:?Set it to a password for the database}
    networks: [default, database]
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: plyground
      POSTGRES_PASSWORD: ${PLYGROUND_DB_PASSWORD:?Set it to a password for the database}
    networks: [database] # No agent is on it.
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that first sets it up answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=plyground]
      interval: 2s
      start_period: 60s

networks:
  database: { internal: true }

volumes:
  postgres:
