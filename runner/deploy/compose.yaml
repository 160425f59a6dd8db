# An edge and one runner, on Linux or under Docker Desktop. From the repository's root:
#   docker compose --file runner/deploy/compose.yaml up --build
# The edge prints a link that signs you in. docs/deploying.md has the settings.
name: slipway

x-slipway: &slipway
  build:
    context: ../..
    dockerfile: runner/Containerfile
  restart: unless-stopped

services:
  edge:
    <<: *slipway
    command:
      - up
      - --no-runner
      - --data=/data
      - --host=0.0.0.0
      - --public-url=${SLIPWAY_PUBLIC_URL:-http://127.0.0.1:${SLIPWAY_PORT:-7547}}
      - --enrolment-file=/enrolment/token
    environment:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      # The owner's name.
      USER: ${USER:-${USERNAME:-Owner}}
    ports:
      - ${SLIPWAY_HOST:-127.0.0.1}:${SLIPWAY_PORT:-7547}:7547
    volumes:
      - edge:/data
      - enrolment:/enrolment
    user: slipway
    cap_drop: [ALL]
    security_opt: [no-new-privileges]

  runner:
    <<: *slipway
    command: [runner, start]
    environment:
      SLIPWAY_URL: http://edge:7547
      SLIPWAY_ENROLMENT_TOKEN_FILE: /enrolment/token
      SLIPWAY_RUNNER_NAME: compose
      SLIPWAY_DRAIN_TIME: 1m
      SLIPWAY_ALLOW_PRIVATE:
      SLIPWAY_DEFAULT_IMAGE:
      SLIPWAY_MAX_TASKS:
    volumes:
      - runner:/data
      - enrolment:/enrolment:ro
    # It makes namespaces, mounts, cgroups and loop devices for its sandboxes.
    privileged: true
    # Compose then stops the runner first, which saves its tasks to the edge.
    depends_on: [edge]
    # The drain time, and the five minutes for which a runner may go on saving.
    stop_grace_period: 6m30s

volumes:
  edge:
  runner:
  enrolment:
