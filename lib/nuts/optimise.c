#include "nuts/optimise.h"

#include "core/error.h"
#include "nuts/matrix.h"

#include <math.h>
#include <string.h>

/* Pairs that L-BFGS keeps, as is usual, and tries that let a line search span any likely scale. */
enum { MEMORY = 12, MAX_TRIES = 30 };

/* In log-density: a tenth of a standard deviation from a mode. */
constexpr double NEGLIGIBLE_GAIN = 0.005;

typedef struct climb {
    const bcat__run *run;
    const bcat__metric *metric;
    bcat__worker *worker;
    size_t evaluations;
    bcat__probe point, trial;
    double *force, *direction; /* Whitened. */
    double *velocity;          /* The direction in the density's coordinates. */
    /* The latest steps, each with the fall in force along it. */
    bcat__rows steps, falls;
    double inverse_curvatures[MEMORY], scale;
    size_t pairs;
} climb;

static double dot(const climb *c, const double *a, const double *b)
{
    return bcat__dot(c->run->kernels, c->run->width, a, b);
}

static void add_multiple(const climb *c, double factor, const double *addend, double *sum)
{
    for (size_t i = 0; i < c->run->width; i++)
        sum[i] += factor * addend[i];
}

static void update_force(climb *c)
{
    c->run->kernels->force(c->metric, c->point.gradient, c->force, nullptr);
}

/* Nocedal's two loops. */
static void choose_direction(climb *c)
{
    double *direction = memcpy(c->direction, c->force, c->run->width * sizeof *direction);
    double weights[MEMORY];
    size_t oldest = c->pairs - bcat__min(c->pairs, MEMORY);
    for (size_t pair = c->pairs; pair-- > oldest;) {
        size_t k = pair % MEMORY;
        weights[k] = c->inverse_curvatures[k] * dot(c, bcat__row(c->steps, k), direction);
        add_multiple(c, -weights[k], bcat__row(c->falls, k), direction);
    }
    for (size_t i = 0; i < c->run->width; i++)
        direction[i] *= c->scale;
    for (size_t pair = oldest; pair < c->pairs; pair++) {
        size_t k = pair % MEMORY;
        double undone = c->inverse_curvatures[k] * dot(c, bcat__row(c->falls, k), direction);
        add_multiple(c, weights[k] - undone, bcat__row(c->steps, k), direction);
    }
    c->run->kernels->velocity(c->metric, direction, c->velocity, nullptr);
}

/* Finds a length that meets Wolfe's conditions, and leaves `trial` there. 0 if there is none. */
static bcat_status search_line(climb *c, double slope, double *length)
{
    double too_short = 0, too_long = INFINITY;
    for (size_t tries = 0; tries < MAX_TRIES; tries++) {
        for (size_t i = 0; i < c->run->dimension; i++)
            c->trial.x[i] = c->point.x[i] + *length * c->velocity[i];
        c->evaluations++;
        BCAT_TRY(bcat__probe_eval(c->run->density, &c->trial, c->worker->err));
        BCAT_TRY(bcat__poll(c->worker, 0));
        double gain = c->trial.log_density - c->point.log_density, promised = slope * *length;
        double end_slope = dot(c, c->trial.gradient, c->velocity);
        if (!(gain >= 1e-4 * promised && isfinite(gain) && isfinite(end_slope))) {
            too_long = *length;
            double vertex = fmin(fmax(promised / (2 * (promised - gain)), 0.1), 0.5);
            *length = too_short > 0 ? sqrt(too_short * too_long) : *length * vertex;
        } else if (end_slope > 0.9 * slope && too_long == INFINITY) {
            too_short = *length;
            *length *= 10;
        } else {
            return BCAT_OK;
        }
    }
    *length = 0;
    return BCAT_OK;
}

static void move_to_trial(climb *c, double length)
{
    size_t width = c->run->width, k = c->pairs % MEMORY;
    double *before = memcpy(c->velocity, c->force, width * sizeof *before);
    memcpy(c->point.x, c->trial.x, width * sizeof *before);
    memcpy(c->point.gradient, c->trial.gradient, width * sizeof *before);
    c->point.log_density = c->trial.log_density;
    update_force(c);

    add_multiple(c, -1, c->force, before);
    double curvature = length * dot(c, c->direction, before);
    if (!(curvature > 0))
        return;
    for (size_t i = 0; i < width; i++) {
        bcat__row(c->steps, k)[i] = length * c->direction[i];
        bcat__row(c->falls, k)[i] = before[i];
    }
    c->inverse_curvatures[k] = 1 / curvature;
    c->scale = curvature / dot(c, before, before);
    c->pairs++;
}

static bcat_status ascend(climb *c, size_t budget)
{
    c->pairs = 0;
    /* A timid first step keeps the climb in the basin where it starts. */
    c->scale = fmin(1, 1 / sqrt(dot(c, c->force, c->force)));
    for (double gain = INFINITY; c->evaluations < budget;) {
        choose_direction(c);
        double slope = dot(c, c->force, c->direction), length = 1;
        if (!(slope > 0) || fmax(slope, gain) < NEGLIGIBLE_GAIN)
            break;
        BCAT_TRY(search_line(c, slope, &length));
        if (length == 0)
            break;
        gain = c->trial.log_density - c->point.log_density;
        move_to_trial(c, length);
    }
    return BCAT_OK;
}

/* Curvature remembered from far away can make a slope look like the top, so start afresh. */
static bcat_status ascend_repeatedly(climb *c, size_t budget)
{
    update_force(c);
    double before;
    do {
        before = c->point.log_density;
        BCAT_TRY(ascend(c, budget));
    } while (c->point.log_density > before + NEGLIGIBLE_GAIN &&
             dot(c, c->force, c->force) > NEGLIGIBLE_GAIN);
    return BCAT_OK;
}

bcat_status bcat__optimise(const bcat__run *run, const bcat__metric *metric, size_t budget,
                           bcat__probe *point, uint64_t *gradients, bcat__worker *worker)
{
    bcat__arena arena = {};
    climb c = {.run = run,
               .metric = metric,
               .worker = worker,
               .point = *point,
               .trial = bcat__probe_take(run->density, &arena),
               .force = bcat__doubles(&arena, run->width),
               .direction = bcat__doubles(&arena, run->width),
               .velocity = bcat__doubles(&arena, run->width),
               .steps = bcat__rows_take(MEMORY, run->width, &arena),
               .falls = bcat__rows_take(MEMORY, run->width, &arena)};
    bcat_status status =
        arena.failed ? bcat__out_of_memory(worker->err) : ascend_repeatedly(&c, budget);
    point->log_density = c.point.log_density;
    *gradients += c.evaluations;
    bcat__arena_release(&arena);
    return status;
}
