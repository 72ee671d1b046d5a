// The handler of each route in api/routes.c.
#pragma once

#include "api/request/context.h"

void handle_health(RequestContext *context);
void handle_readiness(RequestContext *context);
void handle_metrics(RequestContext *context);
void handle_openapi(RequestContext *context);
void handle_openapi_json(RequestContext *context);
void handle_console_page(RequestContext *context);
void handle_console_file(RequestContext *context);

void handle_map_list(RequestContext *context);
void handle_map_put(RequestContext *context);
void handle_map_get(RequestContext *context);
void handle_map_delete(RequestContext *context);
void handle_map_image(RequestContext *context);

void handle_localize(RequestContext *context);
void handle_simulate(RequestContext *context);
void handle_sample(RequestContext *context);
void handle_score(RequestContext *context);
void handle_posterior(RequestContext *context);

void handle_belief_list(RequestContext *context);
void handle_belief_put(RequestContext *context);
void handle_belief_get(RequestContext *context);
void handle_belief_delete(RequestContext *context);
void handle_belief_update(RequestContext *context);
void handle_belief_resample(RequestContext *context);
void handle_belief_transform(RequestContext *context);
void handle_belief_sample(RequestContext *context);
void handle_belief_probability(RequestContext *context);
void handle_belief_snapshot(RequestContext *context);
void handle_belief_image(RequestContext *context);
