#include "apc/linear.h"

#include "core/error.h"
#include "core/linalg.h"

#include <math.h>

/* A redundant term depends on the input if this share of it lies in the input's directions. */
constexpr double DEPENDENCE = 1e-12;

static const uint32_t *levels_of(const bcat__linear *linear)
{
    return linear->metric ? linear->metric->levels : nullptr;
}

bcat_status bcat__linear_constant(const bcat__features *features, bcat__arena *arena,
                                  bcat__linear *linear, bcat_error *err)
{
    double *leverage = bcat__reserve(arena, features->length, sizeof *leverage);
    if (!leverage)
        return bcat__out_of_memory(err);
    const bcat_apc *apc = &features->subtable->apc;
    apc->kernels->fill(features->length, 1 / (double)apc->total, leverage);
    *linear = (bcat__linear){.features = features, .levels = 1, .leverage = leverage};
    return BCAT_OK;
}

static bcat_status find_basis(bcat__linear *linear, bcat__arena *arena, bcat_error *err)
{
    const bcat__features *features = linear->features;
    const bcat__mahalanobis *metric = linear->metric;
    const bcat_apc *apc = &features->subtable->apc;
    size_t length = features->length, stride = length | BCAT_MAX_LANES;
    double *columns = bcat__doubles(arena, bcat__point_width(metric) * stride);
    double *leverage = bcat__doubles(arena, 2 * length), *square = leverage + length;
    uint32_t *rows = bcat__reserve(arena, apc->rows, sizeof *rows);
    linear->basis = bcat__take(arena, metric->dimension, sizeof(double *));
    if (arena->failed)
        return bcat__out_of_memory(err);
    double degrees = (double)apc->total - 1, root = 1 / sqrt(degrees);
    for (uint32_t i = 0; i < apc->rows; i++) {
        rows[i] = i;
        leverage[i] = metric->remoteness[metric->levels ? metric->levels[i] : 0] / degrees;
    }
    bcat__locate(metric, apc->rows, rows, columns, stride);
    for (size_t k = 0; k < metric->dimension; k++, columns += stride) {
        features->kernels->combine(length, 0, nullptr, nullptr, root, columns);
        features->kernels->multiply(length, columns, BCAT_LINEAR, 0, columns, square);
        features->kernels->combine(length, 1, (const double *[]){square}, (double[]){1}, 1,
                                   leverage);
        features->kernels->multiply(length, columns, BCAT_LINEAR, 0, features->roots, columns);
        linear->basis[linear->count++] = columns;
    }
    linear->leverage = leverage;
    return BCAT_OK;
}

bcat_status bcat__linear_fit(const bcat__features *features, size_t input, bcat__arena *arena,
                             bcat__linear *linear, bcat_error *err)
{
    bcat_apc pooled = features->subtable->apc;
    pooled.inputs = features->inputs;
    size_t levels = 0, terms = bcat__mahalanobis_terms(&pooled, input, &levels);
    if (terms > BCAT_MOST_TERMS || 2 * (terms + levels) > pooled.total)
        return bcat__linear_constant(features, arena, linear, err);
    bcat__mahalanobis *metric = bcat__take(arena, 1, sizeof *metric);
    if (!metric)
        return bcat__out_of_memory(err);
    *linear = (bcat__linear){.features = features, .metric = metric, .levels = levels};
    BCAT_TRY(bcat__mahalanobis_fit(&pooled, input, &features->subtable->cells, arena, metric, err));
    return find_basis(linear, arena, err);
}

static bool is_term_of(const bcat__linear *linear, size_t place, size_t column)
{
    return linear->metric->terms[linear->metric->order[place]].column == column;
}

bool bcat__is_redundant(const bcat__linear *linear, size_t column)
{
    for (size_t k = linear->count; linear->metric && k < linear->metric->term_count; k++)
        if (is_term_of(linear, k, column))
            return linear->features->inputs[column].kind == BCAT_APC_NUMBER;
    return false;
}

void bcat__omit_directions(const bcat__linear *linear, double *products, size_t stride)
{
    for (size_t k = 0; k < linear->omitted; k++) {
        const double *direction = linear->directions[k];
        double along = 0;
        for (size_t i = 0; i < linear->count; i++)
            along += direction[i] * products[i * stride];
        for (size_t i = 0; i < linear->count; i++)
            products[i * stride] -= along * direction[i];
    }
}

/* With terms x = L w, the direction L^-1 e_k of w is in term k and in no other. */
static void omit_term(bcat__linear *linear, size_t place, double *direction)
{
    const bcat__math_kernels *math = linear->features->math;
    direction[place] = 1;
    bcat__forward_solve(linear->metric->term_count, linear->metric->factor, linear->count,
                        direction);
    bcat__omit_directions(linear, direction, 1);
    double scale = 1 / sqrt(math->dot(linear->count, direction, direction));
    for (size_t i = 0; i < linear->count; i++)
        direction[i] *= scale;
    linear->directions[linear->omitted++] = direction;
}

/* Whether some of what was omitted belongs to another column too, or the other way round. */
static bool shares_directions(const bcat__linear *linear, size_t input)
{
    const bcat__mahalanobis *metric = linear->metric;
    const bcat__math_kernels *math = linear->features->math;
    for (size_t place = linear->count; place < metric->term_count; place++) {
        const double *loadings = metric->factor + place * metric->term_count;
        double least =
            DEPENDENCE * math->dot(linear->count, loadings, loadings) + DEPENDENCE * DEPENDENCE;
        for (size_t k = 0; k < linear->omitted && !is_term_of(linear, place, input); k++)
            if (pow(math->dot(linear->count, loadings, linear->directions[k]), 2) > least)
                return true;
    }
    return false;
}

bcat_status bcat__linear_without(const bcat__linear *all, size_t input, bcat__arena *arena,
                                 bcat__linear *linear, bcat_error *err)
{
    const bcat__features *features = all->features;
    const bcat__apc_input *own = &features->inputs[input];
    if (!all->metric || (own->data.codes && own->data.codes == levels_of(all)))
        return bcat__linear_fit(features, input, arena, linear, err);
    *linear = *all;
    size_t most = own->data.codes ? (size_t)own->high : 1, length = features->length;
    linear->directions = bcat__take(arena, most, sizeof(double *));
    double *directions = bcat__doubles(arena, most * all->count);
    double *leverage = bcat__take_copy(arena, all->leverage, length, sizeof(double));
    double *part = bcat__reserve(arena, length, sizeof *part);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t place = 0; place < all->count; place++)
        if (is_term_of(all, place, input))
            omit_term(linear, place, directions + linear->omitted * all->count);
    if (shares_directions(linear, input))
        return bcat__linear_fit(features, input, arena, linear, err);
    const bcat_apc *apc = &features->subtable->apc;
    for (size_t k = 0; k < linear->omitted; k++) {
        features->kernels->combine(length, all->count, all->basis, linear->directions[k], 0, part);
        for (size_t i = 0; i < apc->rows; i++)
            leverage[i] -= part[i] * part[i] / (int32_t)apc->counts[i];
    }
    linear->leverage = leverage;
    return BCAT_OK;
}

void bcat__subtract_levels(const bcat__linear *linear, double *means, double *vector)
{
    const bcat__features *features = linear->features;
    const bcat_apc *apc = &features->subtable->apc;
    const uint32_t *levels = levels_of(linear);
    if (!levels) {
        *means = -bcat__inner(features, vector, features->roots) / (double)apc->total;
        features->kernels->combine(features->length, 1, &features->roots, means, 1, vector);
        return;
    }
    memset(means, 0, linear->levels * sizeof *means);
    for (size_t i = 0; i < apc->rows; i++)
        means[levels[i]] += features->roots[i] * vector[i];
    double scale = 1 / ((double)apc->total - 1);
    for (size_t level = 0; level < linear->levels; level++)
        means[level] *= linear->metric->remoteness[level] * scale;
    for (size_t i = 0; i < apc->rows; i++)
        vector[i] -= features->roots[i] * means[levels[i]];
}
