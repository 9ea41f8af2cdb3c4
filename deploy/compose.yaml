# Put fullchain.pem and privkey.pem in deploy/tls/, and these two in deploy/.env:
#   HOOKWATCH_URL=https://hookwatch.example
#   POSTGRES_PASSWORD=(letters and digits)
name: hookwatch

x-hookwatch: &hookwatch
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    HOOKWATCH_URL: ${HOOKWATCH_URL:?}
    # Only nginx publishes a port, so whatever reaches the others is one of these containers.
    HOOKWATCH_TRUSTED_PROXIES: 172.29.0.0/24
    DATABASE_URL: postgresql://hookwatch:${POSTGRES_PASSWORD:?}@postgres/hookwatch
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started
  deploy:
    replicas: 2

services:
  web:
    <<: *hookwatch
    command: [web, --host, 0.0.0.0]
    ulimits:
      nofile: 65536

  worker:
    <<: *hookwatch
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hookwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hookwatch]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It saves nothing: a device keeps each event until the database has it.
    command: [redis-server, --save, ""]

  nginx:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    ulimits:
      nofile: 65536
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./nginx/hookwatch.conf:/etc/nginx/conf.d/default.conf:ro
      - ./tls:/etc/hookwatch/tls:ro
    configs:
      - source: upstream
        target: /etc/nginx/conf.d/upstream.conf
    depends_on: [web]

configs:
  upstream:
    content: |
      resolver 127.0.0.11 valid=5s;
      upstream hookwatch { zone hookwatch 64k; least_conn; server web:8000 resolve; keepalive 32; }

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.0.0/24

volumes:
  data:
  postgres:
