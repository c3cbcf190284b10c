/* Random streams. Philox is keyed, so streams never overlap and need no order of creation. */
#ifndef BCAT_CORE_RANDOM_H
#define BCAT_CORE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Part of every seeded result: only ever append. */
typedef enum bcat__purpose {
    BCAT_STREAM_NUTS,
    BCAT_STREAM_NUTS_START,
    BCAT_STREAM_GRADIENT_CHECK,
    BCAT_STREAM_SIMULATE,
    BCAT_STREAM_NEW_LEVEL,
    BCAT_STREAM_PRIOR,
    BCAT_STREAM_PREDICTIVE,
    BCAT_STREAM_CALIBRATION,
    BCAT_STREAM_SPLIT,
    BCAT_STREAM_APC_START,
    BCAT_STREAM_APC_END,
    BCAT_STREAM_TEST,
    BCAT_STREAM_COHORT,
    BCAT_STREAM_INTERVALS,
    BCAT_STREAM_ROW_SAMPLE,
    BCAT_STREAM_FOLDS,
    BCAT_STREAM_DERIVED
} bcat__purpose;

typedef struct bcat__random {
    uint64_t seed, purpose, index, block;
    uint64_t words[4];
    unsigned unused;
} bcat__random;

bcat__random bcat__stream(uint64_t seed, bcat__purpose purpose, uint64_t index);
void bcat__random_refill(bcat__random *random);

static inline uint64_t bcat__random_bits(bcat__random *random)
{
    if (random->unused == 0)
        bcat__random_refill(random);
    return random->words[--random->unused];
}

/* Strictly between 0 and 1. */
static inline double bcat__uniform(bcat__random *random)
{
    return ((double)(int64_t)(bcat__random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to `count` - 1. */
size_t bcat__uniform_index(bcat__random *random, size_t count);
double bcat__normal(bcat__random *random);
double bcat__exponential(bcat__random *random);
/* Shapes are finite and positive. The gamma has rate 1. */
double bcat__gamma(bcat__random *random, double shape);
double bcat__beta(bcat__random *random, double a, double b);

#endif
