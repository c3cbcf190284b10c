#include "nuts/step.h"

#include "core/error.h"

#include <math.h>

enum { MAX_SEARCH = 60 };

static const double SMALLEST_STEP = 1e-100, LARGEST_STEP = 1e10;
/* A rise in energy that comes of the same places as divergences do, but often enough to count. */
static const double STUMBLE = 7;

/* At the square root of 2, one step takes a standard normal to an independent draw. Such single
 * steps stick in a tail that is heavier than the normal's, and below 1.23 a tree takes three. */
static double size_limit(bcat__shape shape)
{
    if (!shape.normal)
        return LARGEST_STEP;
    if (!shape.round)
        return 0.9;
    return shape.skewed ? 1.2 : M_SQRT2;
}

/* A tree whose states span half an oscillation moves by a quarter on average, which leaves a draw
 * uncorrelated with the last. Going on to the U-turn would double the cost and gain nothing. */
static double states_needed(double step_size)
{
    double angle = 2 * asin(step_size / 2), states = 2;
    while (angle * states < 0.85 * M_PI)
        states *= 2;
    return states;
}

bcat__dynamics bcat__dynamics_for(double step_size, bcat__shape shape, size_t max_depth)
{
    /* Trading kick against drift like this conserves a standard normal's energy exactly. */
    double trade = shape.normal ? sqrt(1 - step_size * step_size / 4) : 1;
    /* Half-way, on the log scale, between the tree that is wanted and the one before it. */
    double sweep = shape.round ? shape.curvature * pow(states_needed(step_size), 2) / 2 : INFINITY;
    return (bcat__dynamics){step_size / 2 / trade, step_size * trade, sweep, max_depth};
}

/* With a normal's share of the error gone, what is left comes from the few stiff directions, and
 * the same error would take them nearer to diverging. */
double bcat__step_target(bcat__shape shape)
{
    return shape.normal ? 0.11 : 0.17;
}

void bcat__step_restart(bcat__step *step, bcat__shape shape, bool gentle)
{
    *step = (bcat__step){.size = fmin(step->size, size_limit(shape)), .reversals = gentle ? 3 : 0};
}

/* Stochastic approximation with Kesten's rule: the gain falls only when the direction changes. */
void bcat__step_update(bcat__step *step, const bcat__transition *transition, double target,
                       bcat__shape shape)
{
    step->transitions++;
    step->cubes += step->size * step->size * step->size;
    step->errors += transition->error;
    step->stumbles += transition->peak > STUMBLE;

    double change = (target - transition->error) / fmax(target, 0.1);
    step->reversals += change * step->last_change < 0;
    step->last_change = change;
    step->size *= exp(fmax(change, -4) / (3 + step->reversals));
    step->size = fmin(fmax(step->size, SMALLEST_STEP), size_limit(shape));
}

bcat_status bcat__step_search(bcat__step *step, bcat__tree *tree, uint64_t *gradients)
{
    bool growing = false;
    for (size_t k = 0; k < MAX_SEARCH; k++) {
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
        if (step->size >= LARGEST_STEP && growing)
            break;
        step->size *= growing ? 2 : 0.5;
    }
    return BCAT_OK;
}

void bcat__step_pool(bcat__step *pool, const bcat__step *step, size_t chains)
{
    pool->size *= pow(step->size, 1 / (double)chains);
    pool->transitions += step->transitions;
    pool->cubes += step->cubes;
    pool->errors += step->errors;
    pool->stumbles += step->stumbles;
}

double bcat__step_final(const bcat__step *pool, double target, bcat__shape shape, bool wary)
{
    if (pool->transitions == 0)
        return pool->size;
    if (wary) /* One stumble in 40 transitions halves the target. */
        target /= fmin(1 + 40 * pool->stumbles / pool->transitions, 4);
    /* The error grows roughly as the cube of the size. */
    double size = cbrt(target * pool->cubes / pool->errors);
    /* A few transitions are no evidence that a size is safe. */
    double credit = fmin(0.6 + pool->transitions / 100, 1.5);
    size = fmin(size, fmin(credit * pool->size, size_limit(shape)));
    if (!shape.round)
        return size;
    /* Its states are paid for, so a tree need sweep little more than the half oscillation. */
    return fmin(size, 2 * sin(1.1 * M_PI / states_needed(size) / 2));
}
