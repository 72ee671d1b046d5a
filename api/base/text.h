// Validation and lookup of strings from requests.
#pragma once

#include <stddef.h>

#define ID_RULE "1 to 64 letters, digits, '_', '-', '.' or ':', starting with a letter or digit"

// Returns whether the `length` bytes of `text` are a valid id for a map or belief. See ID_RULE.
bool text_is_id(const char *text, size_t length);

// Returns the byte length of the first UTF-8 character of `text`, or 0 if it is invalid.
size_t text_get_utf8_length(const char *text);

// Returns the index of `word` in `words`, a space-separated list such as "x y theta", or -1.
int text_find_word(const char *words, const char *word);

constexpr size_t WORD_CAPACITY = 33;

// Copies entry `index` of `words` to `word`, and returns `word`.
const char *text_copy_word(const char *words, int index, char word[WORD_CAPACITY]);

// Returns the entry of `words` that `word` probably misspells and sets `length`, or returns
// nullptr.
const char *text_find_similar_word(const char *words, const char *word, int *length);

// Returns the part of `path` after its last slash or backslash.
const char *text_get_base_name(const char *path);
