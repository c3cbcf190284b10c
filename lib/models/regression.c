#include "models/regression.h"

#include "core/error.h"
#include "core/parallel.h"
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
    const bcat__pooling_kernels *pool;
    size_t *slots; /* Of each coordinate. */
    size_t shapes; /* How many causes have the coordinate of shape_axis.h: all, or none. */
    const bcat__quadratic *quadratic; /* Stands in for rows that were left out, or is NULL. */
} regression;

/* Vectors over the slots. */
typedef struct vectors {
    double *coordinates, *standard, *user, *gradient, *kernel;
} vectors;

enum {
    VECTORS = 4,
    POINTS_PER_PASS = 16,
    CACHED_CELLS = 1 << 15 /* Of the design, which stay in the cache while the points take turns. */
};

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
    *r = (regression){
        .slots = slots, .poolings = poolings, .pool = bcat__pooling_kernels_for(spec->isa)};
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
                                         .unimodal = !spec->family.cure};
    return BCAT_OK;
}

/* The part of the log-likelihood that is linear in `user`. Writes `gradient`. */
static double start_sum(const bcat_model *model, const vectors *v)
{
    const regression *r = model->statistics;
    size_t count = bcat__coefficient_count(model->spec);
    if (!r->scores) {
        memset(v->gradient, 0, count * sizeof *v->gradient);
        return 0;
    }
    memcpy(v->gradient, r->scores, count * sizeof *v->gradient);
    return model->spec->math->dot(count, r->scores, v->user);
}

/* The rest of it, for up to `count` blocks. Adds to `gradient`. */
static double sum_over_blocks(const bcat_model *model, size_t first, size_t count, const vectors *v)
{
    const bcat__spec *spec = model->spec;
    const regression *r = model->statistics;
    bcat__design some = r->design;
    some.blocks += first;
    some.block_count = bcat__min(count, some.block_count - first);
    size_t cured = spec->schema->causes * spec->stride;
    double sum = 0;
    for (size_t cause = 0; cause < spec->schema->causes; cause++) {
        bcat__predictor_slots own = {v->user + cause * spec->stride,
                                     v->gradient + cause * spec->stride};
        bcat__predictor_slots cure = {};
        if (spec->family.cure && cause == 0)
            cure = (bcat__predictor_slots){v->user + cured, v->gradient + cured};
        sum += r->scores
                   ? spec->family.baseline->collapsed(&spec->family, &some, cause, own, v->kernel)
                   : spec->kernels->over_blocks(&spec->family, &some, cause, own, cure, v->kernel);
    }
    return sum;
}

static double sum_over_rows(const bcat_model *model, const vectors *v)
{
    double sum = start_sum(model, v);
    return sum + sum_over_blocks(model, 0, SIZE_MAX, v);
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

/* Moves a value for each coordinate to its slot. */
static double *to_slots(const bcat_model *model, const double *values, double *slots)
{
    const regression *r = model->statistics;
    memset(slots, 0, bcat__coefficient_count(model->spec) * sizeof *slots);
    for (size_t i = 0; i < model->shape.dimension; i++)
        slots[r->slots[i]] = values[i];
    return slots;
}

static void from_slots(const bcat_model *model, const double *slots, double *values)
{
    const regression *r = model->statistics;
    for (size_t i = 0; i < model->shape.dimension; i++)
        values[i] = slots[r->slots[i]];
}

/* Fills `coordinates`, `standard` and `user`. Returns the log Jacobian of the first step. */
static double expand(const bcat_model *model, const double *x, const vectors *v)
{
    const regression *r = model->statistics;
    size_t bytes = bcat__coefficient_count(model->spec) * sizeof *x;
    to_slots(model, x, v->standard);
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
            r->pool->constrain(p, v->coordinates + p->slot, v->standard + p->slot, &mean);
        move_locations(model->spec, p, -mean, v->standard);
    }
    bcat__to_user_units(model->spec, memcpy(v->user, v->standard, bytes));
    return log_jacobian;
}

/* At `standard`. Adds to `gradient`, and overwrites `user`. */
static double quadratic_at(const bcat_model *model, const vectors *v)
{
    const regression *r = model->statistics;
    const bcat__quadratic *q = r->quadratic;
    size_t count = model->shape.dimension;
    double sum = q->value, *offset = v->user;
    for (size_t i = 0; i < count; i++)
        offset[i] = v->standard[r->slots[i]] - q->centre[i];
    for (size_t i = 0; i < count; i++) {
        double pull = model->spec->math->dot(count, q->precision + i * count, offset);
        sum += offset[i] * (q->gradient[i] - pull / 2);
        v->gradient[r->slots[i]] += q->gradient[i] - pull;
    }
    return sum;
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
    sum += r->quadratic ? quadratic_at(model, &v) : 0;
    *log_density = sum + bcat__standard_log_prior(model->spec, v.standard, v.gradient);
    for (const bcat__pooling *p = r->poolings; p < r->poolings + r->pooled; p++)
        r->pool->gradient(p, v.coordinates + p->slot,
                          -move_locations(model->spec, p, 0, v.gradient), v.gradient + p->slot);
    for (size_t cause = 0, slot = BCAT_SHAPE; cause < r->shapes;
         cause++, slot += model->spec->stride)
        v.gradient[slot] =
            bcat__shape_gradient(knee_of(r, cause), v.coordinates[slot], v.gradient[slot]);
    from_slots(model, v.gradient, gradient);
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
        move_locations(model->spec, p, r->pool->unconstrain(p, scratch + p->slot), scratch);
    for (size_t cause = 0, slot = BCAT_SHAPE; cause < r->shapes;
         cause++, slot += model->spec->stride)
        scratch[slot] = bcat__shape_coordinate(knee_of(r, cause), scratch[slot]);
    from_slots(model, scratch, x);
    if (model->stretch)
        apply_stretch(model, true, x, scratch);
}

void bcat__standard_at(const bcat_model *model, const double *x, double *standard, double *scratch)
{
    vectors v = vectors_in(model, scratch);
    expand(model, x, &v);
    from_slots(model, v.standard, standard);
}

bcat_status bcat__posterior_of_standard(const bcat_model *model, size_t count,
                                        const double *standard, bcat__arena *arena,
                                        bcat__posterior *out, bcat_error *err)
{
    size_t variables = model->spec->variable_count;
    double *scratch = bcat__doubles(arena, model->shape.scratch);
    double *values = bcat__doubles(arena, count * variables);
    if (arena->failed)
        return bcat__out_of_memory(err);
    vectors v = vectors_in(model, scratch);
    for (size_t i = 0; i < count; i++, standard += model->shape.dimension) {
        to_slots(model, standard, v.standard);
        bcat__to_user_units(model->spec, to_slots(model, standard, v.user));
        bcat__to_variables(model->spec, v.standard, v.user, variables, values + i * variables);
    }
    return bcat__posterior_of_points(out, model->spec, count, values, arena, err);
}

bcat_status bcat__posterior_at(const bcat_model *model, size_t count, const double *points,
                               bcat__arena *arena, bcat__posterior *out, bcat_error *err)
{
    size_t dimension = model->shape.dimension;
    double *scratch = bcat__doubles(arena, model->shape.scratch);
    double *standard = bcat__doubles(arena, count * dimension);
    for (size_t i = 0; i < count && !arena->failed; i++)
        bcat__standard_at(model, points + i * dimension, standard + i * dimension, scratch);
    return bcat__posterior_of_standard(model, count, standard, arena, out, err);
}

typedef struct shared_passes {
    const bcat_model *model;
    size_t count, passes;
    const double *standard;
    double *values, *gradients;
    size_t room; /* Doubles for each thread. */
    double *memory;
} shared_passes;

static bcat_status make_pass(void *context, size_t pass, bcat__worker *worker)
{
    const shared_passes *s = context;
    const bcat_model *model = s->model;
    const bcat__design *design = &((const regression *)model->statistics)->design;
    size_t first = pass * s->count / s->passes, count = (pass + 1) * s->count / s->passes - first;
    size_t size = bcat__coefficient_count(model->spec), dimension = model->shape.dimension;
    size_t cells = BCAT_BLOCK_WIDTH * (design->steady + design->changing + BCAT_BLOCK_ARRAYS);
    size_t step = CACHED_CELLS / cells + 1;
    double *room = s->memory + worker->index * s->room, sums[POINTS_PER_PASS];
    vectors v[POINTS_PER_PASS];
    for (size_t i = 0; i < count; i++) {
        v[i] = (vectors){.user = room + 2 * i * size,
                         .gradient = room + (2 * i + 1) * size,
                         .kernel = room + 2 * POINTS_PER_PASS * size};
        to_slots(model, s->standard + (first + i) * dimension, v[i].user);
        bcat__to_user_units(model->spec, v[i].user);
        sums[i] = start_sum(model, &v[i]);
    }
    for (size_t block = 0; block < design->block_count; block += step) {
        for (size_t i = 0; i < count; i++)
            sums[i] += sum_over_blocks(model, block, step, &v[i]);
        BCAT_TRY(bcat__poll(worker, (double)block / (double)design->block_count));
    }
    for (size_t i = 0; i < count; i++) {
        s->values[first + i] = sums[i];
        bcat__gradient_to_standard_units(model->spec, v[i].user, v[i].gradient);
        from_slots(model, v[i].gradient, s->gradients + (first + i) * dimension);
    }
    return BCAT_OK;
}

bcat_status bcat__likelihood_at(const bcat_model *model, size_t count, const double *standard,
                                const bcat_control *control, double *values, double *gradients,
                                bcat_error *err)
{
    shared_passes s = {.model = model,
                       .count = count,
                       .passes = (count + POINTS_PER_PASS - 1) / POINTS_PER_PASS,
                       .standard = standard,
                       .room = 2 * POINTS_PER_PASS * bcat__coefficient_count(model->spec) +
                               bcat__padded(model->shape.scratch)};
    size_t threads = bcat__thread_count(control, s.passes, false);
    bcat__arena arena = {};
    s.values = values;
    s.gradients = gradients;
    s.memory = bcat__doubles(&arena, threads * s.room);
    bcat_status status = s.memory
                             ? bcat__parallel_for(control, threads, s.passes, make_pass, &s, err)
                             : bcat__out_of_memory(err);
    bcat__arena_release(&arena);
    return status;
}

void bcat__add_quadratic(bcat_model *part, const bcat__quadratic *quadratic)
{
    ((regression *)part->statistics)->quadratic = quadratic;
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
    part->data = data ? bcat__dataset_retain(data) : nullptr;
    part->chains = model->chains;
    part->length = model->length;
    part->cases = 0;
    regression *r = bcat__take_copy(&part->arena, model->statistics, 1, sizeof *r);
    part->statistics = r;
    if (r) {
        r->design.block_count = 0;
        r->scores = nullptr;
    }
    bcat_status status = !r     ? bcat__out_of_memory(err)
                         : data ? lay_out_rows(part, r, err)
                                : BCAT_OK;
    if (status != BCAT_OK) {
        bcat_model_free(part);
        *out = nullptr;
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

/* Many levels pin their log tau. A larger scale would let a start that ignores the data fling it
 * towards 0, where nothing pulls it back. */
static double scale_of_log_tau(const bcat__pooling *pooling, double tau)
{
    double precision = 0;
    for (size_t level = 0; level < pooling->levels; level++)
        precision += 2 * pow(1 - 1 / (1 + pooling->information[level] * tau * tau), 2);
    return fmin(1 / sqrt(precision), 0.3);
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat_model *model = self;
    const bcat__spec *spec = model->spec;
    const bcat__quadratic *quadratic = ((const regression *)model->statistics)->quadratic;
    if (quadratic) {
        memcpy(centre, quadratic->mode, model->shape.dimension * sizeof *centre);
        memcpy(scale, quadratic->scale, model->shape.dimension * sizeof *scale);
        return;
    }
    const bcat__pooling *pooling = ((const regression *)model->statistics)->poolings;
    for (const bcat__prior_block *b = spec->blocks; b < spec->blocks + spec->block_count; b++) {
        bool penalised = b->kind == BCAT_BLOCK_PENALISED;
        if (penalised) {
            double tau = 0.3 * spec->priors[b->prior].second;
            *centre++ = log(tau);
            *scale++ = scale_of_log_tau(pooling++, tau);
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
