#include "server/token.h"

#include "server/report/log.h"
#include "server/store/postgres_store.h"
#include "server/system/files.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

constexpr size_t RANDOM_BYTES = 24;

// Copies the single word in `text` to `token`, ignoring a byte-order mark and whitespace.
static bool parse_token(const char *text, const char *source, char token[TOKEN_CAPACITY]) {
    static const char mark[] = "\xEF\xBB\xBF", space[] = " \t\r\n";
    if (strncmp(text, mark, strlen(mark)) == 0)
        text += strlen(mark);
    text += strspn(text, space);
    const char *end = text;
    while (isgraph((unsigned char)*end))
        end++;
    if (end == text || end - text >= TOKEN_CAPACITY || end[strspn(end, space)]) {
        log_error("%s must hold one token: 1 to %d visible ASCII characters without spaces.",
                  source, TOKEN_CAPACITY - 1);
        return false;
    }
    snprintf(token, TOKEN_CAPACITY, "%.*s", (int)(end - text), text);
    return true;
}

static bool read_file(const char *path, char token[TOKEN_CAPACITY]) {
    FILE *file = fopen(path, "re");
    if (!file) {
        log_error("Cannot read the token file %s: %s.", path, strerror(errno));
        return false;
    }
    char text[2 * TOKEN_CAPACITY];
    const size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    text[size] = '\0';
    return parse_token(strlen(text) == size ? text : "", path, token);
}

static bool generate_token(char token[TOKEN_CAPACITY]) {
    unsigned char bytes[RANDOM_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0) {
        log_error("Cannot make a token: %s. Set RELOCD_TOKEN.", strerror(errno));
        return false;
    }
    for (size_t i = 0; i < RANDOM_BYTES; i++)
        snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static bool persist_in_directory(const char *directory, char token[TOKEN_CAPACITY]) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/token", directory);
    if (access(path, F_OK) != 0 && !files_write_private(path, token)) {
        log_error("Cannot write the token file %s: %s.", path, strerror(errno));
        return false;
    }
    log_notice("Requests need a bearer token. To read it: cat %s", path);
    return read_file(path, token);
}

static bool persist_in_database(Store *store, char token[TOKEN_CAPACITY]) {
    log_notice("Requests need a bearer token. To read it: SELECT token FROM relocd_settings");
    char stored[2 * TOKEN_CAPACITY];
    return postgres_store_get_or_set_token(store, token, stored, sizeof stored) &&
           parse_token(stored, "relocd_settings.token", token);
}

bool token_find(const Config *config, bool loopback, Store *store, char token[TOKEN_CAPACITY]) {
    token[0] = '\0';
    if (config->token && config->token_file) {
        log_error("Both RELOCD_TOKEN and a token file are set. Keep one of them.");
        return false;
    }
    if (config->token)
        return parse_token(config->token, "RELOCD_TOKEN", token);
    if (config->token_file)
        return read_file(config->token_file, token);
    if (loopback)
        return true;
    return generate_token(token) && (config->database ? persist_in_database(store, token)
                                                      : persist_in_directory(config->data, token));
}
