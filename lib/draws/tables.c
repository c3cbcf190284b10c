/* The draws themselves as tables, for plots. */
#include "core/error.h"
#include "core/sort.h"
#include "draws/store.h"
#include "table/result.h"

#include <math.h>

static bcat_status add_index(const bcat_draws *draws, const char *name, const char *other_name,
                             const double *values, bcat_table *table, bcat_error *err)
{
    size_t variable;
    bool taken = bcat_draws_find(draws, name, &variable, nullptr) == BCAT_OK;
    return bcat_table_add_numbers(table, taken ? other_name : name, values, err);
}

static bcat_status add_columns(const bcat_draws *draws, double *index, bcat_table *table,
                               bcat_error *err)
{
    for (size_t chain = 0; chain < draws->chains; chain++)
        for (size_t d = 0; d < draws->length; d++)
            index[chain * draws->length + d] = (double)chain + 1;
    BCAT_TRY(add_index(draws, "chain", "chain__", index, table, err));
    for (size_t i = 0; i < bcat__draws_total(draws); i++)
        index[i] = (double)(i % draws->length + 1);
    BCAT_TRY(add_index(draws, "draw", "draw__", index, table, err));
    for (size_t v = 0; v < draws->variables; v++)
        BCAT_TRY(bcat_table_add_numbers(table, draws->names[v], bcat_draws_values(draws, v), err));
    return BCAT_OK;
}

bcat_status bcat_draws_table(const bcat_draws *draws, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    double *index = bcat__alloc(bcat__draws_total(draws), sizeof *index);
    if (!index)
        return bcat__out_of_memory(err);
    bcat_status status = bcat_table_new(bcat__draws_total(draws), out, err);
    if (status == BCAT_OK)
        status = add_columns(draws, index, *out, err);
    free(index);
    if (status != BCAT_OK) {
        bcat_table_free(*out);
        *out = nullptr;
    }
    return status;
}

static bcat_status count_ranks(const bcat_draws *draws, size_t variable, size_t bins,
                               bcat__arena *arena, bcat_table **out, bcat_error *err)
{
    size_t total = bcat__draws_total(draws);
    const double *values = bcat_draws_values(draws, variable);
    for (size_t i = 0; i < total; i++)
        if (isnan(values[i]))
            return bcat__fail(err, BCAT_ERR_DATA, "draw %zu of chain %zu of %s is NaN",
                              i % draws->length + 1, i / draws->length + 1, draws->names[variable]);
    uint32_t *order = bcat__take(arena, total, sizeof *order);
    double *counts = bcat__take(arena, bins, draws->chains * sizeof *counts);
    if (arena->failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__order(total, values, order, err));

    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && values[order[end]] == values[order[first]])
            end++;
        size_t bin = (first + end) * bins / (2 * total); /* That of the ties' mean rank. */
        for (size_t i = first; i < end; i++)
            counts[order[i] / draws->length * bins + bin]++;
    }

    bcat__result *result = bcat__result_new("chain,bin,count,expected");
    for (size_t chain = 0; chain < draws->chains; chain++)
        for (size_t bin = 0; bin < bins; bin++)
            bcat__result_numbers(result, 4,
                                 (double[]){(double)chain + 1, (double)bin + 1,
                                            counts[chain * bins + bin],
                                            (double)draws->length / (double)bins});
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_draws_ranks(const bcat_draws *draws, size_t variable, size_t bins,
                             bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    if (variable >= draws->variables)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "variable is %zu, but there are only %zu",
                          variable, draws->variables);
    if (bins == 0 || bins > draws->length)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "bins is %zu; it must be from 1 to the length of a chain, %zu", bins,
                          draws->length);
    bcat__arena arena = {};
    bcat_status status = count_ranks(draws, variable, bins, &arena, out, err);
    bcat__arena_release(&arena);
    return status;
}
