#include "nuts/tree.h"

#include <math.h>
#include <string.h>

enum { STEPS_PER_POLL = 32 };

static const double DIVERGENCE = 1000;
/* Keeps a sum of weights finite while a chain falls towards the posterior's bulk. */
static const double GREATEST_FALL = 600;
/* Past this energy, which only a poor start has, rounding alone would reject every step. */
static const double ABYSMAL = 1e14;

/* A set of states, by their bits. A step writes into a state that no part of the tree holds, so
 * nothing is ever copied. */
typedef uint64_t state_set;

struct bcat__tree {
    const bcat_density *density;
    const bcat__sampler_kernels *kernels;
    const bcat__metric *metric;
    bcat__state *states;
    bcat__rows sums; /* One for the whole tree, then two for each depth. */
    double *work, *scratch;

    bcat__noise *noise;
    bcat__worker *worker;
    unsigned current;

    bcat__leap leap;
    double start_energy, sweep;
    bcat__transition transition;
    bcat_status status;
};

/* Consecutive states of a trajectory, in the order of their making. */
typedef struct span {
    unsigned first, last, pick;
    const double *sum;
    double weight;
    double curvature;       /* Summed over the steps within. */
    double entry_curvature; /* Of the step that led to the first state. */
} span;

bcat__tree *bcat__tree_take(const bcat_density *density, const bcat__sampler_kernels *kernels,
                            size_t max_depth, bcat__arena *arena)
{
    /* The tree and each waiting half of a subtree hold up to three states. */
    size_t width = bcat__padded(density->shape.dimension);
    size_t count = 3 * max_depth + 1, sums = 2 * max_depth;
    bcat__tree *tree = bcat__take(arena, 1, sizeof *tree);
    bcat__state *states = bcat__take(arena, count, sizeof *states);
    double *vectors = bcat__doubles(arena, (4 * count + sums + 2) * width);
    double *scratch = bcat__doubles(arena, density->shape.scratch);
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < count; i++, vectors += 4 * width)
        states[i] = (bcat__state){.x = vectors,
                                  .gradient = vectors + width,
                                  .momentum = vectors + 2 * width,
                                  .force = vectors + 3 * width};
    *tree = (bcat__tree){.density = density,
                         .kernels = kernels,
                         .states = states,
                         .sums = {vectors, sums, width},
                         .work = vectors + sums * width,
                         .scratch = scratch};
    return tree;
}

void bcat__tree_enter(bcat__tree *tree, const bcat__metric *metric, const bcat__probe *point,
                      bcat__noise *noise, bcat__worker *worker)
{
    tree->metric = metric;
    tree->noise = noise;
    tree->worker = worker;
    tree->current = 0;
    bcat__state *state = tree->states;
    memcpy(state->x, point->x, tree->sums.width * sizeof *state->x);
    memcpy(state->gradient, point->gradient, tree->sums.width * sizeof *state->gradient);
    state->log_density = point->log_density;
    tree->kernels->set_force(tree->metric, state, tree->work);
}

const bcat__state *bcat__tree_state(const bcat__tree *tree)
{
    return &tree->states[tree->current];
}

void bcat__tree_leave(const bcat__tree *tree, bcat__probe *point)
{
    const bcat__state *state = bcat__tree_state(tree);
    memcpy(point->x, state->x, tree->sums.width * sizeof *state->x);
    memcpy(point->gradient, state->gradient, tree->sums.width * sizeof *state->gradient);
    point->log_density = state->log_density;
}

static state_set states_of(const span *part)
{
    const state_set one = 1;
    return one << part->first | one << part->last | one << part->pick;
}

/* A NaN that has spread into the padding must not outlive the step that made it. */
static void clear_padding(const bcat__tree *tree, bcat__state *state)
{
    for (size_t i = tree->density->shape.dimension; i < tree->sums.width; i++)
        state->x[i] = state->momentum[i] = state->force[i] = 0;
}

/* False if the step diverges, or the run must end. */
static bool take_step(bcat__tree *tree, unsigned from, state_set held, span *out)
{
    unsigned index = (unsigned)__builtin_ctzll(~held);
    bcat__state *to = &tree->states[index];
    bcat__leap *leap = &tree->leap;
    const bcat_density *density = tree->density;

    tree->kernels->depart(tree->metric, &tree->states[from], to, leap, tree->work);
    tree->status =
        density->ops->eval(density->self, to->x, &to->log_density, to->gradient, tree->scratch);
    if (tree->status != BCAT_OK) {
        bcat__density_failed(tree->status, tree->worker->err);
        return false;
    }
    tree->kernels->arrive(tree->metric, to, leap, tree->work);
    to->energy = leap->kinetic - to->log_density;
    tree->transition.leapfrogs++;

    double fall = tree->start_energy - to->energy;
    if (!(fall > -DIVERGENCE && fall < INFINITY)) {
        clear_padding(tree, to);
        tree->transition.divergent = true;
        tree->transition.error += 1;
        tree->transition.peak = INFINITY;
        return false;
    }
    tree->transition.peak = -fall > tree->transition.peak ? -fall : tree->transition.peak;
    double weight = exp(fall < GREATEST_FALL ? fall : GREATEST_FALL);
    tree->transition.acceptance += weight < 1 ? weight : 1;
    tree->transition.error += fabs(1 - weight) / (1 + weight);
    *out = (span){
        index, index, index, to->momentum, weight, 0, leap->pull / (leap->drift * leap->speed)};
    if (tree->transition.leapfrogs % STEPS_PER_POLL == 0)
        tree->status = bcat__poll(tree->worker, 0);
    return tree->status == BCAT_OK;
}

static bcat__ends ends_of(const bcat__tree *tree, const span *part)
{
    return (bcat__ends){tree->states[part->first].momentum, tree->states[part->last].momentum,
                        part->sum};
}

/* Extends `early` by `late`, to 2^depth states, and says whether the whole may grow further. Both
 * tests read the same in either direction, and apply to every subtree, as exactness needs. */
static bool extend(bcat__tree *tree, size_t depth, span *early, const span *late, double *sum)
{
    double states = (double)((size_t)1 << depth);
    early->curvature += late->entry_curvature + late->curvature;
    early->weight += late->weight;
    if (early->curvature * states * states >= tree->sweep * (states - 1) ||
        tree->kernels->join(tree->sums.width, ends_of(tree, early), ends_of(tree, late), sum))
        return false;
    early->last = late->last;
    early->sum = sum;
    return true;
}

/* Makes 2^depth states after `from`, as the early (0) or late (1) half of their parent. False if
 * they must be discarded. */
static bool build(bcat__tree *tree, size_t depth, size_t half, unsigned from, state_set held,
                  span *out)
{
    if (depth == 0)
        return take_step(tree, from, held, out);
    span late;
    if (!build(tree, depth - 1, 0, from, held, out) ||
        !build(tree, depth - 1, 1, out->last, held | states_of(out), &late) ||
        !extend(tree, depth, out, &late, bcat__row(tree->sums, 2 * depth + half)))
        return false;
    out->pick =
        bcat__uniform(&tree->noise->random) * out->weight < late.weight ? late.pick : out->pick;
    return true;
}

static span begin(bcat__tree *tree, const bcat__dynamics *dynamics)
{
    bcat__state *state = &tree->states[tree->current];
    bcat__noise_normals(tree->noise, tree->kernels, tree->density->shape.dimension,
                        state->momentum);
    double square;
    tree->kernels->project((bcat__rows){state->momentum, 1, tree->sums.width}, state->momentum,
                           &square);
    state->energy = square / 2 - state->log_density;
    tree->start_energy =
        state->energy + (fabs(state->energy) > ABYSMAL ? 1e-12 * fabs(state->energy) : 0);
    tree->leap = (bcat__leap){.kick = dynamics->kick, .drift = dynamics->drift};
    tree->sweep = dynamics->sweep;
    tree->transition = (bcat__transition){0};
    return (span){tree->current, tree->current, tree->current, state->momentum, 1, 0, 0};
}

/* Makes the tree's first state the one that it grows from. */
static void reverse(bcat__tree *tree, span *whole)
{
    unsigned first = whole->first;
    whole->first = whole->last;
    whole->last = first;
    tree->leap.kick = -tree->leap.kick;
    tree->leap.drift = -tree->leap.drift;
}

bcat_status bcat__tree_move(bcat__tree *tree, const bcat__dynamics *dynamics,
                            bcat__transition *transition)
{
    span whole = begin(tree, dynamics), part;
    bcat__random *random = &tree->noise->random;
    uint64_t directions = bcat__random_bits(random);
    size_t depth = 0;
    for (bool growing = true; growing && depth < dynamics->max_depth; directions >>= 1) {
        if (directions & 1)
            reverse(tree, &whole);
        if (!build(tree, depth, 1, whole.last, states_of(&whole), &part))
            break;
        /* Only here may the choice favour the new half. */
        if (bcat__uniform(random) * whole.weight < part.weight)
            whole.pick = part.pick;
        growing = extend(tree, ++depth, &whole, &part, tree->sums.values);
    }
    tree->current = whole.pick;
    *transition = tree->transition;
    transition->depth = depth;
    transition->acceptance /= (double)transition->leapfrogs;
    transition->error /= (double)transition->leapfrogs;
    return tree->status;
}
