#include "estimands/answers.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "models/curves.h"
#include "table/result.h"

enum {
    LANES_AT_ONCE = 256,
    CHUNKS = 8,          /* Of a cohort's draws, so that even one cohort runs in parallel. */
    FEWEST_DRAWS = 1000, /* Large populations are answered from fewer draws, but not fewer. */
    CASES_TIMES_DRAWS = 1 << 20,
    ANSWERS_AT_ONCE = 1 << 21 /* Cohorts go in batches that hold about this many. */
};

enum { MEAN, SD };

/* Keeps a mean over those still waiting defined when none is left. */
#define NEXT_TO_NOBODY 1e-200

typedef struct desk {
    bcat__curves curves;
    double *values, *present, *weights; /* Per lane. */
    double *draws;
} desk;

typedef double interval[BCAT_INTERVAL_CELLS];

typedef struct office {
    const bcat__inquiry *inquiry;
    bcat__arena arena;
    bcat__posterior posterior;
    bcat__population population;
    double horizon;
    size_t threads;
    desk *desks;
    size_t first_cohort;     /* Of the batch. */
    double *answers;         /* [cohort in the batch][question][draw] */
    const double *reference; /* [question][draw] */
    interval *own, *versus;  /* [cohort][question] */
} office;

/* The cohort's weighted mean under each of the draws. */
static void mix(const office *o, const bcat__cohort *cohort, size_t draws, const double *values,
                double *means)
{
    const bcat_model *model = o->posterior.model;
    if (draws == 1) {
        means[0] = model->math->dot(cohort->cases.count, cohort->weights, values);
        return;
    }
    memset(means, 0, draws * sizeof *means);
    for (size_t i = 0; i < cohort->cases.count; i++)
        model->lanes->add_scaled(draws, cohort->weights[i], values + i * draws, means);
}

/* A cohort's hazard is that of the cases still present. */
static void mix_hazards(const office *o, desk *d, const bcat__cohort *cohort,
                        const bcat__question *question, size_t draws, double *means)
{
    double before = o->posterior.model->daily ? fmax(ceil(question->at) - 1, 0) : question->at;
    bcat__curves_survival(&d->curves, before, d->present);
    bcat__curves_hazard(&d->curves, question->cause, question->at, d->values);
    for (size_t lane = 0; lane < d->curves.lanes; lane++) {
        d->present[lane] += NEXT_TO_NOBODY;
        d->values[lane] *= d->present[lane];
    }
    mix(o, cohort, draws, d->values, means);
    mix(o, cohort, draws, d->present, d->values);
    for (size_t draw = 0; draw < draws; draw++)
        means[draw] /= d->values[draw];
}

static void answer_question(const office *o, desk *d, const bcat__cohort *cohort,
                            const bcat__question *question, size_t draws, double *answers)
{
    switch (question->quantity) {
    case BCAT_QUANTITY_QUANTILE:
        for (size_t draw = 0; draw < draws; draw++) {
            const bcat__mixture mixture = {draw, draws, cohort->cases.count, cohort->weights};
            answers[draw] = bcat__curves_invert(&d->curves, &mixture, 1 - question->at);
        }
        return;
    case BCAT_QUANTITY_HAZARD:
        mix_hazards(o, d, cohort, question, draws, answers);
        return;
    case BCAT_QUANTITY_SURVIVAL:
        bcat__curves_survival(&d->curves, question->at, d->values);
        break;
    case BCAT_QUANTITY_INCIDENCE:
        bcat__curves_incidence(&d->curves, question->cause, question->at, d->values);
        break;
    case BCAT_QUANTITY_MEAN:
        bcat__curves_area(&d->curves, question->at, d->values);
        break;
    }
    mix(o, cohort, draws, d->values, answers);
}

/* Those who have waited are a selection: each case counts by its chance of getting that far. */
static void select_survivors(const office *o, desk *d, const bcat__cohort *cohort, size_t draw)
{
    double waited = o->inquiry->waited, total = 0;
    bcat__curves_set(&d->curves, &cohort->cases, (bcat__draw_range){draw, 1}, 0, waited);
    bcat__curves_survival(&d->curves, waited, d->weights);
    for (size_t i = 0; i < cohort->cases.count; i++)
        total += d->weights[i] = cohort->weights[i] * (d->weights[i] + NEXT_TO_NOBODY);
    for (size_t i = 0; i < cohort->cases.count; i++)
        d->weights[i] /= total;
}

static bcat_status answer_chunk(void *context, size_t task, bcat__worker *worker)
{
    const office *o = context;
    const bcat__inquiry *inquiry = o->inquiry;
    desk *d = &o->desks[worker->index];
    const bcat__cohort *cohort = &o->population.cohorts[o->first_cohort + task / CHUNKS];
    bool selects = inquiry->waited > 0 && cohort->cases.count > 1;
    const bcat__cohort asked = {cohort->label, cohort->cases,
                                selects ? d->weights : cohort->weights};
    size_t draws = o->posterior.draws;
    size_t step = selects ? 1 : bcat__max(LANES_AT_ONCE / cohort->cases.count, 1);
    size_t start = draws * (task % CHUNKS) / CHUNKS, end = draws * (task % CHUNKS + 1) / CHUNKS;
    double *answers = o->answers + task / CHUNKS * inquiry->count * draws;
    for (size_t first = start; first < end; first += step) {
        bcat__draw_range range = {first, bcat__min(step, end - first)};
        if (selects)
            select_survivors(o, d, cohort, first);
        bcat__curves_set(&d->curves, &cohort->cases, range, inquiry->waited, o->horizon);
        for (size_t q = 0; q < inquiry->count; q++)
            answer_question(o, d, &asked, &inquiry->questions[q], range.count,
                            answers + q * draws + first);
        BCAT_TRY(bcat__poll(worker, (double)(first - start) / (double)(end - start)));
    }
    return BCAT_OK;
}

static bcat_status summarise(void *context, size_t task, bcat__worker *worker)
{
    const office *o = context;
    size_t draws = o->posterior.draws, count = o->inquiry->count;
    size_t cell = o->first_cohort * count + task;
    double *answers = o->answers + task * draws, *differences = o->desks[worker->index].draws;
    if (o->reference && cell / count != o->population.reference) {
        for (size_t draw = 0; draw < draws; draw++)
            differences[draw] = answers[draw] - o->reference[task % count * draws + draw];
        bcat__interval(draws, differences, o->versus[cell]);
    }
    bcat__interval(draws, answers, o->own[cell]);
    return BCAT_OK;
}

static bcat_status furnish(office *o, size_t *batch, bcat_error *err)
{
    const bcat__inquiry *inquiry = o->inquiry;
    BCAT_TRY(bcat__population_new(inquiry->posterior, inquiry->audience, &o->arena, &o->population,
                                  err));
    size_t cohorts = o->population.count;
    BCAT_TRY(bcat__posterior_thin(inquiry->posterior,
                                  bcat__max(CASES_TIMES_DRAWS / o->population.cases, FEWEST_DRAWS),
                                  &o->arena, &o->posterior, err));
    for (const bcat__question *q = inquiry->questions; q < inquiry->questions + inquiry->count; q++)
        o->horizon = fmax(o->horizon, q->quantity == BCAT_QUANTITY_QUANTILE ? INFINITY : q->at);

    size_t per_cohort = inquiry->count * o->posterior.draws;
    size_t lanes = bcat__max(o->population.largest, LANES_AT_ONCE);
    *batch = bcat__min(ANSWERS_AT_ONCE / per_cohort + 1, cohorts);
    o->threads = bcat__thread_count(inquiry->control, *batch * CHUNKS, false);
    o->answers = bcat__doubles(&o->arena, *batch * per_cohort);
    o->own = bcat__take(&o->arena, cohorts * inquiry->count, sizeof *o->own);
    o->versus = bcat__take(&o->arena, cohorts * inquiry->count, sizeof *o->versus);
    o->desks = bcat__take(&o->arena, o->threads, sizeof *o->desks);
    for (size_t i = 0; i < o->threads && !o->arena.failed; i++) {
        bcat__curves_init(&o->desks[i].curves, &o->posterior, lanes, &o->arena);
        o->desks[i].values = bcat__doubles(&o->arena, lanes);
        o->desks[i].present = bcat__doubles(&o->arena, lanes);
        o->desks[i].weights = bcat__doubles(&o->arena, lanes);
        o->desks[i].draws = bcat__doubles(&o->arena, o->posterior.draws);
    }
    return o->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

/* Answers and summarises `count` cohorts from `first`, after `*done` others. */
static bcat_status answer_batch(office *o, size_t first, size_t count, size_t *done,
                                bcat_error *err)
{
    double cohorts = (double)o->population.count;
    bcat_control stage = bcat__stage(o->inquiry->control, (double)*done / cohorts,
                                     (double)(*done + count) / cohorts);
    *done += count;
    o->first_cohort = first;
    BCAT_TRY(bcat__parallel_for(&stage, o->threads, count * CHUNKS, answer_chunk, o, err));
    if (first == o->population.reference && o->population.count > 1) {
        o->reference = bcat__take_copy(&o->arena, o->answers, o->inquiry->count,
                                       o->posterior.draws * sizeof(double));
        if (!o->reference)
            return bcat__out_of_memory(err);
    }
    return bcat__parallel_for(NULL, o->threads, count * o->inquiry->count, summarise, o, err);
}

static bcat_status answer_all(office *o, bcat_error *err)
{
    size_t batch, done = 0;
    BCAT_TRY(furnish(o, &batch, err));
    size_t cohorts = o->population.count, reference = o->population.reference;
    if (reference != BCAT_NO_INDEX)
        BCAT_TRY(answer_batch(o, reference, 1, &done, err));
    for (size_t first = 0, count; first < cohorts; first += bcat__max(count, 1)) {
        count = bcat__min(batch,
                          (first <= reference ? bcat__min(reference, cohorts) : cohorts) - first);
        if (count > 0)
            BCAT_TRY(answer_batch(o, first, count, &done, err));
    }
    return BCAT_OK;
}

/* A wait is inverse to a rate, so its posterior has only as many moments as there are events to
 * keep the last rate from 0. Draws cannot show that. Gives that number for each group. */
static const double *count_moments(office *o)
{
    const bcat_model *model = o->posterior.model;
    const bcat_dataset *data = model->data;
    size_t groups = data->grouping.levels;
    double *moments = bcat__doubles(&o->arena, groups);
    bool rates = model->family == &bcat__rates;
    for (size_t group = 0; moments && group < groups; group++) {
        moments[group] = rates ? -1 : model->pieces.count > 1 ? 0 : INFINITY;
        for (size_t cause = 0; cause < data->causes && rates; cause++)
            moments[group] += model->priors[cause * groups + group].first;
    }
    double last_edge = rates ? -1 : model->pieces.edges[model->pieces.count - 1];
    for (size_t row = 0; moments && row < data->rows; row++)
        if (data->outcome[row] != BCAT_CENSORED && data->time[row] > last_edge)
            moments[rates ? data->group[row] : 0] += data->count[row];
    return moments;
}

static double moments_of(const office *o, const double *moments, size_t cohort,
                         const bcat__question *question)
{
    const bcat_model *model = o->posterior.model;
    bool unbounded = question->quantity == BCAT_QUANTITY_MEAN && isinf(question->at);
    if (model->terms)
        return unbounded ? moments[0] : INFINITY;
    if (!unbounded && question->quantity != BCAT_QUANTITY_QUANTILE)
        return INFINITY;
    return moments[bcat__case_group(model, &o->population.cohorts[cohort].cases, 0)];
}

static void add_row(const office *o, bcat__result *result, const double *moments, size_t cell,
                    bool difference)
{
    static const char *const names[] = {"survival", "incidence", "hazard", "mean", "quantile"};
    size_t cohort = cell / o->inquiry->count, reference = o->population.reference;
    const bcat__question *question = &o->inquiry->questions[cell % o->inquiry->count];
    double *cells = difference ? o->versus[cell] : o->own[cell];
    double own = moments_of(o, moments, cohort, question);
    double other = difference ? moments_of(o, moments, reference, question) : INFINITY;
    const char *note = isfinite(cells[MEAN]) ? NULL : "some draws give an infinite wait; use q50";
    if (fmin(own, other) <= 1) {
        cells[MEAN] += (own <= 0 ? INFINITY : 0) - (other <= 0 ? INFINITY : 0);
        cells[SD] = INFINITY;
        note = fmin(own, other) <= 0
                   ? "with no event to bound the wait, its mean is infinite; use q50"
                   : "with one event to bound the wait, its sd is infinite";
    }
    const char *const *causes = o->posterior.model->data->cause_names;
    bcat__result_text(result, o->population.cohorts[cohort].label);
    bcat__result_text(result, difference ? o->population.cohorts[reference].label : NULL);
    bcat__result_text(result, names[question->quantity]);
    bcat__result_text(result,
                      bcat__is_per_cause(question->quantity) ? causes[question->cause] : NULL);
    bcat__result_number(result, question->at);
    bcat__result_numbers(result, BCAT_INTERVAL_CELLS, cells);
    bcat__result_text(result, note);
}

static bcat_status tabulate(office *o, bcat_table **out, bcat_error *err)
{
    const double *moments = count_moments(o);
    if (!moments)
        return bcat__out_of_memory(err);
    size_t count = o->inquiry->count, cells = o->population.count * count;
    bcat__result *result =
        bcat__result_new("$group,$versus,$quantity,$cause,at,mean,sd,q5,q50,q95,$note");
    for (size_t cell = 0; cell < cells; cell++)
        add_row(o, result, moments, cell, false);
    for (size_t cell = 0; cell < cells && o->reference; cell++)
        if (cell / count != o->population.reference)
            add_row(o, result, moments, cell, true);
    return bcat__result_finish(result, out, err);
}

bcat_status bcat__answer(const bcat__inquiry *inquiry, bcat_table **out, bcat_error *err)
{
    office o = {.inquiry = inquiry};
    bcat_status status = answer_all(&o, err);
    if (status == BCAT_OK)
        status = tabulate(&o, out, err);
    bcat__arena_release(&o.arena);
    return status;
}
