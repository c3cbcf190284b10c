#include "apc/indices.h"

#include <math.h>

/* Of the power method: enough to tell whether there is a direction, and then to find it. */
enum { TRIAL_STEPS = 3, MOST_STEPS = 12 };

/* With more terms, which are then mostly levels, it costs more than all the rest of the fit. */
enum { MOST_TERMS = 200 };

/* An index that one column explains this well adds nothing to that column. */
constexpr double SAME_AS_A_COLUMN = 0.9;

/* Chance alone gives the best direction a chi-squared of about twice the terms. */
static double curvature_threshold(size_t terms)
{
    return 25 + 3 * (double)terms;
}

/* `values` arrives multiplied by the roots. */
static void add_index(bcat__regression *regression, double *values, bcat__arena *arena)
{
    const bcat__features *features = regression->linear->features;
    bcat__screen *screen = regression->screen;
    bcat__standardise(features, values);
    features->kernels->multiply(features->length, values, BCAT_LINEAR, 0, features->roots,
                                screen->vectors);
    for (size_t i = 0; i < screen->feature_count; i++) {
        double correlation = bcat__inner(features, screen->vectors, screen->feature[i]->values) /
                             (double)features->subtable->apc.total;
        if (!screen->feature[i]->levels && correlation * correlation > SAME_AS_A_COLUMN)
            return;
    }
    bcat__unweight(features, values);
    bcat__feature *feature = bcat__reserve(arena, 1, sizeof *feature);
    if (feature && bcat__feature_set(features, BCAT_NO_INPUT, 0, values, feature, arena))
        screen->feature[screen->feature_count++] = feature;
}

/* The chi-squared of the square of `index`, as a term. `square` is scratch. */
static double curvature(const bcat__regression *regression, const double *residuals,
                        const double *index, double *square)
{
    const bcat__features *features = regression->linear->features;
    features->kernels->multiply(features->length, index, BCAT_LINEAR, 0, index, square);
    bcat__unweight(features, square);
    bcat__standardise(features, square);
    double product = bcat__inner(features, square, residuals);
    return product * product / (bcat__inner(features, residuals, residuals) * regression->copies);
}

/* The leading eigenvector of the residuals' second moments in the linear basis. False if it is no
 * more than chance. */
static bool find_curved_index(bcat__regression *regression, const double *residuals, double *index)
{
    const bcat__linear *linear = regression->linear;
    const bcat__features *features = linear->features;
    const bcat__column_kernels *kernels = features->kernels;
    size_t length = features->length;
    double *plain = regression->screen->vectors, *product = plain + length,
           *direction = regression->products;
    memcpy(plain, residuals, length * sizeof *plain);
    bcat__unweight(features, plain);
    /* A start that no choice of basis changes. */
    kernels->multiply(length, residuals, BCAT_SQUARE, 0, plain, product);
    for (size_t step = 0; step <= MOST_STEPS; step++) {
        kernels->dots(length, linear->count, linear->basis, 1, (const double *[]){product},
                      direction);
        bcat__omit_directions(linear, direction, 1);
        double squares = features->math->dot(linear->count, direction, direction);
        if (!(squares > 1e-20))
            return false;
        for (size_t k = 0; k < linear->count; k++)
            direction[k] *= sqrt((double)features->subtable->apc.total / squares);
        kernels->combine(length, linear->count, linear->basis, direction, 0, index);
        double threshold = curvature_threshold(linear->count - linear->omitted);
        if (step == TRIAL_STEPS && curvature(regression, residuals, index, product) < threshold)
            return false;
        kernels->multiply(length, index, BCAT_LINEAR, 0, plain, product);
    }
    return true;
}

void bcat__add_indices(bcat__regression *regression, const bcat__targets *targets, bool two_values,
                       bcat__arena *arena)
{
    const bcat__linear *linear = regression->linear;
    const bcat__features *features = linear->features;
    if (!targets->alternatives || linear->count - linear->omitted < 2 ||
        !bcat__may_add_terms(regression, targets))
        return;
    double *fitted = bcat__reserve(arena, 2 * features->length, sizeof *fitted);
    if (!fitted)
        return;
    const double *residuals = targets->residuals[targets->first];
    features->kernels->combine(features->length, 2,
                               (const double *[]){targets->y[targets->first], residuals},
                               (double[]){1, -1}, 0, fitted);
    if (bcat__is_explained(regression, targets, targets->first) && !two_values)
        add_index(regression, fitted, arena);
    if (linear->count <= MOST_TERMS &&
        find_curved_index(regression, residuals, fitted + features->length))
        add_index(regression, fitted + features->length, arena);
}
