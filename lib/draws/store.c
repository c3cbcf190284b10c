#include "draws/store.h"

#include "core/error.h"
#include "core/text.h"
#include "table/levels.h"
#include "table/table.h"

#include <string.h>

static bcat_status check_shape(size_t chains, size_t length, bcat_error *err)
{
    if (chains == 0 || length == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "chains is %zu and length is %zu; both must be at least 1", chains,
                          length);
    if (length > BCAT_MAX_ROWS / chains)
        return bcat__fail(err, BCAT_ERR_LIMIT, "%zu chains of %zu draws exceed %zu draws in all",
                          chains, length, BCAT_MAX_ROWS);
    return BCAT_OK;
}

static void copy_names(bcat_draws *draws, const char *const *names)
{
    bcat__arena *arena = &draws->arena;
    draws->names = bcat__take(arena, draws->variables, sizeof *draws->names);
    for (size_t v = 0; v < draws->variables && !arena->failed; v++)
        draws->names[v] = names ? bcat__take_copy(arena, names[v], strlen(names[v]) + 1, 1)
                                : bcat__arena_format(arena, "x[%zu]", v + 1);
}

static bcat_status create(size_t chains, size_t length, size_t variables, const char *const *names,
                          bool sampled, bcat_draws **out, bcat_error *err)
{
    *out = nullptr;
    BCAT_TRY(check_shape(chains, length, err));
    bcat_draws *draws = bcat__alloc(1, sizeof *draws);
    if (!draws)
        return bcat__out_of_memory(err);
    draws->chains = chains;
    draws->length = length;
    draws->variables = variables;
    size_t bytes = bcat__draws_total(draws) * sizeof(double);
    draws->values = bcat__take(&draws->arena, variables, bytes);
    draws->may_be_constant = bcat__take(&draws->arena, variables, sizeof(bool));
    if (sampled)
        draws->statistics = bcat__take(&draws->arena, BCAT_STAT_COUNT, bytes);
    copy_names(draws, names);
    if (draws->arena.failed) {
        bcat_draws_free(draws);
        return bcat__out_of_memory(err);
    }
    *out = draws;
    return BCAT_OK;
}

bcat_status bcat__draws_blank(size_t chains, size_t length, size_t variables,
                              const char *const *names, bcat_draws **out, bcat_error *err)
{
    return create(chains, length, variables, names, true, out, err);
}

static bcat_status add_name(bcat__spellings *seen, size_t v, const char *name, bcat_error *err)
{
    if (!name || !name[0])
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "names[%zu] is NULL or empty", v);
    uint32_t first;
    BCAT_TRY(bcat__spellings_add(seen, name, strlen(name), &first, err));
    if (first != v)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "names[%u] and names[%zu] are both \"%s\"", first,
                          v, name);
    return BCAT_OK;
}

static bcat_status check_names(size_t variables, const char *const *names, bcat_error *err)
{
    bcat__spellings seen = {};
    bcat_status status = BCAT_OK;
    for (size_t v = 0; v < variables && status == BCAT_OK; v++)
        status = add_name(&seen, v, names[v], err);
    bcat__spellings_release(&seen);
    return status;
}

bcat_status bcat__draws_widen(const bcat_draws *draws, size_t variables, const char *const *names,
                              bcat_draws **out, bcat_error *err)
{
    BCAT_TRY(check_names(variables, names, err));
    BCAT_TRY(create(draws->chains, draws->length, variables, names, draws->statistics, out, err));
    bcat_draws *wide = *out;
    size_t bytes = bcat__draws_total(draws) * sizeof(double);
    memcpy(wide->values, draws->values, draws->variables * bytes);
    if (draws->statistics)
        memcpy(wide->statistics, draws->statistics, BCAT_STAT_COUNT * bytes);
    for (size_t v = 0; v < variables; v++)
        wide->may_be_constant[v] = v >= draws->variables || draws->may_be_constant[v];
    wide->sampling = draws->sampling;
    wide->control = draws->control;
    return BCAT_OK;
}

bcat_status bcat_draws_new(size_t chains, size_t length, size_t variables, const char *const *names,
                           const double *values, bcat_draws **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(values);
    if (variables == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "variables is 0; it must be at least 1");
    if (names)
        BCAT_TRY(check_names(variables, names, err));
    BCAT_TRY(create(chains, length, variables, names, false, out, err));
    memcpy((*out)->values, values, variables * chains * length * sizeof *values);
    return BCAT_OK;
}

bcat_status bcat_draws_set_control(bcat_draws *draws, const bcat_control *control, bcat_error *err)
{
    BCAT_REQUIRE(draws);
    draws->control = bcat__control(control);
    return BCAT_OK;
}

double *bcat__draws_variable(bcat_draws *draws, size_t variable)
{
    return draws->values + variable * bcat__draws_total(draws);
}

double *bcat__draws_statistic(bcat_draws *draws, bcat__statistic statistic)
{
    return draws->statistics + statistic * bcat__draws_total(draws);
}

void bcat__draws_allow_constant(bcat_draws *draws, size_t variable)
{
    draws->may_be_constant[variable] = true;
}

void bcat__draws_set_sampling(bcat_draws *draws, const bcat__sampling *sampling)
{
    if (!sampling) {
        draws->statistics = nullptr;
        return;
    }
    draws->sampling = *sampling;
    draws->control.threads = sampling->threads;
}

const bcat__sampling *bcat__draws_sampling(const bcat_draws *draws)
{
    return &draws->sampling;
}

void bcat__draws_set_meaning(bcat_draws *draws, uint32_t meaning)
{
    draws->meaning = meaning;
}

uint32_t bcat__draws_meaning(const bcat_draws *draws)
{
    return draws->meaning;
}

size_t bcat_draws_chains(const bcat_draws *draws)
{
    return draws ? draws->chains : 0;
}

size_t bcat_draws_length(const bcat_draws *draws)
{
    return draws ? draws->length : 0;
}

size_t bcat_draws_variables(const bcat_draws *draws)
{
    return draws ? draws->variables : 0;
}

const char *bcat_draws_name(const bcat_draws *draws, size_t variable)
{
    return variable < bcat_draws_variables(draws) ? draws->names[variable] : nullptr;
}

bcat_status bcat_draws_find(const bcat_draws *draws, const char *name, size_t *variable,
                            bcat_error *err)
{
    BCAT_REQUIRE(draws);
    BCAT_REQUIRE(name);
    BCAT_REQUIRE(variable);
    for (size_t v = 0; v < draws->variables; v++) {
        if (strcmp(draws->names[v], name) == 0) {
            *variable = v;
            return BCAT_OK;
        }
    }
    char known[sizeof err->message] = "";
    for (size_t v = 0, used = 0; v < draws->variables && used < sizeof known; v++)
        used += bcat__format(known + used, sizeof known - used, v ? ", %s" : "%s", draws->names[v]);
    return bcat__fail(err, BCAT_ERR_DATA, "no variable is named \"%s\"; the draws hold %s", name,
                      known);
}

const double *bcat_draws_values(const bcat_draws *draws, size_t variable)
{
    if (variable >= bcat_draws_variables(draws))
        return nullptr;
    return draws->values + variable * bcat__draws_total(draws);
}

const double *bcat_draws_statistic(const bcat_draws *draws, bcat_statistic statistic)
{
    if (!draws || !draws->statistics || (size_t)statistic >= BCAT_STAT_COUNT)
        return nullptr;
    return draws->statistics + statistic * bcat__draws_total(draws);
}

bcat_draws *bcat__draws_retain(const bcat_draws *draws)
{
    bcat__retain(&draws->references);
    return (bcat_draws *)draws;
}

void bcat_draws_free(bcat_draws *draws)
{
    if (!draws || !bcat__release(&draws->references))
        return;
    bcat__arena_release(&draws->arena);
    free(draws);
}
