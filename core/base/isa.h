// Vector instruction sets, and how a kernel is chosen among them at run time.
//
// The Makefile compiles every *.kernel.c once for each set, with KERNEL_ISA defined as baseline,
// avx2 or avx512. All builds of a kernel must give the same bits.
#pragma once

#include "core/relocd.h"

typedef relocd_isa Isa;

#define KERNEL_PASTE(name, isa) name##_##isa
#define KERNEL_EXPAND(name, isa) KERNEL_PASTE(name, isa)

// In a *.kernel.c file: the name of this build of `name`.
#define KERNEL(name) KERNEL_EXPAND(name, KERNEL_ISA)

#if defined(__x86_64__)
#define KERNEL_DECLARE(result, name, parameters)                                                   \
    result name##_baseline parameters, name##_avx2 parameters, name##_avx512 parameters
#define KERNEL_FOR(isa, name)                                                                      \
    ((isa) == RELOCD_ISA_AVX512 ? name##_avx512                                                    \
     : (isa) == RELOCD_ISA_AVX2 ? name##_avx2                                                      \
                                : name##_baseline)
#else
#define KERNEL_DECLARE(result, name, parameters) result name##_baseline parameters
#define KERNEL_FOR(isa, name) ((void)(isa), name##_baseline)
#endif

// Calls the build of the kernel `name` for `isa`.
#define KERNEL_CALL(isa, name, ...) KERNEL_FOR(isa, name)(__VA_ARGS__)
