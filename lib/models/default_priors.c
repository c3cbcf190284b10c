#include "models/default_priors.h"

#include "baselines/family.h"
#include "core/error.h"
#include "core/text.h"
#include "spec/variables.h"

/* Heavy tails smooth the noise, but let a real jump through. */
constexpr double HEAVY_DF = 4.0;
constexpr double STEP_SCALE = 0.8;
constexpr double DRIFT_SCALE = 0.3;
constexpr double POOLING_SCALE = 1.0;
constexpr double CURE_SD = 1.7; /* Nearly uniform on the share. */

typedef struct assignment {
    bcat__spec *spec;
    bcat__arena scratch;
    bcat__choices choices;
    const char **names; /* By slot. */
} assignment;

/* A prior that was set by name is in the user's units, of which `per_unit` make a standard one. */
static void assign(assignment *a, size_t slot, bcat_prior kind, const char *name, bcat__prior usual,
                   double per_unit)
{
    if (bcat__choose_prior(&a->choices, kind, name, &usual.first, &usual.second)) {
        usual.first *= usual.distribution == BCAT_NORMAL ? per_unit : 1;
        usual.second *= per_unit;
    }
    a->spec->priors[slot] = bcat__prior_of(usual.distribution, usual.first, usual.second);
}

static bcat__prior normal(double mean, double sd)
{
    return (bcat__prior){.distribution = BCAT_NORMAL, .first = mean, .second = sd};
}

static bcat__prior heavy(double scale)
{
    return (bcat__prior){.distribution = BCAT_STUDENT, .first = HEAVY_DF, .second = scale};
}

/* Steps grow as the root of the distance in log time, so the prior does not depend on the unit, and
 * hardly on how finely time is cut. */
static void assign_steps(assignment *a, size_t first, bcat_prior kind, const char *name,
                         double scale, double per_unit)
{
    const bcat__family *family = &a->spec->family;
    for (size_t k = 1; k < family->parameters; k++) {
        bcat__prior *step = &a->spec->priors[first + k];
        double distance = log((bcat__centre_of(family, k) - family->onset) /
                              (bcat__centre_of(family, k - 1) - family->onset));
        assign(a, first + k, kind, name, heavy(scale), per_unit);
        /* Pieces before the onset have no distance. */
        *step = bcat__prior_of(BCAT_STUDENT, step->first,
                               step->second *
                                   (distance > 0 && isfinite(distance) ? sqrt(distance) : 1));
    }
}

static void assign_stratum(assignment *a, size_t cause, size_t stratum, double crude)
{
    bcat__spec *spec = a->spec;
    const bcat__baseline *baseline = spec->family.baseline;
    size_t slot = cause * spec->stride + stratum * spec->family.parameters;
    const char *prefix = bcat__cause_prefix(spec, cause, &a->scratch);
    const char *level =
        baseline->order ? bcat__arena_format(&a->scratch, "%salpha", prefix) : a->names[slot];
    assign(a, slot, BCAT_PRIOR_BASELINE, level, normal(baseline->pivot ? 0 : crude, BCAT_WEAK_SD),
           1);
    if (baseline->shape)
        assign(a, slot + BCAT_SHAPE, BCAT_PRIOR_SHAPE, a->names[slot + BCAT_SHAPE],
               normal(baseline->shape_mean, baseline->shape_sd),
               baseline->shape_is_rate ? spec->typical_time * bcat__clock_unit(&spec->clock) : 1);
    else
        assign_steps(a, slot, BCAT_PRIOR_STEP, level, STEP_SCALE, 1);
    if (!spec->per_group)
        return;
    double events = 0, exposure = 0;
    const char *rate =
        bcat__arena_format(&a->scratch, "%s%s[%s]", prefix, spec->family.daily ? "p" : "lambda",
                           spec->schema->grouping.names[stratum]);
    bcat__choose_prior(&a->choices, BCAT_PRIOR_RATE, rate, &events, &exposure);
    if (events == 0)
        return;
    spec->priors[slot] =
        bcat__prior_of(spec->family.daily ? BCAT_BETA : BCAT_GAMMA, events, exposure);
    spec->tail_events[stratum] += events - (cause == 0);
}

static void assign_cause(assignment *a, size_t cause, double crude)
{
    bcat__spec *spec = a->spec;
    size_t offset = cause * spec->stride;
    bool amplified = bcat__shape_scales_effects(spec->family.baseline);
    for (size_t stratum = 0; stratum < spec->strata; stratum++)
        assign_stratum(a, cause, stratum, crude);
    for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++) {
        size_t slot = offset + term->slot;
        assign(a, slot, BCAT_PRIOR_EFFECT, a->names[slot],
               normal(0, amplified ? 4 * BCAT_WEAK_SD : BCAT_WEAK_SD), term->scale);
        if (term->changing)
            assign_steps(a, slot + 1, BCAT_PRIOR_DRIFT, a->names[slot], DRIFT_SCALE, term->scale);
    }
}

static void assign_cure(assignment *a)
{
    bcat__spec *spec = a->spec;
    size_t offset = spec->schema->causes * spec->stride;
    for (size_t stratum = 0; stratum < spec->strata; stratum++) {
        size_t slot = offset + stratum * spec->family.parameters;
        assign(a, slot, BCAT_PRIOR_CURE, a->names[slot], normal(0, CURE_SD), 1);
    }
    for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++)
        if (term->cures)
            assign(a, offset + term->slot, BCAT_PRIOR_EFFECT, a->names[offset + term->slot],
                   normal(0, CURE_SD), term->scale);
}

bcat_status bcat__set_priors(bcat__spec *spec, const bcat_model_options *options,
                             const double *crude, bcat_error *err)
{
    assignment a = {.spec = spec};
    a.choices =
        (bcat__choices){options, bcat__take(&a.scratch, options->prior_count, sizeof(bool))};
    a.names = bcat__take(&a.scratch, bcat__coefficient_count(spec), sizeof *a.names);
    if (!a.scratch.failed) {
        for (size_t i = 0; i < spec->variable_count; i++)
            a.names[spec->variables[i].slot] = spec->variables[i].name;
        for (size_t cause = 0; cause < spec->schema->causes; cause++)
            assign_cause(&a, cause, crude[cause]);
        for (const bcat__prior_block *b = spec->blocks; b < spec->blocks + spec->block_count; b++)
            if (b->kind == BCAT_BLOCK_PENALISED)
                assign(&a, b->prior, BCAT_PRIOR_POOLING, a.names[b->prior], heavy(POOLING_SCALE),
                       1);
        if (spec->family.cure)
            assign_cure(&a);
    }
    bcat_status status =
        a.scratch.failed ? bcat__out_of_memory(err) : bcat__check_choices(&a.choices, err);
    bcat__arena_release(&a.scratch);
    return status;
}
