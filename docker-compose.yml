# A referee and the five built-in agents, in an open round robin. See docs/server.md.
# With PLYGROUND_UPLOADS=1, a hosted ladder. See docs/ladder.md.
name: plyground

x-container: &container
  restart: unless-stopped # Unlike on-failure, this comes back after a reboot.
  init: true
  read_only: true
  tmpfs: ["/tmp:exec"] # Agents' programs are unpacked and run there.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-agent: &agent
  <<: *container
  extends: { file: compose.modes.yml, service: "agent-with-uploads-${PLYGROUND_UPLOADS:-0}" }
  pull_policy: never # The server's build makes the image.
  entrypoint: [plyground, agent, --server, "server:50051", --plaintext, --join-code-file, /join/code]
  depends_on:
    server: { condition: service_healthy }
  mem_limit: 512m
  memswap_limit: 512m
  pids_limit: 256

services:
  server:
    <<: *container
    extends: { file: compose.modes.yml, service: "server-with-uploads-${PLYGROUND_UPLOADS:-0}" }
    pull_policy: build
    ports:
      - 127.0.0.1:${PLYGROUND_PORT:-50051}:50051
      - 127.0.0.1:${PLYGROUND_WEB_PORT:-8080}:8080
    # The database and the admin token are in /data, which no agent mounts.
    volumes: ["results:/data", "join:/join"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, python, -m, plyground_cli.health]
      interval: 5s
      timeout: 10s
      start_period: 60s

  # Each agent keeps its own token in /data, so that it still owns its name after a restart.
  random:
    <<: *agent
    command: [random]
    volumes: ["random:/data", "join:/join:ro"]
  minimax:
    <<: *agent
    command: [minimax]
    volumes: ["minimax:/data", "join:/join:ro"]
  alphabeta:
    <<: *agent
    command: [alphabeta]
    volumes: ["alphabeta:/data", "join:/join:ro"]
  expectimax:
    <<: *agent
    command: [expectimax]
    volumes: ["expectimax:/data", "join:/join:ro"]
  suboptimal-min:
    <<: *agent
    command: [suboptimal-min]
    volumes: ["suboptimal-min:/data", "join:/join:ro"]

volumes:
  results:
  join:
  scratch:
  random:
  minimax:
  alphabeta:
  expectimax:
  suboptimal-min:
