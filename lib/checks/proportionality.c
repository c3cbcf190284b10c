#include "checks/proportionality.h"

#include "core/error.h"
#include "core/linalg.h"
#include "core/sort.h"
#include "core/special.h"
#include "models/observe.h"
#include "models/sandwich.h"

enum {
    BINS = 48,
    BATCH = 64,
    MOST_ROWS = 25000,
    MOST_TERMS = 256,
    MOST_STRATA = 64,
    FEWEST_EVENTS = 10
};

/* Sums over the rows of a bin and stratum, of expected events and of residuals. */
typedef struct bin_sums {
    double expected, residual;
} bin_sums;

typedef struct drift_test {
    const bcat__spec *spec;
    bcat__posterior centre;
    bcat_dataset *data;
    bcat__pieces bins;
    double shares[BINS]; /* That have left by the middle of each bin. */
    size_t terms, strata;
    bin_sums *sums;      /* [stratum][bin] */
    double *moments;     /* [stratum][bin][term]: expected events times the term. */
    double *scores;      /* [2][term]: of the effects, and of their drifts. */
    double *information; /* [3][term][term]: weighted by the share's powers. */
    double *values;      /* One row's terms. */
    bcat__lanes lanes;
    double *shared;
    double events;

    double *loadings; /* [term][term]: of each drift's score on the effects', whitened. */
    double *variance; /* [term][term]: of the drifts' scores, given the effects'. */
    double *subject;  /* [2][term]: the scores of one. */
} drift_test;

/* A row's expected events in each bin, and how many it had in one of them. */
typedef struct binned_row {
    size_t row, stratum;
    const double *expected; /* [bin][BATCH] */
    size_t event_bin;
    double event;
} binned_row;

typedef void row_fn(drift_test *t, const binned_row *r);

static bcat_status cut_bins(drift_test *t, bcat__arena *arena, bool *enough, bcat_error *err)
{
    const bcat_dataset *data = t->data;
    double *ends = bcat__doubles(arena, data->rows), breaks[BINS];
    size_t events = 0, count = 0;
    for (size_t row = 0; ends && row < data->rows; row++) {
        if (data->outcome[row] != BCAT_EVENT)
            continue;
        ends[events++] = bcat__observe_row(&t->spec->clock, data, row).upper;
        t->events += data->count[row];
    }
    bcat__sort(events, ends);
    size_t wanted = bcat__min((size_t)fmin(t->events / 3, BINS - 1), events);
    for (size_t bin = 1; bin <= wanted; bin++)
        if (ends[bin * events / wanted - 1] > (count ? breaks[count - 1] : 0))
            breaks[count++] = ends[bin * events / wanted - 1];
    *enough = t->events >= FEWEST_EVENTS + (double)t->terms && count > 1;
    bcat__piece_totals totals;
    BCAT_TRY(bcat__pieces_from_breaks(count, breaks, arena, &t->bins, err));
    BCAT_TRY(bcat__total_by_piece(&t->spec->clock, data, &t->bins, arena, &totals, err));
    double hazard = 0;
    for (size_t bin = 0; bin < count; bin++) {
        double width = t->bins.edges[bin + 1] - fmax(t->bins.edges[bin], t->spec->family.onset);
        double own =
            totals.exposure[bin] > 0 ? totals.events[bin] / totals.exposure[bin] * width : 0;
        t->shares[bin] = t->spec->recurs ? hazard + own / 2 : -expm1(-hazard - own / 2);
        hazard += own;
    }
    return BCAT_OK;
}

static void add_row(drift_test *t, const binned_row *r)
{
    const bcat__spec *spec = t->spec;
    double weight = t->data->weight[r->row], weights[3] = {}, residuals[2] = {};
    for (size_t bin = 0; bin + 1 < t->bins.count; bin++) {
        double own = weight * r->expected[bin * BATCH], share = t->shares[bin];
        double residual = (bin == r->event_bin ? weight * r->event : 0) - own;
        if (own == 0 && residual == 0)
            continue;
        size_t cell = r->stratum * BINS + bin;
        t->sums[cell].expected += own;
        t->sums[cell].residual += residual;
        spec->lanes->add_scaled(t->terms, own, t->values, t->moments + cell * t->terms);
        weights[0] += own, weights[1] += own * share, weights[2] += own * share * share;
        residuals[0] += residual, residuals[1] += residual * share;
    }
    for (size_t power = 0; power < 3; power++) {
        if (power < 2)
            spec->lanes->add_scaled(t->terms, residuals[power], t->values,
                                    t->scores + power * t->terms);
        for (size_t j = 0; j < t->terms; j++)
            spec->lanes->add_scaled(j + 1, weights[power] * t->values[j], t->values,
                                    t->information + (power * t->terms + j) * t->terms);
    }
}

/* Takes out of the drifts' scores what the effects' explain. `scores` is [2][term]. */
static void project(const drift_test *t, double *scores)
{
    bcat__forward_solve(t->terms, t->information, t->terms, scores);
    for (size_t j = 0; j < t->terms; j++)
        scores[t->terms + j] -= t->spec->math->dot(t->terms, t->loadings + j * t->terms, scores);
}

/* Sums the variance from each subject's own scores. A subject's rows come together. */
static void add_to_sandwich(drift_test *t, const binned_row *r)
{
    const bcat_dataset *data = t->data;
    const bcat__curve_kernels *lanes = t->spec->lanes;
    double weight = data->weight[r->row] / sqrt(data->count[r->row]);
    for (size_t bin = 0; bin + 1 < t->bins.count; bin++) {
        size_t cell = r->stratum * BINS + bin;
        const bin_sums *sums = &t->sums[cell];
        if (!(sums->expected > 0))
            continue;
        double residual =
            weight * ((bin == r->event_bin ? r->event : 0) -
                      r->expected[bin * BATCH] * (1 + sums->residual / sums->expected));
        for (size_t power = 0; power < 2 && residual != 0; power++, residual *= t->shares[bin]) {
            double *own = t->subject + power * t->terms;
            lanes->add_scaled(t->terms, residual, t->values, own);
            lanes->add_scaled(t->terms, -residual / sums->expected, t->moments + cell * t->terms,
                              own);
        }
    }
    if (data->subject && r->row + 1 < data->rows &&
        data->subject[r->row + 1] == data->subject[r->row])
        return;
    project(t, t->subject);
    const double *drifts = t->subject + t->terms;
    for (size_t j = 0; j < t->terms; j++)
        lanes->add_scaled(j + 1, drifts[j], drifts, t->variance + j * t->terms);
    memset(t->subject, 0, 2 * t->terms * sizeof *t->subject);
}

static void visit_batch(drift_test *t, size_t first, size_t count, row_fn *visit)
{
    const bcat__spec *spec = t->spec;
    bcat__observation seen[BATCH];
    double from[BATCH], to[BATCH], within[BATCH], expected[BINS][BATCH];
    bcat__fill_lanes(&(bcat__lane_source){&t->centre, {first, count, t->data->values}, {0, 1}}, 0,
                     &t->lanes, t->shared);
    for (size_t i = 0; i < BATCH; i++) {
        size_t row = first + bcat__min(i, count - 1);
        seen[i] = bcat__for_cause(bcat__observe_row(&spec->clock, t->data, row),
                                  t->data->outcome[row], 0);
        from[i] = seen[i].lower;
        to[i] = bcat__last_seen(seen[i]);
    }
    spec->kernels->hazards(&spec->family, &t->lanes, (bcat__span){from, to, 1}, within, nullptr);
    for (size_t bin = 0; bin + 1 < t->bins.count; bin++) {
        for (size_t i = 0; i < BATCH; i++) {
            from[i] = fmin(fmax(seen[i].entry, t->bins.edges[bin]), seen[i].lower);
            to[i] = fmax(fmin(seen[i].lower, t->bins.edges[bin + 1]), from[i]);
        }
        spec->kernels->hazards(&spec->family, &t->lanes, (bcat__span){from, to, 1}, expected[bin],
                               nullptr);
    }
    for (size_t i = 0; i < count; i++) {
        size_t bin = isinf(seen[i].upper) ? BINS : bcat__piece_at(&t->bins, seen[i].upper);
        double x = fmin(within[i], 30), score = x > 0 ? x / expm1(x) : 1;
        /* An event within a step has this score, and this much information of its own. */
        double information = score * (score + x - 1);
        if (bin < BINS)
            expected[bin][i] += information;
        size_t row = first + i;
        for (size_t j = 0; j < t->terms; j++)
            t->values[j] =
                (bcat__term_value(&spec->terms[j], t->data->values, row) - spec->terms[j].centre) /
                spec->terms[j].scale;
        visit(t,
              &(binned_row){row, t->strata > 1 ? bcat__stratum_of(spec, t->data->values, row) : 0,
                            &expected[0][i], bin, score + information});
    }
}

static void visit_rows(drift_test *t, row_fn *visit)
{
    for (size_t first = 0; first < t->data->rows; first += BATCH)
        visit_batch(t, first, bcat__min(BATCH, t->data->rows - first), visit);
}

/* Takes out each bin's own level, as a partial likelihood does. */
static void centre_in_bins(drift_test *t)
{
    for (size_t cell = 0; cell < t->strata * BINS; cell++) {
        const double *moments = t->moments + cell * t->terms;
        double factor = -1 / t->sums[cell].expected;
        for (size_t power = 0; power < 3 && isfinite(factor);
             power++, factor *= t->shares[cell % BINS]) {
            if (power < 2)
                t->spec->lanes->add_scaled(t->terms, factor * t->sums[cell].residual, moments,
                                           t->scores + power * t->terms);
            for (size_t j = 0; j < t->terms; j++)
                t->spec->lanes->add_scaled(j + 1, factor * moments[j], moments,
                                           t->information + (power * t->terms + j) * t->terms);
        }
    }
}

static double information_at(const drift_test *t, size_t power, size_t i, size_t j)
{
    return t->information[(power * t->terms + bcat__max(i, j)) * t->terms + bcat__min(i, j)];
}

/* Factors the effects' information, and finds the drifts' scores and variance given the effects. */
static void condition_on_effects(drift_test *t, double *floors)
{
    size_t terms = t->terms;
    for (size_t j = 0; j < terms; j++)
        floors[j] = 1e-7 * information_at(t, 0, j, j) + 1e-12;
    bcat__cholesky_rank(terms, t->information, floors, nullptr);
    for (size_t a = 0; a < terms; a++) {
        for (size_t j = 0; j < terms; j++)
            t->loadings[a * terms + j] = information_at(t, 1, a, j);
        bcat__forward_solve(terms, t->information, terms, t->loadings + a * terms);
    }
    project(t, t->scores);
    if (bcat__needs_sandwich(t->data)) {
        visit_rows(t, add_to_sandwich);
        return;
    }
    for (size_t a = 0; a < terms; a++)
        for (size_t b = 0; b <= a; b++)
            t->variance[a * terms + b] =
                information_at(t, 2, a, b) -
                t->spec->math->dot(terms, t->loadings + a * terms, t->loadings + b * terms);
}

/* Tests the drifts of `size` terms together. `room` holds size * (size + 2). */
static double test_terms(const drift_test *t, size_t first, size_t size, double *room)
{
    double *variance = room, *score = variance + size * size, *floors = score + size;
    for (size_t a = 0; a < size; a++) {
        score[a] = t->scores[t->terms + first + a];
        floors[a] = 1e-7 * information_at(t, 2, first + a, first + a) + 1e-12;
        memcpy(variance + a * size, t->variance + (first + a) * t->terms + first,
               (a + 1) * sizeof *variance);
    }
    size_t rank = bcat__cholesky_rank(size, variance, floors, nullptr);
    bcat__forward_solve(size, variance, size, score);
    /* With few events the score has heavy tails, as Student's t has. */
    double df = t->events - (double)t->terms - 1;
    double statistic = df * log1p(t->spec->math->dot(size, score, score) / df);
    return rank ? bcat__chi_square_tail(statistic, rank) : NAN;
}

static bcat_status run(drift_test *t, bcat__arena *arena, double *p_values, bcat_error *err)
{
    const bcat__spec *spec = t->spec;
    size_t terms = t->terms;
    bool enough;
    BCAT_TRY(cut_bins(t, arena, &enough, err));
    t->sums = bcat__take(arena, t->strata * BINS, sizeof *t->sums);
    t->moments = bcat__doubles(arena, t->strata * BINS * terms);
    t->scores = bcat__doubles(arena, 2 * terms);
    t->information = bcat__doubles(arena, 3 * terms * terms);
    t->values = bcat__doubles(arena, terms);
    t->loadings = bcat__doubles(arena, terms * terms);
    t->variance = bcat__doubles(arena, terms * terms);
    t->subject = bcat__doubles(arena, 2 * terms);
    t->shared = bcat__doubles(arena, bcat__pointwise_scratch(spec, BATCH));
    double *room = bcat__doubles(arena, terms * (terms + 2));
    if (arena->failed || !enough)
        return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
    t->lanes = (bcat__lanes){
        .stride = BATCH, .end = spec->family.pieces.count, .parameters = t->shared + BATCH};
    visit_rows(t, add_row);
    centre_in_bins(t);
    condition_on_effects(t, room);
    for (size_t first = 0, end; first < spec->main_terms; first = end) {
        size_t input = spec->terms[first].parts[0].input;
        for (end = first; end < spec->main_terms && spec->terms[end].parts[0].input == input;)
            end++;
        if (!spec->effects[input].changing)
            p_values[input] = test_terms(t, first, end - first, room);
    }
    return BCAT_OK;
}

bcat_status bcat__test_proportionality(const bcat__posterior *posterior, const bcat_dataset *data,
                                       bcat__arena *arena, double **p_values, bcat_error *err)
{
    const bcat__spec *spec = posterior->spec;
    *p_values = bcat__doubles(arena, spec->schema->input_count);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < spec->schema->input_count; i++)
        (*p_values)[i] = NAN;
    if (spec->term_count == 0 || spec->term_count > MOST_TERMS)
        return BCAT_OK;
    drift_test t = {.spec = spec,
                    .terms = spec->term_count,
                    .strata = spec->strata <= MOST_STRATA ? spec->strata : 1};
    BCAT_TRY(bcat__posterior_centre(posterior, arena, &t.centre, err));
    BCAT_TRY(bcat__dataset_thin(data, MOST_ROWS, &t.data, err));
    bcat_status status = run(&t, arena, *p_values, err);
    bcat_dataset_free(t.data);
    return status;
}
