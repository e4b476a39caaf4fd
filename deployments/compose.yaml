# In this folder: ./make-secrets.sh secrets && docker compose up --build
name: tourgraph

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: { core: 0 }

x-tourgraph: &tourgraph
  <<: *hardened
  build: { context: .., dockerfile: deployments/Containerfile }
  init: true
  stop_grace_period: 90s
  env_file: [secrets/secrets.env]
  configs: [{ source: settings, target: /etc/tourgraph/tourgraph.toml }]
  secrets: [{ source: ca, target: /etc/tourgraph/ca.pem }]
  depends_on: [nats]

services:
  nats:
    <<: *hardened
    image: docker.io/library/nats:2.10-alpine
    user: "65534:65534"
    command: [--config, /etc/nats-server.conf]
    ports: ["4222:4222"]
    configs: [{ source: nats, target: /etc/nats-server.conf }]
    secrets:
      - { source: certificate, target: /etc/nats/server.pem }
      - { source: key, target: /etc/nats/server.key }
      - { source: password, target: /etc/nats/password.conf }

  worker:
    <<: *tourgraph
    command: [worker, --nats, "tls://nats:4222", --metrics, "0.0.0.0:8642"]
    environment:
      TOURGRAPH_SETTINGS: /etc/tourgraph/tourgraph.toml
    volumes: ["models:/var/cache/tourgraph"]

  daemon:
    <<: *tourgraph
    command: [serve]
    # The robot calls back with its sound. The host's users need the token for the console.
    network_mode: host
    environment:
      TOURGRAPH_SETTINGS: /etc/tourgraph/tourgraph.toml
      TOURGRAPH_ROBOT_URL: ${TOURGRAPH_ROBOT_URL:-}
    volumes: ["store:/var/lib/tourgraph", "models:/var/cache/tourgraph"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen('http://127.0.0.1:8640/health')
      start_period: 5m

configs:
  nats: { file: nats-server.conf }
  settings: { file: workers.toml }

secrets:
  ca: { file: secrets/ca.pem }
  certificate: { file: secrets/server.pem }
  key: { file: secrets/server.key }
  password: { file: secrets/password.conf }

volumes:
  models:
  store:
