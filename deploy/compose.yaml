# docker compose -f deploy/compose.yaml up --build
x-replica: &replica
  build: ..
  restart: unless-stopped
  environment:
    # Longer than HAProxy takes to notice that a replica is not ready.
    OPSERVE_DRAIN_DELAY: "2"
  stop_grace_period: 2m
  mem_limit: 4g
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  replica1: *replica
  replica2: *replica
  replica3: *replica
  proxy:
    image: haproxy:2.8
    restart: unless-stopped
    depends_on: [replica1, replica2, replica3]
    environment:
      LISTEN: ":8000"
      REPLICA1: replica1:8000
      REPLICA2: replica2:8000
      REPLICA3: replica3:8000
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
