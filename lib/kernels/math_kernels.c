#include "kernels/math_kernels.h"

#include "kernels/vec.h"

static inline void map(vec (*function)(vec), size_t count, const double *in, double *out)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(out + i, function(vec_load(in + i)));
    if (i < count)
        vec_store_first(out + i, count - i, function(vec_load_first(in + i, count - i, 1)));
}

static void map_exp(size_t count, const double *in, double *out)
{
    map(vec_exp, count, in, out);
}

static void map_expm1(size_t count, const double *in, double *out)
{
    map(vec_expm1, count, in, out);
}

static void map_log(size_t count, const double *in, double *out)
{
    map(vec_log, count, in, out);
}

static void map_log1p(size_t count, const double *in, double *out)
{
    map(vec_log1p, count, in, out);
}

static double dot(size_t count, const double *a, const double *b)
{
    enum { CHAINS = 4, STRIDE = CHAINS * LANES }; /* Enough sums in flight to hide FMA latency. */
    vec sums[CHAINS] = {{}};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE)
        for (size_t k = 0; k < CHAINS; k++)
            sums[k] += vec_load(a + i + k * LANES) * vec_load(b + i + k * LANES);
    for (; i + LANES <= count; i += LANES)
        sums[0] += vec_load(a + i) * vec_load(b + i);
    double sum = vec_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double standard_normal(size_t count, const double *z, double *gradient)
{
    enum { CHAINS = 2, STRIDE = CHAINS * LANES };
    vec squares[CHAINS] = {{}};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        for (size_t k = 0; k < CHAINS; k++) {
            vec value = vec_load(z + i + k * LANES);
            squares[k] += value * value;
            vec_store(gradient + i + k * LANES, -value);
        }
    }
    double sum = vec_sum(squares[0] + squares[1]);
    for (; i < count; i++) {
        sum += z[i] * z[i];
        gradient[i] = -z[i];
    }
    return -0.5 * sum;
}

BCAT_DEFINE_KERNELS(bcat__math_kernels) = {.standard_normal = standard_normal,
                                           .exp = map_exp,
                                           .expm1 = map_expm1,
                                           .log = map_log,
                                           .log1p = map_log1p,
                                           .dot = dot};
