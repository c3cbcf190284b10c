#include "apc/matching.h"

#include "apc/indices.h"
#include "core/error.h"

#include <math.h>

/* Where the linear terms take more than this share of the rows, a fit that selects among them may
 * do better, and is tried too. */
constexpr double MANY_TERMS = 0.15;

/* In fewer rows than this, no curve in the spread or the skew could stand out from chance. */
enum { ROWS_FOR_CURVED_SHAPE = 150 };

/* Residuals are taken to be at least this large, so that rounding never sets the scale. */
constexpr double LEAST_SD = 1e-6;

/* The same for their sizes, as a share of the mean size. Where u takes two values at each v the
 * sizes hardly vary, and a trivial change in spread would otherwise part the rows. */
constexpr double LEAST_SIZE_SD = 0.3;

/* The scales of the tie-break, and of the arbitrary order within it. */
constexpr double TIE_BREAK_LENGTH = 0.7;
constexpr double ORDER_LENGTH = 0.05;

/* A column in no term counts as though it had this chi-squared. */
constexpr double PRIOR_GAIN = 50;

double bcat__copies(const bcat_apc *apc, const bcat__cells *cells)
{
    if (cells->sites * cells->sites <= apc->total)
        return 1;
    for (size_t site = 0; site < cells->sites; site++)
        if (cells->cell[cells->first[site]].u != cells->cell[cells->first[site + 1] - 1].u)
            return 1;
    return (double)apc->total / (double)cells->sites;
}

typedef struct matching_fit {
    const bcat__features *features;
    size_t input;
    const bcat__cells *cells;
    size_t nearest;
    bcat__arena *arena, scratch;
    bcat__matching *matching;
} matching_fit;

static void reserve_targets(matching_fit *fit, size_t count, bcat__targets *targets)
{
    size_t length = fit->features->length;
    double *vectors = bcat__reserve(&fit->scratch, 2 * count * length, sizeof *vectors);
    *targets = (bcat__targets){.count = vectors ? count : 0};
    for (size_t k = 0; k < targets->count; k++) {
        targets->y[k] = vectors + 2 * k * length;
        targets->residuals[k] = targets->y[k] + length;
    }
}

/* A number is taken as it is or by its normal scores, whichever fits better. Text has a target for
 * each level, or for each set of levels if they are many. */
static void set_centre_targets(matching_fit *fit, bcat__targets *targets)
{
    const bcat__features *features = fit->features;
    const bcat__feature *own = &features->feature[features->first[fit->input]];
    size_t scales = features->first[fit->input + 1] - features->first[fit->input];
    size_t sets = own->levels > 2 ? bcat__min(own->levels, BCAT_MOST_TARGETS) : 0;
    const uint32_t *codes = features->inputs[fit->input].data.codes;
    reserve_targets(fit, sets ? sets : scales, targets);
    targets->alternatives = sets == 0;
    for (size_t k = 0; k < targets->count; k++) {
        double *y = targets->y[k];
        features->kernels->multiply(features->length, features->roots, BCAT_LINEAR, 0,
                                    own[sets ? 0 : k].values, y);
        for (size_t i = 0; sets && i < features->subtable->apc.rows; i++)
            y[i] = codes[i] % BCAT_MOST_TARGETS == k ? features->roots[i] : 0;
        bcat__standardise(features, y);
    }
}

static double capped(double leverage)
{
    return leverage < BCAT_LEVERAGE_CAP ? leverage : BCAT_LEVERAGE_CAP;
}

/* The size of a residual shows the spread, and its sign the skew. Returns the least sd of the
 * sizes, once they are standardised. */
static double set_shape_targets(matching_fit *fit, const bcat__regression *regression,
                                const double *residuals, bcat__targets *targets)
{
    const bcat__features *features = fit->features;
    reserve_targets(fit, 2, targets);
    for (size_t i = 0; targets->count && i < features->length; i++) {
        targets->y[0][i] = fabs(residuals[i]) / sqrt(1 - capped(regression->leverage[i]));
        targets->y[1][i] = residuals[i] > LEAST_SD * features->roots[i] ? features->roots[i] : 0;
    }
    if (!targets->count)
        return 0;
    double rows = (double)features->subtable->apc.total, *sizes = targets->y[0];
    double mean = bcat__inner(features, sizes, features->roots) / rows;
    double variance = bcat__inner(features, sizes, sizes) / rows - mean * mean;
    for (size_t k = 0; k < targets->count; k++)
        bcat__standardise(features, targets->y[k]);
    return LEAST_SIZE_SD * mean / sqrt(fmax(variance, DBL_EPSILON * mean * mean));
}

/* As an end a row has its fitted value. As a start it has the value fitted without it, which its
 * own u cannot pull. The fit's noise then adds to a partner's u just what it takes from its
 * residual. A site that supplies its own partners stays where it is. */
static void add_score(matching_fit *fit, const bcat__regression *regression,
                      const bcat__targets *targets, size_t k, double least_sd)
{
    if (!bcat__is_explained(regression, targets, k))
        return;
    const bcat__features *features = fit->features;
    const bcat__cells *cells = fit->cells;
    size_t rows = features->subtable->apc.rows;
    double *ends = bcat__reserve(fit->arena, 2 * rows, sizeof *ends), *starts = ends + rows;
    if (!ends)
        return;
    const double *y = targets->y[k], *residuals = targets->residuals[k];
    for (size_t i = 0; i < rows; i++)
        ends[i] = (y[i] - residuals[i]) / features->roots[i];
    for (size_t site = 0; site < cells->sites; site++) {
        size_t row = bcat__site_row(cells, site), count = 0;
        double sum = 0, leverage = capped(regression->leverage[row]);
        for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
            sum += residuals[cells->cell[i].row] * features->roots[cells->cell[i].row];
            count += cells->cell[i].count;
        }
        starts[row] =
            ends[row] -
            (count > fit->nearest ? 0 : sum * leverage / ((1 - leverage) * (double)count));
    }
    bcat__matching *matching = fit->matching;
    matching->ends[matching->dimension] = ends;
    matching->starts[matching->dimension] = starts;
    matching->scales[matching->dimension++] = 1 / fmax(sqrt(targets->error[k]), least_sd);
}

/* Multiples of the golden ratio, less their whole parts. */
static double scattered(size_t index)
{
    return (double)(uint32_t)(index * 2654435769U) * 0x1p-32;
}

static void add_coordinate(bcat__matching *matching, const double *values, double scale)
{
    matching->ends[matching->dimension] = matching->starts[matching->dimension] = values;
    matching->scales[matching->dimension++] = scale;
}

/* One more coordinate parts the rows that the scores cannot, so that ties stay few. It is an
 * arbitrary mixture of the numbers of v, in which rows that nearly tie stay together, and counts
 * for less as they are more. A little of an arbitrary order of the sites does the rest. */
static void add_tie_break(matching_fit *fit, const bcat__linear *linear)
{
    const bcat__features *features = fit->features;
    size_t width = features->subtable->apc.width, count = 0, texts = 0;
    const double **columns = bcat__reserve(&fit->scratch, width, sizeof *columns);
    double *weights = bcat__reserve(&fit->scratch, width, sizeof *weights);
    double *values = bcat__reserve(fit->arena, features->length, sizeof *values);
    if (!columns || !weights || !values)
        return;
    for (size_t column = 0; column < width; column++) {
        const bcat__apc_input *input = &features->inputs[column];
        if (column == fit->input || bcat__is_redundant(linear, column))
            continue;
        texts += input->data.codes != nullptr;
        if (input->data.numbers)
            columns[count++] = input->data.numbers;
    }
    double length =
        TIE_BREAK_LENGTH / (fit->matching->dimension ? (double)bcat__max(count + texts, 1) : 1);
    for (size_t k = 0; k < count; k++)
        weights[k] = length * (k % 2 ? -1 : 1) * (1 - scattered(k) / 2) / sqrt((double)count);
    features->kernels->combine(features->length, count, columns, weights, 0, values);
    for (size_t site = 0; site < fit->cells->sites; site++)
        values[bcat__site_row(fit->cells, site)] +=
            (texts ? length : ORDER_LENGTH) * scattered(site);
    add_coordinate(fit->matching, values, 1);
    fit->matching->scores = fit->matching->dimension;
}

static const bcat__feature *last_of_column(const bcat__features *features,
                                           const bcat__feature *feature)
{
    return feature->column == BCAT_NO_INPUT
               ? feature
               : &features->feature[features->first[feature->column + 1] - 1];
}

/* Where the fit found terms, what it missed is likely to lie in the same columns. Each column is
 * taken by its normal scores if it has them, and each level is one unit from the next. */
static void add_columns(matching_fit *fit, const bcat__regression *regression)
{
    const bcat__features *features = fit->features;
    const bcat__screen *screen = regression->screen;
    const bcat__feature *chosen[BCAT_COORDINATES_OF_V];
    size_t count = 0;
    double gains[BCAT_COORDINATES_OF_V] = {}, most = 0;
    for (size_t i = 0; i < screen->feature_count && count < BCAT_COORDINATES_OF_V; i++) {
        size_t at = 0;
        for (chosen[count] = last_of_column(features, screen->feature[i]);
             chosen[at] != chosen[count];)
            at++;
        count += at == count;
    }
    for (size_t k = 0; k < count; k++) {
        for (const bcat__product *term = regression->terms;
             term < regression->terms + regression->added; term++)
            for (size_t i = 0; i < term->count; i++)
                gains[k] += last_of_column(features, term->factors[i].feature) == chosen[k]
                                ? term->score
                                : 0;
        most = fmax(most, gains[k]);
    }
    for (size_t k = 0; k < count; k++)
        add_coordinate(fit->matching, chosen[k]->values,
                       sqrt((gains[k] + PRIOR_GAIN) / (most + PRIOR_GAIN)));
}

static bcat_status fit_centre(matching_fit *fit, const bcat__linear *linear, bcat__targets *targets,
                              bcat__regression **regression, bcat_error *err)
{
    set_centre_targets(fit, targets);
    *regression = bcat__regression_new(linear, fit->input, fit->matching->copies, &fit->scratch);
    if (fit->scratch.failed)
        return bcat__out_of_memory(err);
    bcat__regress(*regression, targets);
    bcat__add_indices(*regression, targets, fit->cells->values == 2, fit->arena);
    bcat__select_terms(*regression, targets, true);
    return BCAT_OK;
}

static void keep_centre(matching_fit *fit, const bcat__targets *targets)
{
    const bcat__features *features = fit->features;
    size_t rows = features->subtable->apc.rows;
    double *y = bcat__reserve(fit->arena, 2 * rows, sizeof *y);
    if (!y)
        return;
    for (size_t i = 0; i < rows; i++) {
        y[i] = targets->y[targets->first][i] / features->roots[i];
        y[rows + i] = targets->residuals[targets->first][i] / features->roots[i];
    }
    fit->matching->y = y;
    fit->matching->residuals = y + rows;
}

static bcat_status fit_scores(matching_fit *fit, const bcat__linear *all, bcat_error *err)
{
    bcat__linear linear, constant;
    bcat__targets centre, other;
    bcat__regression *regression = nullptr, *sparse = nullptr;
    BCAT_TRY(bcat__linear_without(all, fit->input, &fit->scratch, &linear, err));
    BCAT_TRY(fit_centre(fit, &linear, &centre, &regression, err));
    double observations = (double)fit->features->subtable->apc.total / fit->matching->copies;
    if (linear.metric && (double)bcat__linear_rank(&linear) > MANY_TERMS * observations) {
        BCAT_TRY(bcat__linear_constant(fit->features, &fit->scratch, &constant, err));
        BCAT_TRY(fit_centre(fit, &constant, &other, &sparse, err));
        if (2 * (double)bcat__linear_rank(&linear) > observations ||
            bcat__targets_error(&other) < bcat__targets_error(&centre)) {
            regression = sparse;
            centre = other;
        }
    }
    for (size_t k = 0; k < centre.used; k++)
        add_score(fit, regression, &centre, centre.first + k, LEAST_SD);
    if (centre.alternatives)
        keep_centre(fit, &centre);
    fit->matching->unfitted =
        !regression->linear->metric && centre.error[centre.first] > LEAST_SD * LEAST_SD &&
        bcat__levels_explain(regression->linear, fit->input, fit->matching->copies,
                             centre.residuals[centre.first], &fit->scratch);

    if (centre.alternatives && fit->cells->values > 2 &&
        centre.error[centre.first] > LEAST_SD * LEAST_SD) {
        double least = set_shape_targets(fit, regression, centre.residuals[centre.first], &other);
        if (fit->scratch.failed)
            return bcat__out_of_memory(err);
        bcat__regress(regression, &other);
        if (observations >= ROWS_FOR_CURVED_SHAPE)
            bcat__select_terms(regression, &other, false);
        for (size_t k = 0; k < other.count; k++)
            add_score(fit, regression, &other, k, k ? LEAST_SD : least);
    }
    fit->matching->curved = regression->added > 0;
    add_tie_break(fit, &linear);
    add_columns(fit, regression);
    return BCAT_OK;
}

static bool needs_other_sites(const bcat__cells *cells, size_t nearest)
{
    for (size_t site = 0; site < cells->sites && cells->sites > 1; site++)
        if (bcat__site(cells, site).count <= nearest)
            return true;
    return false;
}

bcat_status bcat__matching_fit(const bcat__linear *all, size_t input, const bcat__cells *cells,
                               size_t nearest, bcat__arena *arena, bcat__matching *matching,
                               bcat_error *err)
{
    const bcat__features *features = all->features;
    *matching = (bcat__matching){.copies = bcat__copies(&features->subtable->apc, cells)};
    matching_fit fit = {features, input, cells, nearest, arena, .matching = matching};
    bcat_status status = BCAT_OK;
    if (features->inputs[input].kind != BCAT_APC_CONSTANT && needs_other_sites(cells, nearest))
        status = fit_scores(&fit, all, err);
    else
        add_tie_break(&fit, all);
    if (status == BCAT_OK && (arena->failed || fit.scratch.failed))
        status = bcat__out_of_memory(err);
    bcat__arena_release(&fit.scratch);
    return status;
}
