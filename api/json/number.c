#include "api/json/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// All of these are exact.
constexpr double POWERS_OF_TEN[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
constexpr int EXACT_DIGITS = 15;

static char *print_digits(char *at, uint64_t value, int count) {
    for (int i = count - 1; i >= 0; i--, value /= 10)
        at[i] = (char)('0' + value % 10);
    return at + count;
}

char *number_print_integer(char *at, uint64_t value) {
    int count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        count++;
    return print_digits(at, value, count);
}

// The value times ten to the `decimals` must fit 63 bits.
static inline char *print_fixed(char *at, double value, int decimals) {
    const uint64_t unit = (uint64_t)POWERS_OF_TEN[decimals];
    const uint64_t units = (uint64_t)llrint(fabs(value) * POWERS_OF_TEN[decimals]);
    *at = '-';
    at = number_print_integer(at + (value < 0 && units > 0), units / unit);
    if (units % unit == 0)
        return at;
    *at = '.';
    at = print_digits(at + 1, units % unit, decimals);
    while (at[-1] == '0')
        at--;
    return at;
}

char *number_print_exact(char *at, double value) {
    return isfinite(value) ? at + snprintf(at, NUMBER_CAPACITY, "%.17g", value)
                           : stpcpy(at, "null");
}

char *number_print_micro(char *at, double value) {
    return fabs(value) < 1e12 ? print_fixed(at, value, 6) : number_print_exact(at, value);
}

char *number_print_significant(char *at, double value) {
    constexpr int DECIMALS = 8;
    const double size = fabs(value);
    if (size == 0)
        return number_print_integer(at, 0);
    if (!(size > 1e-300 && size < 1e8))
        return number_print_exact(at, value);
    const int exponent = (int)floor(log10(size));
    if (exponent >= -4)
        return print_fixed(at, value, DECIMALS - exponent);
    at = stpcpy(print_fixed(at, value * pow(10, -exponent), DECIMALS), "e-");
    return number_print_integer(at, (uint64_t)-exponent);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static const char *skip_digits(const char *text) {
    if (!is_digit(*text))
        return nullptr;
    while (is_digit(*text))
        text++;
    return text;
}

static const char *skip_word(const char *text, const char *word) {
    const size_t length = strlen(word);
    return strncmp(text, word, length) == 0 ? text + length : nullptr;
}

const char *number_skip(const char *text) {
    if (*text == 'n' || *text == 'N')
        return skip_word(text, *text == 'n' ? "null" : "NaN");
    text += *text == '-';
    if (*text == 'I')
        return skip_word(text, "Infinity");
    if (*text == '0' && is_digit(text[1]))
        return nullptr;
    text = skip_digits(text);
    if (text && *text == '.')
        text = skip_digits(text + 1);
    if (text && (*text == 'e' || *text == 'E'))
        text = skip_digits(text + 1 + (text[1] == '+' || text[1] == '-'));
    return text;
}

static int read_digits(const char **text, uint64_t *digits) {
    const char *start = *text;
    for (; is_digit(**text); ++*text)
        *digits = *digits * 10 + (uint64_t)(**text - '0');
    return (int)(*text - start);
}

double number_parse(const char **text) {
    const char *start = *text;
    if (*start == 'n') {
        *text += strlen("null");
        return NAN;
    }
    const char *at = start + (*start == '-');
    uint64_t digits = 0;
    const int whole = read_digits(&at, &digits);
    int decimals = 0;
    if (*at == '.') {
        at++;
        decimals = read_digits(&at, &digits);
    }
    if (whole == 0 || whole + decimals > EXACT_DIGITS || *at == 'e' || *at == 'E') {
        char *end = nullptr;
        const double value = strtod(start, &end);
        *text = end;
        return value;
    }
    // Both operands are exact, so their quotient is rounded correctly (Clinger 1990).
    const double value = (double)digits / POWERS_OF_TEN[decimals];
    *text = at;
    return *start == '-' ? -value : value;
}
