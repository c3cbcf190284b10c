/* The metric is a product of up to three factors: the Laplace approximation's, a scale for each
 * coordinate, and a stretch along a few directions. Each is fitted to what the last one leaves. */
#include "nuts/metric.h"

#include "core/error.h"
#include "nuts/sparse.h"
#include "nuts/spectrum.h"

#include <math.h>
#include <string.h>

/* Of a metric that the user wants low-rank: with more directions a dense one is as cheap. */
enum { MOST_LOW_RANK = 64 };
/* Costs are in multiply-adds, never in time, so that a seed always gives the same draws. A
 * gradient's is unknown: these are a modest model's, in all and for each coordinate. */
enum { GRADIENT_COST = 2000, COORDINATE_COST = 100 };
/* Those of a spectrum: for the cube of its size, and for each direction and value of the sample. */
enum { EIGEN_COST = 60, SEARCH_COST = 14 };

/* Below this sum over the coordinates, no direction could save a step. */
constexpr double NEGLIGIBLE_MISFIT = 0.02;
/* The log of a variance, 12, that a slight error in its direction leaves far from whitened. */
constexpr double VERY_WIDE = 2.5;
/* The sum of a normal's misfits, from the noise of a window. */
constexpr double MISFIT_BY_CHANCE = 0.3;
/* The multiply-adds that an entry of a sparse factor is worth in a step. */
constexpr double SPARSE_COST = 8;
/* The most that a scale may exceed its coordinate's sd by. */
constexpr double REACH = 3;
/* A normal's misfit and widest variance stay below these in a window of 80 draws. */
constexpr double NORMAL_MISFIT = 0.1;
constexpr double NORMAL_WIDEST = 1.15;

typedef struct fitting {
    bcat__run *run;
    bcat__arena arena;
    bcat__sample sample;
    bcat__moments moments;
    /* The Laplace factor, if it pays: dense rows, or sparse. */
    bcat__rows base;
    bcat__sparse sparse;
    double *scale;
    bcat__spectrum spectrum;
} fitting;

double bcat__step_cost(const bcat__run *run, size_t rank)
{
    double dimension = (double)run->dimension;
    return GRADIENT_COST + COORDINATE_COST * dimension +
           dimension * fmin(4 * (double)rank, 2 * dimension);
}

/* The variance of x + gradient, per coordinate, once each has its best scale. */
static double misfit_of(const bcat__run *run, bcat__moments moments)
{
    double sum = 0;
    for (size_t i = 0; i < run->dimension; i++)
        sum += sqrt(moments.xx[i]) * sqrt(moments.gg[i]);
    return moments.unit > 0 ? 2 * sum / moments.unit / (double)run->dimension - 2 : INFINITY;
}

static void fit_scales(const fitting *f)
{
    for (size_t i = 0; i < f->run->dimension; i++) {
        double best =
            bcat__best_scale(f->moments.xx[i], f->moments.gg[i], (double)f->sample.x.count, REACH);
        if (isnormal(best))
            f->scale[i] = best;
    }
}

static void fit_plain_scales(fitting *f, bcat__metric_fit *fit)
{
    const bcat__run *run = f->run;
    memcpy(f->scale, run->metric.scale, run->width * sizeof *f->scale);
    fit_scales(f);
    for (size_t i = 0; i < run->dimension; i++) {
        double ratio = f->scale[i] / run->metric.scale[i];
        fit->change = fmax(fit->change, fmax(ratio, 1 / ratio));
        if (ratio > fit->growth) {
            fit->growth = ratio;
            fit->grown = i;
        }
    }
    memcpy(run->metric.scale, f->scale, run->width * sizeof *f->scale);
}

static void whiten(const fitting *f, const bcat__hessian *hessian, bcat__sample out)
{
    const bcat__run *run = f->run;
    const bcat__sparse *sparse = &hessian->metric.sparse;
    for (size_t r = 0; r < out.x.count; r++) {
        const double *x = bcat__row(f->sample.x, r);
        double *whitened = bcat__row(out.x, r);
        run->kernels->force(&hessian->metric, bcat__row(f->sample.gradient, r),
                            bcat__row(out.gradient, r), nullptr);
        if (hessian->metric.dense)
            run->kernels->combine(hessian->factor, x, 1, whitened);
        else
            bcat__sparse_whiten(sparse, memcpy(whitened, x, run->width * sizeof *x));
    }
}

/* Moves to the coordinates that the Laplace approximation whitens, if that pays. */
static void choose_base(fitting *f, const bcat__hessian *hessian)
{
    const bcat__run *run = f->run;
    const bcat__sparse *sparse = &hessian->metric.sparse;
    bcat__sample whitened = bcat__sample_take(f->sample.x.count, run->width, &f->arena);
    if (f->arena.failed)
        return;
    whiten(f, hessian, whitened);
    bcat__moments moments = bcat__moments_of(run, whitened, &f->arena);
    if (f->arena.failed)
        return;
    /* The cost of a draw grows with about the cube root of the misfit. */
    double slack = MISFIT_BY_CHANCE / (double)run->dimension;
    double gain = cbrt((misfit_of(run, f->moments) + slack) / (misfit_of(run, moments) + slack));
    double cost = sparse->columns > 0
                      ? bcat__step_cost(run, 0) + SPARSE_COST * sparse->starts[sparse->columns]
                      : bcat__step_cost(run, run->dimension);
    if (!(gain > (run->nuts->metric == BCAT_METRIC_DENSE ? 1 : cost / bcat__step_cost(run, 0))))
        return;
    f->base = hessian->metric.rows;
    f->sparse = *sparse;
    f->sample = whitened;
    f->moments = moments;
    for (size_t i = 0; i < run->dimension; i++)
        f->scale[i] = 1;
    fit_scales(f);
}

static void rescale_sample(const fitting *f)
{
    for (size_t r = 0; r < f->sample.x.count; r++) {
        double *x = bcat__row(f->sample.x, r), *gradient = bcat__row(f->sample.gradient, r);
        for (size_t i = 0; i < f->run->dimension; i++) {
            x[i] /= f->scale[i];
            gradient[i] *= f->scale[i];
        }
    }
}

/* As many directions as the draws can determine, for no more work than the draws took. */
static size_t subspace_size(const fitting *f, uint64_t leapfrogs)
{
    const bcat__run *run = f->run;
    bcat_metric form = run->nuts->metric;
    size_t count = f->sample.x.count, free_draws = count - run->nuts->chains;
    if (form == BCAT_METRIC_DIAGONAL ||
        misfit_of(run, f->moments) * (double)run->dimension < NEGLIGIBLE_MISFIT)
        return 0;
    size_t size = bcat__min(free_draws, run->dimension) / 2 / BCAT_MAX_LANES * BCAT_MAX_LANES;
    /* With half as many draws again as dimensions, a whole covariance is well conditioned. */
    if (3 * run->dimension + 6 <= 2 * free_draws)
        size = run->width;
    if (form != BCAT_METRIC_AUTO)
        return form == BCAT_METRIC_DENSE ? size : bcat__min(size, MOST_LOW_RANK);
    double budget = (double)leapfrogs * bcat__step_cost(run, 0);
    while ((double)size * (double)(EIGEN_COST * size * size + SEARCH_COST * count * run->width) >
           budget)
        size -= BCAT_MAX_LANES;
    return size;
}

/* A trajectory must cross the widest direction that is left, in steps that shrink with the fourth
 * root of what the narrow ones add to the energy's error. */
static size_t best_rank(const fitting *f)
{
    const bcat__spectrum *spectrum = &f->spectrum;
    double widest = 0, error = 1 + spectrum->misfit * (double)f->run->dimension, least = INFINITY;
    size_t best = 0;
    for (size_t rank = spectrum->directions.count + 1; rank-- > 0;) {
        if (rank < spectrum->directions.count) {
            widest = fmax(widest, spectrum->logs[rank]);
            error += pow(expm1(-spectrum->logs[rank]), 2);
        }
        double cost = exp(widest / 2) * sqrt(sqrt(error)) * bcat__step_cost(f->run, rank);
        if (cost <= least) {
            least = cost;
            best = rank;
        }
    }
    return best;
}

static void stretch_rows(const fitting *f, double power, bcat__rows rows, double *factors,
                         double *work)
{
    const bcat__spectrum *spectrum = &f->spectrum;
    for (size_t k = 0; k < spectrum->directions.count; k++)
        factors[k] = expm1(power * spectrum->logs[k]);
    for (size_t r = 0; r < rows.count; r++)
        f->run->kernels->stretch(spectrum->directions, factors, bcat__row(rows, r),
                                 bcat__row(rows, r), work);
}

/* Leaves the moments as they are under the new metric, but for a common scale. */
static void fit_directions(fitting *f, size_t size)
{
    const bcat__run *run = f->run;
    rescale_sample(f);
    f->spectrum = bcat__spectrum_of(run, f->sample, size, &f->arena);
    double *work = bcat__doubles(&f->arena, size);
    if (f->arena.failed)
        return;
    if (run->nuts->metric == BCAT_METRIC_AUTO && f->base.count == 0)
        f->spectrum.directions.count = best_rank(f);
    if (f->spectrum.directions.count == 0)
        return;
    for (size_t i = 0; i < run->dimension; i++)
        f->scale[i] *= sqrt(f->spectrum.bulk);
    stretch_rows(f, -0.5, f->sample.x, run->metric.stretch, work);
    stretch_rows(f, 0.5, f->sample.gradient, run->metric.stretch, work);
    f->moments = bcat__moments_of(run, f->sample, &f->arena);
}

/* At its best scale, a coordinate's variance is one over its correlation with the force. */
static double widest_of(const bcat__run *run, bcat__moments moments)
{
    double widest = 0;
    for (size_t i = 0; i < run->dimension; i++) {
        double variance = sqrt(moments.xx[i]) * sqrt(moments.gg[i]) / -moments.xg[i];
        widest = variance > 0 ? fmax(widest, variance) : INFINITY;
    }
    return widest;
}

/* Multiplies the factors out, as the rows of the map's transpose. */
static void fold(fitting *f, bcat__rows dense)
{
    const bcat__run *run = f->run;
    double *row = bcat__doubles(&f->arena, run->width),
           *work = bcat__doubles(&f->arena, run->width);
    for (size_t r = 0; r < dense.count && !f->arena.failed; r++) {
        memset(row, 0, run->width * sizeof *row);
        row[r] = 1;
        run->kernels->stretch(f->spectrum.directions, run->metric.stretch, row, row, work);
        for (size_t i = 0; i < run->dimension; i++)
            row[i] *= f->scale[i];
        if (f->base.count > 0)
            run->kernels->combine(f->base, row, 1, bcat__row(dense, r));
        else
            memcpy(bcat__row(dense, r), row, run->width * sizeof *row);
    }
}

static void install(fitting *f)
{
    bcat__run *run = f->run;
    bcat__metric *metric = &run->metric;
    bcat__rows directions = f->spectrum.directions;
    bcat_metric form = run->nuts->metric;
    bool sparse = f->sparse.columns > 0;
    metric->dense = f->base.count > 0 || form == BCAT_METRIC_DENSE ||
                    (form == BCAT_METRIC_AUTO && !sparse && 2 * directions.count >= run->dimension);
    bcat__arena_release(&run->metric_arena);
    metric->rows = bcat__rows_take(metric->dense ? run->dimension : directions.count, run->width,
                                   &run->metric_arena);
    metric->sparse = f->sparse;
    metric->sparse.scale = sparse ? bcat__doubles(&run->metric_arena, run->width) : nullptr;
    if (run->metric_arena.failed)
        return;
    for (size_t i = 0; i < f->sparse.columns; i++)
        metric->sparse.scale[i] = f->sparse.scale[i] * f->scale[i];
    if (metric->dense) {
        fold(f, metric->rows);
    } else if (directions.count > 0) {
        if (!sparse)
            memcpy(metric->scale, f->scale, run->width * sizeof *f->scale);
        memcpy(metric->rows.values, directions.values,
               directions.count * run->width * sizeof *directions.values);
    }
}

static void fit_factors(fitting *f, const bcat__hessian *hessian, uint64_t leapfrogs,
                        bcat__metric_fit *fit)
{
    const bcat__run *run = f->run;
    f->scale = bcat__doubles(&f->arena, run->width);
    if (f->arena.failed)
        return;
    fit_plain_scales(f, fit);
    if (!bcat__is_diagonal(&hessian->metric) && bcat__may_be_dense(run->nuts))
        choose_base(f, hessian);
    size_t size = subspace_size(f, leapfrogs);
    if (size > 0)
        fit_directions(f, size);
    if (f->arena.failed)
        return;
    fit->misfit = misfit_of(run, f->moments);
    fit->widest = widest_of(run, f->moments);
    for (size_t k = 0; k < f->spectrum.directions.count; k++)
        fit->unsure |= f->spectrum.logs[k] > VERY_WIDE && f->sample.x.count < run->dimension;
    install(f);
}

bcat_status bcat__fit_metric(bcat__run *run, const bcat__hessian *hessian, bcat__window *window,
                             uint64_t leapfrogs, bcat__metric_fit *fit, bcat_error *err)
{
    fitting f = {.run = run, .sample = window->sample, .spectrum.directions.width = run->width};
    *fit = (bcat__metric_fit){.mixing = bcat__window_pool(run, window, &f.moments, &f.arena),
                              .misfit = INFINITY};
    if (!run->nuts->fixed_metric)
        fit_factors(&f, hessian, leapfrogs, fit);
    bool failed = f.arena.failed || run->metric_arena.failed;
    bcat__arena_release(&f.arena);
    return failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bool bcat__looks_normal(const bcat__metric_fit *fit)
{
    return fit->misfit < NORMAL_MISFIT && fit->widest < NORMAL_WIDEST && !fit->unsure;
}

const char *bcat__metric_name(const bcat__metric *metric)
{
    if (metric->sparse.columns > 0)
        return "sparse";
    if (metric->rows.count == 0)
        return "diagonal";
    return metric->dense ? "dense" : "low-rank";
}
