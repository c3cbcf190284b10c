#include "nuts/tree.h"

/* Consecutive states of a trajectory, in the order of their making. */
typedef struct subtree {
    unsigned first, last, pick;
    const double *sum; /* Of the momenta. */
    double weight;
} subtree;

static subtree leaf(const bcat__integrator *integrator, unsigned state, double weight)
{
    return (subtree){state, state, state, integrator->states[state].momentum, weight};
}

static bcat__state_set states_of(const subtree *part)
{
    return bcat__only(part->first) | bcat__only(part->last) | bcat__only(part->pick);
}

static bcat__ends ends_of(const bcat__integrator *integrator, const subtree *part)
{
    const bcat__state *states = integrator->states;
    return (bcat__ends){states[part->first].momentum, states[part->last].momentum, part->sum};
}

/* Extends `early` by `late`, and says whether the whole may grow further. The test reads the same
 * in either direction, and applies to every subtree, as exactness needs. */
static bool extend(const bcat__integrator *integrator, subtree *early, const subtree *late,
                   double *sum)
{
    if (integrator->kernels->join(integrator->width, ends_of(integrator, early),
                                  ends_of(integrator, late), sum))
        return false;
    early->weight += late->weight;
    early->last = late->last;
    early->sum = sum;
    return true;
}

/* Makes 2^depth states after `from`, as the early (0) or late (1) half of their parent. False if
 * they must be discarded. */
static bool build(bcat__integrator *integrator, size_t depth, size_t half, unsigned from,
                  bcat__state_set held, subtree *out)
{
    if (depth == 0) {
        double weight = bcat__take_step(integrator, &from, held);
        *out = leaf(integrator, from, weight);
        return weight > 0;
    }
    subtree late;
    if (!build(integrator, depth - 1, 0, from, held, out) ||
        !build(integrator, depth - 1, 1, out->last, held | states_of(out), &late) ||
        !extend(integrator, out, &late, bcat__row(integrator->sums, 2 * depth + half)))
        return false;
    if (bcat__uniform(&integrator->noise->random) * out->weight < late.weight)
        out->pick = late.pick;
    return true;
}

bcat_status bcat__tree_move(bcat__integrator *integrator, bcat__dynamics dynamics, size_t max_depth)
{
    bcat__begin_transition(integrator, dynamics);
    bcat__refresh_momentum(integrator, 0);
    subtree whole = leaf(integrator, integrator->current, 1), part;
    bcat__random *random = &integrator->noise->random;
    uint64_t directions = bcat__random_bits(random);
    size_t depth = 0;
    for (bool growing = true; growing && depth < max_depth; directions >>= 1) {
        if (directions & 1) {
            whole = (subtree){whole.last, whole.first, whole.pick, whole.sum, whole.weight};
            bcat__reverse_time(integrator);
        }
        if (!build(integrator, depth, 1, whole.last, states_of(&whole), &part))
            break;
        /* Only here may the choice favour the new half. */
        if (bcat__uniform(random) * whole.weight < part.weight)
            whole.pick = part.pick;
        growing = extend(integrator, &whole, &part, integrator->sums.values);
        depth++;
    }
    integrator->current = whole.pick;
    integrator->transition.depth = depth;
    return integrator->status;
}
