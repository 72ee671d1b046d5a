// A parsed JSON body.
//
// cJSON needs 80 bytes and 100 ns per number, rounds large integers, and rejects NaN. So it parses
// an outline of the text, in which each number, and each array of only numbers, is replaced by its
// offset in the text. field.h then reads those from the text.
#pragma once

#include "api/base/problem.h"

#include <cjson/cJSON.h>

typedef struct {
    const char *text;
    cJSON *root;
    Problem *problem; // receives the errors of reading this document
} Document;

// `text` is followed by a NUL and outlives the document. Free the document even on failure.
bool document_parse(Document *document, const char *text, size_t size, Problem *problem);

void document_free(Document *document);

static inline const char *document_skip_space(const char *text) {
    while (*text == ' ' || *text == '\n' || *text == '\r' || *text == '\t')
        text++;
    return text;
}
