// Fast conversion of numbers to and from JSON text. Scans and samples have thousands of them, for
// which printf and strtod would take longer than the search.
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr size_t NUMBER_CAPACITY = 40;

// Each writes at most NUMBER_CAPACITY bytes and returns the end. A non-finite value is null.
char *number_print_integer(char *at, uint64_t value);
char *number_print_micro(char *at, double value);       // six decimals
char *number_print_significant(char *at, double value); // nine digits
char *number_print_exact(char *at, double value);

// Returns the end of the number at the start of `text`, or nullptr if there is none. Also accepts
// null, and the NaN, Infinity and -Infinity that Python writes.
const char *number_skip(const char *text);

// Returns the double nearest to a number that number_skip accepts, or NAN for null. Advances
// `*text`.
double number_parse(const char **text);
