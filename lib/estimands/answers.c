#include "estimands/answers.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "table/result.h"

enum {
    LANES_AT_ONCE = 256,
    CHUNKS = 8,          /* Of a cohort's draws, so that even one cohort runs in parallel. */
    FEWEST_DRAWS = 1000, /* Large populations are answered from fewer draws, but not fewer. */
    CASES_TIMES_DRAWS = 1 << 20,
    ANSWERS_AT_ONCE = 1 << 19 /* Cohorts go in batches that hold about this many. */
};

enum { MEDIAN = 3 };

typedef double interval[BCAT_INTERVAL_CELLS];

typedef struct answering {
    const bcat__inquiry *inquiry;
    const bcat__population *population;
    bcat__arena arena;
    bcat__posterior posterior;
    size_t threads, chunks;
    bcat__answerer *answerers;
    double *differences;     /* [thread][draw] */
    size_t first_cohort;     /* Of the batch. */
    double *answers;         /* [cohort in the batch][question][draw] */
    const double *reference; /* [question][draw] */
    interval *own, *versus;  /* [cohort][question] */
    bcat__answerer checker;  /* Of the finer mixtures. */
    double *errors;          /* [cohort][question]: of sampling the rows. */
    bcat__result *result;
} answering;

static double waited_by(const bcat__inquiry *inquiry, size_t cohort)
{
    return inquiry->each_waited ? inquiry->each_waited[cohort] : inquiry->waited;
}

static bcat_status answer_chunk(void *context, size_t task, bcat__worker *worker)
{
    const answering *a = context;
    const bcat__population *population = a->population;
    size_t index = a->first_cohort + task / a->chunks, chunk = task % a->chunks;
    const bcat__cohort *cohort = &population->cohorts[index];
    size_t draws = a->posterior.draws, count = a->inquiry->count, cases = 1;
    size_t start = draws * chunk / a->chunks, end = draws * (chunk + 1) / a->chunks;
    double *answers = a->answers + task / a->chunks * count * draws,
           waited = waited_by(a->inquiry, index);
    for (size_t stage = 0; stage < population->stages; stage++)
        cases = bcat__max(cases, cohort->sets[stage].cases.count);
    size_t step = waited > 0 && cases > 1 ? 1 : bcat__max(LANES_AT_ONCE / cases, 1);
    for (size_t q = 0; q < count && cohort->fault; q++)
        for (size_t draw = start; draw < end; draw++)
            answers[q * draws + draw] = NAN;
    for (size_t first = start; first < end && !cohort->fault; first += step) {
        bcat__answer_mixture(&a->answerers[worker->index], population->stages, cohort->sets, waited,
                             (bcat__draw_range){first, bcat__min(step, end - first)},
                             answers + first, draws);
        BCAT_TRY(bcat__poll(worker, (double)(first - start) / (double)(end - start)));
    }
    return BCAT_OK;
}

static bcat_status summarise(void *context, size_t task, bcat__worker *worker)
{
    const answering *a = context;
    size_t draws = a->posterior.draws, count = a->inquiry->count;
    size_t cell = a->first_cohort * count + task;
    double *answers = a->answers + task * draws,
           *differences = a->differences + worker->index * draws;
    if (a->reference && cell / count != a->population->reference) {
        for (size_t draw = 0; draw < draws; draw++)
            differences[draw] = answers[draw] - a->reference[task % count * draws + draw];
        bcat__interval(draws, differences, a->versus[cell]);
    }
    bcat__interval(draws, answers, a->own[cell]);
    return BCAT_OK;
}

/* The error hardly depends on the draw, so the first shows it. */
static void measure_errors(answering *a, size_t cohort)
{
    const bcat__risk_set *finer = a->population->cohorts[cohort].finer;
    size_t count = a->inquiry->count, draws = a->posterior.draws;
    const double *answers = a->answers + (cohort - a->first_cohort) * count * draws;
    double *errors = a->errors + cohort * count;
    if (!finer)
        return;
    bcat__answer_mixture(&a->checker, a->population->stages, finer, waited_by(a->inquiry, cohort),
                         (bcat__draw_range){0, 1}, errors, 1);
    for (size_t q = 0; q < count; q++)
        errors[q] = answers[q * draws] == errors[q] ? 0 : answers[q * draws] - errors[q];
}

static bcat__answerer take_answerer(answering *a, size_t lanes)
{
    double *memory = bcat__doubles(&a->arena, bcat__answerer_size(a->posterior.spec, lanes));
    return memory ? bcat__answerer_in(&a->posterior, a->inquiry->count, a->inquiry->questions,
                                      lanes, memory)
                  : (bcat__answerer){};
}

static bcat_status prepare(answering *a, size_t *batch, bcat_error *err)
{
    const bcat__inquiry *inquiry = a->inquiry;
    size_t cohorts = a->population->count, cells = cohorts * inquiry->count;
    BCAT_TRY(bcat__posterior_thin(&inquiry->fit->posterior,
                                  bcat__max(CASES_TIMES_DRAWS / a->population->cases, FEWEST_DRAWS),
                                  &a->arena, &a->posterior, err));
    size_t per_cohort = inquiry->count * a->posterior.draws;
    size_t lanes = bcat__max(a->population->largest, LANES_AT_ONCE);
    *batch = bcat__min(ANSWERS_AT_ONCE / per_cohort + 1, cohorts);
    a->chunks = a->population->largest > 1 || *batch < CHUNKS ? CHUNKS : 1;
    a->threads = bcat__thread_count(inquiry->control, *batch * a->chunks, false);
    a->answers = bcat__doubles(&a->arena, *batch * per_cohort);
    a->differences = bcat__doubles(&a->arena, a->threads * a->posterior.draws);
    a->own = bcat__take(&a->arena, cells, sizeof *a->own);
    a->versus = bcat__take(&a->arena, cells, sizeof *a->versus);
    a->answerers = bcat__take(&a->arena, a->threads, sizeof *a->answerers);
    a->errors = bcat__doubles(&a->arena, cells);
    for (size_t i = 0; i < a->threads && !a->arena.failed; i++)
        a->answerers[i] = take_answerer(a, lanes);
    if (a->population->largest_finer && !inquiry->lists_draws)
        a->checker = take_answerer(a, a->population->largest_finer);
    return a->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static void list_draws(const answering *a, size_t cohorts)
{
    size_t count = a->inquiry->count, draws = a->posterior.draws,
           all = a->inquiry->fit->posterior.draws;
    for (size_t cell = 0; cell < cohorts * count; cell++) {
        for (size_t draw = 0; draw < draws; draw++) {
            size_t source = draw * all / draws;
            bcat__result_text(a->result,
                              a->population->cohorts[a->first_cohort + cell / count].label);
            bcat__add_question(a->posterior.spec, &a->inquiry->questions[cell % count], a->result);
            bcat__result_numbers(a->result, 2,
                                 (double[]){(double)source, a->answers[cell * draws + draw]});
        }
    }
}

/* Answers and summarises `count` cohorts from `first`, after `*done` others. */
static bcat_status answer_batch(answering *a, size_t first, size_t count, size_t *done,
                                bcat_error *err)
{
    double cohorts = (double)a->population->count;
    bcat_control stage = bcat__stage(a->inquiry->control, (double)*done / cohorts,
                                     (double)(*done + count) / cohorts);
    *done += count;
    a->first_cohort = first;
    BCAT_TRY(bcat__parallel_for(&stage, a->threads, count * a->chunks, answer_chunk, a, err));
    if (a->inquiry->lists_draws) {
        list_draws(a, count);
        return BCAT_OK;
    }
    for (size_t cohort = first; cohort < first + count; cohort++)
        measure_errors(a, cohort);
    if (first == a->population->reference && a->population->count > 1) {
        a->reference = bcat__take_copy(&a->arena, a->answers, a->inquiry->count,
                                       a->posterior.draws * sizeof(double));
        if (!a->reference)
            return bcat__out_of_memory(err);
    }
    return bcat__parallel_for(nullptr, a->threads, count * a->inquiry->count, summarise, a, err);
}

static bcat_status answer_all(answering *a, bcat_error *err)
{
    size_t batch, done = 0, cohorts = a->population->count;
    size_t reference = a->inquiry->lists_draws ? BCAT_NO_INDEX : a->population->reference;
    BCAT_TRY(prepare(a, &batch, err));
    if (reference != BCAT_NO_INDEX)
        BCAT_TRY(answer_batch(a, reference, 1, &done, err));
    for (size_t first = 0, count; first < cohorts; first += bcat__max(count, 1)) {
        count = bcat__min(batch,
                          (first <= reference ? bcat__min(reference, cohorts) : cohorts) - first);
        if (count > 0)
            BCAT_TRY(answer_batch(a, first, count, &done, err));
    }
    return BCAT_OK;
}

static double moments_of(const answering *a, size_t cohort, const bcat__question *question)
{
    return bcat__bounding_events(
        a->posterior.spec, question,
        a->population->cohorts[cohort].sets[a->population->stages - 1].cases);
}

static bool is_beyond_data(const answering *a, size_t cohort, size_t question)
{
    const bcat__question *asked = &a->inquiry->questions[question];
    double time = asked->quantity == BCAT_QUANTITY_QUANTILE
                      ? a->own[cohort * a->inquiry->count + question][MEDIAN]
                      : asked->at;
    return waited_by(a->inquiry, cohort) + time > a->population->cohorts[cohort].follow_up;
}

static void add_row(const answering *a, size_t cell, bool difference)
{
    const bcat__cohort *cohorts = a->population->cohorts;
    size_t cohort = cell / a->inquiry->count, index = cell % a->inquiry->count;
    size_t reference = a->population->reference;
    const bcat__question *question = &a->inquiry->questions[index];
    double *cells = difference ? a->versus[cell] : a->own[cell];
    double own = moments_of(a, cohort, question);
    double other = difference ? moments_of(a, reference, question) : INFINITY;
    bool beyond =
        is_beyond_data(a, cohort, index) || (difference && is_beyond_data(a, reference, index));
    const char *note = bcat__qualify(own, other, beyond, cells);
    note = note ? note : bcat__note_on_levels(a->posterior.spec, cohorts[cohort].sets->cases);
    bcat__result_text(a->result, cohorts[cohort].label);
    bcat__result_text(a->result, difference ? cohorts[reference].label : nullptr);
    bcat__add_question(a->posterior.spec, question, a->result);
    bcat__result_numbers(a->result, BCAT_INTERVAL_CELLS, cells);
    bcat__result_text(a->result, cohorts[cohort].fault ? cohorts[cohort].fault : note);
    double shared = difference ? a->errors[reference * a->inquiry->count + index] : 0;
    if (!a->population->of_rows)
        bcat__result_number(a->result, fabs(a->errors[cell] - shared));
}

bcat_status bcat__answer(const bcat__inquiry *inquiry, bcat_table **out, bcat_error *err)
{
    answering a = {.inquiry = inquiry,
                   .population = inquiry->population,
                   .result = bcat__result_new(
                       inquiry->lists_draws           ? "$group,$quantity,$cause,at,draw,value"
                       : inquiry->population->of_rows ? BCAT_ANSWER_COLUMNS
                                                      : BCAT_ANSWER_COLUMNS ",sampling_error")};
    bcat_status status = answer_all(&a, err);
    size_t cells =
        status == BCAT_OK && !inquiry->lists_draws ? a.population->count * inquiry->count : 0;
    for (size_t cell = 0; cell < cells; cell++)
        add_row(&a, cell, false);
    for (size_t cell = 0; cell < cells && a.reference; cell++)
        if (cell / inquiry->count != a.population->reference)
            add_row(&a, cell, true);
    bcat__arena_release(&a.arena);
    return bcat__result_end(status, a.result, out, err);
}
