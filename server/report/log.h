// One JSON object a line on standard error. Any thread may log, and logging never allocates.
#pragma once

#include <stddef.h>

typedef struct {
    char text[4096]; // at most PIPE_BUF, so that writes are atomic
    size_t size;
} LogLine;

void log_begin(LogLine *line, const char *level, const char *event);
// A nullptr value, or one that does not fit, is left out.
void log_add_text(LogLine *line, const char *name, const char *value);
void log_add_count(LogLine *line, const char *name, size_t value);
void log_end(LogLine *line);

[[gnu::format(printf, 1, 2)]] void log_error(const char *format, ...);
[[gnu::format(printf, 1, 2)]] void log_notice(const char *format, ...);
