#include "core/random.h"

/* Its one assertion is about a constant, and the library must not be able to abort. */
#define R123_ASSERT(condition) ((void)0)
#include <Random123/philox.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

bcat__random bcat__stream(uint64_t seed, bcat__purpose purpose, uint64_t index)
{
    return (bcat__random){.seed = seed, .purpose = purpose, .index = index};
}

void bcat__random_refill(bcat__random *random)
{
    philox4x64_ctr_t counter = {{random->block++, random->index, 0, 0}};
    philox4x64_key_t key = {{random->seed, random->purpose}};
    philox4x64_ctr_t words = philox4x64(counter, key);
    memcpy(random->words, words.v, sizeof random->words);
    random->unused = 4;
}

size_t bcat__uniform_index(bcat__random *random, size_t count)
{
    /* The bias is below count / 2^64. */
    return (size_t)(((unsigned __int128)bcat__random_bits(random) * count) >> 64);
}

static unsigned long next_word(void *state)
{
    return (unsigned long)(bcat__random_bits(state) >> 32);
}

static double next_uniform(void *state)
{
    return bcat__uniform(state);
}

/* Lets GSL's distributions draw from a stream, with nothing allocated that could abort. */
static const gsl_rng_type stream_type = {
    .name = "philox4x64", .max = UINT32_MAX, .get = next_word, .get_double = next_uniform};

double bcat__normal(bcat__random *random)
{
    return gsl_ran_gaussian_ziggurat(&(gsl_rng){&stream_type, random}, 1);
}

double bcat__exponential(bcat__random *random)
{
    return -log(bcat__uniform(random));
}

double bcat__gamma(bcat__random *random, double shape)
{
    return gsl_ran_gamma(&(gsl_rng){&stream_type, random}, shape, 1);
}

double bcat__beta(bcat__random *random, double a, double b)
{
    return gsl_ran_beta(&(gsl_rng){&stream_type, random}, a, b);
}
