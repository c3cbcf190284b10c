#include "apc/linear.h"

#include "apc/clusters.h"
#include "core/error.h"
#include "core/linalg.h"

#include <math.h>

/* A redundant term depends on the input if this share of it lies in the input's directions. */
constexpr double DEPENDENCE = 1e-12;

/* Terms cost as their square. Beyond this many, columns of many levels are swept. Those of few
 * levels are swept only where no basis could hold them. */
enum { MANY_TERMS = 250, MANY_LEVELS = 16 };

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
    double *leverage = bcat__doubles(arena, length), *square = bcat__doubles(arena, length);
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

/* Lists the columns to sweep, and makes them constant in `pooled`. */
static void choose_swept(bcat__linear *linear, bcat_apc *pooled, size_t input)
{
    for (bcat__apc_input *largest; (largest = bcat__largest_text(pooled, input));) {
        size_t levels = 0, most = largest->high >= MANY_LEVELS ? MANY_TERMS : BCAT_MOST_TERMS;
        if (bcat__mahalanobis_terms(pooled, input, &levels) <= most)
            return;
        linear->swept[linear->swept_count++] =
            linear->features->inputs + (largest - pooled->inputs);
        linear->swept_levels += (size_t)largest->high + 1;
        largest->high = 0;
    }
}

/* `sums` has room for twice the levels. It receives their sizes, and the sums of a vector. */
static void sum_levels(const bcat__linear *linear, const bcat__apc_input *column,
                       const double *vector, double *sums)
{
    const bcat_apc *apc = &linear->features->subtable->apc;
    memset(sums, 0, 2 * ((size_t)column->high + 1) * sizeof *sums);
    for (size_t i = 0; i < apc->rows; i++) {
        sums[2 * (size_t)column->data.codes[i]] += apc->counts[i];
        sums[2 * (size_t)column->data.codes[i] + 1] += linear->features->roots[i] * vector[i];
    }
}

void bcat__sweep_levels(const bcat__linear *linear, double *means, double *vector)
{
    for (size_t k = 0; k < linear->swept_count; k++) {
        sum_levels(linear, linear->swept[k], vector, means);
        for (size_t i = 0; i < linear->features->subtable->apc.rows; i++) {
            const double *own = means + 2 * (size_t)linear->swept[k]->data.codes[i];
            vector[i] -= linear->features->roots[i] * own[1] / own[0];
        }
    }
}

bool bcat__levels_explain(const bcat__linear *linear, size_t input, double copies,
                          const double *residuals, bcat__arena *arena)
{
    const bcat__features *features = linear->features;
    const bcat_apc *apc = &features->subtable->apc;
    double *sums = bcat__reserve(arena, 2 * (apc->rows + 1), sizeof *sums);
    double rows = (double)apc->total / copies,
           squares = bcat__inner(features, residuals, residuals);
    for (size_t column = 0; sums && column < apc->width; column++) {
        const bcat__apc_input *text = &features->inputs[column];
        if (column == input || !text->data.codes)
            continue;
        sum_levels(linear, text, residuals, sums);
        double share = 0;
        for (size_t level = 0; level <= (size_t)text->high; level++)
            share += pow(sums[2 * level + 1], 2) / (sums[2 * level] * squares);
        if (bcat__explains_much(share, text->high + 1, rows))
            return true;
    }
    return false;
}

/* Adds that of `count` swept columns, times `sign`, as though they were unrelated to the rest. */
static bcat_status add_leverage(bcat__linear *linear, size_t count,
                                const bcat__apc_input *const *swept, double sign,
                                bcat__arena *arena, bcat_error *err)
{
    const bcat__features *features = linear->features;
    const bcat_apc *apc = &features->subtable->apc;
    double *leverage = bcat__take_copy(arena, linear->leverage, features->length, sizeof(double));
    double *sums = bcat__reserve(arena, 2 * linear->swept_levels, sizeof *sums);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t k = 0; k < count; k++) {
        sum_levels(linear, swept[k], features->roots, sums);
        for (size_t i = 0; i < apc->rows; i++)
            leverage[i] +=
                sign / sums[2 * (size_t)swept[k]->data.codes[i]] - sign / (double)apc->total;
    }
    linear->leverage = leverage;
    return BCAT_OK;
}

bcat_status bcat__linear_fit(const bcat__features *features, size_t input, bcat__arena *arena,
                             bcat__linear *linear, bcat_error *err)
{
    bcat_apc pooled = features->subtable->apc;
    pooled.inputs = bcat__take_copy(arena, features->inputs, pooled.width, sizeof *pooled.inputs);
    bcat__mahalanobis *metric = bcat__take(arena, 1, sizeof *metric);
    *linear = (bcat__linear){.features = features,
                             .metric = metric,
                             .swept = bcat__reserve(arena, pooled.width, sizeof *linear->swept)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    choose_swept(linear, &pooled, input);
    size_t terms = bcat__mahalanobis_terms(&pooled, input, &linear->levels);
    if (terms > BCAT_MOST_TERMS || 2 * (terms + bcat__linear_rank(linear)) > pooled.total)
        return bcat__linear_constant(features, arena, linear, err);
    BCAT_TRY(bcat__mahalanobis_fit(&pooled, input, &features->subtable->cells, arena, metric, err));
    BCAT_TRY(find_basis(linear, arena, err));
    return add_leverage(linear, linear->swept_count, linear->swept, 1, arena, err);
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

static bcat_status omit_swept(bcat__linear *linear, size_t k, bcat__arena *arena, bcat_error *err)
{
    BCAT_TRY(add_leverage(linear, 1, &linear->swept[k], -1, arena, err));
    linear->swept =
        bcat__take_copy(arena, linear->swept, linear->swept_count, sizeof *linear->swept);
    if (!linear->swept)
        return bcat__out_of_memory(err);
    linear->swept_levels -= (size_t)linear->swept[k]->high + 1;
    linear->swept[k] = linear->swept[--linear->swept_count];
    return BCAT_OK;
}

bcat_status bcat__linear_without(const bcat__linear *all, size_t input, bcat__arena *arena,
                                 bcat__linear *linear, bcat_error *err)
{
    const bcat__features *features = all->features;
    const bcat__apc_input *own = &features->inputs[input];
    if (!all->metric || (own->data.codes && own->data.codes == levels_of(all)))
        return bcat__linear_fit(features, input, arena, linear, err);
    *linear = *all;
    for (size_t k = 0; k < all->swept_count; k++)
        if (all->swept[k] == own)
            return omit_swept(linear, k, arena, err);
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
