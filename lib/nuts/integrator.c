#include "nuts/integrator.h"

#include <math.h>
#include <string.h>

/* Polling, and checking that a callback wrote its whole gradient, cost nothing when this rare. */
enum { GRADIENTS_PER_CHECK = 61 };

/* Stan's limit on the rise in energy, so that counts of divergences can be compared. */
constexpr double DIVERGENCE = 1000;
/* A tuned step's error has an sd below 1. One beyond this comes of a place that it is too long
 * for. */
constexpr double LARGE_ERROR = 2;
/* Keeps a sum of weights finite while a chain falls towards the posterior's bulk. */
constexpr double GREATEST_FALL = 600;
/* Past this energy, which only a poor start has, rounding alone would reject every step. */
constexpr double ROUNDED_ENERGY = 1e14;
constexpr double ROUNDING_ALLOWANCE = 1e-12;

bcat__integrator *bcat__integrator_take(const bcat_density *density,
                                        const bcat__sampler_kernels *kernels, size_t max_depth,
                                        bcat__arena *arena)
{
    /* A tree and each waiting half of a subtree hold up to three states. The last is spare. */
    size_t width = bcat__padded(density->shape.dimension);
    size_t count = 3 * max_depth + 2, sums = 2 * max_depth;
    bcat__integrator *self = bcat__take(arena, 1, sizeof *self);
    bcat__state *states = bcat__take(arena, count, sizeof *states);
    double *vectors = bcat__doubles(arena, (4 * count + sums + 2) * width);
    double *scratch = bcat__doubles(arena, density->shape.scratch);
    if (arena->failed)
        return nullptr;
    for (size_t i = 0; i < count; i++, vectors += 4 * width)
        states[i] = (bcat__state){.x = vectors,
                                  .gradient = vectors + width,
                                  .momentum = vectors + 2 * width,
                                  .force = vectors + 3 * width};
    *self = (bcat__integrator){.density = density,
                               .kernels = kernels,
                               .width = width,
                               .states = states,
                               .spare = states + count - 1,
                               .sums = {vectors, sums, width},
                               .work = vectors + sums * width,
                               .scratch = scratch};
    return self;
}

void bcat__integrator_enter(bcat__integrator *self, const bcat__metric *metric,
                            const bcat__probe *point, bcat__noise *noise, bcat__worker *worker)
{
    self->metric = metric;
    self->noise = noise;
    self->worker = worker;
    self->current = 0;
    self->until_check = GRADIENTS_PER_CHECK;
    bcat__state *state = self->states;
    memcpy(state->x, point->x, self->width * sizeof *state->x);
    memcpy(state->gradient, point->gradient, self->width * sizeof *state->gradient);
    memset(state->momentum, 0, self->width * sizeof *state->momentum);
    state->log_density = point->log_density;
    self->kernels->force(metric, state->gradient, state->force, self->work);
}

void bcat__integrator_leave(const bcat__integrator *self, bcat__probe *point)
{
    const bcat__state *state = bcat__current_state(self);
    memcpy(point->x, state->x, self->width * sizeof *state->x);
    memcpy(point->gradient, state->gradient, self->width * sizeof *state->gradient);
    point->log_density = state->log_density;
}

/* This ratio of kick to drift is what conserves a standard normal's energy. */
static bcat__leap leap_of(double step, double exact_step)
{
    double factor = sqrt(1 - pow(fmin(fabs(step), exact_step), 2) / 4);
    return (bcat__leap){.kick = step / 2 / factor, .drift = step * factor};
}

void bcat__begin_transition(bcat__integrator *self, bcat__dynamics dynamics)
{
    self->dynamics = dynamics;
    self->leap = leap_of(dynamics.step_size, dynamics.exact_step);
    self->transition = (bcat__transition){};
}

void bcat__reverse_time(bcat__integrator *self)
{
    self->leap = (bcat__leap){.kick = -self->leap.kick, .drift = -self->leap.drift};
}

void bcat__refresh_momentum(bcat__integrator *self, double persistence)
{
    bcat__state *state = bcat__current_state(self);
    size_t dimension = self->density->shape.dimension;
    const double *normals = bcat__noise_normals(self->noise, self->kernels, dimension);
    double added = self->dynamics.momentum_sd > 0 ? self->dynamics.momentum_sd
                                                  : sqrt(1 - persistence * persistence);
    double kinetic =
        self->kernels->refresh(dimension, persistence, added, normals, state->momentum);
    /* Only the direction persists. A new length lets the energy, and so any scale, move quickly. */
    if (persistence > 0) {
        double wanted = bcat__gamma(&self->noise->random, (double)dimension / 2);
        kinetic =
            self->kernels->refresh(dimension, sqrt(wanted / kinetic), 0, normals, state->momentum);
    }
    self->start_energy = state->energy = kinetic - state->log_density;
    if (fabs(state->energy) > ROUNDED_ENERGY)
        self->start_energy += ROUNDING_ALLOWANCE * fabs(state->energy);
}

/* `to` may be `from`. False if the energy is not finite there, or the run must end. */
static inline bool leapfrog(bcat__integrator *self, const bcat__state *from, bcat__state *to,
                            bcat__leap leap)
{
    const bcat_density *density = self->density;
    self->kernels->depart(self->metric, from, to, leap, self->work);
    self->transition.gradients++;
    if (--self->until_check == 0) {
        self->until_check = GRADIENTS_PER_CHECK;
        self->status = bcat__density_eval(density, to->x, &to->log_density, to->gradient,
                                          self->scratch, self->worker->err);
        if (self->status == BCAT_OK)
            self->status = bcat__poll(self->worker, 0);
    } else {
        self->status =
            density->ops->eval(density->self, to->x, &to->log_density, to->gradient, self->scratch);
        if (self->status != BCAT_OK || isnan(to->log_density))
            self->status = bcat__density_outcome(self->status, to->log_density, self->worker->err);
    }
    if (self->status != BCAT_OK)
        return false;
    to->energy = self->kernels->arrive(self->metric, to, leap, self->work) - to->log_density;
    if (isfinite(to->energy))
        return true;
    /* A NaN that has spread into the padding must not outlive the step that made it. */
    for (size_t i = density->shape.dimension; i < self->width; i++)
        to->x[i] = to->momentum[i] = to->force[i] = 0;
    return false;
}

/* Takes a step in 2^`halvings` parts. False once the energy has ranged further than `limit`. */
static bool step_in_parts(bcat__integrator *self, const bcat__state *from, bcat__state *to,
                          double step, size_t halvings, double limit)
{
    size_t parts = (size_t)1 << halvings;
    bcat__leap leap = leap_of(step / (double)parts, self->dynamics.exact_step);
    double low = from->energy, high = low;
    for (; parts > 0 && self->status == BCAT_OK && leapfrog(self, from, to, leap); parts--) {
        low = fmin(low, to->energy);
        high = fmax(high, to->energy);
        if (high - low >= limit)
            break;
        from = to;
    }
    return parts == 0;
}

/* Halves a step until its error is small, as in WALNUTS (Bou-Rabee, Carpenter, Kleppe and Liu
 * 2025). The result stands only if the step back would be halved as often. */
static bool step_finely(bcat__integrator *self, const bcat__state *from, bcat__state *to)
{
    double step = copysign(self->dynamics.step_size, self->leap.drift);
    size_t halvings = 1, most = self->dynamics.halvings;
    while (halvings <= most && !step_in_parts(self, from, to, step, halvings,
                                              halvings < most ? LARGE_ERROR : DIVERGENCE))
        halvings++;
    if (halvings > most) {
        self->transition.divergent = true;
        return false;
    }
    while (halvings-- > 0)
        if (step_in_parts(self, to, self->spare, -step, halvings, LARGE_ERROR))
            return false;
    return self->status == BCAT_OK;
}

double bcat__take_step(bcat__integrator *self, unsigned *at, bcat__state_set held)
{
    bcat__transition *record = &self->transition;
    const bcat__state *from = &self->states[*at];
    *at = (unsigned)__builtin_ctzll(~(held | bcat__only(*at)));
    bcat__state *to = &self->states[*at];
    record->steps++;
    record->error++;

    bool whole = leapfrog(self, from, to, self->leap) &&
                 (self->dynamics.halvings == 0 || fabs(to->energy - from->energy) < LARGE_ERROR);
    if (!whole && !step_finely(self, from, to))
        return 0;
    double fall = self->start_energy - to->energy;
    if (fall <= -DIVERGENCE) {
        record->divergent = true;
        return 0;
    }
    double weight = exp(fall < GREATEST_FALL ? fall : GREATEST_FALL) + 0x1p-1022;
    if (whole) {
        double lesser = weight < 1 ? weight : 1;
        record->acceptance += lesser;
        record->error -= 2 * lesser / (1 + weight);
    }
    return weight;
}
