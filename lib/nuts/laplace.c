#include "nuts/laplace.h"

#include "core/error.h"
#include "nuts/matrix.h"
#include "nuts/optimise.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { TEST_DRAWS = 16, VALLEY_POINTS = 6 };

/* In standard deviations, squared. */
static const double AT_THE_MODE = 0.1;
/* A mode this much lower for each coordinate holds no mass, even if it is far wider. */
static const double NEGLIGIBLE_MODE = 5;
/* A draw's gradient may differ by this much from the normal's: a mean square, once whitened. */
static const double TOLERABLE_MISFIT = 4;

typedef struct verdict {
    bcat__probe point;
    size_t misfits;
    bool agrees;
} verdict;

typedef struct search {
    bcat__run *run;
    bcat_control control;
    bcat__probe mode;
    bcat__rows hessian, factor, inverse;
    bcat__metric metric;
    verdict *verdicts; /* One for each chain. */
    bcat__rows work;   /* Two rows for each chain. */
    size_t draws;      /* For each chain. */
} search;

static void copy_point(const bcat__run *run, const bcat__probe *from, bcat__probe *to)
{
    memcpy(to->x, from->x, run->width * sizeof *to->x);
    memcpy(to->gradient, from->gradient, run->width * sizeof *to->gradient);
    to->log_density = from->log_density;
}

static size_t budget(const bcat__run *run)
{
    return 40 + run->dimension;
}

static bcat_status approach_mode(void *context, size_t task, bcat__worker *worker)
{
    search *s = context;
    return bcat__optimise(s->run, &s->metric, budget(s->run), &s->mode,
                          &s->run->chains[task].gradients, worker);
}

static bcat_status measure_curvature(void *context, size_t i, bcat__worker *worker)
{
    const search *s = context;
    bcat__probe *probe = &s->verdicts[worker->index].point;
    double centre = s->mode.x[i], scale = s->metric.scale[i];
    memcpy(probe->x, s->mode.x, s->run->width * sizeof *probe->x);
    probe->x[i] += 30 * sqrt(DBL_EPSILON * scale * (scale + fabs(centre)));
    BCAT_TRY(bcat__probe_eval(s->run->density, probe, worker->err));
    double step = isfinite(probe->log_density) ? probe->x[i] - centre : NAN;
    for (size_t j = 0; j < s->run->dimension; j++)
        bcat__row(s->hessian, i)[j] = (s->mode.gradient[j] - probe->gradient[j]) / step;
    return BCAT_OK;
}

static bool factor_with_damping(search *s, double damping)
{
    for (size_t i = 0; i < s->run->width; i++) {
        double *row = bcat__row(s->factor, i);
        for (size_t j = 0; j <= i; j++)
            row[j] = (bcat__row(s->hessian, i)[j] + bcat__row(s->hessian, j)[i]) / 2;
        row[i] = i < s->run->dimension ? row[i] + damping / pow(s->metric.scale[i], 2) : 1;
    }
    return bcat__factor(s->run->kernels, s->factor, s->inverse);
}

/* Makes the Hessian the next climb's metric, and says whether the mode has been reached. */
static bool adopt_hessian(search *s)
{
    const bcat__run *run = s->run;
    bool trusted = true;
    for (size_t i = 0; i < run->dimension; i++) {
        /* Where the density is nearly straight, Newton's step is far too long. */
        double reach = 10 * (fabs(s->mode.x[i]) + s->metric.scale[i]);
        double curvature = fabs(bcat__row(s->hessian, i)[i]),
               least = fabs(s->mode.gradient[i]) / reach;
        trusted = trusted && curvature >= least;
        if (isnormal(fmax(curvature, least)))
            s->metric.scale[i] = 1 / sqrt(fmax(curvature, least));
    }
    bool concave = trusted && factor_with_damping(s, 0);
    s->metric.dense = concave || (trusted && factor_with_damping(s, 1e-3));
    if (!concave)
        return false;
    run->kernels->project(s->metric.rows, s->mode.gradient, s->work.values);
    return bcat__dot(run->kernels, run->width, s->work.values, s->work.values) < AT_THE_MODE;
}

static bcat_status find_mode(search *s, bool *found, bcat_error *err)
{
    bcat__run *run = s->run;
    size_t rounds = bcat__min(2 + 1000 / run->dimension, 20);
    for (size_t round = 0; round < rounds && !*found; round++) {
        double before = s->mode.log_density;
        BCAT_TRY(bcat__parallel_for(&s->control, 1, 1, approach_mode, s, err));
        if (round > 1 && s->mode.log_density < before + 0.01)
            break;
        BCAT_TRY(bcat__parallel_for(&s->control, run->threads, run->dimension, measure_curvature, s,
                                    err));
        run->chains->gradients += run->dimension;
        *found = adopt_hessian(s);
    }
    return BCAT_OK;
}

/* Leaves the chain's verdict at a draw from the approximation, and says whether it fits there. */
static bcat_status test_draw(const search *s, size_t index, bool *fits, bcat_error *err)
{
    const bcat__run *run = s->run;
    bcat__probe *point = &s->verdicts[index].point;
    double *normal = bcat__row(s->work, 2 * index), *force = normal + run->width;
    bcat__noise_normals(&run->chains[index].noise, run->kernels, run->dimension, normal);
    run->kernels->combine(s->metric.rows, normal, 1, point->x);
    for (size_t i = 0; i < run->dimension; i++)
        point->x[i] += s->mode.x[i];
    run->chains[index].gradients++;
    BCAT_TRY(bcat__probe_eval(run->density, point, err));
    run->kernels->project(s->metric.rows, point->gradient, force);
    double misfit = 0;
    for (size_t i = 0; i < run->dimension; i++)
        misfit += pow(force[i] + normal[i], 2) / (double)run->dimension;
    *fits = isfinite(point->log_density) && misfit < TOLERABLE_MISFIT;
    return BCAT_OK;
}

/* A climb that has merely stalled has no valley between itself and the mode. */
static bcat_status seek_valley(const search *s, size_t index, bool *found, bcat_error *err)
{
    const bcat__run *run = s->run;
    bcat__probe *point = &s->verdicts[index].point;
    double *end = memcpy(bcat__row(s->work, 2 * index), point->x, run->width * sizeof *end);
    double height = point->log_density;
    *found = height > s->mode.log_density + 1;
    if (height < s->mode.log_density - NEGLIGIBLE_MODE * (10 + (double)run->dimension))
        return BCAT_OK;
    for (int k = 1; k <= VALLEY_POINTS && !*found; k++) {
        for (size_t i = 0; i < run->dimension; i++)
            point->x[i] = end[i] + ldexp(s->mode.x[i] - end[i], -k);
        run->chains[index].gradients++;
        BCAT_TRY(bcat__probe_eval(run->density, point, err));
        *found = !(point->log_density > height - 0.1);
    }
    return BCAT_OK;
}

static bcat_status climb_from_start(void *context, size_t task, bcat__worker *worker)
{
    const search *s = context;
    const bcat__run *run = s->run;
    size_t index = task + 1;
    bcat__probe *point = &s->verdicts[index].point;
    copy_point(run, &run->chains[index].point, point);
    BCAT_TRY(bcat__optimise(run, &s->metric, 2 * budget(run), point, &run->chains[index].gradients,
                            worker));
    bool elsewhere = false;
    BCAT_TRY(seek_valley(s, index, &elsewhere, worker->err));
    s->verdicts[index].agrees = !elsewhere;
    return BCAT_OK;
}

/* Ends at a draw that fits, unless too many do not. */
static bcat_status test_draws(void *context, size_t index, bcat__worker *worker)
{
    const search *s = context;
    verdict *result = &s->verdicts[index];
    bool fits = false;
    for (size_t k = 0; k < s->draws || (!fits && k < TEST_DRAWS); k++) {
        BCAT_TRY(test_draw(s, index, &fits, worker->err));
        result->misfits += !fits;
    }
    result->agrees = result->agrees && fits;
    return BCAT_OK;
}

static bcat_status judge(search *s, bool *holds, bcat_error *err)
{
    bcat__run *run = s->run;
    size_t chains = run->nuts->chains, misfits = 0;
    s->verdicts->agrees = true;
    BCAT_TRY(bcat__parallel_for(&s->control, run->threads, chains - 1, climb_from_start, s, err));
    BCAT_TRY(bcat__parallel_for(&s->control, run->threads, chains, test_draws, s, err));
    *holds = true;
    for (size_t c = 0; c < chains; c++) {
        *holds = *holds && s->verdicts[c].agrees;
        misfits += s->verdicts[c].misfits;
    }
    *holds = *holds && 4 * misfits <= chains * s->draws;
    return BCAT_OK;
}

bcat_status bcat__try_laplace(bcat__run *run, bcat_control control, bcat__laplace *laplace,
                              bcat_error *err)
{
    size_t width = run->width, chains = run->nuts->chains;
    laplace->tried = true;
    bcat__arena *arena = &run->arena;
    search s = {.run = run,
                .control = control,
                .mode = bcat__probe_take(run->density, arena),
                .hessian = bcat__rows_take(width, width, arena),
                .factor = bcat__rows_take(width, width, arena),
                .inverse = bcat__rows_take(width, width, arena),
                .metric.scale = bcat__take_copy(arena, run->metric.scale, width, sizeof(double)),
                .verdicts = bcat__take(arena, chains, sizeof *s.verdicts),
                .work = bcat__rows_take(2 * chains, width, arena),
                .draws = (TEST_DRAWS + chains - 1) / chains};
    for (size_t c = 0; c < chains && !arena->failed; c++)
        s.verdicts[c].point = bcat__probe_take(run->density, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    s.metric.rows = bcat__first_rows(s.inverse, run->dimension);
    copy_point(run, &run->chains->point, &s.mode);

    bool found = false;
    BCAT_TRY(find_mode(&s, &found, err));
    if (!found)
        return BCAT_OK;
    laplace->factor = bcat__first_rows(s.factor, run->dimension);
    laplace->inverse = s.metric.rows;
    if (run->warmup == 0)
        BCAT_TRY(judge(&s, &laplace->adopted, err));
    if (!laplace->adopted)
        return BCAT_OK;
    for (size_t c = 0; c < chains; c++)
        copy_point(run, &s.verdicts[c].point, &run->chains[c].point);
    memcpy(run->metric.scale, s.metric.scale, width * sizeof *s.metric.scale);
    return BCAT_OK;
}
