# What PLYGROUND_UPLOADS, which is 0 or 1, changes in docker-compose.yml.
# Both modes use --plaintext: their network is private, and the ports are published on loopback alone.
services:
  server-with-uploads-0:
    image: plyground:local
    build: .
    command:
      - serve
      - --host=0.0.0.0
      - --plaintext
      - --join-code-file=/join/code
      - --open
      - --name=compose
      - --game=${PLYGROUND_GAME:-connect4}
      - --rounds=${PLYGROUND_ROUNDS:-8}
      - --web-port=8080
      - --advertise=localhost:${PLYGROUND_PORT:-50051}

  agent-with-uploads-0:
    image: plyground:local

  # The referee limits each agent's and each build's memory, processes and files. A limit on the
  # whole container would let one team's use make another's agent crash.
  server-with-uploads-1:
    image: plyground:ladder # Its own name, so that an image with no compiler is never taken for it.
    build:
      context: .
      args:
        APT_PACKAGES: g++ make ${PLYGROUND_APT_PACKAGES:-}
        PIP_PACKAGES: ${PLYGROUND_PIP_PACKAGES:-}
    command: >-
      serve --host=0.0.0.0 --join-code-file=/join/code --web-port=8080
      --plaintext --advertise=localhost:${PLYGROUND_PORT:-50051}
      --uploads --game="${PLYGROUND_GAME:-connect4}" --rounds=${PLYGROUND_ROUNDS:-20} --name=ladder
      --agent ${PLYGROUND_AGENTS:-random greedy alphabeta} ${PLYGROUND_OPTIONS:-}
    environment:
      PLYGROUND_DB: /data/ladder.db # Starting the other mode by mistake leaves it untouched.
      PLYGROUND_DEADLINE:
      PLYGROUND_PRIVATE:
      PLYGROUND_ROSTER:
      TMPDIR: /var/tmp # Uploads in transit, builds and a zip of all code are too large for memory.
    volumes:
      - ./course:/data/course:ro # So course/roster.csv is the same file inside and outside.
      - scratch:/var/tmp

  # The referee starts the ladder's built-in agents. One that connected would count as a team.
  agent-with-uploads-1:
    image: plyground:ladder
    scale: 0
