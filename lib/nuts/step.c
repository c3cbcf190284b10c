#include "nuts/step.h"

#include "core/error.h"

#include <math.h>

enum { MAX_SEARCH = 60 };

static const double SMALLEST_STEP = 1e-100, LARGEST_STEP = 1e10;

double bcat__step_limit(bcat__shape shape)
{
    return shape.curvature == 0 ? LARGEST_STEP : shape.widest < 1.15 ? M_SQRT2 : 0.9;
}

/* A tree whose states span half an oscillation moves by a quarter on average, which leaves a draw
 * uncorrelated with the last. Only if no direction is much wider than the rest is that known. */
static double half_oscillation(bcat__shape shape)
{
    return shape.curvature > 0 && shape.widest < 1.15 ? M_PI * pow(shape.widest, 0.5) : INFINITY;
}

static double states_needed(double step_size, bcat__shape shape)
{
    double angle = 2 * asin(step_size / 2);
    return exp2(fmax(ceil(log2(0.85 * half_oscillation(shape) / angle)), 1));
}

double bcat__step_rounded(double step_size, bcat__shape shape)
{
    double span = half_oscillation(shape);
    if (span == INFINITY)
        return step_size;
    return fmin(step_size, 2 * sin(1.1 * span / states_needed(step_size, shape) / 2));
}

bcat__dynamics bcat__dynamics_for(double step_size, bcat__shape shape, size_t max_depth)
{
    bcat__dynamics dynamics = {step_size / 2, step_size, INFINITY, max_depth};
    if (shape.curvature == 0 || 0)
        return dynamics;
    /* Trading kick against drift like this conserves a standard normal's energy exactly. */
    double trade = sqrt(1 - step_size * step_size / 4);
    dynamics.kick /= trade;
    dynamics.drift *= trade;
    dynamics.sweep = shape.curvature * pow(states_needed(step_size, shape), 2) / 2;
    return dynamics;
}

/* Stochastic approximation with Kesten's rule: the gain falls only when the direction changes. */
void bcat__step_update(bcat__step *step, double error, double target, double limit)
{
    step->cubes += step->size * step->size * step->size;
    step->errors += error;
    double change = fmax(1 - error / target, -4);
    step->reversals += change * step->last_change < 0;
    step->last_change = change;
    step->size *= exp(change / (3 + step->reversals));
    step->size = fmin(fmax(step->size, SMALLEST_STEP), limit);
}

bcat_status bcat__step_search(bcat__step *step, bcat__tree *tree, uint64_t *gradients)
{
    bool growing = false;
    for (size_t k = 0; k < MAX_SEARCH && step->size < LARGEST_STEP; k++) {
        bcat__dynamics dynamics = bcat__dynamics_for(step->size, (bcat__shape){0}, 1);
        bcat__transition transition;
        BCAT_TRY(bcat__tree_move(tree, &dynamics, &transition));
        ++*gradients;
        bool accepted = transition.acceptance > 0.7;
        if (k > 0 && accepted != growing) {
            step->size /= growing ? 2 : 1;
            break;
        }
        growing = accepted;
        step->size *= growing ? 2 : 0.5;
    }
    return BCAT_OK;
}
