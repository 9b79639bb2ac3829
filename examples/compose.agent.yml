# Adds your own agent to the compose tournament, in a container. From the project's root:
#
#   MY_AGENT=./mine.py docker compose -f docker-compose.yml -f examples/compose.agent.yml up -d
#
# The file must be readable by all users. For other libraries or another language, build an image
# FROM plyground:local, name it here, and give a command such as "mine=stdio:/agent/bot".
services:
  mine:
    image: plyground:local
    pull_policy: never
    command: [agent, /agent/mine.py, --server, "server:50051", --plaintext, --join-code-file, /join/code]
    volumes:
      - ${MY_AGENT:-./examples/mine.py}:/agent/mine.py:ro
      - join:/join:ro
      - mine:/data # Its token.
    depends_on:
      server: { condition: service_healthy }
    init: true
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    mem_limit: 1g
    memswap_limit: 1g
    pids_limit: 256

volumes:
  mine:
