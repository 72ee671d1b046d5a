#!/bin/sh
# A tour of the API with curl and jq, against a service with the example maps (`make run`).
# RELOCD_URL and RELOCD_TOKEN say where it is. The tour deletes what it stores.
set -eu

# call METHOD PATH [JSON]
call() {
    curl --silent --show-error --fail-with-body -H "Authorization: Bearer ${RELOCD_TOKEN:-}" \
        -X "$1" "${RELOCD_URL:-http://127.0.0.1:8080}$2" ${3:+-d "$3"}
}

echo "1. Store a map of four reflectors at the corners of a rectangle."
call PUT /v1/maps/tour '{"landmarks": [[0, 0], [6, 0], [6, 4], [0, 4]]}' | jq -c '{id, bounds}'

echo "2. Seen from (1, 1), they fit two places equally well."
seen='{"points": [[-1, -1], [5, -1], [5, 3], [-1, 3]]}'
ask='"map": "tour", "model": {"sigma": 0.05}, "perception": '$seen
call POST /v1/localize "{$ask}" | jq -c '.status, (.hypotheses[:2][] | {pose, probability})'

echo "3. Knowing which half of the room the robot is in settles it."
call POST /v1/localize "{$ask, \"region\": {\"x\": [0, 3]}}" | jq -c '{status, pose}'

echo "4. Simulate a laser scan in the warehouse, and get a message for Nav2's /initialpose."
scan=$(call POST /v1/simulate '{"map": "warehouse", "pose": [15.5, 17, -0.6]}' | jq -c .perception)
call POST /v1/localize "{\"map\": \"warehouse\", \"perception\": $scan, \"forward\": {\"ros\": {}}}" |
    jq -c '{status, position: .forward.ros.pose.pose.position}'

echo "5. Start a belief from that scan, and drive half a metre."
call PUT /v1/beliefs/tour "{\"map\": \"warehouse\", \"initial\": {\"perception\": $scan}}" |
    jq -c '{status, pose}'
call POST /v1/beliefs/tour/updates '{"delta": {"x": 0.5, "y": 0, "theta": 0}}' | jq -c '{pose}'

echo "6. A mistake is answered with its cause."
call POST /v1/localize "{$ask, \"cuont\": 5}" 2>/dev/null | jq -c '{code, detail}'

call DELETE /v1/beliefs/tour
call DELETE /v1/maps/tour
