#include "nuts/langevin.h"

/* Lengths vary by this share either way, so that none keeps time with an oscillation. */
constexpr double JITTER = 0.3;

/* True if the chain moved. One level serves every chance, as exactness needs. */
static bool follow_trajectory(bcat__integrator *integrator, size_t steps)
{
    double level = bcat__uniform(&integrator->noise->random);
    unsigned at = integrator->current;
    for (size_t chance = 0; chance < BCAT_CHANCES; chance++) {
        double weight = 0;
        for (size_t step = 0; step < steps; step++) {
            weight = bcat__take_step(integrator, &at, bcat__only(integrator->current));
            if (weight == 0)
                return false;
        }
        if (weight > level) {
            integrator->current = at;
            return true;
        }
    }
    return false;
}

static size_t draw_steps(bcat__random *random, double mean)
{
    double spread = JITTER * (mean - 1) * (2 * bcat__uniform(random) - 1);
    return (size_t)(mean + spread + bcat__uniform(random));
}

bcat_status bcat__langevin_move(bcat__integrator *integrator, bcat__dynamics dynamics,
                                const bcat__langevin *plan, bool fresh)
{
    bcat__begin_transition(integrator, dynamics);
    for (size_t k = 0; k < plan->trajectories && integrator->status == BCAT_OK; k++) {
        bcat__refresh_momentum(integrator, fresh && k == 0 ? 0 : plan->persistence);
        if (follow_trajectory(integrator, draw_steps(&integrator->noise->random, plan->steps)))
            continue;
        double *momentum = bcat__current_state(integrator)->momentum;
        for (size_t i = 0; i < integrator->width; i++)
            momentum[i] = -momentum[i];
    }
    /* That of the least tree with as many steps. */
    while (integrator->transition.steps >> integrator->transition.depth)
        integrator->transition.depth++;
    return integrator->status;
}
