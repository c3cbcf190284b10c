#include "apc/predict.h"

#include "core/error.h"
#include "core/text.h"
#include "core/unwritten.h"
#include "table/table.h"

#include <math.h>

bcat__caller bcat__caller_new(const bcat_apc *apc, size_t input, bcat__arena *arena)
{
    /* The gap leaves room to fill whole vectors, and spreads the columns over the cache's sets. */
    size_t stride = bcat__padded(apc->batch) + 25 * BCAT_MAX_LANES;
    bcat__caller caller = {.apc = apc,
                           .input = input,
                           .columns = bcat__doubles(arena, apc->width * stride),
                           .stride = stride,
                           .inputs = bcat__take(arena, apc->width, sizeof(double *)),
                           .scratch = bcat__doubles(arena, apc->predictor.scratch)};
    for (size_t column = 0; column < apc->width && !arena->failed; column++)
        caller.inputs[column] = caller.columns + column * stride;
    return caller;
}

void bcat__hold_v(bcat__caller *caller, size_t row, size_t first, size_t count)
{
    const bcat_apc *apc = caller->apc;
    count = bcat__min(count, apc->batch);
    for (size_t column = 0; column < apc->width; column++)
        if (column != caller->input)
            apc->kernels->fill(count, bcat__key_value(&apc->inputs[column].data, row),
                               caller->columns + column * caller->stride + first);
    caller->last_u = nullptr;
}

bcat_status bcat__predict(bcat__caller *caller, size_t draw, size_t count, const double *u,
                          double *f, bcat_error *err)
{
    const bcat_apc *apc = caller->apc;
    for (size_t i = 0; i < count; i += apc->batch) {
        size_t rows = bcat__min(apc->batch, count - i);
        bool repeated = caller->last_u == u + i && caller->last_count == rows;
        caller->last_u = caller->inputs[caller->input] = u + i;
        caller->last_count = rows;
        if (!apc->fn) {
            bcat__batch batch = {draw, rows, caller->inputs, f + i, caller->scratch, repeated};
            apc->predictor.predict(apc->predictor.user, &batch);
            continue;
        }
        apc->kernels->fill(rows, bcat__unwritten(), f + i);
        bcat_status status = apc->fn(apc->predictor.user, draw, rows, caller->inputs, f + i);
        if (status != BCAT_OK)
            return bcat__fail(err, status, "the predictor failed with status %d", (int)status);
    }
    return BCAT_OK;
}

static bcat__place place_of(const bcat_apc *apc, size_t row)
{
    return bcat__table_place(apc->table, bcat__table_row(apc, row));
}

static bcat_status refuse_prediction(const bcat__caller *caller, size_t row, size_t draw, double u,
                                     double f, bcat_error *err)
{
    const bcat_apc *apc = caller->apc;
    const bcat__key *data = &apc->inputs[caller->input].data;
    char changed[160] = "", drawn[40] = "";
    if (bcat__key_value(data, row) != u) {
        size_t source = 0;
        while (!bcat__row_count(apc, source) || bcat__key_value(data, source) != u)
            source++;
        bcat__format(changed, sizeof changed, " with the \"%.80s\" of %s",
                     bcat_table_name(apc->table, caller->input), place_of(apc, source).text);
    }
    if (apc->draws > 1)
        bcat__format(drawn, sizeof drawn, " in draw %zu", draw);
    if (bcat__is_unwritten(f))
        return bcat__fail(err, BCAT_ERR_CALLBACK,
                          "the predictor must set every prediction, but left unwritten, or only "
                          "added to, that for %s%s%s",
                          place_of(apc, row).text, changed, drawn);
    return bcat__fail(err, BCAT_ERR_NUMERIC, "the prediction for %s%s is not finite (%s)%s",
                      place_of(apc, row).text, changed, isnan(f) ? "NaN" : "infinite", drawn);
}

bcat_status bcat__require_finite(const bcat__caller *caller, const bcat__cells *cells, size_t site,
                                 size_t draw, size_t count, const double *u, const double *f,
                                 bcat_error *err)
{
    size_t bad = 0;
    while (bad < count && isfinite(f[bad]))
        bad++;
    if (bad == count)
        return BCAT_OK;
    /* If one of the site's rows is the very case that failed, name that one. */
    size_t row = bcat__site_row(cells, site);
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++)
        if (cells->cell[i].u == u[bad])
            row = cells->cell[i].row;
    return refuse_prediction(caller, row, draw, u[bad], f[bad], err);
}
