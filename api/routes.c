#include "api/routes.h"

#include "api/handlers/handlers.h"

const Route ROUTES[] = {
    {"GET", "/healthz", handle_health, QUEUE_INLINE, 0, ROUTE_PUBLIC},
    {"GET", "/readyz", handle_readiness, QUEUE_QUICK, 0, ROUTE_PUBLIC},
    {"GET", "/metrics", handle_metrics, QUEUE_INLINE, 0, 0},
    {"GET", "/openapi.yaml", handle_openapi, QUEUE_INLINE, 0, 0},
    {"GET", "/openapi.json", handle_openapi_json, QUEUE_QUICK, 0, 0},
    {"GET", "/", handle_console_page, QUEUE_INLINE, 0, ROUTE_PUBLIC},
    {"GET", "/console/{id}", handle_console_file, QUEUE_INLINE, 0, ROUTE_PUBLIC},

    {"GET", "/v1/maps", handle_map_list, QUEUE_QUICK, 0, 0},
    {"PUT", "/v1/maps/{id}", handle_map_put, QUEUE_HEAVY, MAX_MAP_BODY_BYTES, ROUTE_ORDERED},
    {"GET", "/v1/maps/{id}", handle_map_get, QUEUE_QUICK, 0, 0},
    {"DELETE", "/v1/maps/{id}", handle_map_delete, QUEUE_QUICK, 0, ROUTE_ORDERED},
    {"GET", "/v1/maps/{id}/image.png", handle_map_image, QUEUE_HEAVY, 0, 0},

    {"POST", "/v1/localize", handle_localize, QUEUE_HEAVY, MAX_QUERY_BODY_BYTES, 0},
    {"POST", "/v1/simulate", handle_simulate, QUEUE_HEAVY, MAX_QUERY_BODY_BYTES, 0},

    {"POST", "/v1/sample", handle_sample, QUEUE_HEAVY, MAX_QUERY_BODY_BYTES, 0},
    {"POST", "/v1/score", handle_score, QUEUE_HEAVY, MAX_QUERY_BODY_BYTES, 0},
    {"POST", "/v1/posterior", handle_posterior, QUEUE_HEAVY, MAX_QUERY_BODY_BYTES, 0},

    {"GET", "/v1/beliefs", handle_belief_list, QUEUE_QUICK, 0, 0},
    {"PUT", "/v1/beliefs/{id}", handle_belief_put, QUEUE_HEAVY, MAX_MAP_BODY_BYTES, ROUTE_ORDERED},
    {"GET", "/v1/beliefs/{id}", handle_belief_get, QUEUE_QUICK, 0, 0},
    {"DELETE", "/v1/beliefs/{id}", handle_belief_delete, QUEUE_QUICK, 0, ROUTE_ORDERED},
    {"POST", "/v1/beliefs/{id}/updates", handle_belief_update, QUEUE_QUICK, MAX_UPDATE_BODY_BYTES,
     ROUTE_ORDERED},
    {"POST", "/v1/beliefs/{id}/resample", handle_belief_resample, QUEUE_QUICK, 0, ROUTE_ORDERED},
    {"POST", "/v1/beliefs/{id}/transform", handle_belief_transform, QUEUE_QUICK, 0, ROUTE_ORDERED},
    {"POST", "/v1/beliefs/{id}/sample", handle_belief_sample, QUEUE_HEAVY, 0, 0},
    {"POST", "/v1/beliefs/{id}/probability", handle_belief_probability, QUEUE_QUICK, 0, 0},
    {"GET", "/v1/beliefs/{id}/snapshot", handle_belief_snapshot, QUEUE_HEAVY, 0, 0},
    {"GET", "/v1/beliefs/{id}/image.png", handle_belief_image, QUEUE_HEAVY, 0, 0},

    {},
};
