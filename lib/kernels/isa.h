/* Chooses among the builds of a kernel table at run time. */
#ifndef BCAT_KERNELS_ISA_H
#define BCAT_KERNELS_ISA_H

#include <stddef.h>

/* Each includes those before it. The baseline is SSE2 on x86-64 and NEON on AArch64. */
typedef enum bcat__isa { BCAT_ISA_BASELINE, BCAT_ISA_AVX2, BCAT_ISA_AVX512 } bcat__isa;

/* The best set that this processor runs, or a lesser one named in the environment variable
 * BAYESCAT_ISA. A handle asks once and keeps the table. */
bcat__isa bcat__best_isa(void);

/* Doubles in the widest vector. Arrays padded to it suit every set. */
enum { BCAT_MAX_LANES = 8 };

static inline size_t bcat__padded(size_t count)
{
    return (count + BCAT_MAX_LANES - 1) / BCAT_MAX_LANES * BCAT_MAX_LANES;
}

/* For a table type T, declares its builds and `const T *T_for(bcat__isa)`. */
#ifdef __x86_64__
#define BCAT_DECLARE_KERNELS(type)                                                                 \
    extern const type type##_baseline, type##_avx2, type##_avx512;                                 \
    static inline const type *type##_for(bcat__isa isa)                                            \
    {                                                                                              \
        if (isa == BCAT_ISA_BASELINE)                                                              \
            return &type##_baseline;                                                               \
        return isa == BCAT_ISA_AVX2 ? &type##_avx2 : &type##_avx512;                               \
    }
#else
#define BCAT_DECLARE_KERNELS(type)                                                                 \
    extern const type type##_baseline;                                                             \
    static inline const type *type##_for(bcat__isa isa)                                            \
    {                                                                                              \
        (void)isa;                                                                                 \
        return &type##_baseline;                                                                   \
    }
#endif

#endif
