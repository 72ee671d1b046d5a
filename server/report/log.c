#include "server/report/log.h"

#include <cjson/cJSON.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

constexpr int MAX_NAME_BYTES = 32;
constexpr int TRAILER_BYTES = 8;

void log_begin(LogLine *line, const char *level, const char *event) {
    struct timespec now;
    struct tm utc;
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &utc);
    line->size = strftime(line->text, sizeof line->text, "{\"time\":\"%Y-%m-%dT%H:%M:%S", &utc);
    line->size += (size_t)snprintf(line->text + line->size, sizeof line->text - line->size,
                                   ".%03ldZ\"", now.tv_nsec / 1000000);
    log_add_text(line, "level", level);
    log_add_text(line, "event", event);
}

static void add_member(LogLine *line, const char *name, int type, const char *value) {
    const int capacity = (int)(sizeof line->text - line->size) - MAX_NAME_BYTES - TRAILER_BYTES;
    if (!value || capacity <= 0)
        return;
    char *start = stpcpy(stpcpy(stpcpy(line->text + line->size, ",\""), name), "\":");
    cJSON item = {.type = type, .valuestring = (char *)value};
    if (cJSON_PrintPreallocated(&item, start, capacity, false))
        line->size = (size_t)(strchr(start, '\0') - line->text);
}

void log_add_text(LogLine *line, const char *name, const char *value) {
    add_member(line, name, cJSON_String, value);
}

void log_add_count(LogLine *line, const char *name, size_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", value);
    add_member(line, name, cJSON_Raw, digits);
}

void log_end(LogLine *line) {
    line->text[line->size++] = '}';
    line->text[line->size++] = '\n';
    fwrite(line->text, 1, line->size, stderr);
}

[[gnu::format(printf, 3, 0)]] static void log_message(const char *level, const char *event,
                                                      const char *format, va_list values) {
    char message[1024];
    // NOLINTNEXTLINE(clang-analyzer-security.VAList): it does not model the va_start of C23.
    vsnprintf(message, sizeof message, format, values);
    LogLine line;
    log_begin(&line, level, event);
    log_add_text(&line, "message", message);
    log_end(&line);
}

void log_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    log_message("error", "failure", format, values);
    va_end(values);
}

void log_notice(const char *format, ...) {
    va_list values;
    va_start(values, format);
    log_message("info", "notice", format, values);
    va_end(values);
}
