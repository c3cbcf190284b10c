#include "loo/loo.h"

#include "core/error.h"
#include "core/unwritten.h"
#include "table/table.h"

#include <math.h>

enum { DRAWS_PER_TASK = 1 << 17 }; /* Enough work to repay starting a thread. */

typedef struct unit_room {
    bcat__psis psis;
    double *values;
} unit_room;

typedef struct loo_job {
    const bcat__loo_source *source;
    size_t per_task;
    unit_room *scratch;
    bcat_loo *loo;
} loo_job;

static bcat_status refuse_unit(const bcat__loo_source *source, size_t unit, const double *values,
                               bcat_error *err)
{
    size_t draw = 0, index = source->labels ? source->labels[unit] : unit;
    while (isfinite(values[draw]))
        draw++;
    if (bcat__is_unwritten(values[draw]))
        return bcat__fail(err, BCAT_ERR_CALLBACK,
                          "the callback left the log-likelihood of observation %zu (index %zu) "
                          "unwritten, or only added to it, at draw %zu of chain %zu",
                          index + 1, index, draw % source->length + 1, draw / source->length + 1);
    return bcat__fail(err, BCAT_ERR_NUMERIC,
                      "observation %zu (index %zu) has a log-likelihood that is %s, at draw %zu of "
                      "chain %zu",
                      index + 1, index, isnan(values[draw]) ? "NaN" : "infinite",
                      draw % source->length + 1, draw / source->length + 1);
}

static bcat_status score_unit(const loo_job *j, unit_room *s, size_t unit, bcat_error *err)
{
    const bcat__loo_source *source = j->source;
    const double *values = source->array ? source->array + unit * j->loo->draws : s->values;
    if (source->screen && source->screen(source->context, unit, s->values, &j->loo->scores[unit]))
        return BCAT_OK;
    if (!source->array)
        BCAT_TRY(source->fill(source->context, unit, s->values, err));
    bcat__score *score = &j->loo->scores[unit];
    bool finite = source->unseen ? bcat__psis_score_unseen(&s->psis, values, score)
                                 : bcat__psis_score(&s->psis, values,
                                                    source->r_eff ? source->r_eff[unit] : 0, score);
    return finite ? BCAT_OK : refuse_unit(source, unit, values, err);
}

static bcat_status score_some(void *context, size_t task, bcat__worker *worker)
{
    const loo_job *j = context;
    size_t end = bcat__min((task + 1) * j->per_task, j->source->units);
    for (size_t unit = task * j->per_task; unit < end; unit++)
        BCAT_TRY(score_unit(j, &j->scratch[worker->index], unit, worker->err));
    return BCAT_OK;
}

static bcat_status score_all(const bcat__loo_source *source, const bcat_control *control,
                             bcat_loo *loo, bcat__arena *arena, bcat_error *err)
{
    loo_job j = {.source = source, .loo = loo};
    j.per_task = bcat__max(DRAWS_PER_TASK / loo->draws, 1);
    size_t tasks = (source->units + j.per_task - 1) / j.per_task;
    size_t threads = bcat__thread_count(control, tasks, source->calls_user);
    loo->scores = bcat__take(&loo->arena, source->units, sizeof *loo->scores);
    j.scratch = bcat__take(arena, threads, sizeof *j.scratch);
    for (size_t t = 0; t < threads && !arena->failed; t++)
        j.scratch[t] =
            (unit_room){bcat__psis_new(source->chains, source->length, arena),
                        bcat__doubles(arena, bcat__padded(loo->draws) + source->scratch)};
    if (arena->failed || loo->arena.failed)
        return bcat__out_of_memory(err);
    return bcat__parallel_for(control, threads, tasks, score_some, &j, err);
}

static bcat_status check_source(const bcat__loo_source *source, bcat_error *err)
{
    if (source->chains == 0 || source->length == 0 || source->units == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "chains is %zu, length %zu and observations %zu; each must be at least 1",
                          source->chains, source->length, source->units);
    if (source->length > BCAT_MAX_ROWS / source->chains || source->units > BCAT_MAX_ROWS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "there are more than %zu draws or observations",
                          BCAT_MAX_ROWS);
    for (size_t unit = 0; source->r_eff && unit < source->units; unit++)
        if (!(source->r_eff[unit] > 0 && isfinite(source->r_eff[unit])))
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "observation %zu (index %zu) has an r_eff of %g; it must be positive "
                              "and finite",
                              unit + 1, unit, source->r_eff[unit]);
    return BCAT_OK;
}

bcat_status bcat__loo_score(const bcat__loo_source *source, const bcat_control *control,
                            bcat_loo **out, bcat_error *err)
{
    BCAT_TRY(check_source(source, err));
    bcat_loo *loo = bcat__alloc(1, sizeof *loo);
    if (!loo)
        return bcat__out_of_memory(err);
    loo->draws = source->chains * source->length;
    loo->observations = source->units;
    bcat__arena arena = {};
    bcat_status status = score_all(source, control, loo, &arena, err);
    bcat__arena_release(&arena);
    if (status == BCAT_OK)
        *out = loo;
    else
        bcat_loo_free(loo);
    return status;
}

bcat_status bcat_loo_from_array(size_t chains, size_t length, size_t observations,
                                const double *log_likelihoods, const double *r_eff,
                                const bcat_control *control, bcat_loo **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(log_likelihoods);
    bcat__loo_source source = {.chains = chains,
                               .length = length,
                               .units = observations,
                               .r_eff = r_eff,
                               .array = log_likelihoods};
    return bcat__loo_score(&source, control, out, err);
}

static bool is_element(const char *variable, const char *name)
{
    size_t length = strlen(name);
    return strncmp(variable, name, length) == 0 &&
           (variable[length] == '[' || variable[length] == '\0');
}

bcat_status bcat_loo_from_draws(const bcat_draws *draws, const char *name,
                                const bcat_control *control, bcat_loo **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    BCAT_REQUIRE(name);
    size_t first = 0, count = 0;
    for (size_t v = 0; v < bcat_draws_variables(draws); v++) {
        if (!is_element(bcat_draws_name(draws, v), name))
            continue;
        first = count ? first : v;
        if (v != first + count++)
            return bcat__fail(err, BCAT_ERR_DATA, "%s lies apart from the other elements of %s",
                              bcat_draws_name(draws, v), name);
    }
    if (count == 0) /* This fails, and lists the names that there are. */
        return bcat_draws_find(draws, name, &first, err);
    return bcat_loo_from_array(bcat_draws_chains(draws), bcat_draws_length(draws), count,
                               bcat_draws_values(draws, first), nullptr, control, out, err);
}

typedef struct loo_callback {
    bcat_log_likelihood_fn fn;
    void *user;
    size_t draws;
} loo_callback;

static bcat_status ask_user(const void *context, size_t observation, double *log_likelihoods,
                            bcat_error *err)
{
    const loo_callback *c = context;
    bcat__mark_unwritten(c->draws, log_likelihoods);
    bcat_status status = c->fn(c->user, observation, log_likelihoods);
    if (status == BCAT_OK)
        return BCAT_OK;
    return bcat__fail(err, status,
                      "the log-likelihood callback failed at observation %zu (index %zu)",
                      observation + 1, observation);
}

bcat_status bcat_loo_from_callback(size_t chains, size_t length, size_t observations,
                                   bcat_log_likelihood_fn fn, void *user, const double *r_eff,
                                   const bcat_control *control, bcat_loo **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fn);
    bcat__loo_source source = {.chains = chains,
                               .length = length,
                               .units = observations,
                               .calls_user = true,
                               .r_eff = r_eff,
                               .fill = ask_user,
                               .context = &(loo_callback){fn, user, chains * length}};
    return bcat__loo_score(&source, control, out, err);
}

bcat_status bcat_loo_set_outcomes(bcat_loo *loo, size_t count, const double *outcomes,
                                  bcat_error *err)
{
    BCAT_REQUIRE(loo);
    BCAT_REQUIRE(outcomes);
    if (count != loo->observations)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is %zu, but there are %zu observations",
                          count, loo->observations);
    for (size_t i = 0; i < count; i++)
        if (isnan(outcomes[i]))
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "outcomes[%zu] is NaN", i);
    double *copy = bcat__take_copy(&loo->arena, outcomes, count, sizeof *outcomes);
    if (!copy)
        return bcat__out_of_memory(err);
    loo->outcomes = copy;
    return BCAT_OK;
}

void bcat_loo_free(bcat_loo *loo)
{
    if (loo)
        bcat__arena_release(&loo->arena);
    free(loo);
}
