#include "scorer/scorer.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "scorer/from_draws.h"

enum {
    STACK_DOUBLES = 5 << 10, /* Leaves over half of musl's default stack. */
    /* A task takes longer than starting a thread. */
    INDEXED_ANSWERS_PER_TASK = 1 << 13,
    INDEXED_INTERVALS_PER_TASK = 1 << 9,
    OTHER_ANSWERS_PER_TASK = 1 << 6
};

/* No function of an index shows that a mean or an sd does not exist. */
static bool has_moments(const bcat__spec *spec, const bcat__question *question)
{
    for (size_t tail = 0; tail < spec->tails; tail++)
        if (spec->tail_events[tail] <= 1 && bcat__depends_on_tail(spec, question))
            return false;
    return true;
}

static bcat_status prepare(bcat_scorer *scorer, bcat_error *err)
{
    const bcat__posterior *posterior = &scorer->fit->posterior;
    const bcat__spec *spec = posterior->spec;
    scorer->control.threads = bcat__thread_count(&scorer->control, SIZE_MAX, false);
    scorer->kernels = bcat__index_kernels_for(spec->isa);
    scorer->sample = bcat__centred_sample(posterior, &scorer->arena);
    scorer->features = bcat__list_features(spec, &scorer->arena);
    bcat__describe_faults(scorer);
    size_t per_vector = bcat__answerer_size(spec, BCAT_MAX_LANES),
           baselines = scorer->features.baselines;
    for (size_t lanes = BCAT_MAX_LANES; lanes <= BCAT_MOST_SCORED_LANES; lanes *= 2)
        if (lanes / BCAT_MAX_LANES * per_vector <= STACK_DOUBLES)
            scorer->stack_lanes = lanes;
    if (scorer->stack_lanes == 0)
        scorer->spare = bcat__doubles(&scorer->arena, per_vector);
    scorer->indices =
        bcat__take(&scorer->arena, scorer->outputs * baselines, sizeof(bcat__index *));
    if (scorer->arena.failed)
        return bcat__out_of_memory(err);
    scorer->all_indexed = baselines > 0;
    for (size_t i = 0; i < scorer->outputs * baselines; i++) {
        const bcat__question *question = &scorer->questions[i / baselines];
        if (has_moments(spec, question))
            BCAT_TRY(bcat__index_new(posterior, &scorer->features, i % baselines, question,
                                     &scorer->arena, &scorer->indices[i], err));
        scorer->all_indexed &= scorer->indices[i] != nullptr;
    }
    return BCAT_OK;
}

static bcat_status create(const bcat_fit *fit, size_t causes, size_t count,
                          const bcat_quantity *quantities, const double *at,
                          const bcat_control *control, bcat_scorer **out, bcat_error *err)
{
    bcat_scorer *scorer = bcat__alloc(1, sizeof *scorer);
    if (!scorer)
        return bcat__out_of_memory(err);
    *scorer = (bcat_scorer){.fit = bcat__fit_retain(fit),
                            .control = bcat__control(control),
                            .spare_lock = PTHREAD_MUTEX_INITIALIZER};
    bcat_status status = bcat__list_questions(causes, count, quantities, 1, at, &scorer->arena,
                                              &scorer->questions, &scorer->outputs, err);
    if (status == BCAT_OK)
        status = prepare(scorer, err);
    if (status == BCAT_OK)
        *out = scorer;
    else
        bcat_scorer_free(scorer);
    return status;
}

bcat_status bcat_scorer_new(const bcat_fit *fit, bcat_quantity quantity, double at,
                            bcat_scorer **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    return create(fit, 1, 1, &quantity, &at, nullptr, out, err);
}

bcat_status bcat_scorer_ask(const bcat_fit *fit, size_t count, const bcat_quantity *quantities,
                            const double *at, const bcat_control *control, bcat_scorer **out,
                            bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_REQUIRE(quantities);
    return create(fit, fit->spec->schema->causes, count, quantities, at, control, out, err);
}

size_t bcat_scorer_outputs(const bcat_scorer *scorer)
{
    return scorer ? scorer->outputs : 0;
}

typedef struct scoring_job {
    const bcat_scorer *scorer;
    bcat__scoring asked;
    size_t cells, rows_per_task; /* The cells of one answer. */
    double *heap;                /* For intervals: each thread's workspace, and then its values. */
    size_t workspace, heap_per_thread;
} scoring_job;

static double *answer_of(const scoring_job *job, size_t row, size_t output)
{
    return job->asked.answers + (row * job->scorer->outputs + output) * job->cells;
}

/* Marks with a mean of NaN the answers that it leaves, and returns the bits of their rows. */
[[gnu::noinline]] static uint32_t score_by_index(const scoring_job *job, bcat__cases cases)
{
    const bcat_scorer *scorer = job->scorer;
    size_t baselines = job->asked.exact ? 0 : scorer->features.baselines;
    uint32_t everyone = UINT32_MAX >> (BCAT_BLOCK_ROWS - cases.count), fresh = everyone, left = 0;
    for (size_t row = 0; job->asked.waited && row < cases.count; row++)
        fresh ^= (uint32_t)(job->asked.waited[cases.first + row] != 0) << row;
    bcat__feature_block block;
    if (baselines && fresh)
        bcat__fill_block(&scorer->features, cases, &block);
    for (size_t output = 0; output < scorer->outputs; output++) {
        uint32_t own = everyone;
        for (size_t baseline = 0; fresh && baseline < baselines; baseline++) {
            const bcat__index *index = scorer->indices[output * baselines + baseline];
            if (index && block.rows_of[baseline] & fresh)
                own ^= scorer->kernels->answer(
                    index, &block, block.rows_of[baseline] & fresh, job->asked.intervals,
                    answer_of(job, cases.first, output), scorer->outputs * job->cells);
        }
        for (left |= own; own; own &= own - 1)
            *answer_of(job, cases.first + (size_t)__builtin_ctz(own), output) = NAN;
    }
    return left;
}

[[gnu::noinline]] static void score_means(const scoring_job *job, bcat__cases row, double waited)
{
    bcat_scorer *scorer = (bcat_scorer *)job->scorer;
    alignas(64) double stack[STACK_DOUBLES];
    const bcat__draw_scorer draws = {&scorer->fit->posterior, &scorer->sample,
                                     bcat__max(scorer->stack_lanes, BCAT_MAX_LANES),
                                     scorer->spare ? scorer->spare : stack, nullptr};
    if (scorer->spare)
        pthread_mutex_lock(&scorer->spare_lock);
    for (size_t output = 0; output < scorer->outputs; output++) {
        const bcat__question *question = &scorer->questions[output];
        double *mean = answer_of(job, row.first, output);
        if (isnan(*mean))
            *mean = bcat__bounding_events(scorer->fit->spec, question, row) <= 0
                        ? INFINITY
                        : bcat__mean_from_draws(&draws, row, waited, question);
    }
    if (scorer->spare)
        pthread_mutex_unlock(&scorer->spare_lock);
}

static void score_intervals(const scoring_job *job, bcat__cases row, double waited, size_t thread)
{
    const bcat_scorer *scorer = job->scorer;
    double *memory = job->heap + thread * job->heap_per_thread, *cells[BCAT_QUESTIONS_AT_ONCE];
    const bcat__posterior none = {};
    const bcat__draw_scorer draws = {&scorer->fit->posterior,
                                     job->asked.exact ? &none : &scorer->sample,
                                     BCAT_MOST_SCORED_LANES, memory, memory + job->workspace};
    bcat__question questions[BCAT_QUESTIONS_AT_ONCE];
    for (size_t output = 0; output < scorer->outputs;) {
        size_t count = 0;
        for (; output < scorer->outputs && count < BCAT_QUESTIONS_AT_ONCE; output++) {
            cells[count] = answer_of(job, row.first, output);
            questions[count] = scorer->questions[output];
            if (isnan(*cells[count]))
                count++;
        }
        if (count)
            bcat__intervals_from_draws(&draws, row, waited, count, questions, cells);
        for (size_t i = 0; i < count; i++)
            bcat__qualify(bcat__bounding_events(scorer->fit->spec, &questions[i], row), INFINITY,
                          false, cells[i]);
    }
}

static void score_row(const scoring_job *job, size_t row, size_t thread)
{
    const bcat__scoring *asked = &job->asked;
    const bcat__cases cases = {row, 1, asked->inputs};
    double waited = asked->waited ? asked->waited[row] : 0;
    if (bcat_scorer_reason(job->scorer, asked->inputs, asked->waited, row))
        for (double *cell = answer_of(job, row, 0); cell < answer_of(job, row + 1, 0); cell++)
            *cell = NAN;
    else if (asked->intervals)
        score_intervals(job, cases, waited, thread);
    else
        score_means(job, cases, waited);
}

static void score_task(const scoring_job *job, size_t task, size_t thread)
{
    size_t end = bcat__min((task + 1) * job->rows_per_task, job->asked.rows);
    for (size_t first = task * job->rows_per_task; first < end; first += BCAT_BLOCK_ROWS) {
        const bcat__cases block = {first, bcat__min(end - first, BCAT_BLOCK_ROWS),
                                   job->asked.inputs};
        for (uint32_t left = score_by_index(job, block); left; left &= left - 1)
            score_row(job, first + (size_t)__builtin_ctz(left), thread);
    }
}

static bcat_status run_task(void *job, size_t task, bcat__worker *worker)
{
    score_task(job, task, worker->index);
    return BCAT_OK;
}

bcat_status bcat__score(const bcat_scorer *scorer, const bcat__scoring *scoring, bcat_error *err)
{
    size_t per_task = OTHER_ANSWERS_PER_TASK;
    if (scorer->all_indexed && !scoring->waited && !scoring->exact)
        per_task = scoring->intervals ? INDEXED_INTERVALS_PER_TASK : INDEXED_ANSWERS_PER_TASK;
    scoring_job job = {scorer,
                       *scoring,
                       scoring->intervals ? BCAT_INTERVAL_CELLS : 1,
                       bcat__max(per_task / scorer->outputs, 1),
                       nullptr,
                       0,
                       0};
    size_t tasks = (scoring->rows + job.rows_per_task - 1) / job.rows_per_task;
    size_t threads = bcat__thread_count(&scorer->control, tasks, false);
    if (tasks <= 1 && !scoring->intervals) {
        score_task(&job, 0, 0);
        return BCAT_OK;
    }
    bcat__arena arena = {};
    if (scoring->intervals) {
        job.workspace = bcat__answerer_size(scorer->fit->spec, BCAT_MOST_SCORED_LANES);
        job.heap_per_thread =
            job.workspace + BCAT_QUESTIONS_AT_ONCE * bcat__padded(scorer->fit->posterior.draws);
        job.heap = bcat__reserve(&arena, threads * job.heap_per_thread, sizeof *job.heap);
    }
    bcat_status status =
        arena.failed ? bcat__out_of_memory(err)
                     : bcat__parallel_for(&scorer->control, threads, tasks, run_task, &job, err);
    bcat__arena_release(&arena);
    return status;
}

static bcat_status score_given(const bcat_scorer *scorer, bcat__scoring scoring, bcat_error *err)
{
    for (size_t i = 0; scoring.rows && i < scorer->fit->spec->schema->input_count; i++)
        if (!scoring.inputs || !scoring.inputs[i])
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "inputs[%zu], for \"%s\", is NULL", i,
                              bcat_scorer_input(scorer, i));
    return scoring.rows ? bcat__score(scorer, &scoring, err) : BCAT_OK;
}

bcat_status bcat_scorer_run(const bcat_scorer *scorer, size_t rows, const double *const *inputs,
                            double *mean, bcat_error *err)
{
    BCAT_REQUIRE(scorer);
    BCAT_REQUIRE(mean);
    return score_given(scorer, (bcat__scoring){rows, inputs, nullptr, false, false, mean}, err);
}

bcat_status bcat_scorer_run_waited(const bcat_scorer *scorer, size_t rows,
                                   const double *const *inputs, const double *waited, double *mean,
                                   bcat_error *err)
{
    BCAT_REQUIRE(scorer);
    BCAT_REQUIRE(mean);
    return score_given(scorer, (bcat__scoring){rows, inputs, waited, false, false, mean}, err);
}

bcat_status bcat_scorer_intervals(const bcat_scorer *scorer, size_t rows,
                                  const double *const *inputs, const double *waited, double *cells,
                                  bcat_error *err)
{
    BCAT_REQUIRE(scorer);
    BCAT_REQUIRE(cells);
    return score_given(scorer, (bcat__scoring){rows, inputs, waited, true, false, cells}, err);
}

void bcat_scorer_free(bcat_scorer *scorer)
{
    if (!scorer)
        return;
    pthread_mutex_destroy(&scorer->spare_lock);
    bcat_fit_free(scorer->fit);
    bcat__arena_release(&scorer->arena);
    free(scorer);
}
