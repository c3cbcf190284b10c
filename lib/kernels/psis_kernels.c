#include "kernels/psis_kernels.h"

#include "kernels/vec.h"

static inline vec bounded_exp(vec exponent)
{
    vec limit = vec_fill(BCAT_MAX_EXPONENT);
    return vec_exp_moderate(vec_max(vec_min(exponent, limit), -limit));
}

static double exponentiate(size_t count, const double *values, double shift, double scale,
                           double *out)
{
    vec sums = {};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vec power = bounded_exp((vec_load(values + i) - shift) * scale);
        vec_store(out + i, power);
        sums += power;
    }
    if (i < count) {
        vec rest = vec_load_first(values + i, count - i, shift);
        vec_store_first(out + i, count - i, bounded_exp((rest - shift) * scale));
        sums += vec_load_first(out + i, count - i, 0);
    }
    return vec_sum(sums);
}

enum { WORD_BITS = 64 };

/* A bit for each of WORD_BITS values that is at most `bound`. */
static inline uint64_t mark(const double *values, double bound)
{
    vec_mask marks = {}, bits = {};
    for (size_t lane = 0; lane < LANES; lane++)
        bits[lane] = 1 << lane;
#pragma GCC unroll 32
    for (size_t i = 0; i < WORD_BITS; i += LANES)
        marks |= (vec_load(values + i) <= bound) & bits << (int64_t)i;
    uint64_t word = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        word |= (uint64_t)marks[lane];
    return word;
}

static size_t gather(size_t count, const double *values, double bound, double *out)
{
    size_t found = 0, i = 0;
    for (; i + WORD_BITS <= count; i += WORD_BITS)
        for (uint64_t word = mark(values + i, bound); word; word &= word - 1)
            out[found++] = values[i + (size_t)__builtin_ctzll(word)];
    for (; i < count; i++)
        if (values[i] <= bound)
            out[found++] = values[i];
    return found;
}

static double sum_reciprocals(size_t count, const double *values, const double *keys, double bound)
{
    vec sums = {};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        sums += vec_select(vec_load(keys + i) > bound, 1 / vec_load(values + i), (vec){});
    double sum = vec_sum(sums);
    for (; i < count; i++)
        sum += keys[i] > bound ? 1 / values[i] : 0;
    return sum;
}

/* One log serves a whole block, as the log of its product. */
static void sum_logs(size_t grid, const double *thetas, size_t count, const double *x, size_t block,
                     double *sums)
{
    for (size_t g = 0; g < grid; g += LANES) {
        vec theta = vec_load(thetas + g), sum = {};
        for (size_t i = 0; i < count;) {
            size_t end = count - i < block ? count : i + block;
            vec even = vec_fill(1), odd = even;
            for (; i + 2 <= end; i += 2) {
                even *= 1 - theta * x[i];
                odd *= 1 - theta * x[i + 1];
            }
            if (i < end)
                even *= 1 - theta * x[i++];
            sum += vec_log(even * odd);
        }
        vec_store(sums + g, sum);
    }
}

BCAT_DEFINE_KERNELS(bcat__psis_kernels) = {.exponentiate = exponentiate,
                                           .gather = gather,
                                           .sum_reciprocals = sum_reciprocals,
                                           .sum_logs = sum_logs};
