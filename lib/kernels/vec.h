/* The vector type that kernels are written in. This is the only file that knows instruction sets;
 * a kernel is compiled once for each, and must hold for any number of LANES. */
#ifndef BCAT_KERNELS_VEC_H
#define BCAT_KERNELS_VEC_H

#include "kernels/isa.h"

#include <sleef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 8
#define SLEEF_NAME(function, accuracy) Sleef_##function##d8_##accuracy##avx512f
#define NATIVE(operation) _mm512_##operation##_pd
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 4
#define SLEEF_NAME(function, accuracy) Sleef_##function##d4_##accuracy##avx2
#define NATIVE(operation) _mm256_##operation##_pd
#elif defined(__x86_64__)
#include <emmintrin.h>
#define LANES 2
#define SLEEF_NAME(function, accuracy) Sleef_##function##d2_##accuracy##sse2
#define NATIVE(operation) _mm_##operation##_pd
#elif defined(__aarch64__)
#include <arm_neon.h>
#define LANES 2
#define SLEEF_NAME(function, accuracy) Sleef_##function##d2_##accuracy##advsimd
#define NATIVE(operation) v##operation##q_f64
#else
#error "bayescat needs x86-64 or AArch64"
#endif

#define KERNEL_NAME_(type, isa) type##_##isa
#define KERNEL_NAME(type, isa) KERNEL_NAME_(type, isa)
/* This instruction set's build of a name. */
#define BCAT_OWN(name) KERNEL_NAME(name, BCAT_ISA)
/* Starts the definition of this instruction set's table. */
#define BCAT_DEFINE_KERNELS(type) const type BCAT_OWN(type)

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));
/* What comparing two vecs gives: all ones in a lane for true. */
typedef int64_t vec_mask __attribute__((vector_size(LANES * sizeof(double))));

static inline vec vec_load(const double *from)
{
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

static inline void vec_store(double *to, vec value)
{
    memcpy(to, &value, sizeof value);
}

static inline vec vec_fill(double value)
{
    return value - (vec){};
}

/* The first `count` lanes, for the end of an array that is not padded; `rest` fills the others. */
static inline vec vec_load_first(const double *from, size_t count, double rest)
{
    vec value = vec_fill(rest);
    for (size_t lane = 0; lane < LANES; lane++)
        if (lane < count)
            value[lane] = from[lane];
    return value;
}

static inline void vec_store_first(double *to, size_t count, vec value)
{
    for (size_t lane = 0; lane < LANES; lane++)
        if (lane < count)
            to[lane] = value[lane];
}

static inline double vec_sum(vec value)
{
    double even = value[0], odd = value[1];
    for (size_t lane = 2; lane < LANES; lane += 2) {
        even += value[lane];
        odd += value[lane + 1];
    }
    return even + odd;
}

static inline vec vec_select(vec_mask mask, vec if_true, vec if_false)
{
    return (vec)((mask & (vec_mask)if_true) | (~mask & (vec_mask)if_false));
}

/* Bit i is set where lane i is true. */
static inline unsigned vec_bits(vec_mask mask)
{
#if defined(__AVX512F__)
    return _mm512_movepi64_mask((__m512i)mask);
#elif defined(__x86_64__)
    return (unsigned)NATIVE(movemask)((vec)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

static inline vec vec_abs(vec value)
{
    return (vec)((vec_mask)value & INT64_MAX);
}

/* Processors differ in what these two do with NaN. */
static inline vec vec_min(vec a, vec b)
{
    return NATIVE(min)(a, b);
}

static inline vec vec_max(vec a, vec b)
{
    return NATIVE(max)(a, b);
}

static inline vec vec_sqrt(vec value)
{
    return NATIVE(sqrt)(value);
}

/* The sine of pi times the value, with its cosine. */
static inline vec vec_sincospi(vec value, vec *cosine)
{
    auto pair = SLEEF_NAME(sincospi, u35)(value);
    *cosine = pair.y;
    return pair.x;
}

static inline vec vec_exp(vec value)
{
    return SLEEF_NAME(exp, u10)(value);
}

/* For values within +-700, within 2 ulp. Being inline and free of special cases, it is over twice
 * as fast as vec_exp. */
static inline vec vec_exp_moderate(vec value)
{
    const double rounder = 0x1.8p52, ln2_high = 0x1.62e42fefa38p-1, ln2_low = 0x1.ef35793c7673p-45;
    vec rounded = value * 0x1.71547652b82fep0 + rounder, twos = rounded - rounder;
    vec r = value - twos * ln2_high - twos * ln2_low, s = r * r;
    /* Taylor's series, as two chains that run side by side. */
    vec even = vec_fill(1.0 / 479001600), odd = vec_fill(1.0 / 39916800);
    even = (((even * s + 1.0 / 3628800) * s + 1.0 / 40320) * s + 1.0 / 720) * s + 1.0 / 24;
    odd = (((odd * s + 1.0 / 362880) * s + 1.0 / 5040) * s + 1.0 / 120) * s + 1.0 / 6;
    vec power = 1 + (r + s * (even * s + 0.5 + odd * r));
    typedef uint64_t bits __attribute__((vector_size(sizeof(vec))));
    return (vec)((bits)power + ((bits)rounded << 52));
}

static inline vec vec_expm1(vec value)
{
    return SLEEF_NAME(expm1, u10)(value);
}

static inline vec vec_log(vec value)
{
    return SLEEF_NAME(log, u35)(value);
}

static inline vec vec_log1p(vec value)
{
    return SLEEF_NAME(log1p, u10)(value);
}

#endif
