# Bayplan and its PostgreSQL. docs/install.md says what to put in .env.
name: bayplan

services:
  bayplan:
    build: .
    # A kubeconfig is usually readable by its owner alone.
    user: ${HOST_UID:-1000}
    command: [serve, --kubeconfig=/etc/bayplan/kubeconfig, --config=/etc/bayplan/config.yaml]
    environment:
      DATABASE_URL: postgresql://bayplan@postgres/bayplan
      PGPASSWORD: ${POSTGRES_PASSWORD}
    ports: ['127.0.0.1:7420:7420']
    volumes:
      - type: bind
        source: ${KUBECONFIG_FILE:-~/.kube/config}
        target: /etc/bayplan/kubeconfig
        read_only: true
      - type: bind
        source: ${CONFIG_FILE:-./bayplan.yaml}
        target: /etc/bayplan/config.yaml
        read_only: true
    read_only: true
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 10s
      start_period: 60s
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: bayplan
      # The image refuses to start without one.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ['history:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on its socket alone, and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bayplan]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  history:
