# The Procfile's processes, with PostgreSQL and Redis. Put the SEENIT_ variables in .env beside this file.
x-seenit: &seenit
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://seenit:seenit@postgres/seenit
    REDIS_URL: redis://redis
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  restart: unless-stopped
  stop_grace_period: 30s

services:
  web:
    <<: *seenit
    ports: ["8000:8000"]
  worker:
    <<: *seenit
    command: seenit worker
  beat:
    <<: *seenit
    command: seenit beat
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: seenit
      POSTGRES_PASSWORD: seenit # it has no port on the host, so only these services can reach it
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U seenit
      interval: 2s
      retries: 30
    restart: unless-stopped
  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  database:
