#include "nuts/hessian.h"

#include "core/error.h"
#include "nuts/sparse.h"

#include <float.h>
#include <math.h>

/* A gradient carries more rounding than one operation, so differences take a longer step. */
static const double ROUNDING = 1000 * DBL_EPSILON;
/* Away from a mode a few directions may curve the wrong way. The least of these shares of the
 * diagonal that mends them is added. */
static const double dampings[] = {0, 1e-3, 0.03, 0.3};

/* A dense factor is vectorised, so a sparse one must have this many times fewer entries to win. */
enum { SPARSE_SAVING = 16 };

typedef struct differencing {
    const bcat__run *run;
    const bcat__probe *point;
    const double *scale;
    bcat__probe *probes; /* One for each thread. */
    bcat__rows slopes;
} differencing;

static bcat_status measure_row(void *context, size_t i, bcat__worker *worker)
{
    const differencing *job = context;
    bcat__probe *probe = &job->probes[worker->index];
    double centre = job->point->x[i], scale = job->scale[i];
    memcpy(probe->x, job->point->x, job->run->width * sizeof *probe->x);
    probe->x[i] += sqrt(ROUNDING * scale * (scale + fabs(centre)));
    BCAT_TRY(bcat__probe_eval(job->run->density, probe, worker->err));
    double step = isfinite(probe->log_density) ? probe->x[i] - centre : NAN;
    for (size_t j = 0; j < job->run->dimension; j++)
        bcat__row(job->slopes, i)[j] = (job->point->gradient[j] - probe->gradient[j]) / step;
    return BCAT_OK;
}

static bcat__rows damped(const differencing *job, double damping, bcat__rows matrix)
{
    for (size_t i = 0; i < matrix.count; i++) {
        double *row = bcat__row(matrix, i);
        for (size_t j = 0; j < matrix.count; j++)
            row[j] = (bcat__row(job->slopes, i)[j] + bcat__row(job->slopes, j)[i]) / 2;
        row[i] = i < job->run->dimension ? row[i] * (1 + damping) : 1;
    }
    return matrix;
}

static void factor(const differencing *job, bcat__hessian *hessian)
{
    const bcat__run *run = job->run;
    size_t dimension = run->dimension, affordable = dimension * dimension / SPARSE_SAVING;
    bcat__metric *metric = &hessian->metric;
    bcat__arena *arena = &hessian->arena;
    bcat__rows matrix = bcat__rows_take(run->width, run->width, arena);
    bcat__rows inverse = bcat__rows_take(run->width, run->width, arena);
    metric->rows.width = run->width;
    for (size_t k = 0; k < sizeof dampings / sizeof *dampings && !arena->failed; k++) {
        if (run->nuts->metric == BCAT_METRIC_AUTO && affordable > dimension)
            metric->sparse = bcat__sparse_factor(damped(job, dampings[k], matrix), dimension,
                                                 affordable - dimension, arena);
        if (metric->sparse.columns > 0)
            return;
        if (bcat__factor(run->kernels, damped(job, dampings[k], matrix), inverse)) {
            hessian->factor = bcat__first_rows(matrix, dimension);
            *metric = (bcat__metric){.rows = bcat__first_rows(inverse, dimension), .dense = true};
            return;
        }
    }
}

bcat_status bcat__take_hessian(bcat__run *run, const bcat_control *control,
                               const bcat__probe *point, const double *scale,
                               bcat__hessian *hessian, bcat_error *err)
{
    size_t width = run->width;
    bcat__arena_release(&hessian->arena);
    *hessian = (bcat__hessian){};
    bcat__arena *arena = &hessian->arena;
    differencing job = {run, point, scale, bcat__take(arena, run->threads, sizeof *job.probes),
                        bcat__rows_take(width, width, arena)};
    hessian->diagonal = bcat__doubles(arena, width);
    for (size_t t = 0; t < run->threads && !arena->failed; t++)
        job.probes[t] = bcat__probe_take(run->density, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    BCAT_TRY(bcat__parallel_for(control, run->threads, run->dimension, measure_row, &job, err));
    run->chains->gradients += run->dimension;
    for (size_t i = 0; i < run->dimension; i++)
        hessian->diagonal[i] = bcat__row(job.slopes, i)[i];
    factor(&job, hessian);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}
