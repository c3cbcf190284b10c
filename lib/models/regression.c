/* The regression as a density. For each cause, coordinates become standard coefficients, which
 * have the prior, and then coefficients in the user's units, which have the likelihood. */
#include "core/error.h"
#include "models/design.h"
#include "models/pooling.h"
#include "models/regression_prior.h"

typedef struct statistics {
    bcat__design design;
    double *scores; /* [cause][slots + 1] */
    bcat__piece_totals totals;
    size_t pooled;
    bcat__pooling *poolings; /* [cause][pooled] */
    size_t coordinates;      /* Per cause: every slot but the mean of a changing effect. */
    size_t *slots;           /* Of each coordinate. */
} statistics;

/* Vectors over a cause's slots, with room for the reference's zero. */
typedef struct workspace {
    double *coordinates, *standard, *user, *gradient, *kernel;
} workspace;

enum { WORKSPACE_VECTORS = 4 };

static workspace workspace_in(const bcat_model *model, double *scratch)
{
    size_t size = bcat__padded(model->terms->slots + 1);
    return (workspace){scratch, scratch + size, scratch + 2 * size, scratch + 3 * size,
                       scratch + WORKSPACE_VECTORS * size};
}

static bcat_status plan_pooling(bcat_model *model, statistics *stats, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    bcat__pooling *next = stats->poolings =
        bcat__take(&model->arena, data->causes * data->input_count, sizeof *next);
    for (size_t cause = 0; cause < data->causes; cause++) {
        for (size_t i = 0; i < data->input_count; i++) {
            if (data->inputs[i].kind != BCAT_INPUT_POOLED)
                continue;
            size_t levels = data->inputs[i].levels, slot = model->terms->effects[i].tau;
            const double *events = stats->scores + cause * (model->terms->slots + 1) + slot + 1;
            double *shares = bcat__doubles(&model->arena, levels), total = 0;
            if (model->arena.failed)
                return bcat__out_of_memory(err);
            for (size_t level = 0; level < levels; level++)
                total += shares[level] = events[level] + 0.01;
            for (size_t level = 0; level < levels; level++)
                shares[level] /= total;
            *next++ = (bcat__pooling){slot, levels, shares, total,
                                      model->priors[cause * model->terms->slots].second};
            stats->pooled += cause == 0;
        }
    }
    return model->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat_status bind(bcat_model *model, bcat_error *err)
{
    const bcat__terms *terms = model->terms;
    size_t causes = model->data->causes;
    statistics *stats = bcat__take(&model->arena, 1, sizeof *stats);
    double *scores = bcat__doubles(&model->arena, causes * (terms->slots + 1));
    size_t *slots = bcat__take(&model->arena, terms->slots, sizeof *slots);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    *stats = (statistics){.scores = scores, .slots = slots};
    for (size_t slot = 0, term = 0; slot < terms->slots; slot++) {
        bool starts_term = term < terms->count && terms->list[term].slot == slot;
        if (!(starts_term && terms->list[term].changing))
            slots[stats->coordinates++] = slot;
        term += starts_term;
    }
    BCAT_TRY(bcat__design_build(model, &stats->design, scores, err));
    BCAT_TRY(bcat__total_by_piece(model->data, &model->pieces, &model->arena, &stats->totals, err));
    BCAT_TRY(plan_pooling(model, stats, err));
    model->statistics = stats;
    model->shape =
        (bcat__density_shape){.dimension = causes * stats->coordinates,
                              .variables = model->parameters,
                              .kept = model->parameters,
                              .scratch = WORKSPACE_VECTORS * bcat__padded(terms->slots + 1) +
                                         bcat__design_scratch(&stats->design)};
    return BCAT_OK;
}

/* From `user`; writes `gradient`. */
static double cause_log_likelihood(const bcat_model *model, size_t cause, const workspace *work)
{
    const statistics *stats = model->statistics;
    size_t slots = model->terms->slots;
    const double *scores = stats->scores + cause * (slots + 1);
    work->user[slots] = 0;
    memcpy(work->gradient, scores, (slots + 1) * sizeof *scores);
    return model->math->dot(slots, scores, work->user) -
           model->kernels->cumulative_hazard(&stats->design, cause, work->user, work->gradient,
                                             work->kernel);
}

static double log_likelihood(const bcat_model *model, const double *parameters, double *scratch)
{
    workspace work = workspace_in(model, scratch);
    size_t slots = model->terms->slots;
    double sum = 0;
    for (size_t cause = 0; cause < model->data->causes; cause++) {
        memcpy(work.user, parameters + cause * slots, slots * sizeof *parameters);
        sum += cause_log_likelihood(model, cause, &work);
    }
    return sum;
}

static double log_prior(const bcat_model *model, const double *parameters, double *scratch)
{
    const statistics *stats = model->statistics;
    const bcat__terms *terms = model->terms;
    workspace work = workspace_in(model, scratch);
    double sum = 0;
    for (size_t cause = 0; cause < model->data->causes; cause++) {
        memcpy(work.standard, parameters + cause * terms->slots, terms->slots * sizeof *parameters);
        bcat__to_standard_units(terms, work.standard);
        sum += bcat__standard_log_prior(model, cause, work.standard, work.gradient);
        for (size_t i = 0; i < stats->coordinates; i++)
            sum -= log(terms->factors[stats->slots[i]]);
    }
    return sum;
}

/* Fills `coordinates`, `standard` and `user`. Returns the log Jacobian of the first step. */
static double expand(const bcat_model *model, size_t cause, const double *x, const workspace *work)
{
    const statistics *stats = model->statistics;
    size_t bytes = model->terms->slots * sizeof *x;
    memset(work->coordinates, 0, bytes);
    for (size_t i = 0; i < stats->coordinates; i++)
        work->coordinates[stats->slots[i]] = x[cause * stats->coordinates + i];
    memcpy(work->standard, work->coordinates, bytes);
    double log_jacobian = 0, mean;
    for (size_t i = 0; i < stats->pooled; i++) {
        const bcat__pooling *pooling = &stats->poolings[cause * stats->pooled + i];
        log_jacobian += bcat__pooling_constrain(pooling, work->coordinates + pooling->slot,
                                                work->standard + pooling->slot, &mean);
        for (size_t piece = 0; piece < model->pieces.count; piece++)
            work->standard[piece] -= mean;
    }
    memcpy(work->user, work->standard, bytes);
    bcat__to_user_units(model->terms, work->user);
    return log_jacobian;
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    const bcat_model *model = self;
    const statistics *stats = model->statistics;
    workspace work = workspace_in(model, scratch);
    double sum = 0;
    for (size_t cause = 0; cause < model->data->causes; cause++) {
        sum += expand(model, cause, x, &work);
        sum += cause_log_likelihood(model, cause, &work);
        bcat__gradient_to_standard_units(model->terms, work.gradient);
        sum += bcat__standard_log_prior(model, cause, work.standard, work.gradient);

        double by_baseline = 0;
        for (size_t piece = 0; piece < model->pieces.count; piece++)
            by_baseline += work.gradient[piece];
        for (size_t i = 0; i < stats->pooled; i++) {
            const bcat__pooling *pooling = &stats->poolings[cause * stats->pooled + i];
            bcat__pooling_gradient(pooling, work.coordinates + pooling->slot, -by_baseline,
                                   work.gradient + pooling->slot);
        }
        for (size_t i = 0; i < stats->coordinates; i++)
            *gradient++ = work.gradient[stats->slots[i]];
    }
    *log_density = sum;
    return BCAT_OK;
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    const bcat_model *model = self;
    workspace work = workspace_in(model, scratch);
    size_t slots = model->terms->slots;
    for (size_t done = 0; done < count; done += slots) {
        expand(model, done / slots, x, &work);
        memcpy(values + done, work.user, bcat__min(slots, count - done) * sizeof *values);
    }
}

static void unconstrain(const void *self, const double *values, double *x, double *scratch)
{
    const bcat_model *model = self;
    const statistics *stats = model->statistics;
    size_t slots = model->terms->slots;
    for (size_t cause = 0; cause < model->data->causes; cause++) {
        memcpy(scratch, values + cause * slots, slots * sizeof *values);
        bcat__to_standard_units(model->terms, scratch);
        for (size_t i = 0; i < stats->pooled; i++) {
            const bcat__pooling *pooling = &stats->poolings[cause * stats->pooled + i];
            double mean = bcat__pooling_unconstrain(pooling, scratch + pooling->slot);
            for (size_t piece = 0; piece < model->pieces.count; piece++)
                scratch[piece] += mean;
        }
        for (size_t i = 0; i < stats->coordinates; i++)
            *x++ = scratch[stats->slots[i]];
    }
}

/* A part's variance, in standard units. */
static double part_variance(const bcat__part *part)
{
    return part->level == BCAT_NUMBER_PART ? 1 : part->centre * (1 - part->centre);
}

/* No effects, and crude rates; a coefficient's precision is about its covariate's sum of squares
 * over the events. */
static void guess_cause(const bcat_model *model, size_t cause, double *centre, double *scale)
{
    const statistics *stats = model->statistics;
    const bcat__terms *terms = model->terms;
    const bcat__prior *priors = model->priors + cause * terms->slots;
    size_t pieces = model->pieces.count, next = 0;
    const double *events = stats->totals.events + cause * pieces,
                 *exposure = stats->totals.exposure;
    double total = 0;
    for (; next < pieces; next++) {
        centre[next] = exposure[next] > 0
                           ? bcat__crude_log_rate(model, events[next], exposure[next])
                           : priors[0].first;
        scale[next] = 1 / sqrt(events[next] + 1);
        total += events[next];
    }
    for (const bcat__term *term = terms->list; term < terms->list + terms->count; term++) {
        double variance = part_variance(&term->parts[0]) *
                          (term->part_count == 2 ? part_variance(&term->parts[1]) : 1);
        double prior_precision = 1 / (priors[term->slot].second * priors[term->slot].second);
        for (size_t piece = 0; piece < (term->changing ? pieces : 1); piece++, next++) {
            double precision =
                variance * (term->changing ? events[piece] : total) + prior_precision;
            centre[next] = priors[term->slot].first * prior_precision / precision;
            scale[next] = 1 / sqrt(precision);
        }
    }
    for (size_t i = 0; i < stats->pooled; i++) {
        const bcat__pooling *pooling = &stats->poolings[i];
        for (size_t level = 0; level <= pooling->levels; level++, next++) {
            centre[next] = level ? 0 : log(0.3 * priors[pooling->slot].second);
            scale[next] = level ? 1 : 0.3;
        }
    }
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat_model *model = self;
    size_t coordinates = ((const statistics *)model->statistics)->coordinates;
    for (size_t cause = 0; cause < model->data->causes; cause++)
        guess_cause(model, cause, centre + cause * coordinates, scale + cause * coordinates);
}

const bcat__family bcat__regression = {
    .define = bcat__regression_define,
    .bind = bind,
    .log_likelihood = log_likelihood,
    .log_prior = log_prior,
    .draw_prior = bcat__regression_draw_prior,
    .density = {.eval = eval,
                .constrain = constrain,
                .unconstrain = unconstrain,
                .name = bcat__model_variable,
                .guess = guess,
                .release = bcat__model_release},
};
