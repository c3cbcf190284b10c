#include "models/regression.h"

#include "core/error.h"
#include "models/arrange.h"
#include "models/collapse.h"
#include "models/observe.h"
#include "models/pooling.h"
#include "models/shape_axis.h"
#include "spec/joint_prior.h"
#include "spec/units.h"
#include "spec/variables.h"

typedef struct regression {
    bcat__design design;
    double *scores;            /* NULL unless the design is collapsed. */
    bcat__piece_totals totals; /* By parameter. */
    size_t pooled;
    bcat__pooling *poolings;
    size_t *slots; /* Of each coordinate. */
    size_t shapes; /* How many causes have the coordinate of shape_axis.h: all, or none. */
} regression;

/* Vectors over the slots. */
typedef struct vectors {
    double *coordinates, *standard, *user, *gradient, *kernel;
} vectors;

enum { VECTORS = 4 };

static vectors vectors_in(const bcat_model *model, double *scratch)
{
    size_t size = bcat__coefficient_count(model->spec);
    return (vectors){scratch, scratch + size, scratch + 2 * size, scratch + 3 * size,
                     scratch + VECTORS * size};
}

/* A coefficient's information is about its covariate's sum of squares over the events. */
static bcat__pooling plan_pooling(bcat_model *model, const bcat__prior_block *block)
{
    const bcat__spec *spec = model->spec;
    const bcat_dataset *data = model->data;
    const bcat__smooth *smooth = &spec->effects[block->input].smooth;
    size_t cause = block->first / spec->stride;
    bcat__pooling pooling = {.slot = block->prior,
                             .levels = block->count,
                             .information = bcat__doubles(&model->arena, block->count),
                             .baseline_sd = spec->priors[cause * spec->stride].second};
    for (size_t row = 0; pooling.information && row < data->rows; row++) {
        double events = data->outcome[row] == cause + 1 ? data->weight[row] : 0;
        if (!smooth->functions)
            pooling.information[(size_t)data->values[block->input][row]] += events;
        for (size_t j = 0; j < smooth->functions && events > 0; j++) {
            double value =
                bcat__part_value(&(bcat__part){block->input, j, smooth, 0, 0}, data->values, row);
            pooling.information[j] += events * value * value;
        }
    }
    for (size_t level = 0; pooling.information && !smooth->functions && level < block->count;
         level++)
        pooling.events += pooling.information[level] += 0.01;
    return pooling;
}

static bcat_status lay_out_rows(bcat_model *model, regression *r, bcat_error *err)
{
    const bcat__spec *spec = model->spec;
    bcat__designer d = {
        .spec = spec, .data = model->data, .arena = &model->arena, .design = &r->design};
    if (spec->family.baseline->collapsed && !spec->family.cure && !model->data->upper)
        r->scores = bcat__doubles(&model->arena, bcat__coefficient_count(spec));
    bcat_status status =
        model->arena.failed ? bcat__out_of_memory(err) : bcat__choose_columns(&d, err);
    if (status == BCAT_OK)
        status = r->scores ? bcat__collapse_rows(&d, r->scores, err) : bcat__arrange_rows(&d, err);
    bcat__arena_release(&d.scratch);
    for (size_t i = 0; i < r->design.block_count; i++)
        model->cases += r->design.blocks[i].width;
    return status;
}

static bcat_status bind(bcat_model *model, bcat_error *err)
{
    const bcat__spec *spec = model->spec;
    regression *r = bcat__take(&model->arena, 1, sizeof *r);
    size_t *slots = bcat__take(&model->arena, spec->variable_count, sizeof *slots), dimension = 0;
    bcat__pooling *poolings =
        bcat__take(&model->arena, spec->predictors * spec->schema->input_count, sizeof *poolings);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    *r = (regression){.slots = slots, .poolings = poolings};
    if (bcat__shape_scales_effects(spec->family.baseline) && spec->strata == 1 && spec->term_count)
        r->shapes = spec->schema->causes;
    for (size_t i = 0; i < spec->variable_count; i++)
        if (!spec->variables[i].derived)
            slots[dimension++] = spec->variables[i].slot;
    for (size_t i = 0; i < spec->block_count; i++)
        if (spec->blocks[i].kind == BCAT_BLOCK_PENALISED)
            poolings[r->pooled++] = plan_pooling(model, &spec->blocks[i]);
    BCAT_TRY(bcat__total_by_parameter(spec, model->data, &model->arena, &r->totals, err));
    BCAT_TRY(lay_out_rows(model, r, err));
    model->statistics = r;
    model->shape = (bcat__density_shape){.dimension = dimension,
                                         .variables = spec->variable_count,
                                         .kept = spec->variable_count,
                                         .scratch = VECTORS * bcat__coefficient_count(spec) +
                                                    bcat__design_scratch(&spec->family, &r->design),
                                         .log_concave = !r->pooled && !spec->family.cure};
    return BCAT_OK;
}

/* From `user`; writes `gradient`. */
static double sum_over_rows(const bcat_model *model, const vectors *v)
{
    const bcat__spec *spec = model->spec;
    const regression *r = model->statistics;
    size_t count = bcat__coefficient_count(spec), cured = spec->schema->causes * spec->stride;
    double sum = r->scores ? spec->math->dot(count, r->scores, v->user) : 0;
    if (r->scores)
        memcpy(v->gradient, r->scores, count * sizeof *v->gradient);
    else
        memset(v->gradient, 0, count * sizeof *v->gradient);
    for (size_t cause = 0; cause < spec->schema->causes; cause++) {
        bcat__predictor_slots own = {v->user + cause * spec->stride,
                                     v->gradient + cause * spec->stride};
        bcat__predictor_slots cure = {0};
        if (spec->family.cure && cause == 0)
            cure = (bcat__predictor_slots){v->user + cured, v->gradient + cured};
        sum += r->scores ? spec->family.baseline->collapsed(&spec->family, &r->design, cause, own,
                                                            v->kernel)
                         : spec->kernels->over_blocks(&spec->family, &r->design, cause, own, cure,
                                                      v->kernel);
    }
    return sum;
}

static double log_likelihood(const bcat_model *model, const double *values, double *scratch)
{
    vectors v = vectors_in(model, scratch);
    bcat__to_coefficients(model->spec, values, v.user);
    return sum_over_rows(model, &v);
}

static double log_prior(const bcat_model *model, const double *values, double *scratch)
{
    const bcat__spec *spec = model->spec;
    vectors v = vectors_in(model, scratch);
    bcat__to_coefficients(spec, values, v.standard);
    bcat__to_standard_units(spec, v.standard);
    double sum =
        bcat__standard_log_prior(spec, v.standard, v.gradient) - bcat__units_log_jacobian(spec);
    for (size_t i = 0; i < spec->variable_count; i++)
        sum -= spec->variables[i].derived ? 0 : bcat__link_log_slope(spec, i, values[i]);
    return sum;
}

/* Adds `amount` to each location of the predictor that a pooling belongs to. Returns their sum. */
static double move_locations(const bcat__spec *spec, const bcat__pooling *pooling, double amount,
                             double *values)
{
    double *own = values + pooling->slot / spec->stride * spec->stride, sum = 0;
    size_t step = spec->family.baseline->order ? 1 : spec->family.parameters;
    for (size_t slot = 0; slot < spec->strata * spec->family.parameters; slot += step)
        sum += own[slot] += amount;
    return sum;
}

static double knee_of(const regression *r, size_t cause)
{
    return bcat__shape_knee(r->totals.events[2 * cause]);
}

/* Fills `coordinates`, `standard` and `user`. Returns the log Jacobian of the first step. */
static double expand(const bcat_model *model, const double *x, const vectors *v)
{
    const regression *r = model->statistics;
    size_t bytes = bcat__coefficient_count(model->spec) * sizeof *x;
    memset(v->standard, 0, bytes);
    for (size_t i = 0; i < model->shape.dimension; i++)
        v->standard[r->slots[i]] = x[i];
    double log_jacobian = 0, mean, slope;
    for (size_t cause = 0, slot = BCAT_SHAPE; cause < r->shapes;
         cause++, slot += model->spec->stride) {
        v->coordinates[slot] = v->standard[slot];
        v->standard[slot] = bcat__log_shape_at(knee_of(r, cause), v->coordinates[slot], &slope);
        log_jacobian += log(slope);
    }
    for (const bcat__pooling *p = r->poolings; p < r->poolings + r->pooled; p++) {
        memcpy(v->coordinates + p->slot, v->standard + p->slot, (p->levels + 1) * sizeof *x);
        log_jacobian +=
            bcat__pooling_constrain(p, v->coordinates + p->slot, v->standard + p->slot, &mean);
        move_locations(model->spec, p, -mean, v->standard);
    }
    bcat__to_user_units(model->spec, memcpy(v->user, v->standard, bytes));
    return log_jacobian;
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    const bcat_model *model = self;
    const regression *r = model->statistics;
    vectors v = vectors_in(model, scratch);
    double sum = expand(model, x, &v);
    sum += sum_over_rows(model, &v);
    bcat__gradient_to_standard_units(model->spec, v.user, v.gradient);
    *log_density = sum + bcat__standard_log_prior(model->spec, v.standard, v.gradient);
    for (const bcat__pooling *p = r->poolings; p < r->poolings + r->pooled; p++)
        bcat__pooling_gradient(p, v.coordinates + p->slot,
                               -move_locations(model->spec, p, 0, v.gradient),
                               v.gradient + p->slot);
    for (size_t cause = 0, slot = BCAT_SHAPE; cause < r->shapes;
         cause++, slot += model->spec->stride)
        v.gradient[slot] =
            bcat__shape_gradient(knee_of(r, cause), v.coordinates[slot], v.gradient[slot]);
    for (size_t i = 0; i < model->shape.dimension; i++)
        gradient[i] = v.gradient[r->slots[i]];
    return BCAT_OK;
}

/* `offsets` is scratch. */
static void apply_stretch(const bcat_model *model, bool undo, double *x, double *offsets)
{
    const bcat__stretch *s = model->stretch;
    for (size_t i = 0; i < s->count; i++)
        offsets[i] = x[s->coordinates[i]] - s->centre[s->coordinates[i]];
    for (size_t k = 0; k < s->count; k++) {
        double along = ((undo ? 1 / s->gains[k] : s->gains[k]) - 1) *
                       model->spec->math->dot(s->count, s->readings + k * s->count, offsets);
        for (size_t i = 0; i < s->count; i++)
            x[s->coordinates[i]] += along * s->directions[k * s->count + i];
    }
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    const bcat_model *model = self;
    vectors v = vectors_in(model, scratch);
    if (model->stretch) {
        x = memcpy(v.gradient, x, model->shape.dimension * sizeof *x);
        apply_stretch(model, false, v.gradient, v.user);
    }
    expand(model, x, &v);
    bcat__to_variables(model->spec, v.standard, v.user, count, values);
}

static void unconstrain(const void *self, const double *values, double *x, double *scratch)
{
    const bcat_model *model = self;
    const regression *r = model->statistics;
    bcat__to_coefficients(model->spec, values, scratch);
    bcat__to_standard_units(model->spec, scratch);
    for (const bcat__pooling *p = r->poolings; p < r->poolings + r->pooled; p++)
        move_locations(model->spec, p, bcat__pooling_unconstrain(p, scratch + p->slot), scratch);
    for (size_t cause = 0, slot = BCAT_SHAPE; cause < r->shapes;
         cause++, slot += model->spec->stride)
        scratch[slot] = bcat__shape_coordinate(knee_of(r, cause), scratch[slot]);
    for (size_t i = 0; i < model->shape.dimension; i++)
        x[i] = scratch[r->slots[i]];
    if (model->stretch)
        apply_stretch(model, true, x, scratch);
}

bcat_status bcat__posterior_at(const bcat_model *model, size_t count, const double *points,
                               bcat__arena *arena, bcat__posterior *out, bcat_error *err)
{
    size_t variables = model->spec->variable_count;
    double *scratch = bcat__doubles(arena, model->shape.scratch);
    double *values = bcat__doubles(arena, count * variables);
    if (arena->failed)
        return bcat__out_of_memory(err);
    vectors v = vectors_in(model, scratch);
    for (size_t i = 0; i < count; i++) {
        expand(model, points + i * model->shape.dimension, &v);
        bcat__to_variables(model->spec, v.standard, v.user, variables, values + i * variables);
    }
    return bcat__posterior_of_points(out, model->spec, count, values, arena, err);
}

bcat_status bcat__regression_over(const bcat_model *model, const bcat_dataset *data,
                                  bcat_model **out, bcat_error *err)
{
    bcat_model *part = *out = bcat__alloc(1, sizeof *part);
    if (!part)
        return bcat__out_of_memory(err);
    bcat__copy_members(part, model, bcat_model, evaluator);
    part->parent = bcat__model_retain(model);
    part->spec = bcat__spec_retain(model->spec);
    part->data = data ? bcat__dataset_retain(data) : NULL;
    part->cases = 0;
    regression *r = bcat__take_copy(&part->arena, model->statistics, 1, sizeof *r);
    part->statistics = r;
    if (r) {
        r->design.block_count = 0;
        r->scores = NULL;
    }
    bcat_status status = !r     ? bcat__out_of_memory(err)
                         : data ? lay_out_rows(part, r, err)
                                : BCAT_OK;
    if (status != BCAT_OK) {
        bcat_model_free(part);
        *out = NULL;
    }
    return status;
}

/* A term's variance, in standard units. */
static double term_variance(const bcat__spec *spec, size_t slot)
{
    size_t low = 0;
    for (size_t span = spec->fixed_terms; span > 1; span -= span / 2)
        low += spec->terms[low + span / 2].slot <= slot ? span / 2 : 0;
    double variance = 1;
    for (size_t i = 0; i < spec->terms[low].part_count; i++) {
        const bcat__part *part = &spec->terms[low].parts[i];
        variance *= part->level == BCAT_NO_INDEX ? 1 : part->centre * (1 - part->centre);
    }
    return variance;
}

/* No effects, and crude rates; a coefficient's precision is about its covariate's sum of squares
 * over the events. Writes the block's coefficient `k`. */
static void guess_one(const bcat_model *model, const bcat__prior_block *block, size_t k,
                      double *centre, double *scale)
{
    const bcat__spec *spec = model->spec;
    const bcat__family *family = &spec->family;
    const regression *r = model->statistics;
    const bcat__prior *prior = &spec->priors[block->prior];
    size_t predictor = block->first / spec->stride, slot = block->first % spec->stride;
    bool cure = bcat__is_cure(spec, predictor),
         in_baseline = slot < spec->strata * family->parameters;
    const double *by_parameter = r->totals.events + (cure ? 0 : predictor) * family->parameters;
    double events = by_parameter[k], exposure = r->totals.exposure[k];
    for (size_t other = 1;
         block->count == 1 && family->baseline->order && other < family->parameters; other++)
        events += by_parameter[other];
    bool is_normal = prior->distribution == BCAT_NORMAL;
    double known = is_normal ? 1 / (prior->second * prior->second) : 1;
    double precision =
        known + events * (in_baseline ? 1 / (double)spec->strata : term_variance(spec, slot));
    bool is_rate =
        in_baseline && !cure && bcat__is_location(family, slot % 2) && !family->baseline->pivot;
    *scale = 1 / sqrt(precision);
    if (is_rate && (exposure > 0 || !is_normal))
        *centre = bcat__crude_predictor(family, events, exposure);
    else
        *centre = in_baseline ? prior->first : prior->first * known / precision;
    if (predictor < r->shapes && slot == BCAT_SHAPE) {
        double slope;
        *centre = bcat__shape_coordinate(knee_of(r, predictor), *centre);
        bcat__log_shape_at(knee_of(r, predictor), *centre, &slope);
        *scale /= slope;
    }
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat_model *model = self;
    const bcat__spec *spec = model->spec;
    for (const bcat__prior_block *b = spec->blocks; b < spec->blocks + spec->block_count; b++) {
        bool penalised = b->kind == BCAT_BLOCK_PENALISED;
        if (penalised) {
            *centre++ = log(0.3 * spec->priors[b->prior].second);
            *scale++ = 0.3;
        }
        for (size_t k = 0; k < b->count; k++, centre++, scale++) {
            *centre = 0;
            *scale = 1;
            if (!penalised)
                guess_one(model, b, k, centre, scale);
        }
    }
}

const bcat__evaluator bcat__regression = {
    .bind = bind,
    .log_likelihood = log_likelihood,
    .log_prior = log_prior,
    .density = {.eval = eval,
                .constrain = constrain,
                .unconstrain = unconstrain,
                .name = bcat__model_variable,
                .guess = guess,
                .release = bcat__model_release},
};
