openapi: 3.1.0
info:
  title: relocd
  version: 1.0.0
  summary: Tells a fleet backend where a robot is.
  description: |
    A map and a perception go in; the posterior over the robot's pose comes out.

    Units are metres and radians, right-handed, with x forward (REP 103). A body is JSON whatever its
    Content-Type, multipart aside. A member that is null counts as absent. An unknown member is a
    422, except inside a ROS message. Every GET also answers HEAD.
servers:
  - url: /
security:
  - bearer: []
  - {}
tags:
  - {name: Localize, description: "Where is this robot, from one perception?"}
  - {name: Sampling, description: "Samples by a named method, scores and the posterior on a grid."}
  - {name: Beliefs, description: One tracker for each robot.}
  - {name: Maps, description: Occupancy grids and landmark maps.}
  - {name: Service, description: "Health, metrics and this document."}

paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [Service]
      summary: Whether the process is alive
      description: Answers even while all workers are busy.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [Service]
      summary: Whether the store can be reached
      description: Answers 503 while the database is down.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      tags: [Service]
      summary: Prometheus metrics
      description: Requests, latencies, queue depth, verdicts and the map cache.
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /openapi.yaml:
    get:
      operationId: getOpenApi
      tags: [Service]
      summary: This document
      description: The reference of the running version.
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: getOpenApiJson
      tags: [Service]
      summary: This document as JSON
      description: The console draws its reference from it.
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/json:
              schema: {type: object}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /:
    get:
      operationId: getConsole
      tags: [Service]
      summary: The console
      description: A page for people, which asks for the token itself.
      security: []
      responses:
        "200":
          description: The page.
          content:
            text/html:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /console/{id}:
    get:
      operationId: getConsoleFile
      tags: [Service]
      summary: A file of the console
      description: The names may change with any version.
      security: []
      parameters:
        - name: id
          in: path
          required: true
          description: The file's name.
          schema: {$ref: "#/components/schemas/Id"}
          example: main.js
      responses:
        "200":
          description: The file.
          content:
            text/css:
              schema: {type: string}
            text/html:
              schema: {type: string}
            text/javascript:
              schema: {type: string}
            image/svg+xml:
              schema: {type: string}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /v1/maps:
    get:
      operationId: listMaps
      tags: [Maps]
      summary: List the stored maps
      description: In the byte order of their ids, a page at a time.
      parameters:
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [maps, next]
                properties:
                  maps:
                    type: array
                    items: {$ref: "#/components/schemas/MapSummary"}
                  next: {$ref: "#/components/schemas/Next"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/maps/{id}:
    parameters:
      - $ref: "#/components/parameters/MapId"
    put:
      operationId: putMap
      tags: [Maps]
      summary: Store or replace a map
      description: |
        Answers once the map is on disk and ready to query. A ROS map_server pair goes as it lies on
        disk: `curl -X PUT -F yaml=@map.yaml -F image=@map.pgm`. A refused map changes nothing.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InlineMap"}
            examples:
              landmarks:
                summary: Three reflectors, one with an id
                value:
                  landmarks: [[10, 7.5], [7.5, 10], {x: 1, y: 2, id: r7}]
              grid:
                summary: An OccupancyGrid
                value:
                  grid:
                    info:
                      resolution: 0.5
                      width: 4
                      height: 3
                      origin: {position: {x: -1, y: 0, z: 0}, orientation: {x: 0, y: 0, z: 0, w: 1}}
                    data: [100, 100, 100, 100, 100, 0, 0, -1, 100, 100, 100, 100]
          multipart/form-data:
            schema:
              type: object
              required: [yaml, image]
              properties:
                yaml:
                  type: string
                  contentMediaType: application/yaml
                  description: The map_server YAML. Its `image` is never opened; another file name gives a warning.
                image:
                  type: string
                  contentMediaType: application/octet-stream
                  description: PGM, PPM, PNG, JPEG or uncompressed BMP, whatever its name.
      responses:
        "200": {$ref: "#/components/responses/Map"}
        "201": {$ref: "#/components/responses/Map"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getMap
      tags: [Maps]
      summary: Describe a map
      description: The summary, and a landmark map's `landmarks`.
      responses:
        "200": {$ref: "#/components/responses/Map"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteMap
      tags: [Maps]
      summary: Delete a map
      description: A 409 while a belief uses it.
      responses:
        "204": {description: The map is gone.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/maps/{id}/image.png:
    parameters:
      - $ref: "#/components/parameters/MapId"
    get:
      operationId: getMapImage
      tags: [Maps]
      summary: Draw a map
      description: A pixel a cell, in map_server's greys. Landmarks are black dots.
      parameters:
        - $ref: "#/components/parameters/ImageSize"
      responses:
        "200": {$ref: "#/components/responses/Image"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /v1/localize:
    post:
      operationId: localize
      tags: [Localize]
      summary: Find a robot from one perception
      description: Needs no initial guess. Gives a verdict, every plausible place, and samples.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/LocalizeRequest"}
            examples:
              points:
                summary: Points among five landmarks in a cross
                value:
                  map: cross
                  perception: {points: [[2, 0], [4.5, -2.5]]}
                  model: {sigma: 1, outlier: 0}
                  count: 5
                  seed: 7
              sightings:
                summary: Reflectors with ids, on an inline map, forwarded to ROS
                value:
                  map:
                    landmarks: [{x: 4, y: 2, id: a}, {x: 1, y: 6, id: b}, {x: -1, y: 2, id: c}]
                  perception:
                    observations:
                      - {range: 3, bearing: 0, id: a}
                      - {range: 4, bearing: 1.5708, id: b}
                      - {range: 2, bearing: 3.1415, id: c}
                  model: {sigma_range: 0.04, sigma_bearing: 0.01}
                  forward: {ros: {}}
                  count: 0
              scan:
                summary: A coarse scan near the last known pose
                value:
                  map: warehouse
                  perception:
                    scan:
                      angle_min: -3.14159
                      angle_increment: 0.785398
                      range_max: 25
                      ranges: [1.2, 1.7, 1.2, 1.7, null, 1.84, 18.8, 1.7]
                  region: {near: {x: 1, y: 1}, radius: 3}
                  prior: {pose: {x: 1.2, y: 1.2, theta: 0}, confidence: 0.999}
                  explain: true
              drive:
                summary: Two perceptions, one metre apart
                value:
                  map: cross
                  previous_steps:
                    - odometry: {x: 0, y: 0, theta: 0}
                      perception: {points: [[3, 0], [5.5, -2.5]]}
                  odometry: {x: 1, y: 0, theta: 0}
                  perception: {points: [[2, 0], [4.5, -2.5]]}
                  count: 0
      responses:
        "200":
          description: The posterior.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Location"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/simulate:
    post:
      operationId: simulate
      tags: [Localize]
      summary: Make up what a robot would perceive
      description: A scan on a grid, or the nearest sightings on a landmark map, as `/v1/localize` takes them.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [map]
              properties:
                map: {$ref: "#/components/schemas/MapReference"}
                pose:
                  $ref: "#/components/schemas/GivenPose"
                  description: A random free pose, if left out.
                scanner: {$ref: "#/components/schemas/Scanner"}
                seed: {$ref: "#/components/schemas/Seed"}
            examples:
              warehouse:
                summary: A 270-degree scanner in the example warehouse
                value:
                  map: warehouse
                  pose: {x: 15.5, y: 17, theta: -0.6}
                  scanner: {beams: 270, sweep: 4.712}
                  seed: 1
      responses:
        "200":
          description: The pose and what is perceived there.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [pose, perception, diagnostics]
                properties:
                  pose: {$ref: "#/components/schemas/Pose"}
                  perception: {$ref: "#/components/schemas/Perception"}
                  diagnostics: {$ref: "#/components/schemas/Diagnostics"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /v1/sample:
    post:
      operationId: sample
      tags: [Sampling]
      summary: Draw poses by a named method
      description: A job that the method cannot do is a 422. Samples that cannot be trusted come with `diagnostics.warnings`.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SampleRequest"}
            examples:
              exact:
                summary: Independent draws
                value:
                  map: cross
                  perception: {points: [[2, 0], [4.5, -2.5], [4.5, 0], [4.5, 2.5], [7, 0]]}
                  model: {sigma: 1, outlier: 0}
                  count: 5
              gibbs:
                summary: Gibbs sampling on a grid of 80 x 80 x 32 cells
                value:
                  map: cross
                  perception: {points: [[2, 0], [4.5, -2.5], [4.5, 0], [4.5, 2.5], [7, 0]]}
                  model: {sigma: 1, outlier: 0}
                  region: {x: [0, 20], y: [0, 20]}
                  method: gibbs_grid
                  steps: {x: 0.25, y: 0.25, theta: 0.1964}
                  count: 100
      responses:
        "200":
          description: The samples.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Samples"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/score:
    post:
      operationId: score
      tags: [Sampling]
      summary: Score given poses
      description: Checks a pose that a robot remembered, without a search.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScoreRequest"}
            examples:
              two:
                summary: A pose that fits and one that does not
                value:
                  map: cross
                  perception: {points: [[2, 0], [4.5, -2.5], [4.5, 0], [4.5, 2.5], [7, 0]]}
                  model: {sigma: 1, outlier: 0}
                  poses: [[5.5, 10, 0], [2, 2, 0]]
                  explain: true
      responses:
        "200":
          description: One entry a pose, in order; fewer if cut off.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Scores"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/posterior:
    post:
      operationId: posterior
      tags: [Sampling]
      summary: The posterior on a grid
      description: The probability of each cell, or a marginal, or a heat map over the map.
      parameters:
        - $ref: "#/components/parameters/ImageSize"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PosteriorRequest"}
            examples:
              heading:
                summary: The heading in eight bins
                value:
                  map: cross
                  perception: {points: [[2, 0], [4.5, -2.5], [4.5, 0], [4.5, 2.5], [7, 0]]}
                  model: {sigma: 1, outlier: 0}
                  marginal: theta
                  steps: {theta: 0.7854}
              picture:
                summary: A heat map
                value:
                  map: cross
                  perception: {points: [[2, 0], [4.5, -2.5], [4.5, 0], [4.5, 2.5], [7, 0]]}
                  model: {sigma: 1, outlier: 0}
                  format: png
      responses:
        "200":
          description: The grid, or a picture with the Image-Origin and Image-Resolution headers of a map image.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Posterior"}
            image/png:
              schema: {type: string, contentMediaType: image/png}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

  /v1/beliefs:
    get:
      operationId: listBeliefs
      tags: [Beliefs]
      summary: The fleet at a glance
      description: In the byte order of their ids, a page at a time.
      parameters:
        - name: status
          in: query
          description: Only beliefs with this verdict.
          schema: {$ref: "#/components/schemas/Verdict"}
        - name: map
          in: query
          description: Only beliefs on this map.
          schema: {$ref: "#/components/schemas/Id"}
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [beliefs, next]
                properties:
                  beliefs:
                    type: array
                    items:
                      unevaluatedProperties: false
                      allOf: [{$ref: "#/components/schemas/BeliefSummary"}]
                  next: {$ref: "#/components/schemas/Next"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    put:
      operationId: putBelief
      tags: [Beliefs]
      summary: Start, replace or restore a belief
      description: Answers once it is on disk. Clears the sequence, unless the body is a snapshot.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - name: If-None-Match
          in: header
          description: "`*` refuses with a 412 to replace a belief that exists."
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BeliefRequest"}
            examples:
              particles:
                summary: Weighted particles of the caller's own, and every setting
                value:
                  map: cross
                  initial:
                    particles: [[8, 7.5, 0], [7.5, 8, 1.57], [7, 7.5, 3.14]]
                    weights: [3, 9, 3]
                  particles: 2000
                  motion: {type: omnidirectional, xy_per_metre: 0.1}
                  model: {sigma: 1, outlier: 0}
                  resample: {scheme: stratified, when: below_count, threshold: 500}
                  recovery: false
                  seed: 1
              pose:
                summary: A robot at its dock
                value:
                  map: warehouse
                  initial:
                    pose: {x: 1.2, y: 1.2, theta: 0}
      responses:
        "200": {$ref: "#/components/responses/Belief"}
        "201": {$ref: "#/components/responses/Belief"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getBelief
      tags: [Beliefs]
      summary: Where a robot is believed to be
      description: The summary, about the map as it is now.
      parameters:
        - name: forward
          in: query
          description: Which other systems' messages the answer should carry.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ForwardRequest"}
      responses:
        "200": {$ref: "#/components/responses/Belief"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteBelief
      tags: [Beliefs]
      summary: Delete a belief
      description: Its versions go on rising if the id is used again.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      responses:
        "204": {description: The belief is gone.}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/updates:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    post:
      operationId: updateBelief
      tags: [Beliefs]
      summary: Apply motion, a perception, or both
      description: |
        Answers once the change is on disk. Updates to one belief apply one at a time. One that is
        refused, or cut off by `timeout_ms` (a 503), leaves the belief as it was.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BeliefUpdate"}
            examples:
              scan:
                summary: Odometry and a scan, numbered so that a retry is safe
                value:
                  odometry: {x: 0, y: 0, theta: 0}
                  perception:
                    scan:
                      angle_min: -3.14159
                      angle_increment: 0.785398
                      range_max: 25
                      ranges: [1.2, 1.7, 1.2, 1.7, null, 1.84, 18.8, 1.7]
                  sequence: 1
                  stamp: {sec: 1700000000, nanosec: 250000000}
              ros:
                summary: A nav_msgs/Odometry as it is
                value:
                  odometry:
                    header: {frame_id: odom}
                    child_frame_id: base_link
                    pose:
                      pose: {position: {x: 0.1, y: 0, z: 0}, orientation: {x: 0, y: 0, z: 0, w: 1}}
              delta:
                summary: A move in the robot's frame
                value:
                  delta: {x: 0.25, y: 0, theta: 0.05}
                  forward: {open_rmf: {map: L1}}
      responses:
        "200": {$ref: "#/components/responses/Belief"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/resample:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    post:
      operationId: resampleBelief
      tags: [Beliefs]
      summary: Draw the particles anew, with equal weights
      description: A belief with a fixed count keeps the new one.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                count:
                  $ref: "#/components/schemas/ParticleCount"
                  description: As many as there are, by default.
                forward: {$ref: "#/components/schemas/ForwardRequest"}
                seed: {$ref: "#/components/schemas/Seed"}
                timeout_ms: {$ref: "#/components/schemas/Timeout"}
            examples:
              more:
                summary: To a thousand particles
                value: {count: 1000}
      responses:
        "200": {$ref: "#/components/responses/Belief"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/transform:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    post:
      operationId: transformBelief
      tags: [Beliefs]
      summary: Move every particle by a rigid transform of the map frame
      description: Each is turned about the origin by `theta`, and then shifted by `x` and `y`.
      parameters:
        - $ref: "#/components/parameters/IfMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [pose]
              properties:
                pose: {$ref: "#/components/schemas/GivenPose"}
                forward: {$ref: "#/components/schemas/ForwardRequest"}
                timeout_ms: {$ref: "#/components/schemas/Timeout"}
            examples:
              shift:
                summary: Half a metre along x
                value: {pose: {x: 0.5, y: 0, theta: 0}}
      responses:
        "200": {$ref: "#/components/responses/Belief"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/sample:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    post:
      operationId: sampleBelief
      tags: [Beliefs]
      summary: Draw poses from a belief
      description: Independent draws, each particle by its weight. The belief does not change.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                count: {type: integer, minimum: 0, maximum: 1000000, description: 100 by default.}
                seed: {$ref: "#/components/schemas/Seed"}
                timeout_ms: {$ref: "#/components/schemas/Timeout"}
            examples:
              few:
                summary: Five draws
                value: {count: 5, seed: 1}
      responses:
        "200":
          description: The draws.
          content:
            application/json:
              schema:
                unevaluatedProperties: false
                allOf:
                  - $ref: "#/components/schemas/AboutParticles"
                  - type: object
                    required: [samples]
                    properties:
                      samples: {$ref: "#/components/schemas/PoseRows"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/probability:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    post:
      operationId: getBeliefProbability
      tags: [Beliefs]
      summary: The share of the particles' weight in a region, or near a pose
      description: Takes `region` or `pose`. The particles of a belief that is `lost` may all be wrong.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                region: {$ref: "#/components/schemas/Region"}
                pose: {$ref: "#/components/schemas/GivenPose"}
                tolerance:
                  $ref: "#/components/schemas/Tolerance"
                  description: With `pose`; the belief's own by default.
                timeout_ms: {$ref: "#/components/schemas/Timeout"}
            examples:
              region:
                summary: Is the robot in the corner?
                value: {region: {x: [0, 3], y: [0, 3]}}
              pose:
                summary: Is it at its dock?
                value:
                  pose: {x: 1.2, y: 1.2, theta: 0}
                  tolerance: {distance: 0.2}
      responses:
        "200":
          description: The probability.
          content:
            application/json:
              schema:
                unevaluatedProperties: false
                allOf:
                  - $ref: "#/components/schemas/AboutParticles"
                  - type: object
                    required: [probability]
                    properties:
                      probability: {$ref: "#/components/schemas/Share"}
                      holds:
                        type: boolean
                        description: With `pose`, whether a particle with any weight is exactly there.
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/snapshot:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    get:
      operationId: getBeliefSnapshot
      tags: [Beliefs]
      summary: The whole belief
      description: A PUT takes it back to the last bit, under any id and on any service that has the map.
      responses:
        "200":
          description: The body for a PUT.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BeliefRequest"
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}
  /v1/beliefs/{id}/image.png:
    parameters:
      - $ref: "#/components/parameters/BeliefId"
    get:
      operationId: getBeliefImage
      tags: [Beliefs]
      summary: Draw the particles on the map
      description: Particles are blue. The pose is green if localized, amber if ambiguous, and red if lost.
      parameters:
        - $ref: "#/components/parameters/ImageSize"
      responses:
        "200": {$ref: "#/components/responses/Image"}
        4XX: {$ref: "#/components/responses/Problem"}
        5XX: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: Needed when the service has a token, which it always has off loopback.

  parameters:
    MapId:
      name: id
      in: path
      required: true
      description: The map's id.
      schema: {$ref: "#/components/schemas/Id"}
      example: floor1
    BeliefId:
      name: id
      in: path
      required: true
      description: The belief's id, such as the robot's name.
      schema: {$ref: "#/components/schemas/Id"}
      example: robot7
    IfMatch:
      name: If-Match
      in: header
      description: The ETag of the version to change; at any other, the answer is a 412.
      schema: {type: string}
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {$ref: "#/components/schemas/Id"}
    Limit:
      name: limit
      in: query
      description: Items on a page.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    ImageSize:
      name: size
      in: query
      description: The longest side in pixels. A larger grid is shrunk by a whole factor, and keeps its walls.
      schema: {type: integer, minimum: 16, maximum: 6000, default: 2048}

  headers:
    ETag:
      required: true
      description: The belief's version, in double quotes.
      schema: {type: string}

  responses:
    Belief:
      description: The belief's summary. A PUT answers 201 for a new one, and 200 for a replacement.
      headers:
        ETag: {$ref: "#/components/headers/ETag"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Belief"}
    Problem:
      description: The request was refused and changed nothing. A 503 carries Retry-After.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Healthy:
      description: All is well.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {const: ok}
    Map:
      description: The stored map. A PUT answers 201 for a new one, and 200 for a replacement.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/MapSummary"}
    Image:
      description: A picture whose rows run along the x axis of Image-Origin.
      headers:
        Image-Origin:
          required: true
          description: "`x,y,theta` of the bottom left corner, in the map frame."
          schema: {type: string}
        Image-Resolution:
          required: true
          description: Metres a pixel.
          schema: {type: number}
      content:
        image/png:
          schema: {type: string, contentMediaType: image/png}

  schemas:
    Problem:
      type: object
      description: RFC 9457.
      additionalProperties: false
      required: [type, title, status, code, detail, pointer]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {type: string, pattern: "^[a-z_]+$", description: "Stable, for programs."}
        detail: {type: string, minLength: 1, description: "The cause and the fix, for people."}
        pointer:
          type: string
          description: A JSON pointer to the field, `/yaml` or `/image` for a part, or empty.
      examples:
        - type: about:blank
          title: Unprocessable Content
          status: 422
          code: unknown_field
          detail: "`model/sigam` is not a known field; it may be a misspelling of `sigma`."
          pointer: /model/sigam
    Id:
      type: string
      pattern: "^[A-Za-z0-9][A-Za-z0-9_.:-]{0,63}$"
    Next:
      type: [string, "null"]
      description: Pass it as `after` for the next page; null on the last.
    Share: {type: number, minimum: 0, maximum: 1}
    Heading: {type: number, minimum: -3.141592653589793, maximum: 3.141592653589793}
    Pair:
      type: array
      items: {type: number}
      minItems: 2
      maxItems: 2
    Triple:
      type: array
      items: {type: number}
      minItems: 3
      maxItems: 3
    Pose:
      type: object
      additionalProperties: false
      required: [x, y, theta]
      properties:
        x: {type: number}
        y: {type: number}
        theta: {$ref: "#/components/schemas/Heading"}
    PoseRows:
      type: array
      description: "`[x, y, theta]` rows."
      items: {$ref: "#/components/schemas/Triple"}
    GivenPose:
      description: |
        A pose with any heading, as an object, an `[x, y, theta]` row, or another system's message.
        A ROS message may be in a rosbridge envelope.
      anyOf:
        - type: object
          additionalProperties: false
          required: [x, y, theta]
          properties:
            x: {type: number}
            y: {type: number}
            z: {type: number, description: Ignored.}
            theta: {type: number}
        - type: object
          description: A VDA 5050 `agvPosition` or `mobileRobotPosition`.
          required: [x, y, theta, mapId]
          properties:
            x: {type: number}
            y: {type: number}
            theta: {type: number}
            mapId: {type: string}
        - type: object
          description: An Open-RMF location.
          required: [x, y, yaw]
          properties:
            x: {type: number}
            y: {type: number}
            yaw: {type: number}
            map: {type: string}
            level_name: {type: string}
        - $ref: "#/components/schemas/Triple"
        - $ref: "#/components/schemas/RosPose"
        - type: object
          description: A TransformStamped.
          required: [transform]
          properties:
            transform: {type: object, additionalProperties: true}
        - type: object
          description: A PoseStamped, PoseWithCovarianceStamped or Odometry.
          required: [pose]
          properties:
            pose: {type: object, additionalProperties: true}
            twist:
              type: object
              additionalProperties: true
              description: In `odometry`, it deskews scans that have a `time_increment`.
    RosPose:
      type: object
      description: geometry_msgs/Pose.
      required: [position, orientation]
      properties:
        position:
          type: object
          required: [x, y]
          properties:
            x: {type: number}
            y: {type: number}
            z: {type: number}
        orientation:
          type: object
          required: [z, w]
          properties:
            x: {type: number}
            y: {type: number}
            z: {type: number}
            w: {type: number}
    Covariance:
      type: array
      description: Rows and columns are x, y, theta.
      items: {$ref: "#/components/schemas/Triple"}
      minItems: 3
      maxItems: 3
    Gaussian:
      type: object
      description: Without a covariance, the deviations are 0.5 m and 15 degrees.
      additionalProperties: false
      required: [pose]
      properties:
        pose: {$ref: "#/components/schemas/GivenPose"}
        covariance: {$ref: "#/components/schemas/Covariance"}
    Prior:
      type: object
      description: |
        A last known pose, which the perception can overrule. A missing or zero variance becomes that
        of 0.5 m or 15 degrees. A PoseWithCovarianceStamped is a prior as it is.
      additionalProperties: false
      required: [pose]
      properties:
        pose: {$ref: "#/components/schemas/GivenPose"}
        covariance: {$ref: "#/components/schemas/Covariance"}
        confidence:
          type: number
          minimum: 0.5
          maximum: 0.999999
          description: |
            The probability that the prior is right when the perception fits there and elsewhere
            equally. The default, 0.9, does not make one of two identical aisles `localized`; 0.999 does.
        map:
          $ref: "#/components/schemas/Id"
          description: One of the request's maps. By default the one that `pose` names, or else all of them.
        header: {type: object, additionalProperties: true, description: Ignored.}
    Priors:
      description: One prior, or a list of candidates, such as a site's chargers.
      oneOf:
        - $ref: "#/components/schemas/Prior"
        - type: array
          maxItems: 256
          items: {$ref: "#/components/schemas/Prior"}
    Point:
      description: A `z`, or a third item, is ignored.
      anyOf:
        - $ref: "#/components/schemas/Pair"
        - $ref: "#/components/schemas/Triple"
        - type: object
          required: [x, y]
          properties:
            x: {type: number}
            y: {type: number}
    Region:
      type: object
      description: |
        The poses that meet all the members given. By default, a grid's free cells, or the landmarks'
        box grown by the perception's reach.
      additionalProperties: false
      dependentRequired: {near: [radius], radius: [near]}
      properties:
        x: {$ref: "#/components/schemas/Pair"}
        y: {$ref: "#/components/schemas/Pair"}
        theta:
          $ref: "#/components/schemas/Pair"
          description: Counterclockwise from the first to the second, so `[3, -3]` wraps.
        near: {$ref: "#/components/schemas/Point"}
        radius: {type: number, minimum: 0.0001}

    LandmarkId:
      type: [string, integer]
      description: 7 and "7" are the same id. Several landmarks may share one.
    Landmark:
      type: object
      additionalProperties: false
      required: [x, y]
      properties:
        x: {type: number}
        y: {type: number}
        id: {$ref: "#/components/schemas/LandmarkId"}
    OccupancyGrid:
      type: object
      description: nav_msgs/OccupancyGrid. Up to 25 is free, from 65 occupied, and the rest unknown.
      required: [info, data]
      properties:
        info:
          type: object
          required: [resolution, width, height, origin]
          properties:
            resolution: {type: number, minimum: 0.001, maximum: 100}
            width: {type: integer, minimum: 1, maximum: 32000}
            height: {type: integer, minimum: 1, maximum: 32000}
            origin: {$ref: "#/components/schemas/GivenPose"}
        data:
          type: array
          items: {type: integer, minimum: -1, maximum: 255}
    InlineMap:
      oneOf:
        - type: object
          additionalProperties: false
          required: [landmarks]
          properties:
            landmarks:
              type: array
              minItems: 1
              maxItems: 250000
              items:
                oneOf:
                  - $ref: "#/components/schemas/Pair"
                  - $ref: "#/components/schemas/Landmark"
        - type: object
          additionalProperties: false
          required: [grid]
          properties:
            grid: {$ref: "#/components/schemas/OccupancyGrid"}
        - $ref: "#/components/schemas/OccupancyGrid"
    MapReference:
      description: The id of a stored map, or a map inline.
      oneOf:
        - $ref: "#/components/schemas/Id"
        - $ref: "#/components/schemas/InlineMap"
    MapSummary:
      type: object
      additionalProperties: false
      required: [id, revision, kind, bounds, warnings]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        revision: {type: integer, minimum: 1, description: One more with each PUT.}
        kind: {type: string, enum: [grid, landmarks]}
        bounds:
          type: object
          required: [x, y]
          properties:
            x: {$ref: "#/components/schemas/Pair"}
            y: {$ref: "#/components/schemas/Pair"}
        width: {type: integer}
        height: {type: integer}
        resolution: {type: number}
        origin: {$ref: "#/components/schemas/Pose"}
        cells:
          type: object
          required: [occupied, free, unknown]
          properties:
            occupied: {type: integer}
            free: {type: integer}
            unknown: {type: integer}
        landmark_count: {type: integer}
        landmarks:
          type: array
          description: Only from a GET of one map.
          items: {$ref: "#/components/schemas/Landmark"}
        warnings:
          type: array
          items: {type: string}

    Mount:
      type: object
      description: The scanner's pose on the robot.
      additionalProperties: false
      properties:
        x: {type: number}
        y: {type: number}
        z: {type: number, description: Ignored.}
        theta: {type: number}
        upside_down: {type: boolean, description: Rolled half a turn about its own x axis.}
    Scan:
      type: object
      description: |
        sensor_msgs/LaserScan, bare or in a rosbridge envelope. Beam i points along
        `angle_min + i * angle_increment`.
      required: [angle_min, ranges]
      properties:
        angle_min: {type: number}
        angle_increment: {type: number}
        angle_max: {type: number, description: Read only if `angle_increment` is missing or 0.}
        time_increment:
          type: number
          description: |
            Seconds between beams. It removes motion skew if `odometry` is a nav_msgs/Odometry with a
            twist, and the pose is then that of the first beam. A sweep may take at most 10 s.
        range_min: {type: [number, "null"]}
        range_max: {type: [number, "null"]}
        ranges:
          type: array
          description: |
            No return is null, 0, NaN, Infinity, below `range_min`, from `range_max` up, or a filler
            value just under it.
          minItems: 1
          maxItems: 50000
          items: {type: [number, "null"]}
        mount: {$ref: "#/components/schemas/Mount"}
    Perception:
      type: object
      description: Exactly one of these, in the robot's frame.
      additionalProperties: false
      minProperties: 1
      maxProperties: 1
      properties:
        scan: {$ref: "#/components/schemas/Scan"}
        scans:
          type: array
          minItems: 1
          maxItems: 16
          items: {$ref: "#/components/schemas/Scan"}
        points:
          type: array
          minItems: 1
          maxItems: 50000
          items: {$ref: "#/components/schemas/Point"}
        observations:
          type: array
          description: A request needs at least one, but for an update or a previous step.
          maxItems: 1000
          items:
            type: object
            additionalProperties: false
            required: [range, bearing]
            properties:
              range: {type: number, minimum: 0.0001, maximum: 10000}
              bearing: {type: number}
              id: {$ref: "#/components/schemas/LandmarkId"}
    Model:
      type: object
      description: The sensor's noise. What is left out suits the map and the perception.
      additionalProperties: false
      properties:
        type:
          type: string
          enum: [likelihood_field, beam]
          description: By default, readings are scored by how near they end to a wall or landmark. `beam` casts rays, on grids only.
        sigma:
          type: number
          minimum: 0.0001
          maximum: 1000
          description: Metres from a point or a beam's end to the nearest wall or landmark.
        outlier:
          type: number
          minimum: 0
          maximum: 0.99
          description: The share of readings that the map cannot explain.
        sigma_range: {type: number, minimum: 0.0001, maximum: 1000, description: For observations.}
        sigma_bearing: {type: number, minimum: 0.0001, maximum: 3.14159, description: For observations.}
    Scanner:
      type: object
      additionalProperties: false
      properties:
        beams:
          type: integer
          minimum: 1
          maximum: 50000
          description: 360 by default. On a landmark map, the most sightings.
        sweep: {type: number, minimum: 0.01, maximum: 7, description: A full turn by default.}
        range_max: {type: number, minimum: 0.1, maximum: 1000, description: 30 by default.}
        sigma_range: {type: number, minimum: 0, maximum: 10, description: 0.01 by default.}
        sigma_bearing: {type: number, minimum: 0, maximum: 1, description: "0.005 by default, for sightings."}
        mount:
          type: object
          additionalProperties: false
          properties:
            x: {type: number}
            y: {type: number}
            theta: {type: number}

    Seed:
      type: integer
      minimum: 0
      description: Up to 2^64 - 1; random by default. The same request and seed give the same samples.
    Timeout:
      type: number
      minimum: 1
      maximum: 120000
      description: Milliseconds, 10,000 by default. A cut-off answer has `diagnostics.complete` false.
    Tolerance:
      type: object
      description: How far apart two poses may be and count as one place; 0.5 m and 10 degrees by default.
      additionalProperties: false
      properties:
        distance: {type: number, minimum: 0.001, maximum: 10000}
        angle: {type: number, minimum: 0.001, maximum: 3.15}
    MinProbability:
      type: number
      minimum: 0.5
      maximum: 1
      description: The probability that `localized` takes; 0.95 by default.
    ForwardRequest:
      type: object
      description: Which other systems' messages the answer should carry.
      additionalProperties: false
      properties:
        ros:
          type: object
          additionalProperties: false
          properties:
            frame_id: {type: string, description: "`map` by default."}
        vda5050:
          type: object
          additionalProperties: false
          required: [version]
          properties:
            version: {type: integer, enum: [2, 3]}
            map_id: {type: string, description: The map's own id by default.}
            last_node_id: {type: string, description: Empty by default.}
            action_id: {type: string, description: A unique one by default.}
        open_rmf:
          type: object
          additionalProperties: false
          properties:
            map: {type: string, description: The map's own id by default.}
    PreviousStep:
      type: object
      additionalProperties: false
      required: [odometry]
      properties:
        odometry: {$ref: "#/components/schemas/GivenPose"}
        perception:
          description: It may be absent, empty or without a valid beam.
          anyOf:
            - $ref: "#/components/schemas/Perception"
            - {type: object, maxProperties: 0}
    LocalizeRequest:
      type: object
      description: Needs `map` or `maps`.
      additionalProperties: false
      required: [perception]
      properties:
        map: {$ref: "#/components/schemas/MapReference"}
        maps:
          type: array
          description: Stored floors, equally likely beforehand.
          minItems: 1
          maxItems: 64
          uniqueItems: true
          items: {$ref: "#/components/schemas/Id"}
        perception: {$ref: "#/components/schemas/Perception"}
        region: {$ref: "#/components/schemas/Region"}
        model: {$ref: "#/components/schemas/Model"}
        prior: {$ref: "#/components/schemas/Priors"}
        odometry:
          $ref: "#/components/schemas/GivenPose"
          description: The odometry pose at `perception`. Required with `previous_steps`.
        previous_steps:
          type: array
          description: Oldest first. The answer is the pose at `perception`, given all of them. Nothing is stored.
          maxItems: 256
          items: {$ref: "#/components/schemas/PreviousStep"}
        count: {type: integer, minimum: 0, maximum: 1000000, description: Samples; 100 by default.}
        max_hypotheses: {type: integer, minimum: 1, maximum: 1000, description: 50 by default.}
        tolerance: {$ref: "#/components/schemas/Tolerance"}
        min_probability: {$ref: "#/components/schemas/MinProbability"}
        explain: {type: boolean, description: Adds `readings`.}
        forward: {$ref: "#/components/schemas/ForwardRequest"}
        seed: {$ref: "#/components/schemas/Seed"}
        timeout_ms: {$ref: "#/components/schemas/Timeout"}

    Verdict:
      type: string
      enum: [localized, ambiguous, lost]
      description: |
        `localized`: `probability` reaches `min_probability`, and the search was not cut off.
        `lost`: off the map is the likeliest. `ambiguous`: anything between, or cut off.
    Hypothesis:
      type: object
      additionalProperties: false
      required: [map, pose, covariance, probability, fit]
      properties:
        map: {type: [string, "null"], description: Null for an inline map.}
        pose: {$ref: "#/components/schemas/Pose"}
        covariance: {$ref: "#/components/schemas/Covariance"}
        probability:
          $ref: "#/components/schemas/Share"
          description: That the robot is within the tolerance of `pose`.
        fit:
          $ref: "#/components/schemas/Share"
          description: The share of the perception that the map explains there.
    Answer:
      type: object
      description: Map, pose and covariance are the best hypothesis's, and null when localize says `lost`.
      required: [status, map, map_revision, pose, covariance, probability, off_map_probability, fit, hypotheses]
      properties:
        status: {$ref: "#/components/schemas/Verdict"}
        map: {type: [string, "null"]}
        map_revision: {type: [integer, "null"]}
        pose:
          oneOf: [{$ref: "#/components/schemas/Pose"}, {type: "null"}]
        covariance:
          oneOf: [{$ref: "#/components/schemas/Covariance"}, {type: "null"}]
        probability:
          $ref: "#/components/schemas/Share"
          description: That the robot is within the tolerance of the best hypothesis.
        off_map_probability:
          $ref: "#/components/schemas/Share"
          description: That it is nowhere in the maps and region asked about.
        fit: {$ref: "#/components/schemas/Share"}
        hypotheses:
          type: array
          description: Best first.
          items: {$ref: "#/components/schemas/Hypothesis"}
        forward: {$ref: "#/components/schemas/Forward"}
    Readings:
      type: [array, "null"]
      description: For each beam, point or observation at the first hypothesis, scan after scan; null if there is none.
      items: {type: string, enum: [no_return, explained, blocked, through_wall, unmapped]}
    Diagnostics:
      type: object
      required: [seed, complete, compute_ms]
      properties:
        seed: {type: integer, minimum: 0}
        complete: {type: boolean}
        compute_ms: {type: number, minimum: 0}
    Location:
      unevaluatedProperties: false
      allOf:
        - $ref: "#/components/schemas/Answer"
        - type: object
          required: [samples, diagnostics]
          properties:
            samples:
              $ref: "#/components/schemas/PoseRows"
              description: >-
                Independent draws from the posterior, every mode in proportion. Poses that fit poorly
                may be represented by a weighted sample; `exact` in `/v1/sample` leaves none out.
            sample_maps:
              type: array
              description: With `maps`, the map of each sample.
              items: {type: string}
            readings: {$ref: "#/components/schemas/Readings"}
            diagnostics: {$ref: "#/components/schemas/Diagnostics"}

    Subject:
      type: object
      required: [map, perception]
      properties:
        map: {$ref: "#/components/schemas/MapReference"}
        perception: {$ref: "#/components/schemas/Perception"}
        model: {$ref: "#/components/schemas/Model"}
        seed: {$ref: "#/components/schemas/Seed"}
        timeout_ms: {$ref: "#/components/schemas/Timeout"}
    Steps:
      type: object
      description: The widest that a grid's bins may be. A grid has at most 4,000,000 cells.
      additionalProperties: false
      properties:
        x: {type: number, minimum: 0.0001, maximum: 10000}
        y: {type: number, minimum: 0.0001, maximum: 10000}
        theta: {type: number, minimum: 0.0001, maximum: 7}
    SampleRequest:
      type: object
      description: An option that the method does not use is a 422.
      unevaluatedProperties: false
      allOf:
        - $ref: "#/components/schemas/Subject"
      properties:
        region: {$ref: "#/components/schemas/Region"}
        prior: {$ref: "#/components/schemas/Priors"}
        method:
          type: string
          description: "`exact` by default."
          enum: [exact, rejection, importance, metropolis, metropolis_hastings, metropolis_within_gibbs,
                 gibbs_rejection, gibbs_grid]
        count: {type: integer, minimum: 1, maximum: 1000000, description: "After burn-in and thinning; 1,000 by default."}
        proposal:
          description: For `rejection`, `uniform` by default. For `importance`, `envelope` by default.
          oneOf:
            - {type: string, enum: [uniform, envelope]}
            - $ref: "#/components/schemas/Gaussian"
        k:
          type: number
          exclusiveMinimum: 0
          description: For `rejection`. k q(z) must cover the likelihood that `/v1/score` gives; worked out by default.
        chains: {type: integer, minimum: 1, maximum: 10000, description: At most `count`.}
        initial:
          $ref: "#/components/schemas/GivenPose"
          description: Where every chain starts. By default they start from exact draws.
        burn_in: {type: integer, minimum: 0, maximum: 1000000, description: "Steps a chain; 1,000 by default with `initial`."}
        thin:
          type: integer
          minimum: 1
          maximum: 1000000
          description: Steps between samples. By default 1 with `chains` or `initial`, and otherwise enough to mix.
        steps:
          $ref: "#/components/schemas/Steps"
          description: For `gibbs_grid`; 80 x 80 x 32 bins by default.
    Samples:
      type: object
      additionalProperties: false
      required: [samples, diagnostics]
      properties:
        samples:
          $ref: "#/components/schemas/PoseRows"
          description: Chain by chain, in order.
        weights:
          type: array
          description: From `importance`. They sum to 1.
          items: {$ref: "#/components/schemas/Share"}
        diagnostics:
          type: object
          unevaluatedProperties: false
          allOf:
            - $ref: "#/components/schemas/Diagnostics"
          required: [acceptance_rate, effective_sample_size, warnings]
          properties:
            acceptance_rate: {$ref: "#/components/schemas/Share"}
            effective_sample_size: {type: number, minimum: 0, description: "For chains, within the modes."}
            warnings:
              type: array
              description: Empty unless the samples are cut off or cannot be trusted.
              items: {type: string}
            log_evidence: {type: [number, "null"], description: The log of the likelihood's mean under the prior. Not from chains.}
            k: {type: [number, "null"], description: The constant that `rejection` used.}
            r_hat: {type: [number, "null"], description: Split R-hat within the modes; null if the chains are too short.}
            converged: {type: boolean, description: "The chains agree, and the modes are in proportion."}
            chain_lengths:
              type: array
              items: {type: integer}
            burn_in: {type: integer}
            thin: {type: integer}
            modes: {type: integer, description: "Found in exact draws, up to 32."}
            share_error: {type: [number, "null"], description: The most that a mode's share is off its share of exact draws.}
            grid:
              $ref: "#/components/schemas/Triple"
              description: The bins of `gibbs_grid`.
    ScoreRequest:
      type: object
      unevaluatedProperties: false
      allOf:
        - $ref: "#/components/schemas/Subject"
      required: [poses]
      properties:
        poses:
          type: array
          minItems: 1
          maxItems: 1000000
          items: {$ref: "#/components/schemas/GivenPose"}
        explain: {type: boolean, description: "Adds `readings`, at most 2,000,000 in all."}
    Scores:
      type: object
      additionalProperties: false
      required: [log_likelihoods, off_map_log_likelihood, fits, diagnostics]
      properties:
        log_likelihoods:
          type: array
          description: Null where the likelihood is zero.
          items: {type: [number, "null"]}
        off_map_log_likelihood:
          type: number
          description: The log-likelihood of the perception if the robot is not on the map.
        fits:
          type: array
          description: The share of the perception that the map explains.
          items: {$ref: "#/components/schemas/Share"}
        readings:
          type: array
          items: {$ref: "#/components/schemas/Readings"}
        diagnostics: {$ref: "#/components/schemas/Diagnostics"}
    PosteriorRequest:
      type: object
      unevaluatedProperties: false
      allOf:
        - $ref: "#/components/schemas/Subject"
      properties:
        region: {$ref: "#/components/schemas/Region"}
        prior: {$ref: "#/components/schemas/Priors"}
        marginal: {type: string, enum: [none, xy, theta], description: "`none` by default; a picture is of `xy`."}
        steps:
          $ref: "#/components/schemas/Steps"
          description: By default 80 x 80 x 32 bins, 200 x 200 for `xy`, and 360 for `theta`.
        format: {type: string, enum: [json, png], description: "`json` by default."}
    Bins:
      type: object
      description: Bin i runs from `low + i * step` for one step. An axis that is summed out has one bin.
      additionalProperties: false
      required: [low, step, count]
      properties:
        low: {type: number}
        step: {type: number}
        count: {type: integer, minimum: 1}
    Posterior:
      type: object
      additionalProperties: false
      required: [x, y, theta, probabilities, diagnostics]
      properties:
        x: {$ref: "#/components/schemas/Bins"}
        y: {$ref: "#/components/schemas/Bins"}
        theta: {$ref: "#/components/schemas/Bins"}
        probabilities:
          type: array
          description: Of each cell, with x running fastest, then y. They sum to 1. Empty if cut off.
          items: {$ref: "#/components/schemas/Share"}
        diagnostics:
          type: object
          allOf:
            - $ref: "#/components/schemas/Diagnostics"
          properties:
            log_evidence: {type: [number, "null"]}

    ParticleCount: {type: integer, minimum: 1, maximum: 1000000}
    Initial:
      type: object
      description: |
        One of `pose`, `region`, `perception` (perhaps with a `region`) and `particles`. Without
        `initial`, the robot may be anywhere on the map.
      additionalProperties: false
      dependentRequired: {covariance: [pose], weights: [particles], log_weights: [particles]}
      properties:
        pose: {$ref: "#/components/schemas/GivenPose"}
        covariance:
          $ref: "#/components/schemas/Covariance"
          description: By default that of a ROS message in `pose`, or else a small one. Variances may be 0.
        region: {$ref: "#/components/schemas/Region"}
        perception: {$ref: "#/components/schemas/Perception"}
        particles:
          $ref: "#/components/schemas/PoseRows"
          description: Up to 1,000,000, kept as they are, with headings wrapped.
        weights:
          type: array
          description: One for each particle, on any scale; equal by default.
          items: {type: number, minimum: 0}
        log_weights:
          type: array
          description: In place of `weights`, and kept to the last bit. Null is the logarithm of 0.
          items: {type: [number, "null"]}
    Motion:
      type: object
      description: How far odometry errs, as standard deviations. Variance grows in proportion to the motion.
      additionalProperties: false
      properties:
        type:
          type: string
          enum: [differential, omnidirectional, none]
          description: "`differential` by default. `none` is a random walk, for a robot without odometry."
        xy_per_metre: {type: number, minimum: 0, maximum: 1000, description: Metres after driving a metre.}
        xy_per_radian: {type: number, minimum: 0, maximum: 1000, description: Metres after turning a radian.}
        theta_per_metre: {type: number, minimum: 0, maximum: 1000, description: Radians after driving a metre.}
        theta_per_radian: {type: number, minimum: 0, maximum: 1000, description: Radians after turning a radian.}
        walk_xy: {type: number, minimum: 0, maximum: 1000, description: Metres in a step of the walk.}
        walk_theta: {type: number, minimum: 0, maximum: 1000, description: Radians in a step of the walk.}
    Resampling:
      type: object
      additionalProperties: false
      properties:
        scheme:
          type: string
          enum: [systematic, stratified, residual, multinomial]
          description: "`systematic` by default."
        when:
          type: string
          enum: [never, always, below_count, below_share]
          description: "`below_share` by default: when the effective size is below that share of the particles."
        threshold:
          type: number
          exclusiveMinimum: 0
          maximum: 1000000
          description: The count, or the share (0.5 by default).
    BeliefRequest:
      type: object
      additionalProperties: false
      required: [map]
      properties:
        map: {$ref: "#/components/schemas/Id"}
        initial: {$ref: "#/components/schemas/Initial"}
        particles:
          description: A fixed count, or bounds for a count that follows the spread (KLD), which is the default.
          oneOf:
            - $ref: "#/components/schemas/ParticleCount"
            - type: object
              additionalProperties: false
              properties:
                min: {$ref: "#/components/schemas/ParticleCount"}
                max: {$ref: "#/components/schemas/ParticleCount"}
        motion: {$ref: "#/components/schemas/Motion"}
        model: {$ref: "#/components/schemas/Model"}
        resample: {$ref: "#/components/schemas/Resampling"}
        recovery:
          type: boolean
          description: Search for the robot when the perception stops fitting; true by default.
        tolerance: {$ref: "#/components/schemas/Tolerance"}
        min_probability: {$ref: "#/components/schemas/MinProbability"}
        state:
          type: string
          description: From a snapshot. Opaque; it holds the random state, the odometry, the sequence and the verdict.
        explain: {type: boolean, description: Adds `readings` for the initial perception.}
        forward: {$ref: "#/components/schemas/ForwardRequest"}
        seed: {$ref: "#/components/schemas/Seed"}
        timeout_ms: {$ref: "#/components/schemas/Timeout"}
    Stamp:
      description: A number, a string of up to 128 bytes, or a ROS time. It is only echoed.
      oneOf:
        - type: [number, string]
        - type: object
          additionalProperties: false
          properties:
            sec: {type: number}
            nanosec: {type: number}
            secs: {type: number}
            nsecs: {type: number}
    BeliefUpdate:
      type: object
      description: Needs `odometry` or `delta`, a `perception`, a `map` or `odometry_reset`.
      additionalProperties: false
      properties:
        odometry:
          $ref: "#/components/schemas/GivenPose"
          description: The robot's running odometry pose. The first only sets the reference. A twist deskews scans.
        delta:
          $ref: "#/components/schemas/GivenPose"
          description: In place of `odometry`, the move in the robot's frame.
        odometry_reset: {type: boolean, description: Forget the reference first.}
        perception:
          $ref: "#/components/schemas/Perception"
          description: Without a valid beam or an observation, only the motion is applied.
        method: {type: string, enum: [importance, rejection], description: "`importance` by default."}
        map:
          $ref: "#/components/schemas/Id"
          description: The floor that the robot is on now.
        sequence:
          type: integer
          minimum: 0
          description: |
            Rises with each update. The last one again with the same body is a retry, which is
            answered without being applied. An older one, or the same with another body, is a 409.
        stamp: {$ref: "#/components/schemas/Stamp"}
        explain: {type: boolean, description: Adds `readings`.}
        forward: {$ref: "#/components/schemas/ForwardRequest"}
        seed:
          $ref: "#/components/schemas/Seed"
          description: Starts the belief's random numbers afresh.
        timeout_ms: {$ref: "#/components/schemas/Timeout"}
    BeliefSummary:
      allOf:
        - $ref: "#/components/schemas/Answer"
        - type: object
          required: [id, version, alerts, sequence, updated_at, perceived_at, particle_count, effective_sample_size, total_weight]
          properties:
            id: {$ref: "#/components/schemas/Id"}
            version: {type: integer, minimum: 1, description: "One more with each change, a PUT included."}
            pose:
              type: object
              description: Never null, even when the robot is lost.
            alerts:
              type: array
              description: Faults that the belief has detected; empty when all is well.
              uniqueItems: true
              items:
                enum: [scanner_blocked, scan_repeated, odometry_jump, odometry_mismatch, pose_jump, map_mismatch]
            sequence: {type: [integer, "null"], description: The last that was applied.}
            updated_at: {type: string, format: date-time}
            perceived_at:
              type: [string, "null"]
              format: date-time
              description: When the last perception with a usable measurement was applied.
            particle_count: {$ref: "#/components/schemas/ParticleCount"}
            effective_sample_size: {type: number, minimum: 0}
            total_weight:
              type: [number, "null"]
              description: 1, unless `log_weights` gave another; null if that is too large for a double.
    Belief:
      unevaluatedProperties: false
      allOf:
        - $ref: "#/components/schemas/BeliefSummary"
        - type: object
          required: [diagnostics]
          properties:
            stamp: {$ref: "#/components/schemas/Stamp"}
            readings: {$ref: "#/components/schemas/Readings"}
            diagnostics:
              allOf:
                - $ref: "#/components/schemas/Diagnostics"
                - type: object
                  properties:
                    resampled: {type: boolean}
                    searched: {type: boolean, description: A global search ran.}
                    attempts: {type: integer, description: Of the rejection method.}
                    acceptances: {type: integer, description: Of the rejection method.}
                    retry: {const: true, description: The update had been applied already.}
    AboutParticles:
      type: object
      required: [version, status, map, diagnostics]
      properties:
        version: {type: integer, minimum: 1}
        status: {$ref: "#/components/schemas/Verdict"}
        map: {$ref: "#/components/schemas/Id"}
        diagnostics: {$ref: "#/components/schemas/Diagnostics"}

    Forward:
      type: object
      description: A message that sets a robot's pose is null unless the status is `localized`.
      additionalProperties: false
      properties:
        ros:
          type: [object, "null"]
          description: geometry_msgs/PoseWithCovarianceStamped, for `/initialpose`.
          required: [header, pose]
          properties:
            header:
              type: object
              required: [frame_id]
              properties:
                frame_id: {type: string}
            pose:
              type: object
              required: [pose, covariance]
              properties:
                pose: {$ref: "#/components/schemas/RosPose"}
                covariance:
                  type: array
                  minItems: 36
                  maxItems: 36
                  items: {type: number, minimum: 0}
        vda5050:
          type: object
          additionalProperties: false
          required: [action]
          properties:
            action: {$ref: "#/components/schemas/VdaAction"}
            agvPosition: {$ref: "#/components/schemas/VdaPosition"}
            mobileRobotPosition: {$ref: "#/components/schemas/VdaPosition"}
        open_rmf:
          type: [object, "null"]
          description: An Open-RMF 2D location.
          additionalProperties: false
          required: [map, x, y, yaw]
          properties:
            map: {type: string}
            x: {type: number}
            y: {type: number}
            yaw: {$ref: "#/components/schemas/Heading"}
    VdaAction:
      type: [object, "null"]
      description: An instant action, `initPosition` in version 2 and `initializePosition` in 3.
      additionalProperties: false
      required: [actionType, actionId, blockingType, actionParameters]
      properties:
        actionType: {type: string, enum: [initPosition, initializePosition]}
        actionId: {type: string}
        blockingType: {type: string, enum: [NONE, HARD]}
        actionParameters:
          type: array
          items:
            type: object
            required: [key, value]
            properties:
              key: {type: string, enum: [x, y, theta, mapId, lastNodeId]}
              value: {type: [number, string]}
    VdaPosition:
      type: [object, "null"]
      description: A state's `agvPosition` in version 2, and `mobileRobotPosition` in 3. Null without a pose.
      additionalProperties: false
      required: [x, y, theta, mapId, localizationScore, deviationRange]
      properties:
        x: {type: number}
        y: {type: number}
        theta: {$ref: "#/components/schemas/Heading"}
        mapId: {type: string}
        positionInitialized: {type: boolean, description: Version 2.}
        localized: {type: boolean, description: Version 3.}
        localizationScore: {$ref: "#/components/schemas/Share"}
        deviationRange: {type: number, minimum: 0, description: The longer half axis of the 95% ellipse.}
