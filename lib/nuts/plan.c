/* Times are in whitened units, in which a standard normal oscillates once in 2 pi. */
#include "nuts/plan.h"

#include <math.h>

/* Exact steps ignore most of a normal's error, which lets them grow too long for a tail that
 * warm-up did not see. An unknown density gets them only up to this size. */
constexpr double CAUTIOUS_EXACT_STEP = 0.5;
/* Steps may shrink 32 times. Halvings come out of the user's depth, beyond the least. */
enum { MOST_HALVINGS = 5, LEAST_DEPTH = 5 };

/* The time for each draw. Rare parts of a density are found in proportion to it, and with less they
 * are missed more often than by trees that run to their U-turn. */
constexpr double DRAW_TIME = 4;
/* A tree that lasts longer than this shows a poor metric, and all times grow with it. */
constexpr double WHITENED_TREE_TIME = 5.3;
/* Minus the log of the momentum's correlation from one draw to the next. */
constexpr double FRICTION = 0.8;
/* The time between refreshments, unless one step is longer. */
constexpr double TRAJECTORY_TIME = 0.55;
/* Trees adapt their length to the place, so they leave a wide region that fixed times would not. */
enum { TREE_INTERVAL = 16 };
/* A path this much short of a quarter oscillation leaves a correlation of 0.3, which costs less
 * than another step. */
constexpr double NEARLY_A_QUARTER = 0.8;

/* A tuned step is safe to make exact only under a metric that was learnt. */
static double exact_step(const bcat__run *run)
{
    const bcat_nuts *nuts = run->nuts;
    if (nuts->fixed_metric || nuts->acceptance > 0 || nuts->warmup < BCAT_LEAST_LEARNING)
        return 0;
    return run->density->shape.unimodal ? M_SQRT2 : CAUTIOUS_EXACT_STEP;
}

bcat__dynamics bcat__dynamics_for(const bcat__run *run, double step_size)
{
    const bcat_nuts *nuts = run->nuts;
    if (nuts->step_size > 0)
        return (bcat__dynamics){.step_size = nuts->step_size};
    size_t spare_depth = nuts->max_depth - bcat__min(nuts->max_depth, LEAST_DEPTH);
    return (bcat__dynamics){.step_size = step_size,
                            .exact_step = exact_step(run),
                            .halvings = bcat__min(MOST_HALVINGS, spare_depth)};
}

/* One exact step of the root of 2 takes a standard normal to an independent draw. */
double bcat__largest_step(const bcat__run *run)
{
    return exact_step(run) == M_SQRT2 ? M_SQRT2 : INFINITY;
}

/* A quarter of an oscillation makes a normal's draws independent, in the fewest steps. */
static void plan_for_normal(bcat__run *run)
{
    double *step = &run->dynamics.step_size;
    double steps = ceil(NEARLY_A_QUARTER * M_PI_2 / (2 * asin(*step / 2)));
    *step = fmin(*step, 2 * sin(M_PI_2 / steps / 2));
    run->langevin = (bcat__langevin){.trajectories = 1, .steps = steps};
    run->tree_interval = SIZE_MAX;
}

void bcat__plan_transitions(bcat__run *run, const bcat__metric_fit *fit, double step_size,
                            double tree_time)
{
    const bcat_nuts *nuts = run->nuts;
    run->dynamics = bcat__dynamics_for(run, step_size);
    run->tree_interval = 1;
    double stretch = fmax(tree_time / WHITENED_TREE_TIME, 1), time = DRAW_TIME * stretch;
    double most_steps = BCAT_CHANCES * time / step_size;
    if (nuts->step_size > 0 || tree_time == 0 || !(most_steps < ldexp(1, (int)nuts->max_depth)))
        return;
    if (bcat__largest_step(run) == M_SQRT2) {
        if (bcat__looks_normal(fit)) {
            plan_for_normal(run);
            return;
        }
        time = fmin(M_PI_2 * fmax(fit->widest, 1), DRAW_TIME) * stretch;
    }
    double trajectories = fmax(round(time / fmax(step_size, TRAJECTORY_TIME * stretch)), 1);
    run->langevin = (bcat__langevin){.trajectories = (size_t)trajectories,
                                     .steps = fmax(time / step_size / trajectories, 1),
                                     .persistence = exp(-FRICTION / trajectories)};
    run->tree_interval = TREE_INTERVAL;
}
