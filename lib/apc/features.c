#include "apc/features.h"

#include "core/error.h"
#include "core/sort.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

/* The bins cover 3.2 sd each way. They are shifted off the round numbers, on which discrete columns
 * fall, so that rounding never decides a value's bin or its side of a step. */
constexpr double BIN_WIDTH = BCAT_STEP_SPACING / BCAT_BINS_PER_STEP;
constexpr double BIN_SHIFT = 0.00371;

/* Normal scores are worth a feature beyond either of these moments. */
constexpr double SKEWED = 0.53;
constexpr double HEAVY_TAILED = 4.7;

const uint8_t bcat__family_starts[] = {
    0, 1, BCAT_FIRST_STEP, BCAT_FIRST_HINGE, BCAT_FIRST_WAVE, BCAT_BINS};

static const double FREQUENCIES[(BCAT_BINS - BCAT_FIRST_WAVE) / 2] = {
    0.75, 1.25, 1.75, 2.25, 3, 3.75, 4.5, 5.25, 6, 6.75, 7.5, 8.25, 9, 10, 11, 12};

static bcat__factor dictionary_entry(const bcat__feature *feature, size_t index)
{
    if (index < BCAT_FIRST_STEP)
        return (bcat__factor){feature, index ? BCAT_SQUARE : BCAT_LINEAR, 0};
    if (index < BCAT_FIRST_HINGE) {
        double steps = (double)(index - BCAT_FIRST_STEP) - (BCAT_STEPS - 1) / 2.0;
        return (bcat__factor){feature, BCAT_STEP_UP, steps * BCAT_STEP_SPACING + BIN_SHIFT};
    }
    if (index < BCAT_FIRST_WAVE) {
        double steps = (double)(index - BCAT_FIRST_HINGE) - (BCAT_HINGES - 1) / 2.0;
        return (bcat__factor){feature, BCAT_HINGE_UP, steps * BCAT_BINS_PER_HINGE * BIN_WIDTH};
    }
    index -= BCAT_FIRST_WAVE;
    return (bcat__factor){feature, index % 2 ? BCAT_SINE : BCAT_COSINE, FREQUENCIES[index / 2]};
}

bcat__factor bcat__factor_of(const bcat__feature *feature, size_t index)
{
    return feature->levels ? (bcat__factor){feature, BCAT_EQUAL, (double)index}
                           : dictionary_entry(feature, index);
}

/* Without the shift, which is too small to matter to a score. */
static const double *tabulate_dictionary(const bcat__column_kernels *kernels, bcat__arena *arena)
{
    double *table = bcat__reserve(arena, BCAT_BINS * BCAT_BINS, sizeof *table);
    double centres[BCAT_BINS], ones[BCAT_BINS];
    for (size_t b = 0; b < BCAT_BINS; b++) {
        centres[b] = ((double)b - (BCAT_BINS - 1) / 2.0) * BIN_WIDTH;
        ones[b] = 1;
    }
    for (size_t k = 0; table && k < BCAT_BINS; k++) {
        bcat__factor entry = dictionary_entry(nullptr, k);
        kernels->multiply(BCAT_BINS, ones, entry.function, entry.parameter, centres,
                          table + k * BCAT_BINS);
    }
    return table;
}

void bcat__standardise(const bcat__features *features, double *vector)
{
    double total = (double)features->subtable->apc.total;
    double shift = -bcat__inner(features, vector, features->roots) / total;
    features->kernels->combine(features->length, 1, &features->roots, &shift, 1, vector);
    double variance = bcat__inner(features, vector, vector) / total;
    double scale = variance > 1e-24 * shift * shift && variance > 0 ? 1 / sqrt(variance) : 0;
    features->kernels->combine(features->length, 0, nullptr, nullptr, scale, vector);
}

void bcat__unweight(const bcat__features *features, double *vector)
{
    const bcat_apc *apc = &features->subtable->apc;
    for (size_t i = 0; apc->total > apc->rows && i < apc->rows; i++)
        vector[i] /= features->roots[i];
}

/* Of equal scores the earlier function wins, by more than rounding. */
static double scale_for(size_t index, double variance)
{
    return (1 - 1e-6 * (double)index) / variance;
}

/* A function is scored by what a constant and a line leave of it. */
static void prepare_scores(const bcat__features *features, const double *shares,
                           bcat__feature *feature)
{
    bcat__score_terms *terms = &feature->terms;
    if (feature->levels) {
        for (size_t k = 0; k < BCAT_BINS - 1 && k < feature->levels; k++) {
            terms->mean[k] = shares[k];
            terms->scale[k] = scale_for(k, shares[k] * (1 - shares[k]));
        }
        return;
    }
    double moments[BCAT_BINS], weighted[BCAT_BINS], centre = 0, spread = 0;
    const double *function = features->dictionary;
    features->kernels->multiply(BCAT_BINS, shares, BCAT_LINEAR, 0, function, moments);
    for (size_t k = 0; k < BCAT_BINS; k++, function += BCAT_BINS) {
        features->kernels->multiply(BCAT_BINS, shares, BCAT_LINEAR, 0, function, weighted);
        double mean = features->math->dot(BCAT_BINS, shares, function);
        double variance = features->math->dot(BCAT_BINS, weighted, function) - mean * mean;
        if (k == 0) {
            centre = mean;
            spread = variance > 1e-9 ? variance : INFINITY;
        }
        double covariance =
            k ? features->math->dot(BCAT_BINS, moments, function) - mean * centre : 0;
        terms->slope[k] = covariance / spread;
        terms->mean[k] = mean - terms->slope[k] * centre;
        variance -= covariance * terms->slope[k];
        terms->scale[k] = variance > 1e-9 ? scale_for(k, variance) : 0;
    }
}

bool bcat__feature_set(const bcat__features *features, size_t column, size_t levels,
                       const double *values, bcat__feature *feature, bcat__arena *arena)
{
    const bcat_apc *apc = &features->subtable->apc;
    uint8_t *bins = bcat__take(arena, features->length, 1);
    if (!bins)
        return false;
    double shares[BCAT_BINS] = {};
    double scale = levels ? 1 : 1 / BIN_WIDTH,
           shift = levels ? 0 : BCAT_BINS / 2.0 - BIN_SHIFT * scale;
    for (size_t i = 0; i < apc->rows; i++) {
        double bin = values[i] * scale + shift;
        bin = bin > 0 ? bin : 0;
        bins[i] = (uint8_t)(bin < BCAT_BINS - 1 ? bin : BCAT_BINS - 1);
        shares[bins[i]] += apc->counts[i];
    }
    features->kernels->combine(BCAT_BINS, 0, nullptr, nullptr, 1 / (double)apc->total, shares);
    *feature = (bcat__feature){.column = column, .levels = levels, .values = values, .bins = bins};
    prepare_scores(features, shares, feature);
    return true;
}

static void add_feature(bcat__features *features, size_t column, size_t levels,
                        const double *values, bcat__arena *arena)
{
    size_t *end = &features->first[column + 1];
    *end += bcat__feature_set(features, column, levels, values, &features->feature[*end], arena);
}

/* `values` arrives multiplied by the roots. False if they are constant. */
static bool standardise_values(const bcat__features *features, double *values)
{
    bcat__standardise(features, values);
    bcat__unweight(features, values);
    return bcat__inner(features, values, values) > 0;
}

static bool is_far_from_normal(const bcat_apc *apc, const double *values)
{
    double third = 0, fourth = 0;
    for (size_t i = 0; i < apc->rows; i++) {
        double cube = apc->counts[i] * values[i] * values[i] * values[i];
        third += cube;
        fourth += cube * values[i];
    }
    return fabs(third) > SKEWED * (double)apc->total || fourth > HEAVY_TAILED * (double)apc->total;
}

static bcat_status add_normal_scores(bcat__features *features, size_t column, bcat__arena *arena,
                                     bcat_error *err)
{
    const bcat_apc *apc = &features->subtable->apc;
    const double *x = apc->inputs[column].data.numbers;
    double *scores = bcat__doubles(arena, features->length), passed = 0;
    uint32_t *order = bcat__reserve(arena, apc->rows, sizeof *order);
    if (arena->failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__order(apc->rows, x, order, err));
    size_t distinct = 0;
    for (size_t from = 0, to = 0; from < apc->rows; distinct++) {
        double tied = 0;
        for (; to < apc->rows && x[order[to]] == x[order[from]]; to++)
            tied += apc->counts[order[to]];
        double score = gsl_cdf_ugaussian_Pinv((passed + tied / 2) / (double)apc->total);
        for (passed += tied; from < to; from++)
            scores[order[from]] = score * features->roots[order[from]];
    }
    if (distinct > 2 && standardise_values(features, scores))
        add_feature(features, column, 0, scores, arena);
    return BCAT_OK;
}

static bcat_status add_number(bcat__features *features, size_t column, double *values,
                              bcat__arena *arena, bcat_error *err)
{
    const bcat_apc *apc = &features->subtable->apc;
    const bcat__apc_input *input = &apc->inputs[column];
    double scale = bcat__safe_scale(input), origin = input->low * scale;
    for (size_t i = 0; i < apc->rows; i++)
        values[i] = (input->data.numbers[i] * scale - origin) * features->roots[i];
    if (!standardise_values(features, values))
        return BCAT_OK;
    features->inputs[column] =
        (bcat__apc_input){{.numbers = values}, BCAT_APC_NUMBER, .low = -1, .high = 1};
    add_feature(features, column, 0, values, arena);
    return is_far_from_normal(apc, values) ? add_normal_scores(features, column, arena, err)
                                           : BCAT_OK;
}

static bcat_status add_text(bcat__features *features, size_t column, double *values,
                            bcat__arena *arena, bcat_error *err)
{
    const bcat_apc *apc = &features->subtable->apc;
    const uint32_t *codes = apc->inputs[column].data.codes;
    size_t count = (size_t)apc->inputs[column].high + 1;
    double *keys = bcat__doubles(arena, count);
    uint32_t *order = bcat__reserve(arena, 2 * count + apc->rows, sizeof *order);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < apc->rows; i++)
        keys[codes[i]] -= apc->counts[i];
    BCAT_TRY(bcat__order(count, keys, order, err));
    uint32_t *rank = order + count, *pooled = rank + count, shared = 0, last = 0;
    for (size_t k = 0; k < count; k++) {
        rank[order[k]] = shared;
        shared += keys[order[k]] < -1;
    }
    for (size_t i = 0; i < apc->rows; i++) {
        values[i] = pooled[i] = rank[codes[i]];
        last = pooled[i] > last ? pooled[i] : last;
    }
    if (last > 0) {
        features->inputs[column] =
            (bcat__apc_input){{.codes = pooled}, BCAT_APC_UNORDERED, .high = last};
        add_feature(features, column, last + 1, values, arena);
    }
    return BCAT_OK;
}

bcat_status bcat__features_build(const bcat__subtable *subtable, bcat__arena *arena,
                                 bcat__features *features, bcat_error *err)
{
    const bcat_apc *apc = &subtable->apc;
    size_t length = bcat__padded(apc->rows);
    double *roots = bcat__doubles(arena, length);
    *features =
        (bcat__features){.subtable = subtable,
                         .kernels = bcat__column_kernels_for(apc->isa),
                         .math = bcat__math_kernels_for(apc->isa),
                         .length = length,
                         .roots = roots,
                         .feature = bcat__reserve(arena, 2 * apc->width, sizeof(bcat__feature)),
                         .first = bcat__take(arena, apc->width + 1, sizeof(size_t)),
                         .inputs = bcat__take(arena, apc->width, sizeof(bcat__apc_input))};
    features->dictionary = tabulate_dictionary(features->kernels, arena);
    double *values = bcat__doubles(arena, apc->width * length);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < apc->rows; i++)
        roots[i] = sqrt(apc->counts[i]);
    for (size_t column = 0; column < apc->width; column++, values += length) {
        features->first[column + 1] = features->first[column];
        BCAT_TRY((apc->inputs[column].data.numbers ? add_number : add_text)(features, column,
                                                                            values, arena, err));
    }
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}
