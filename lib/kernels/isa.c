#include "kernels/isa.h"

#include <stdlib.h>
#include <string.h>

static bcat__isa processor_isa(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq"))
        return BCAT_ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return BCAT_ISA_AVX2;
#endif
    return BCAT_ISA_BASELINE;
}

bcat__isa bcat__best_isa(void)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    const char *wanted = getenv("BAYESCAT_ISA");
    bcat__isa best = processor_isa();
    for (bcat__isa isa = BCAT_ISA_BASELINE; wanted && isa < best; isa++)
        if (strcmp(wanted, names[isa]) == 0)
            return isa;
    return best;
}
