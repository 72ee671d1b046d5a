#include "core/base/isa.h"

bool relocd_is_isa_supported(Isa isa) {
#if defined(__x86_64__)
    if (isa == RELOCD_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (isa == RELOCD_ISA_AVX2)
        return __builtin_cpu_supports("avx2");
#endif
    return isa == RELOCD_ISA_BASELINE;
}

Isa relocd_get_best_isa(void) {
    if (relocd_is_isa_supported(RELOCD_ISA_AVX512))
        return RELOCD_ISA_AVX512;
    return relocd_is_isa_supported(RELOCD_ISA_AVX2) ? RELOCD_ISA_AVX2 : RELOCD_ISA_BASELINE;
}

const char *relocd_get_isa_name(Isa isa) {
    static const char *const names[RELOCD_ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return names[isa];
}
