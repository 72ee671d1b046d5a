#include "api/base/text.h"

#include "api/base/limits.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

bool text_is_id(const char *text, size_t length) {
    if (length == 0 || length > MAX_ID_LENGTH || !isalnum((unsigned char)text[0]))
        return false;
    for (size_t i = 1; i < length; i++)
        if (!isalnum((unsigned char)text[i]) && (text[i] == '\0' || !strchr("_-.:", text[i])))
            return false;
    return true;
}

size_t text_get_utf8_length(const char *text) {
    static const uint32_t min_code_points[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0U) != 0x80)
            return 0;
        code = code << 6U | (bytes[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= min_code_points[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

static const char *skip_word(const char *words, size_t length) {
    return words + length + (words[length] == ' ');
}

int text_find_word(const char *words, const char *word) {
    const size_t word_length = strlen(word);
    for (int index = 0; *words; index++) {
        const size_t length = strcspn(words, " ");
        if (length == word_length && memcmp(words, word, length) == 0)
            return index;
        words = skip_word(words, length);
    }
    return -1;
}

constexpr size_t MAX_WORD_LENGTH = WORD_CAPACITY - 1;

const char *text_copy_word(const char *words, int index, char word[WORD_CAPACITY]) {
    for (; index > 0; index--)
        words = skip_word(words, strcspn(words, " "));
    const size_t length = strcspn(words, " ");
    *(char *)mempcpy(word, words, MIN(length, MAX_WORD_LENGTH)) = '\0';
    return word;
}

// Returns the case-insensitive Damerau-Levenshtein distance between `a` and `b`.
static size_t compute_edit_distance(const char *a, size_t a_length, const char *b,
                                    size_t b_length) {
    size_t cost[MAX_WORD_LENGTH + 1][MAX_WORD_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
            const size_t gap_cost = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(cost[i - 1][j - 1] + !same, gap_cost);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *text_find_similar_word(const char *words, const char *word, int *length) {
    const size_t given = strlen(word);
    const char *best = nullptr;
    size_t best_distance = SIZE_MAX;
    while (*words && given <= MAX_WORD_LENGTH) {
        const size_t known = strcspn(words, " ");
        const size_t distance =
            compute_edit_distance(words, MIN(known, MAX_WORD_LENGTH), word, given);
        if (distance <= MIN(known / 4, 2) && distance < best_distance) {
            best = words;
            best_distance = distance;
            *length = (int)known;
        }
        words = skip_word(words, known);
    }
    return best;
}

const char *text_get_base_name(const char *path) {
    const char *name = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}
