/* One constant chance or rate per cause and group, with or without latent waits.
 *
 * A latent wait T beyond a censoring at d is exponential with rate r = -log(1 - p), so that its
 * day, ceil(T), is exactly geometric. It is sampled as a normal z, with T = d - log P(Z > z) / r.
 * Its density r exp(-r T), times the Jacobian of that map, is (1 - p)^d times the normal density.
 */
#include "core/error.h"
#include "core/special.h"
#include "core/text.h"
#include "models/model.h"

enum { MAX_LATENTS = 10000000, LATENT_NAME_SIZE = 32 };

/* The sd of the normal that holds an observed wait in the pinned layout. */
#define PIN_SD 0.01

typedef struct cell {
    double events;
    double quiet; /* The days without the event, or the time at risk. */
} cell;

typedef struct statistics {
    cell *cells; /* Per parameter. */
    double constant;
    size_t latents;
    uint32_t *latent_rows;
} statistics;

static bcat_status define(bcat_model *model, bcat__choices *choices, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    size_t groups = data->grouping.levels;
    const double *exposures = bcat__mean_exposures(data, &model->arena);
    BCAT_TRY(bcat__model_reserve(model, data->causes * groups, err));
    for (size_t cause = 0, i = 0; cause < data->causes; cause++) {
        const char *prefix = bcat__cause_prefix(model, cause);
        for (size_t group = 0; group < groups; group++, i++) {
            model->names[i] =
                bcat__arena_format(&model->arena, "%s%s[%s]", prefix, model->daily ? "p" : "lambda",
                                   data->grouping.names[group]);
            model->ranges[i] = model->daily ? BCAT_RANGE_UNIT : BCAT_RANGE_POSITIVE;
            model->priors[i] = bcat__rate_prior(model, choices, model->names[i], exposures[group]);
        }
    }
    return BCAT_OK;
}

static double latents_of(const bcat_model *model, size_t row)
{
    bool latent = model->coding == BCAT_CODING_IMPUTATION_PINNED ||
                  (model->coding == BCAT_CODING_IMPUTATION && !model->data->outcome[row]);
    return latent ? model->data->count[row] : 0;
}

static bcat_status list_latents(bcat_model *model, statistics *stats, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    double total = 0;
    for (size_t row = 0; row < data->rows; row++)
        total += latents_of(model, row);
    if (total > MAX_LATENTS)
        return bcat__fail(err, BCAT_ERR_LIMIT,
                          "%.0f latent waits; the most is %d, and the geometric model needs none",
                          total, MAX_LATENTS);
    stats->latent_rows = bcat__take(&model->arena, (size_t)total, sizeof *stats->latent_rows);
    model->latent_names = bcat__take(&model->arena, (size_t)total, sizeof *model->latent_names);
    char *name = bcat__take(&model->arena, (size_t)total, LATENT_NAME_SIZE);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0; stats->latents < (size_t)total; row++) {
        for (size_t copy = 0; copy < (size_t)latents_of(model, row); copy++) {
            model->latent_names[stats->latents] = name;
            stats->latent_rows[stats->latents++] = (uint32_t)row;
            name += 1 + (data->count[row] == 1
                             ? bcat__format(name, LATENT_NAME_SIZE, "wait[%zu]", row + 1)
                             : bcat__format(name, LATENT_NAME_SIZE, "wait[%zu,%zu]", row + 1,
                                            copy + 1));
        }
    }
    return BCAT_OK;
}

static bcat_status bind(bcat_model *model, bcat_error *err)
{
    const bcat_dataset *data = model->data;
    statistics *stats = bcat__take(&model->arena, 1, sizeof *stats);
    cell *cells = bcat__take(&model->arena, model->parameters, sizeof *cells);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++) {
        if (model->coding == BCAT_CODING_OBSERVED && data->outcome[row] == BCAT_CENSORED)
            continue;
        for (size_t cause = 0; cause < data->causes; cause++) {
            cell *totals = &cells[cause * data->grouping.levels + data->group[row]];
            double event = data->outcome[row] == cause + 1;
            double at_risk =
                bcat__last_time_at_risk(data, row, cause, model->daily) - data->entry[row];
            totals->events += data->count[row] * event;
            totals->quiet += data->count[row] * (model->daily ? at_risk - event : at_risk);
        }
    }
    BCAT_TRY(list_latents(model, stats, err));
    stats->cells = cells;
    stats->constant = -0.5 * log(2 * M_PI) * (double)stats->latents;
    for (size_t i = 0; i < model->parameters; i++)
        stats->constant += model->priors[i].constant;
    model->statistics = stats;
    size_t dimension = model->parameters + stats->latents;
    model->shape = (bcat__density_shape){.dimension = dimension,
                                         .variables = dimension,
                                         .kept = model->parameters,
                                         .scratch = stats->latents ? model->parameters : 0};
    return BCAT_OK;
}

static double log_likelihood(const bcat_model *model, const double *parameters, double *scratch)
{
    (void)scratch;
    const cell *cells = ((const statistics *)model->statistics)->cells;
    double sum = 0;
    for (size_t i = 0; i < model->parameters; i++) {
        double rate = parameters[i];
        sum += bcat__times(cells[i].events, log(rate)) +
               bcat__times(cells[i].quiet, model->daily ? log1p(-rate) : -rate);
    }
    return sum;
}

static double log_prior(const bcat_model *model, const double *parameters, double *scratch)
{
    (void)scratch;
    double sum = 0;
    for (size_t i = 0; i < model->parameters; i++)
        sum += model->daily ? bcat__beta_log_density(&model->priors[i], parameters[i])
                            : bcat__gamma_log_density(&model->priors[i], parameters[i]);
    return sum;
}

static void draw_prior(const bcat_model *model, bcat__random *random, double *parameters)
{
    for (size_t i = 0; i < model->parameters; i++) {
        const bcat__prior *prior = &model->priors[i];
        parameters[i] = model->daily ? bcat__beta(random, prior->first, prior->second)
                                     : bcat__gamma(random, prior->first) / prior->second;
    }
}

/* The prior is conjugate, and on the logit or log scale it simply adds to the totals. */
static cell with_prior(const bcat_model *model, size_t parameter)
{
    cell totals = ((const statistics *)model->statistics)->cells[parameter];
    return (cell){totals.events + model->priors[parameter].first,
                  totals.quiet + model->priors[parameter].second};
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    (void)scratch;
    const bcat_model *model = self;
    const statistics *stats = model->statistics;
    size_t rates = model->parameters;
    double sum = stats->constant;
    for (size_t i = 0; i < rates; i++) {
        cell totals = with_prior(model, i);
        if (model->daily) {
            /* From the rarer side, so that the odds cannot overflow. */
            double odds = exp(-fabs(x[i])), days = totals.events + totals.quiet;
            double rarer = x[i] < 0 ? totals.events : totals.quiet;
            double slope = rarer - days * odds / (1 + odds);
            sum -= rarer * fabs(x[i]) + days * log1p(odds);
            gradient[i] = x[i] < 0 ? slope : -slope;
        } else {
            double expected = totals.quiet * exp(x[i]);
            sum += totals.events * x[i] - expected;
            gradient[i] = totals.events - expected;
        }
    }
    if (stats->latents)
        sum += model->kernels->standard_normal(stats->latents, x + rates, gradient + rates);
    *log_density = sum;
    return BCAT_OK;
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    double *mean_waits = scratch;
    const bcat_model *model = self;
    const bcat_dataset *data = model->data;
    const uint32_t *latent_rows = ((const statistics *)model->statistics)->latent_rows;
    for (size_t i = 0; i < bcat__min(count, model->parameters); i++)
        values[i] = model->daily ? bcat__logistic(x[i]) : exp(x[i]);
    for (size_t i = 0; i < model->parameters && count > model->parameters; i++)
        mean_waits[i] = 1 / bcat__softplus(x[i]);
    for (size_t i = model->parameters; i < count; i++) {
        size_t row = latent_rows[i - model->parameters];
        double beyond = data->outcome[row] == BCAT_CENSORED
                            ? -bcat__normal_log_tail(x[i]) * mean_waits[data->group[row]]
                            : PIN_SD * x[i];
        values[i] = data->time[row] + beyond;
    }
}

static void unconstrain(const void *self, const double *values, double *x, double *scratch)
{
    (void)scratch;
    const bcat_model *model = self;
    const bcat_dataset *data = model->data;
    const uint32_t *latent_rows = ((const statistics *)model->statistics)->latent_rows;
    for (size_t i = 0; i < model->parameters; i++)
        x[i] = model->daily ? bcat__logit(values[i]) : log(values[i]);
    for (size_t i = model->parameters; i < model->shape.dimension; i++) {
        size_t row = latent_rows[i - model->parameters];
        double beyond = values[i] - data->time[row];
        x[i] = data->outcome[row] == BCAT_CENSORED
                   ? bcat__normal_log_tail_inverse(beyond * log1p(-values[data->group[row]]))
                   : beyond / PIN_SD;
    }
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat_model *model = self;
    for (size_t i = 0; i < model->parameters; i++) {
        cell totals = with_prior(model, i);
        centre[i] = log(totals.events / totals.quiet);
        scale[i] = sqrt(1 / totals.events + (model->daily ? 1 / totals.quiet : 0));
    }
    for (size_t i = model->parameters; i < model->shape.dimension; i++) {
        centre[i] = 0;
        scale[i] = 1;
    }
}

const bcat__family bcat__rates = {
    .define = define,
    .bind = bind,
    .log_likelihood = log_likelihood,
    .log_prior = log_prior,
    .draw_prior = draw_prior,
    .density = {.eval = eval,
                .constrain = constrain,
                .unconstrain = unconstrain,
                .name = bcat__model_variable,
                .guess = guess,
                .release = bcat__model_release},
};
