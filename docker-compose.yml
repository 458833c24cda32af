# The portal, PostgreSQL, and Caddy for TLS. Settings go in .env: see docs/settings.md.
name: fera

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  portal:
    <<: *service
    build: .
    command: ["fera", "serve", "--host", "0.0.0.0", "--port", "8000", "--workers", "${FERA_WORKERS:-2}"]
    environment:
      FERA_PUBLIC_URL: https://${FERA_DOMAIN:?Set FERA_DOMAIN in .env to the public host name}
      FERA_DATABASE_URL: postgresql://fera@database:5432/fera
      # Outside the URL, so that it needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env to a long random value}
      FERA_TRUSTED_PROXIES: ${FERA_SUBNET:-172.29.11}.200
      FERA_SITE_NAME: ${FERA_SITE_NAME:-}
      FERA_CONTACT: ${FERA_CONTACT:-}
      FERA_CLIENT_SOURCE: ${FERA_CLIENT_SOURCE:-}
      FERA_SMTP_URL: ${FERA_SMTP_URL:-}
      FERA_MAIL_FROM: ${FERA_MAIL_FROM:-}
      FERA_METRICS_TOKEN: ${FERA_METRICS_TOKEN:-}
      FERA_MAX_DATA_BYTES: ${FERA_MAX_DATA_BYTES:-}
    volumes:
      - portal:/var/lib/fera
    networks: [front, back]
    depends_on:
      database:
        condition: service_healthy
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    init: true
    # The portal gives requests in flight 25 seconds.
    stop_grace_period: 45s

  database:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_USER: fera
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env to a long random value}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [back]
    healthcheck:
      # Over TCP: while it first sets itself up, the image answers on its socket only.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "fera"]
      interval: 5s
      start_period: 60s

  caddy:
    <<: *service
    image: caddy:2
    environment:
      FERA_DOMAIN: ${FERA_DOMAIN:?Set FERA_DOMAIN in .env to the public host name}
      CADDY_OPTIONS: ${CADDY_OPTIONS:-}
      PORTAL_ADDRESS: portal:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      front:
        # Fixed, because the portal believes X-Forwarded-For from this address alone.
        ipv4_address: ${FERA_SUBNET:-172.29.11}.200
    depends_on:
      portal:
        condition: service_healthy
    healthcheck:
      test: ["CMD", "nc", "-z", "127.0.0.1", "443"]
      interval: 10s

networks:
  front:
    # Otherwise Docker relays IPv6 visitors from one address, and they share its rate limits.
    enable_ipv6: ${FERA_IPV6:-true}
    ipam:
      config:
        - subnet: ${FERA_SUBNET:-172.29.11}.0/24
        - subnet: ${FERA_SUBNET6:-fd7c:2011:fe2a::/64}
  back:
    internal: true

volumes:
  portal:
  database:
  certificates:
