#include "density/blocks.h"

#include <math.h>

/* How far a user's sum, or a row's length, may be from 1: enough for values of seven digits. */
constexpr double ROUNDING = 1e-6;

static double constrain_bounded(const bcat__map_block *block, const double *x, double *value,
                                double *memo)
{
    double log_slope = *x;
    if (isinf(block->upper) || isinf(block->lower)) {
        memo[0] = isinf(block->upper) ? exp(*x) : -exp(*x);
        memo[1] = 1;
        *value = memo[0] + (isinf(block->upper) ? block->lower : block->upper);
    } else {
        /* Measuring from the nearer bound keeps the precision at both. */
        double odds = exp(-fabs(*x)), near = odds / (1 + odds);
        double gap = (block->upper - block->lower) * near;
        memo[0] = gap * (1 - near);
        memo[1] = copysign(1 - 2 * near, -*x);
        *value = *x > 0 ? block->upper - gap : block->lower + gap;
        log_slope = log(memo[0]);
    }
    return *value > block->lower && *value < block->upper ? log_slope : NAN;
}

static void pull_back_bounded(const bcat__map_block *, const double *, const double *memo,
                              const double *by_value, double *by_x)
{
    *by_x = *by_value * memo[0] + memo[1];
}

static void unconstrain_bounded(const bcat__map_block *block, const double *value, double *x)
{
    double above = log(*value - block->lower), below = log(block->upper - *value);
    *x = isinf(block->upper) ? above : isinf(block->lower) ? below : above - below;
}

/* A simplex is the softmax of logs that sum to 0. Coordinate k - 1 is Helmert's contrast of log k
 * with those before it, so that, unlike in stick-breaking, no element is special. */
static double helmert(size_t k)
{
    return 1 / sqrt((double)k * (double)(k + 1));
}

static double constrain_simplex(const bcat__map_block *block, const double *x, double *values,
                                double *memo)
{
    size_t size = block->size;
    double later = 0, most = -INFINITY, total = 0;
    for (size_t k = size - 1; k > 0; k--) {
        memo[k - 1] = helmert(k);
        values[k] = later - (double)k * x[k - 1] * memo[k - 1];
        later += x[k - 1] * memo[k - 1];
        most = fmax(most, values[k]);
    }
    values[0] = later;
    most = fmax(most, later);
    for (size_t k = 0; k < size; k++)
        total += values[k] = exp(values[k] - most);
    bool inside = true;
    for (size_t k = 0; k < size; k++)
        inside &= (values[k] /= total) > 0;
    return inside ? log((double)size) / 2 - (double)size * (most + log(total)) : NAN;
}

static void pull_back_simplex(const bcat__map_block *block, const double *values,
                              const double *memo, const double *by_values, double *by_x)
{
    double mean = (double)block->size;
    for (size_t k = 0; k < block->size; k++)
        mean += values[k] * by_values[k];
    double earlier = values[0] * (by_values[0] - mean);
    for (size_t k = 1; k < block->size; k++) {
        double by_log = values[k] * (by_values[k] - mean);
        by_x[k - 1] = (earlier - (double)k * by_log) * memo[k - 1];
        earlier += by_log;
    }
}

static void unconstrain_simplex(const bcat__map_block *block, const double *values, double *x)
{
    double earlier = log(values[0]), total = values[0];
    for (size_t k = 1; k < block->size; k++) {
        x[k - 1] = (earlier - (double)k * log(values[k])) * helmert(k);
        earlier += log(values[k]);
        total += values[k];
    }
    if (!(fabs(total - 1) <= ROUNDING))
        x[0] = NAN;
}

/* The coordinates of an ordered block are the logs of its gaps, the first from `lower`. If that is
 * infinite, the first coordinate is the first value. */
static double constrain_ordered(const bcat__map_block *block, const double *x, double *values,
                                double *memo)
{
    double log_jacobian = 0, last = block->lower;
    for (size_t k = 0; k < block->size; last = values[k++]) {
        bool unbounded = k == 0 && isinf(last);
        memo[k] = unbounded ? 1 : exp(x[k]);
        values[k] = unbounded ? x[k] : last + memo[k];
        log_jacobian += !(values[k] > last && isfinite(values[k])) ? NAN : unbounded ? 0 : x[k];
    }
    return log_jacobian;
}

static void pull_back_ordered(const bcat__map_block *block, const double *, const double *memo,
                              const double *by_values, double *by_x)
{
    double later = 0;
    for (size_t k = block->size; k-- > 0;) {
        later += by_values[k];
        by_x[k] = later * memo[k] + (k > 0 || isfinite(block->lower));
    }
}

static void unconstrain_ordered(const bcat__map_block *block, const double *values, double *x)
{
    x[0] = isinf(block->lower) ? values[0] : log(values[0] - block->lower);
    for (size_t k = 1; k < block->size; k++)
        x[k] = log(values[k] - values[k - 1]);
}

/* Each entry below the diagonal takes the share tanh(x), a partial correlation, of the length that
 * its row has left. The Jacobian is that of these entries, as for Stan's cholesky_factor_corr. */
static double constrain_cholesky(const bcat__map_block *block, const double *x, double *values,
                                 double *memo)
{
    double log_jacobian = 0;
    for (size_t i = 0; i < block->size; i++, values += block->size) {
        double left = 1;
        for (size_t j = 0; j < i; j++, x++, memo += 2) {
            double share = tanh(*x), rest = 1 / cosh(*x);
            values[j] = share * left;
            left *= rest;
            memo[0] = share;
            memo[1] = left * rest;
            log_jacobian += (double)(i + 1 - j) * log(rest);
        }
        values[i] = left;
        log_jacobian += left > 0 ? 0 : NAN;
        for (size_t j = i + 1; j < block->size; j++)
            values[j] = 0;
    }
    return log_jacobian;
}

static void pull_back_cholesky(const bcat__map_block *block, const double *values,
                               const double *memo, const double *by_values, double *by_x)
{
    for (size_t i = 1; i < block->size; by_x += i, memo += 2 * i, i++) {
        const double *row = values + i * block->size, *by_row = by_values + i * block->size;
        double later = row[i] * by_row[i];
        for (size_t j = i; j-- > 0;) {
            by_x[j] = by_row[j] * memo[2 * j + 1] - memo[2 * j] * (later + (double)(i + 1 - j));
            later += row[j] * by_row[j];
        }
    }
}

static void unconstrain_cholesky(const bcat__map_block *block, const double *values, double *x)
{
    bool valid = true;
    for (size_t i = 0; i < block->size; i++, values += block->size) {
        double left = values[i];
        for (size_t j = i; j-- > 0; left = hypot(left, values[j]))
            x[i * (i - 1) / 2 + j] = asinh(values[j] / left);
        valid &= values[i] > 0 && fabs(left - 1) <= ROUNDING;
        for (size_t j = i + 1; j < block->size; j++)
            valid &= values[j] == 0;
    }
    if (!valid)
        x[0] = NAN;
}

static const bcat__constraint bounded = {"bounded variable", constrain_bounded, pull_back_bounded,
                                         unconstrain_bounded},
                              simplex = {"simplex", constrain_simplex, pull_back_simplex,
                                         unconstrain_simplex},
                              ordered = {"ordered block", constrain_ordered, pull_back_ordered,
                                         unconstrain_ordered},
                              cholesky = {"Cholesky factor", constrain_cholesky, pull_back_cholesky,
                                          unconstrain_cholesky};

bcat__map_block bcat__bounded_block(size_t variable, double lower, double upper)
{
    return (bcat__map_block){&bounded, 1, variable, 1, 0, 1, lower, upper};
}

bcat__map_block bcat__block_of(bcat_block kind, size_t first, size_t size)
{
    switch (kind) {
    case BCAT_BLOCK_SIMPLEX:
        return (bcat__map_block){&simplex, size, first, size, 0, size ? size - 1 : 0, 0, 0};
    case BCAT_BLOCK_ORDERED:
        return (bcat__map_block){&ordered, size, first, size, 0, size, -INFINITY, 0};
    case BCAT_BLOCK_POSITIVE_ORDERED:
        return (bcat__map_block){&ordered, size, first, size, 0, size, 0, 0};
    case BCAT_BLOCK_CORRELATION_CHOLESKY:
        return (bcat__map_block){&cholesky, size, first, size * size, 0, size * (size - 1) / 2,
                                 0,         0};
    }
    return (bcat__map_block){};
}

bool bcat__is_bounded_block(const bcat__map_block *block)
{
    return block->constraint == &bounded;
}

bool bcat__block_fixes(const bcat__map_block *block, size_t offset)
{
    return block->constraint == &cholesky &&
           (offset == 0 || offset % block->size > offset / block->size);
}
