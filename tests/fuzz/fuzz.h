// What the libFuzzer targets share.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Aborts, which libFuzzer reports, unless `condition` is true.
#define REQUIRE(condition) ((condition) ? (void)0 : abort())
