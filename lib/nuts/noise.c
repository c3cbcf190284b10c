#include "nuts/noise.h"

enum { LEAST_NORMALS = 256 };

bcat__noise bcat__noise_take(size_t dimension, bcat__random random, bcat__arena *arena)
{
    bcat__noise noise = {.capacity = bcat__max(LEAST_NORMALS, 2 * bcat__padded(dimension / 2 + 1))};
    for (size_t k = 0; k < 4; k++)
        for (size_t lane = 0; lane < BCAT_MAX_LANES; lane++)
            noise.generators.words[k][lane] = bcat__random_bits(&random);
    noise.random = random;
    noise.normals = bcat__doubles(arena, noise.capacity);
    return noise;
}

const double *bcat__noise_normals(bcat__noise *noise, const bcat__sampler_kernels *kernels,
                                  size_t count)
{
    if (noise->unused < count) {
        kernels->normals(&noise->generators, noise->capacity, noise->normals);
        noise->unused = noise->capacity;
    }
    noise->unused -= count;
    return noise->normals + noise->unused;
}
