#include "nuts/start.h"

#include "core/error.h"
#include "nuts/matrix.h"

#include <string.h>

static bcat_status disperse(bcat__run *run, bcat_error *err)
{
    double *centre = bcat__doubles(&run->arena, run->width), *scale = run->metric.scale;
    if (!centre)
        return bcat__out_of_memory(err);
    bcat__density_guess(run->density, centre, scale);
    for (size_t c = 0; c < run->nuts->chains; c++) {
        bcat__chain *chain = &run->chains[c];
        bcat__random random = bcat__stream(run->nuts->seed, BCAT_STREAM_NUTS_START, c);
        BCAT_TRY(bcat__density_start(run->density, (bcat__start_search){centre, scale, c, true},
                                     &random, &chain->point, &chain->gradients, err));
    }
    return BCAT_OK;
}

static void use_fixed_metric(bcat__run *run)
{
    const double *values = run->nuts->fixed_metric;
    bcat__metric *metric = &run->metric;
    size_t dimension = run->dimension;
    if (run->nuts->metric == BCAT_METRIC_DIAGONAL) {
        memcpy(metric->scale, values, dimension * sizeof *values);
        return;
    }
    metric->dense = true;
    metric->rows = bcat__rows_take(dimension, dimension, &run->arena);
    for (size_t i = 0; i < dimension && !run->arena.failed; i++)
        for (size_t j = 0; j <= i; j++)
            bcat__row(metric->rows, j)[i] = values[i * dimension + j];
}

bcat_status bcat__start_chains(bcat__run *run, bcat__laplace *laplace, bcat_error *err)
{
    const bcat_nuts *nuts = run->nuts;
    BCAT_TRY(disperse(run, err));
    if (nuts->fixed_metric)
        use_fixed_metric(run);
    else if (nuts->warmup > 0 && run->dimension <= BCAT_CHEAP_HESSIAN)
        BCAT_TRY(bcat__try_laplace(run, bcat__stage(&nuts->control, 0, 0), laplace, err));
    if (laplace->adopted && bcat__may_be_dense(nuts)) {
        run->metric.rows = laplace->inverse;
        run->metric.dense = true;
    }
    for (size_t c = 0; c < nuts->chains; c++) {
        bcat__chain *chain = &run->chains[c];
        chain->scale = bcat__take_copy(&run->arena, run->metric.scale, run->width, sizeof(double));
        chain->step.size = nuts->step_size > 0 ? nuts->step_size : 0.7;
    }
    return run->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}
