// The id, access log line and metrics of a request.
#pragma once

#include "server/http/exchange.h"

void log_request_start(Exchange *exchange);
void log_request_end(const Exchange *exchange, bool delivered);
