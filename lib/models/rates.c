/* A latent wait T beyond a censoring at d is exponential with rate r = -log(1 - p), so that its
 * day, ceil(T), is exactly geometric. It is sampled as a normal z, with T = d - log P(Z > z) / r.
 * Its density r exp(-r T), times the Jacobian of that map, is (1 - p)^d times the normal density.
 */
#include "models/rates.h"

#include "core/error.h"
#include "core/special.h"
#include "core/text.h"
#include "models/observe.h"
#include "spec/variables.h"

enum { MAX_LATENTS = 10000000, LATENT_NAME_SIZE = 32 };

/* The sd of the normal that holds an observed wait in the pinned layout. */
constexpr double PIN_SD = 0.01;

typedef struct rate_cell {
    double events;
    double quiet; /* The days without the event, or the time at risk. */
} rate_cell;

typedef struct rate_totals {
    rate_cell *cells; /* Per parameter. */
    double constant;
    size_t latents;
    uint32_t *latent_rows;
} rate_totals;

static double latents_of(const bcat_model *model, size_t row)
{
    bool latent = model->spec->coding == BCAT_CODING_IMPUTATION_PINNED ||
                  (model->spec->coding == BCAT_CODING_IMPUTATION && !model->data->outcome[row]);
    return latent ? model->data->count[row] : 0;
}

static bcat_status list_latents(bcat_model *model, rate_totals *stats, bcat_error *err)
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
    rate_totals *stats = bcat__take(&model->arena, 1, sizeof *stats);
    rate_cell *cells = bcat__take(&model->arena, model->spec->variable_count, sizeof *cells);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++) {
        if (model->spec->coding == BCAT_CODING_OBSERVED && data->outcome[row] == BCAT_CENSORED)
            continue;
        bcat__observation seen = bcat__observe_row(&model->spec->clock, data, row);
        for (size_t cause = 0; cause < data->schema->causes; cause++) {
            rate_cell *totals = &cells[cause * model->spec->strata + data->group[row]];
            bcat__observation own = bcat__for_cause(seen, data->outcome[row], cause);
            totals->events += isfinite(own.upper) ? data->weight[row] : 0;
            totals->quiet += data->weight[row] * (own.lower - own.entry);
        }
    }
    BCAT_TRY(list_latents(model, stats, err));
    stats->cells = cells;
    stats->constant = -0.5 * log(2 * M_PI) * (double)stats->latents;
    model->statistics = stats;
    size_t dimension = model->spec->variable_count + stats->latents;
    model->shape =
        (bcat__density_shape){.dimension = dimension,
                              .variables = dimension,
                              .kept = model->spec->variable_count,
                              .scratch = stats->latents ? model->spec->variable_count : 0,
                              .unimodal = true};
    return BCAT_OK;
}

static double log_likelihood(const bcat_model *model, const double *parameters, double *)
{
    const rate_cell *cells = ((const rate_totals *)model->statistics)->cells;
    double sum = 0;
    for (size_t i = 0; i < model->spec->variable_count; i++) {
        double rate = parameters[i];
        sum += bcat__times(cells[i].events, log(rate)) +
               bcat__times(cells[i].quiet, model->spec->family.daily ? log1p(-rate) : -rate);
    }
    return sum;
}

static const bcat__prior *prior_of(const bcat_model *model, size_t variable)
{
    return &model->spec->priors[model->spec->variables[variable].slot];
}

static double log_prior(const bcat_model *model, const double *parameters, double *)
{
    double sum = 0, unused = 0;
    for (size_t i = 0; i < model->spec->variable_count; i++) {
        const bcat__prior *prior = prior_of(model, i);
        double rate = parameters[i];
        if (prior->distribution == BCAT_NORMAL)
            sum += bcat__prior_log_density(prior, bcat__coefficient_of(model->spec, i, rate, 0),
                                           &unused) -
                   bcat__link_log_slope(model->spec, i, rate);
        else /* A conjugate prior holds at the boundary too, where a coefficient is infinite. */
            sum += prior->constant + bcat__times(prior->first - 1, log(rate)) +
                   (prior->distribution == BCAT_BETA ? bcat__times(prior->second - 1, log1p(-rate))
                                                     : -prior->second * rate);
    }
    return sum;
}

/* On the logit or log scale, a conjugate prior simply adds to the totals. */
static rate_cell with_prior(const bcat_model *model, size_t variable)
{
    rate_cell totals = ((const rate_totals *)model->statistics)->cells[variable];
    const bcat__prior *prior = prior_of(model, variable);
    if (prior->distribution == BCAT_NORMAL)
        return totals;
    return (rate_cell){totals.events + prior->first, totals.quiet + prior->second};
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *)
{
    const bcat_model *model = self;
    const rate_totals *stats = model->statistics;
    size_t rates = model->spec->variable_count;
    double sum = stats->constant;
    for (size_t i = 0; i < rates; i++) {
        rate_cell totals = with_prior(model, i);
        if (model->spec->family.daily) {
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
        const bcat__prior *prior = prior_of(model, i);
        sum += prior->distribution == BCAT_NORMAL
                   ? bcat__prior_log_density(prior, x[i], &gradient[i])
                   : prior->constant;
    }
    if (stats->latents)
        sum += model->spec->math->standard_normal(stats->latents, x + rates, gradient + rates);
    *log_density = sum;
    return BCAT_OK;
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    double *mean_waits = scratch;
    const bcat_model *model = self;
    const bcat_dataset *data = model->data;
    const uint32_t *latent_rows = ((const rate_totals *)model->statistics)->latent_rows;
    for (size_t i = 0; i < bcat__min(count, model->spec->variable_count); i++)
        values[i] = model->spec->family.daily ? bcat__logistic(x[i]) : exp(x[i]);
    for (size_t i = 0; i < model->spec->variable_count && count > model->spec->variable_count; i++)
        mean_waits[i] = 1 / bcat__softplus(x[i]);
    for (size_t i = model->spec->variable_count; i < count; i++) {
        size_t row = latent_rows[i - model->spec->variable_count];
        double beyond = data->outcome[row] == BCAT_CENSORED
                            ? -bcat__normal_log_tail(x[i]) * mean_waits[data->group[row]]
                            : PIN_SD * x[i];
        values[i] = data->time[row] + beyond;
    }
}

static void unconstrain(const void *self, const double *values, double *x, double *)
{
    const bcat_model *model = self;
    const bcat_dataset *data = model->data;
    const uint32_t *latent_rows = ((const rate_totals *)model->statistics)->latent_rows;
    for (size_t i = 0; i < model->spec->variable_count; i++)
        x[i] = model->spec->family.daily ? bcat__logit(values[i]) : log(values[i]);
    for (size_t i = model->spec->variable_count; i < model->shape.dimension; i++) {
        size_t row = latent_rows[i - model->spec->variable_count];
        double beyond = values[i] - data->time[row];
        x[i] = data->outcome[row] == BCAT_CENSORED
                   ? bcat__normal_log_tail_inverse(beyond * log1p(-values[data->group[row]]))
                   : beyond / PIN_SD;
    }
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat_model *model = self;
    for (size_t i = 0; i < model->spec->variable_count; i++) {
        rate_cell totals = with_prior(model, i);
        if (totals.events == 0 || totals.quiet == 0) {
            bcat__prior weak = *prior_of(model, i);
            centre[i] = fmin(weak.first, log((totals.events + 0.5) / totals.quiet));
            scale[i] = weak.second / 2;
            continue;
        }
        centre[i] = log(totals.events / totals.quiet);
        scale[i] = sqrt(1 / totals.events + (model->spec->family.daily ? 1 / totals.quiet : 0));
    }
    for (size_t i = model->spec->variable_count; i < model->shape.dimension; i++) {
        centre[i] = 0;
        scale[i] = 1;
    }
}

const bcat__evaluator bcat__rates = {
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
