#include "nuts/start.h"

#include "core/error.h"
#include "nuts/tree.h"
#include "nuts/window.h"

#include <math.h>

/* Iterations between changes of scale: the curvature changes quickly on the way down. */
enum { BLOCK = 4 };
/* Longer trajectories under so poor a metric teach no more. */
enum { DEPTH = 5 };
/* The most that a scale may exceed a coordinate's moves by. */
constexpr double REACH = 10;
/* A scale that grew by more than this is still far too small. */
constexpr double GROWTH = 4;
/* Stan's usual mean acceptance of 0.8. */
constexpr double TARGET_ERROR = 0.2;
/* Starts on (-2, 2) may all lie in one basin. Every other chain of an unknown density takes one
 * transition with a momentum this many times too large, which carries it into any that are near. */
constexpr double DISPERSING_MOMENTUM = 3;

bcat_status bcat__place_chain(const bcat__run *run, size_t index, bcat_error *err)
{
    bcat__chain *chain = &run->chains[index];
    bcat__arena arena = {};
    size_t start = chain->restarts * run->nuts->chains + index;
    /* Pairs of chains start opposite each other, so that two modes about the centre get one each.
     */
    bcat__random random = bcat__stream(run->nuts->seed, BCAT_STREAM_NUTS_START, start / 2);
    double *centre = bcat__doubles(&arena, run->width), *scale = bcat__doubles(&arena, run->width);
    if (arena.failed) {
        bcat__arena_release(&arena);
        return bcat__out_of_memory(err);
    }
    bcat__density_guess(run->density, centre, scale);
    bcat__start_search search = {centre, scale, index, .mirrored = start % 2,
                                 .needs_gradient = true};
    bcat_status status =
        bcat__density_start(run->density, search, &random, &chain->point, &chain->gradients, err);
    bcat__arena_release(&arena);
    chain->step.size = run->nuts->step_size > 0 ? run->nuts->step_size : 1;
    return status;
}

/* Squares of the changes from one draw to the next, summed over a block. */
typedef struct block_sums {
    double *moves, *slopes; /* In each coordinate, and in its gradient. */
    double log_density;     /* Its mean. */
} block_sums;

static bcat_status run_block(const bcat__run *run, bcat__chain *chain, bcat__integrator *integrator,
                             size_t length, bool disperse, block_sums *sums)
{
    bool tune = run->nuts->step_size == 0;
    if (tune)
        BCAT_TRY(bcat__step_search(&chain->step.size, integrator, &chain->gradients));
    bcat__step_restart(&chain->step, TARGET_ERROR, INFINITY, false);
    sums->log_density = 0;
    for (size_t k = 0; k < length; k++) {
        bcat__dynamics dynamics = {.step_size = chain->step.size};
        if (k == 0 && disperse)
            dynamics = (bcat__dynamics){.step_size = chain->step.size / DISPERSING_MOMENTUM,
                                        .momentum_sd = DISPERSING_MOMENTUM};
        BCAT_TRY(bcat__tree_move(integrator, dynamics, bcat__min(DEPTH, run->nuts->max_depth)));
        const bcat__transition *transition = &integrator->transition;
        chain->gradients += transition->gradients;
        if (tune && dynamics.momentum_sd == 0)
            bcat__step_update(&chain->step, transition, true);
        const bcat__state *state = bcat__current_state(integrator);
        for (size_t i = 0; i < run->dimension; i++) {
            sums->moves[i] += pow(state->x[i] - chain->point.x[i], 2);
            sums->slopes[i] += pow(state->gradient[i] - chain->point.gradient[i], 2);
        }
        sums->log_density += state->log_density / (double)length;
        bcat__integrator_leave(integrator, &chain->point);
    }
    return bcat__poll(integrator->worker, 0);
}

/* Clears the sums, and gives the greatest factor by which a scale grew. */
static double rescale(const bcat__run *run, const block_sums *sums, size_t length, double *scale)
{
    double growth = 0;
    for (size_t i = 0; i < run->dimension; i++) {
        double best = bcat__best_scale(sums->moves[i], sums->slopes[i], (double)length, REACH);
        if (isnormal(best)) {
            growth = fmax(growth, best / scale[i]);
            scale[i] = best;
        }
        sums->moves[i] = sums->slopes[i] = 0;
    }
    return growth;
}

bcat_status bcat__burn_in(const bcat__run *run, size_t index, double *scale, size_t *iterations,
                          bcat__worker *worker)
{
    bcat__chain *chain = &run->chains[index];
    bcat__integrator *integrator = run->integrators[worker->index];
    bcat__metric own = {.scale = scale, .rows.width = run->width};
    bool fixed = run->nuts->fixed_metric, arrived = false;
    bcat__arena arena = {};
    block_sums sums = {bcat__doubles(&arena, run->width), bcat__doubles(&arena, run->width),
                       -INFINITY};
    bcat_status status = arena.failed ? bcat__out_of_memory(worker->err) : BCAT_OK;
    size_t done = 0;
    bool disperse = false, to_disperse = index % 2 && chain->restarts == 0 &&
                                         run->density->start_count == 0 &&
                                         !run->density->shape.unimodal;
    while (status == BCAT_OK && done < *iterations && !arrived) {
        size_t length = bcat__min(BLOCK, *iterations - done);
        double before = sums.log_density;
        bcat__integrator_enter(integrator, fixed ? &run->metric : &own, &chain->point,
                               &chain->noise, worker);
        status = run_block(run, chain, integrator, length, disperse, &sums);
        double growth = fixed ? 1 : rescale(run, &sums, length, scale);
        /* In the bulk, the log-density has an sd of about the root of half the dimension. */
        bool steady = !disperse && growth < GROWTH &&
                      sums.log_density < before + sqrt((double)run->dimension / 2);
        disperse = steady && to_disperse;
        arrived = steady && !to_disperse;
        to_disperse = to_disperse && !disperse;
        done += length;
    }
    *iterations = done;
    bcat__arena_release(&arena);
    return status;
}
