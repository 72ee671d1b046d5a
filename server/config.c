#include "server/config.h"

#include "server/scan_model_setting.h"
#include "server/system/cpus.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_THREADS = 256;
constexpr size_t MAX_MEGABYTES = 1 << 20;

typedef enum {
    SETTING_TEXT,
    SETTING_NUMBER,
    SETTING_ISA,
    SETTING_SCAN_MODEL,
    SETTING_SWITCH
} SettingKind;

typedef struct {
    const char *flag, *variable, *placeholder;
    SettingKind kind;
    size_t offset;
    const char *default_text;
    size_t low, high;
    const char *help;
} Setting;

#define AT(field) offsetof(Config, field)

static const Setting settings[] = {
    {"host", "RELOCD_HOST", "ADDRESS", SETTING_TEXT, AT(host), "127.0.0.1",
     .help = "where to listen; beyond loopback, requests need a token"},
    {"port", "RELOCD_PORT", "PORT", SETTING_NUMBER, AT(port), "8080", 0, 65535,
     "the port; 0 takes a free one"},
    {"data", "RELOCD_DATA", "DIR", SETTING_TEXT, AT(data), "relocd-data",
     .help = "the folder of the SQLite store"},
    {"database", "RELOCD_DATABASE", "URL", SETTING_TEXT, AT(database),
     .help = "use PostgreSQL instead: postgresql://user@host/name"},
    {"token-file", "RELOCD_TOKEN_FILE", "FILE", SETTING_TEXT, AT(token_file),
     .help = "demand the bearer token in this file; or set RELOCD_TOKEN"},
    {"examples", "RELOCD_EXAMPLES", "", SETTING_SWITCH, AT(examples),
     .help = "add the example maps to the store"},
    {"threads", "RELOCD_THREADS", "COUNT", SETTING_NUMBER, AT(threads), nullptr, 1, MAX_THREADS,
     "cores to compute on (default: all, or the CPU quota)"},
    {"isa", "RELOCD_ISA", "NAME", SETTING_ISA, AT(isa),
     .help = "baseline, avx2 or avx512 (default: the best here)"},
    {"scan-model", "RELOCD_SCAN_MODEL", "LIST", SETTING_SCAN_MODEL, AT(scan_model),
     .help = "parameters fitted to your recordings, as name=value,..."},
    {"queue", "RELOCD_QUEUE", "COUNT", SETTING_NUMBER, AT(queue), "512", 1, 100000,
     "requests that may wait in each lane"},
    {"map-cache-mb", "RELOCD_MAP_CACHE_MB", "MB", SETTING_NUMBER, AT(map_cache_mb), "1024", 0,
     MAX_MEGABYTES, "memory for prepared maps"},
    {"body-memory-mb", "RELOCD_BODY_MEMORY_MB", "MB", SETTING_NUMBER, AT(body_memory_mb), "256", 1,
     MAX_MEGABYTES, "memory for large bodies in each lane"},
    {"client-timeout", "RELOCD_CLIENT_TIMEOUT", "SECONDS", SETTING_NUMBER, AT(client_timeout), "75",
     1, 86400, "how long an idle or slow client is kept"},
    {"check-health", nullptr, "", SETTING_SWITCH, AT(check_health),
     .help = "exit with 0 if the service at --host and --port is ready"},
    {"version", nullptr, "", SETTING_SWITCH, AT(version), .help = "print the version"},
    {"help", nullptr, "", SETTING_SWITCH, AT(help), .help = "print this text"},
};

constexpr int SETTING_COUNT = sizeof settings / sizeof *settings;

static bool parse_number(const Setting *setting, const char *name, const char *text,
                         size_t *number) {
    char *end;
    *number = strtoul(text, &end, 10);
    if (!*end && *number >= setting->low && *number <= setting->high)
        return true;
    fprintf(stderr, "relocd: %s must be a whole number from %zu to %zu, not \"%s\"\n", name,
            setting->low, setting->high, text);
    return false;
}

static bool parse_isa(const char *name, const char *text, relocd_isa *isa) {
    for (*isa = RELOCD_ISA_BASELINE; *isa < RELOCD_ISA_COUNT; ++*isa)
        if (strcmp(text, relocd_get_isa_name(*isa)) == 0 && relocd_is_isa_supported(*isa))
            return true;
    fprintf(stderr, "relocd: %s must name a set that this processor has (", name);
    for (relocd_isa known = RELOCD_ISA_BASELINE; known <= relocd_get_best_isa(); known++)
        fprintf(stderr, "%s%s", known ? ", " : "", relocd_get_isa_name(known));
    fprintf(stderr, "), not \"%s\"\n", text);
    return false;
}

static bool parse_switch(const char *name, const char *text, bool *on) {
    *on = strcmp(text, "1") == 0 || strcmp(text, "true") == 0;
    if (*on || strcmp(text, "0") == 0 || strcmp(text, "false") == 0)
        return true;
    fprintf(stderr, "relocd: %s must be 1, true, 0 or false, not \"%s\"\n", name, text);
    return false;
}

// `name` is the flag or variable that `text` came from.
static bool apply_setting(Config *config, const Setting *setting, const char *name,
                          const char *text) {
    void *field = (char *)config + setting->offset;
    if (!*text) {
        fprintf(stderr, "relocd: %s needs a value\n", name);
        return false;
    }
    switch (setting->kind) {
    case SETTING_NUMBER:
        return parse_number(setting, name, text, field);
    case SETTING_ISA:
        return parse_isa(name, text, field);
    case SETTING_SCAN_MODEL:
        return parse_scan_model(name, text, field);
    case SETTING_SWITCH:
        return parse_switch(name, text, field);
    default:
        *(const char **)field = text;
        return true;
    }
}

static bool read_flags(int argc, char **argv, const char *given[SETTING_COUNT]) {
    struct option options[SETTING_COUNT + 1] = {};
    for (int i = 0; i < SETTING_COUNT; i++)
        options[i] =
            (struct option){settings[i].flag, settings[i].kind != SETTING_SWITCH, nullptr, i};
    int index;
    while ((index = getopt_long(argc, argv, "", options, nullptr)) != -1) {
        if (index >= SETTING_COUNT)
            return false;
        given[index] = optarg ? optarg : "true";
    }
    if (optind < argc)
        fprintf(stderr, "relocd: unexpected argument \"%s\"\n", argv[optind]);
    return optind >= argc;
}

// Compose files and unit files leave variables empty to mean "not set".
static const char *get_variable(const char *name) {
    const char *text = name ? getenv(name) : nullptr;
    return text && *text ? text : nullptr;
}

bool config_read(Config *config, int argc, char **argv) {
    const size_t cpus = cpus_count_available();
    // The token has no flag, since any user of a machine can read a command line.
    *config = (Config){.isa = relocd_get_best_isa(),
                       .scan_model = relocd_get_default_scan_model(),
                       .threads = cpus < MAX_THREADS ? cpus : MAX_THREADS,
                       .token = get_variable("RELOCD_TOKEN")};
    const char *given[SETTING_COUNT] = {};
    if (!read_flags(argc, argv, given)) {
        fputs("See relocd --help.\n", stderr);
        return false;
    }
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        const Setting *setting = &settings[i];
        char flag[32];
        snprintf(flag, sizeof flag, "--%s", setting->flag);
        const char *text = given[i] ? given[i] : get_variable(setting->variable);
        text = text ? text : setting->default_text;
        if (text && !apply_setting(config, setting, given[i] ? flag : setting->variable, text))
            return false;
    }
    return true;
}

void config_print_help(void) {
    puts("Usage: relocd [OPTION]...\nTells a fleet backend where its robots are, over HTTP.\n");
    for (const Setting *setting = settings; setting < settings + SETTING_COUNT; setting++) {
        printf("  --%s %-*s %s", setting->flag, 22 - (int)strlen(setting->flag),
               setting->placeholder, setting->help);
        if (setting->default_text)
            printf(" (default: %s)", setting->default_text);
        putchar('\n');
    }
    puts("\nEach setting is also an environment variable: --token-file is RELOCD_TOKEN_FILE.");
}
