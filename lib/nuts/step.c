#include "nuts/step.h"

#include "core/error.h"
#include "nuts/tree.h"

#include <math.h>

/* These only keep the arithmetic finite on a density that is flat, or that rejects every step. */
enum { MOST_DOUBLINGS = 60 };
constexpr double SMALLEST_STEP = 1e-100;
constexpr double LARGEST_STEP = 1e10;

/* A single step errs less than a trajectory does, and the search ends below the step it tests. */
constexpr double SEARCH_ACCEPTANCE = 0.7;
/* The first update moves the log of the size by at most a third upwards, and by at most 4/3
 * downwards, however small the target. */
constexpr double FIRST_DIVISOR = 3;
constexpr double GREATEST_CUT = 4;
constexpr double LEAST_TARGET = 0.1;
/* The final size may exceed those that were tried by this factor at most. Fewer transitions than
 * this are no evidence that a size is safe, and with none the factor is halved. */
constexpr double EXTRAPOLATION = 1.2;
constexpr double CONCLUSIVE_TRANSITIONS = 60;

void bcat__step_restart(bcat__step_tuner *tuner, double target, double largest, bool gentle)
{
    *tuner = (bcat__step_tuner){.size = fmin(tuner->size, largest),
                                .target = target,
                                .largest = fmin(largest, LARGEST_STEP),
                                .reversals = gentle ? FIRST_DIVISOR : 0};
}

/* Stochastic approximation with Kesten's rule: the gain falls only when the direction changes. */
void bcat__step_update(bcat__step_tuner *tuner, const bcat__transition *transition, bool descending)
{
    double steps = (double)transition->steps;
    double error = descending ? 1 - transition->acceptance / steps : transition->error / steps;
    tuner->transitions++;
    tuner->cubes += tuner->size * tuner->size * tuner->size;
    tuner->errors += error;

    double change = (tuner->target - error) / fmax(tuner->target, LEAST_TARGET);
    tuner->reversals += change * tuner->last_change < 0;
    tuner->last_change = change;
    tuner->size *= exp(fmax(change, -GREATEST_CUT) / (FIRST_DIVISOR + tuner->reversals));
    tuner->size = fmin(fmax(tuner->size, SMALLEST_STEP), tuner->largest);
}

bcat_status bcat__step_search(double *size, bcat__integrator *integrator, uint64_t *gradients)
{
    bool growing = false;
    for (size_t k = 0; k < MOST_DOUBLINGS; k++) {
        BCAT_TRY(bcat__tree_move(integrator, (bcat__dynamics){.step_size = *size}, 1));
        ++*gradients;
        bool accepted = integrator->transition.acceptance > SEARCH_ACCEPTANCE;
        if (k > 0 && accepted != growing) {
            *size /= growing ? 2 : 1;
            break;
        }
        growing = accepted;
        if (*size >= LARGEST_STEP && growing)
            break;
        *size *= growing ? 2 : 0.5;
    }
    return BCAT_OK;
}

void bcat__step_pool(bcat__step_tuner *pool, const bcat__step_tuner *tuner, size_t chains)
{
    pool->size *= pow(tuner->size, 1 / (double)chains);
    pool->target = tuner->target;
    pool->largest = tuner->largest;
    pool->transitions += tuner->transitions;
    pool->cubes += tuner->cubes;
    pool->errors += tuner->errors;
}

double bcat__step_final(const bcat__step_tuner *pool)
{
    if (pool->transitions == 0)
        return pool->size;
    /* The error grows roughly as the cube of the size. */
    double size = cbrt(pool->target * pool->cubes / pool->errors);
    double evidence = (1 + fmin(pool->transitions / CONCLUSIVE_TRANSITIONS, 1)) / 2;
    return fmin(size, fmin(evidence * EXTRAPOLATION * pool->size, pool->largest));
}
