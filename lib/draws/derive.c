/* Variables that a user's callback computes from each draw. */
#include "core/error.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/text.h"
#include "core/unwritten.h"
#include "draws/store.h"
#include "table/table.h"

#include <bayescat/derived.h>
#include <math.h>

/* Draws are stored by variable, so a task takes enough of them to fill its lines of the cache. */
enum { DRAWS_PER_TASK = 64 };

struct bcat_random {
    bcat__random stream;
};

uint64_t bcat_random_bits(bcat_random *random)
{
    return random ? bcat__random_bits(&random->stream) : 0;
}

double bcat_random_uniform(bcat_random *random)
{
    return random ? bcat__uniform(&random->stream) : NAN;
}

double bcat_random_normal(bcat_random *random)
{
    return random ? bcat__normal(&random->stream) : NAN;
}

double bcat_random_gamma(bcat_random *random, double shape)
{
    return random && shape > 0 && isfinite(shape) ? bcat__gamma(&random->stream, shape) : NAN;
}

typedef struct derivation {
    bcat_derived_fn fn;
    void *user;
    uint64_t seed;
    size_t given; /* The variables that there were before. */
    bcat_draws *draws;
    double *rows; /* One draw of every variable, for each thread. */
} derivation;

static bcat_status derive_some(void *context, size_t task, bcat__worker *worker)
{
    const derivation *d = context;
    const bcat_draws *draws = d->draws;
    size_t total = bcat__draws_total(draws), added = draws->variables - d->given;
    double *row = d->rows + worker->index * draws->variables;
    size_t end = bcat__min((task + 1) * DRAWS_PER_TASK, total);
    for (size_t draw = task * DRAWS_PER_TASK; draw < end; draw++) {
        for (size_t v = 0; v < d->given; v++)
            row[v] = draws->values[v * total + draw];
        bcat__mark_unwritten(added, row + d->given);
        /* A further derivation has more variables, and so other streams under the same seed. */
        bcat_random random = {
            bcat__stream(d->seed, BCAT_STREAM_DERIVED, (uint64_t)d->given << 32 | draw)};
        bcat_status status = d->fn(d->user, row, &random, row + d->given);
        if (status != BCAT_OK)
            return bcat__fail(worker->err, status,
                              "the callback failed with status %d at draw %zu of chain %zu",
                              (int)status, draw % draws->length + 1, draw / draws->length + 1);
        for (size_t v = d->given; v < draws->variables; v++) {
            if (bcat__is_unwritten(row[v]))
                return bcat__fail(worker->err, BCAT_ERR_CALLBACK,
                                  "the callback must set every value, but left %s unwritten, or "
                                  "only added to it, at draw %zu of chain %zu",
                                  draws->names[v], draw % draws->length + 1,
                                  draw / draws->length + 1);
            draws->values[v * total + draw] = row[v];
        }
    }
    return BCAT_OK;
}

static bcat_status widen(const bcat_draws *draws, size_t count, const char *const *names,
                         const size_t *sizes, bcat__arena *arena, bcat_draws **out, bcat_error *err)
{
    size_t variables = draws->variables, v = variables;
    for (size_t q = 0; q < count; q++) {
        size_t size = sizes ? sizes[q] : 1;
        if (!names[q] || !*names[q] || size == 0)
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "quantity %zu has no name or no elements", q);
        if (size > BCAT_MAX_ROWS || (variables += size) > BCAT_MAX_ROWS)
            return bcat__fail(err, BCAT_ERR_LIMIT, "there are over %zu variables", BCAT_MAX_ROWS);
    }
    const char **all = bcat__take(arena, variables, sizeof *all);
    for (size_t q = 0; q < count && !arena->failed; q++)
        for (size_t k = 0, size = sizes ? sizes[q] : 1; k < size && !arena->failed; k++)
            all[v++] = size == 1 ? names[q] : bcat__arena_format(arena, "%s[%zu]", names[q], k + 1);
    if (arena->failed)
        return bcat__out_of_memory(err);
    memcpy(all, draws->names, draws->variables * sizeof *all);
    return bcat__draws_widen(draws, variables, all, out, err);
}

bcat_status bcat_draws_derive(const bcat_draws *draws, size_t count, const char *const *names,
                              const size_t *sizes, bcat_derived_fn fn, void *user, uint64_t seed,
                              bcat_draws **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    BCAT_REQUIRE(names);
    BCAT_REQUIRE(fn);
    derivation d = {.fn = fn, .user = user, .seed = seed, .given = draws->variables};
    size_t tasks = (bcat__draws_total(draws) + DRAWS_PER_TASK - 1) / DRAWS_PER_TASK;
    size_t threads = bcat__thread_count(&draws->control, tasks, true);
    bcat__arena arena = {};
    bcat_status status = widen(draws, count, names, sizes, &arena, &d.draws, err);
    if (status == BCAT_OK) {
        d.rows = bcat__take(&arena, threads, d.draws->variables * sizeof *d.rows);
        status = d.rows ? bcat__parallel_for(&draws->control, threads, tasks, derive_some, &d, err)
                        : bcat__out_of_memory(err);
    }
    bcat__arena_release(&arena);
    if (status == BCAT_OK)
        *out = d.draws;
    else
        bcat_draws_free(d.draws);
    return status;
}
