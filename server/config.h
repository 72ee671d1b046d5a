// The program's configuration, from flags and the environment. A flag takes precedence.
#pragma once

#include "core/relocd.h"

#include <stddef.h>

// Strings are borrowed from the arguments and the environment, and are nullptr if not set.
typedef struct {
    const char *host, *data, *database, *token, *token_file;
    size_t port, threads, queue, map_cache_mb, body_memory_mb, client_timeout;
    relocd_isa isa;
    relocd_scan_model scan_model;
    bool examples, check_health, help, version;
} Config;

// On failure, prints the reason to standard error and returns false.
bool config_read(Config *config, int argc, char **argv);
void config_print_help(void);
