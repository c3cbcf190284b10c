#include "apc/regression.h"

#include <math.h>

/* Terms and candidates each take a vector, of which a large table gets fewer. */
enum { DOUBLES_FOR_TERMS = 1 << 23, FEWEST_TERMS = 16, ROWS_PER_TERM = 8, FEWEST_ROWS = 40 };
enum { MOST_ROUNDS = 12, QUICK_ROUNDS = 2, SWEEPS = 10 };

/* Parents: how many in all, and how many features give lines, give curves, or meet the others. */
enum {
    MOST_PARENTS = 64,
    ROWS_PER_PARENT = 16,
    LINE_FEATURES = 32,
    CURVE_FEATURES = 4,
    PAIR_FEATURES = 3,
    NEAR_FEATURES = 8
};
enum { TERM_PARENTS = 10, LEVEL_PARENTS = 8 };

/* Chi-squared thresholds. The first term must stand out from some ten thousand candidates. A false
 * term is costly, since leaving a row out does not undo its part in the choice. */
constexpr double FIRST_THRESHOLD = 24;
constexpr double LATER_THRESHOLD = 16;

/* Shares of the threshold that suffice for the rough score of screening, and for the sandwich. */
constexpr double SCREENED_SHARE = 0.6;
constexpr double SANDWICH_SHARE = 0.7;

/* A round that explains less than this share of the residuals is the last. */
constexpr double WORTH_A_ROUND = 0.02;

/* A fit that passes chance by fewer standard deviations would match rows on noise, which makes the
 * result noisier. */
constexpr double BEYOND_CHANCE = 1.5;

/* A candidate is in the fit already if less than this share of it is left. */
constexpr double SPANNED = 1e-7;

/* Below this error the residuals are rounding. */
constexpr double EXACT_FIT = 1e-12;

static double observations(const bcat__regression *regression)
{
    return (double)regression->linear->features->subtable->apc.total / regression->copies;
}

bcat__regression *bcat__regression_new(const bcat__linear *linear, size_t input, double copies,
                                       bcat__arena *arena)
{
    const bcat__features *features = linear->features;
    size_t length = features->length, most = bcat__max(DOUBLES_FOR_TERMS / length, FEWEST_TERMS);
    size_t room = bcat__min(most, BCAT_MOST_ADDED),
           candidates = bcat__min(most, BCAT_MOST_CANDIDATES);
    bcat__regression *self = bcat__reserve(arena, 1, sizeof *self);
    if (!self)
        return nullptr;
    self->linear = linear;
    self->copies = copies;
    self->screen = bcat__screen_new(features, arena);
    self->added = 0;
    self->basis = bcat__reserve(arena, linear->count + room, sizeof(double *));
    self->leverage = bcat__take_copy(arena, linear->leverage, length, sizeof(double));
    self->vectors = bcat__reserve(arena, (room + candidates + 2) * length, sizeof(double));
    self->products =
        bcat__reserve(arena, (linear->count + room) * BCAT_MOST_CANDIDATES, sizeof(double));
    self->means = bcat__reserve(arena, linear->levels + 2 * linear->swept_levels, sizeof(double));
    if (arena->failed)
        return nullptr;
    size_t rows = (size_t)observations(self);
    self->room = rows < FEWEST_ROWS ? 0 : bcat__min(room, rows / ROWS_PER_TERM);
    self->screen->room = candidates;
    self->screen->scale = 1 / copies;
    for (size_t k = 0; k < linear->count; k++)
        self->basis[k] = linear->basis[k];
    features->kernels->combine(length, 0, nullptr, nullptr, copies, self->leverage);
    for (size_t column = 0; column < features->subtable->apc.width; column++)
        for (size_t k = features->first[column]; k < features->first[column + 1]; k++)
            if (column != input && !bcat__is_redundant(linear, column))
                self->screen->feature[self->screen->feature_count++] = &features->feature[k];
    return self;
}

/* The terms' vectors come first. Then there are two for a trial, and the candidates'. */
static double *vector_at(const bcat__regression *regression, size_t index)
{
    return regression->vectors + index * regression->linear->features->length;
}

/* Leaves the inner products of `count` vectors with the basis in `products`. */
static void project(bcat__regression *regression, size_t count, const double *const *vectors)
{
    const bcat__linear *linear = regression->linear;
    linear->features->kernels->dots(linear->features->length, linear->count + regression->added,
                                    regression->basis, count, vectors, regression->products);
    for (size_t k = 0; k < count; k++)
        bcat__omit_directions(linear, regression->products + k, count);
}

/* Of vectors whose levels have been subtracted. */
static void keep_residuals(bcat__regression *regression, size_t count, double *const *vectors)
{
    const bcat__features *features = regression->linear->features;
    size_t terms = regression->linear->count + regression->added;
    double *factors = regression->products + terms * count;
    project(regression, count, (const double *const *)vectors);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < terms; k++)
            factors[k] = -regression->products[k * count + i];
        features->kernels->combine(features->length, terms, regression->basis, factors, 1,
                                   vectors[i]);
    }
}

static double error_of(const bcat__regression *regression, const double *residuals,
                       const double *leverage)
{
    const bcat__features *features = regression->linear->features;
    return features->kernels->press(features->length, residuals, leverage, BCAT_LEVERAGE_CAP) /
           (double)features->subtable->apc.total;
}

static void measure_errors(const bcat__regression *regression, bcat__targets *targets)
{
    targets->first = 0;
    targets->used = targets->alternatives ? 1 : targets->count;
    for (size_t k = 0; k < targets->count; k++) {
        targets->error[k] = error_of(regression, targets->residuals[k], regression->leverage);
        if (targets->alternatives && targets->error[k] + EXACT_FIT < targets->error[targets->first])
            targets->first = k;
    }
}

double bcat__targets_error(const bcat__targets *targets)
{
    double sum = 0;
    for (size_t k = 0; k < targets->used; k++)
        sum += targets->error[targets->first + k];
    return sum / (double)targets->used;
}

void bcat__regress(bcat__regression *regression, bcat__targets *targets)
{
    const bcat__linear *linear = regression->linear;
    for (size_t k = 0; k < targets->count; k++)
        memcpy(targets->residuals[k], targets->y[k], linear->features->length * sizeof(double));
    for (size_t sweep = 0; sweep < (linear->swept_count ? SWEEPS : 1); sweep++) {
        for (size_t k = 0; k < targets->count; k++) {
            bcat__sweep_levels(linear, regression->means, targets->residuals[k]);
            bcat__subtract_levels(linear, regression->means, targets->residuals[k]);
        }
        keep_residuals(regression, targets->count, targets->residuals);
    }
    measure_errors(regression, targets);
}

typedef struct parent_list {
    const bcat__targets *targets;
    size_t count, room;
    bcat__parent parents[MOST_PARENTS];
} parent_list;

static void add_parent(parent_list *list, bcat__product term, size_t reach)
{
    const bcat__targets *targets = list->targets;
    for (size_t k = targets->first; k < targets->first + targets->used && list->count < list->room;
         k++)
        if (targets->error[k] > EXACT_FIT)
            list->parents[list->count++] = (bcat__parent){term, targets->residuals[k], reach};
}

static void add_factor(parent_list *list, bcat__factor factor, size_t reach)
{
    add_parent(list, (bcat__product){.count = 1, .factors = {factor}}, reach);
}

/* A step or a hinge fits as well facing the other way, but then makes another parent. */
static void add_terms(parent_list *list, const bcat__regression *regression)
{
    bool taken[BCAT_MOST_ADDED] = {};
    for (size_t end = list->count + TERM_PARENTS; list->count < bcat__min(end, list->room);) {
        const bcat__product *best = nullptr;
        for (size_t k = 0; k < regression->added; k++) {
            const bcat__product *term = &regression->terms[k];
            if (!taken[k] && term->count < BCAT_MOST_FACTORS &&
                (!best || term->score > best->score * (1 + 1e-9)))
                best = term;
        }
        if (!best)
            return;
        taken[best - regression->terms] = true;
        bcat__product term = *best;
        add_parent(list, term, NEAR_FEATURES);
        bcat__function *last = &term.factors[term.count - 1].function;
        if (*last == BCAT_STEP_UP || *last == BCAT_HINGE_UP) {
            *last = *last == BCAT_STEP_UP ? BCAT_STEP_DOWN : BCAT_HINGE_DOWN;
            add_parent(list, term, NEAR_FEATURES);
        }
    }
}

static void list_parents(const bcat__regression *regression, bool thorough, parent_list *list)
{
    const bcat__screen *screen = regression->screen;
    size_t groups = (size_t)observations(regression) / (ROWS_PER_PARENT * BCAT_SCREENED) + 1;
    list->room = bcat__min(groups * BCAT_SCREENED, thorough ? MOST_PARENTS : BCAT_SCREENED);
    list->room = bcat__max(list->room, list->targets->used);
    add_parent(list, (bcat__product){}, SIZE_MAX);
    if (thorough)
        add_terms(list, regression);
    for (size_t a = 0; thorough && screen->feature_count >= PAIR_FEATURES && a < PAIR_FEATURES;
         a++) {
        const bcat__feature *first = screen->feature[a],
                            *second = screen->feature[(a + 1) % PAIR_FEATURES];
        add_parent(list,
                   (bcat__product){2, {bcat__factor_of(first, 0), bcat__factor_of(second, 0)}, 0},
                   NEAR_FEATURES);
    }
    for (size_t i = 0;
         i < bcat__min(screen->feature_count, LINE_FEATURES) && screen->feature_count > 1; i++) {
        const bcat__feature *feature = screen->feature[i];
        for (size_t k = 0; k < bcat__max(1, bcat__min(feature->levels, LEVEL_PARENTS)); k++)
            add_factor(list, bcat__factor_of(feature, k),
                       feature->column == BCAT_NO_INPUT ? SIZE_MAX : bcat__max(i, NEAR_FEATURES));
    }
    for (size_t i = 0;
         i < bcat__min(screen->feature_count, CURVE_FEATURES) && screen->feature_count > 1; i++) {
        const bcat__feature *feature = screen->feature[i];
        if (feature->levels)
            continue;
        add_factor(list, (bcat__factor){feature, BCAT_COSINE, 2}, NEAR_FEATURES);
        add_factor(list, (bcat__factor){feature, BCAT_SINE, 2}, NEAR_FEATURES);
    }
}

/* What the fit leaves of each candidate: its squares, and its products with the residuals. */
typedef struct shortlist {
    size_t count;
    const double *vectors[BCAT_MOST_CANDIDATES];
    double squares[BCAT_MOST_CANDIDATES], least[BCAT_MOST_CANDIDATES];
    double products[BCAT_MOST_TARGETS * BCAT_MOST_CANDIDATES]; /* [target][candidate] */
} shortlist;

static void evaluate(bcat__regression *regression, const bcat__targets *targets, shortlist *list)
{
    const bcat__features *features = regression->linear->features;
    list->count = regression->screen->count;
    for (size_t c = 0; c < list->count; c++) {
        double *vector = vector_at(regression, regression->room + 2 + c);
        bcat__times_product(features, &regression->screen->candidates[c], features->roots, vector);
        list->least[c] = SPANNED * bcat__inner(features, vector, vector);
        bcat__subtract_levels(regression->linear, regression->means, vector);
        list->squares[c] = bcat__inner(features, vector, vector);
        list->vectors[c] = vector;
    }
    project(regression, list->count, list->vectors);
    for (size_t k = 0; k < regression->linear->count + regression->added; k++)
        for (size_t c = 0; c < list->count; c++)
            list->squares[c] -= pow(regression->products[k * list->count + c], 2);
    features->kernels->dots(features->length, targets->count,
                            (const double *const *)targets->residuals, list->count, list->vectors,
                            list->products);
}

/* The candidate with the greatest chi-squared, summed over the targets. */
static size_t best_candidate(const bcat__regression *regression, const bcat__targets *targets,
                             const shortlist *list, double *most)
{
    size_t best = 0;
    *most = 0;
    for (size_t c = 0; c < list->count; c++) {
        double gain = 0;
        for (size_t k = targets->first; k < targets->first + targets->used; k++)
            gain +=
                pow(list->products[k * list->count + c], 2) / fmax(targets->error[k], EXACT_FIT);
        if (list->squares[c] > list->least[c] && gain / list->squares[c] > *most * (1 + 1e-7)) {
            *most = gain / list->squares[c];
            best = c;
        }
    }
    *most /= regression->copies;
    return best;
}

/* Adds a candidate unless it only fits noise where the spread is large, as the sandwich estimate of
 * its variance shows. */
static bool try_term(bcat__regression *regression, bcat__targets *targets, shortlist *list,
                     size_t chosen, double threshold)
{
    const bcat__features *features = regression->linear->features;
    const bcat__column_kernels *kernels = features->kernels;
    const bcat_apc *apc = &features->subtable->apc;
    size_t length = features->length;
    double *vector = vector_at(regression, regression->added);
    double *leverage = vector_at(regression, regression->room), *trial = leverage + length;
    memcpy(vector, list->vectors[chosen], length * sizeof *vector);
    keep_residuals(regression, 1, &vector);
    kernels->combine(length, 0, nullptr, nullptr, 1 / sqrt(bcat__inner(features, vector, vector)),
                     vector);
    memcpy(leverage, regression->leverage, length * sizeof *leverage);
    for (size_t i = 0; i < apc->rows; i++)
        leverage[i] += regression->copies * vector[i] * vector[i] / (int32_t)apc->counts[i];

    double slopes[BCAT_MOST_TARGETS], overlaps[BCAT_MOST_CANDIDATES], robust = 0;
    for (size_t k = 0; k < targets->count; k++) {
        slopes[k] = -bcat__inner(features, vector, targets->residuals[k]);
        if (k < targets->first || k >= targets->first + targets->used)
            continue;
        kernels->combine(length, 2, (const double *[]){targets->residuals[k], vector},
                         (double[]){1, slopes[k]}, 0, trial);
        kernels->multiply(length, trial, BCAT_LINEAR, 0, vector, trial);
        bcat__unweight(features, trial);
        double variance =
            error_of(regression, trial, leverage) * (double)apc->total * regression->copies;
        robust += slopes[k] * slopes[k] / (variance + EXACT_FIT);
    }
    list->squares[chosen] = 0;
    if (robust < SANDWICH_SHARE * threshold)
        return false;

    memcpy(regression->leverage, leverage, length * sizeof *leverage);
    regression->basis[regression->linear->count + regression->added] = vector;
    kernels->dots(length, list->count, list->vectors, 1, (const double *[]){vector}, overlaps);
    for (size_t c = 0; c < list->count; c++)
        list->squares[c] -= overlaps[c] * overlaps[c];
    for (size_t k = 0; k < targets->count; k++) {
        kernels->combine(length, 1, (const double *[]){vector}, &slopes[k], 1,
                         targets->residuals[k]);
        for (size_t c = 0; c < list->count; c++)
            list->products[k * list->count + c] += slopes[k] * overlaps[c];
    }
    measure_errors(regression, targets);
    return true;
}

static double threshold_for(const bcat__regression *regression)
{
    return regression->added ? LATER_THRESHOLD : FIRST_THRESHOLD;
}

/* Returns the chi-squared of the terms that it adds. */
static double select_round(bcat__regression *regression, bcat__targets *targets, bool thorough)
{
    bcat__screen *screen = regression->screen;
    parent_list parents;
    parents.targets = targets;
    parents.count = 0;
    list_parents(regression, thorough, &parents);
    screen->least = SCREENED_SHARE * threshold_for(regression);
    bcat__screen_parents(screen, parents.count, parents.parents);
    shortlist list;
    evaluate(regression, targets, &list);
    double others = (double)targets->used - 1, sum = 0;
    while (regression->added < regression->room) {
        double threshold = threshold_for(regression), gain = 0;
        size_t best = best_candidate(regression, targets, &list, &gain);
        if (gain <= threshold + others + sqrt(2 * others * threshold))
            break;
        if (!try_term(regression, targets, &list, best, threshold))
            continue;
        bcat__product *term = &regression->terms[regression->added++];
        *term = screen->candidates[best];
        sum += term->score = gain;
        bcat__promote_features(screen, term);
    }
    return sum;
}

/* A feature matters if it explains the target, what is left of it, or the size of that: a factor of
 * a product may show in nothing else. */
static void rank_features(bcat__regression *regression, const bcat__targets *targets)
{
    const bcat__features *features = regression->linear->features;
    const double *residuals = targets->residuals[targets->first];
    double *sizes = vector_at(regression, regression->room);
    for (size_t i = 0; i < features->length; i++)
        sizes[i] = fabs(residuals[i]);
    bcat__standardise(features, sizes);
    const double *vectors[BCAT_SCREENED] = {sizes, targets->y[targets->first]};
    size_t count = 2;
    for (size_t k = 0; k < targets->used && count < BCAT_SCREENED; k++)
        vectors[count++] = targets->residuals[targets->first + k];
    bcat__rank_features(regression->screen, count, vectors);
}

bool bcat__may_add_terms(const bcat__regression *regression, const bcat__targets *targets)
{
    return regression->added < regression->room && bcat__targets_error(targets) > EXACT_FIT;
}

/* Leaving rows out costs a chi-squared of 2 for each term. Chance gives 1, with a variance of 2. */
bool bcat__is_explained(const bcat__regression *regression, const bcat__targets *targets, size_t k)
{
    const double *y = targets->y[k];
    double terms = (double)(bcat__linear_rank(regression->linear) + regression->added);
    double chi_squared = observations(regression) * (1 - targets->error[k]) + 2 * terms;
    return bcat__inner(regression->linear->features, y, y) > 0 &&
           chi_squared > terms + BEYOND_CHANCE * sqrt(2 * terms);
}

void bcat__select_terms(bcat__regression *regression, bcat__targets *targets, bool thorough)
{
    if (!bcat__may_add_terms(regression, targets))
        return;
    if (thorough && regression->screen->feature_count > PAIR_FEATURES)
        rank_features(regression, targets);
    for (size_t round = 0; round < (thorough ? MOST_ROUNDS : QUICK_ROUNDS); round++) {
        double gain = select_round(regression, targets, thorough);
        if (regression->added == regression->room ||
            gain <= WORTH_A_ROUND * observations(regression))
            break;
    }
}
