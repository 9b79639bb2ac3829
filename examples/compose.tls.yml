# Opens a hosted ladder (PLYGROUND_UPLOADS=1) to the network, with TLS. See docs/ladder.md.
services:
  server:
    command: >-
      serve --host=0.0.0.0 --join-code-file=/join/code --web-port=8080
      --tls-cert=course/referee.crt --tls-key=course/referee.key
      --web-name=${PLYGROUND_HOST:?Set it to the name in the certificate}
      --advertise=${PLYGROUND_HOST:-}:${PLYGROUND_PORT:-50051}
      --uploads --game="${PLYGROUND_GAME:-connect4}" --rounds=${PLYGROUND_ROUNDS:-20} --name=ladder
      --agent ${PLYGROUND_AGENTS:-random greedy alphabeta} ${PLYGROUND_OPTIONS:-}
    ports: !override
      - ${PLYGROUND_PORT:-50051}:50051
      - ${PLYGROUND_WEB_PORT:-8080}:8080
    # Commands that run in the container reach the referee by the name in its certificate.
    extra_hosts: ["${PLYGROUND_HOST:-}:127.0.0.1"]
    environment:
      PLYGROUND_UPLOADS: ${PLYGROUND_UPLOADS:?Set it to 1, as this file is for a hosted ladder}
      PLYGROUND_SERVER: ${PLYGROUND_HOST:-}:50051
      no_grpc_proxy: ${PLYGROUND_HOST:-} # Docker gives containers the proxies in its config.json.
      PLYGROUND_TLS: 1
      PLYGROUND_TLS_CA: # Set it to course/referee.crt if you made the certificate.
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8080))"]
