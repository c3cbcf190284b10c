/* Each subject has its own chance per day, from Beta(a, b), and that chance is integrated out.
 *
 * The coordinates are log a and the logit of the mean chance, log(a / b), which the data fix far
 * better than they fix a and b. */
#include "models/beta_geometric.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "models/model.h"

/* A group's days from `waited` on, up to the next row's entry or exit: those at risk stay. */
typedef struct stretch {
    double waited, days;
    double at_risk;
    double events; /* On the day after the stretch. */
} stretch;

typedef struct statistics {
    size_t *starts; /* [group + 1], into the stretches. */
    stretch *stretches;
} statistics;

static bcat_status define(bcat_model *model, bcat__choices *choices, bcat_error *err)
{
    const bcat__input *groups = &model->data->grouping;
    const double *exposures = bcat__mean_exposures(model->data, &model->arena);
    BCAT_TRY(bcat__model_reserve(model, 2 * groups->levels, err));
    for (size_t group = 0; group < groups->levels; group++) {
        size_t a = 2 * group, b = a + 1;
        const char *mean = bcat__arena_format(&model->arena, "p[%s]", groups->names[group]);
        model->names[a] = bcat__arena_format(&model->arena, "a[%s]", groups->names[group]);
        model->names[b] = bcat__arena_format(&model->arena, "b[%s]", groups->names[group]);
        model->ranges[a] = model->ranges[b] = BCAT_RANGE_POSITIVE;
        double centre = 1.5, sd = 2; /* From very unlike subjects to nearly alike ones. */
        bcat__choose_prior(choices, BCAT_PRIOR_SHAPE, model->names[a], &centre, &sd);
        model->priors[a] = bcat__normal_prior(centre, sd);
        model->priors[b] = bcat__rate_prior(model, choices, mean, exposures[group]);
    }
    return BCAT_OK;
}

/* Mark 2 r is row r's entry, and mark 2 r + 1 the last day that it stayed. Orders them by group,
 * and then by day. */
static bcat_status order_marks(const bcat_dataset *data, bcat__arena *scratch, double *days,
                               uint32_t *order, bcat_error *err)
{
    size_t marks = 2 * data->rows;
    uint32_t *by_day = bcat__take(scratch, marks, sizeof *by_day);
    size_t *next = bcat__take(scratch, data->grouping.levels + 1, sizeof *next);
    if (scratch->failed)
        return bcat__out_of_memory(err);
    for (size_t row = 0; row < data->rows; row++) {
        days[2 * row] = data->entry[row];
        days[2 * row + 1] = data->time[row] - (data->outcome[row] == BCAT_EVENT);
        next[data->group[row] + 1] += 2;
    }
    BCAT_TRY(bcat__order(marks, days, by_day, err));
    for (size_t group = 0; group < data->grouping.levels; group++)
        next[group + 1] += next[group];
    for (size_t i = 0; i < marks; i++)
        order[next[data->group[by_day[i] / 2]]++] = by_day[i];
    return BCAT_OK;
}

static bcat_status collapse(bcat_model *model, statistics *stats, bcat__arena *scratch,
                            bcat_error *err)
{
    const bcat_dataset *data = model->data;
    size_t marks = 2 * data->rows, count = 0;
    double *days = bcat__doubles(scratch, marks);
    uint32_t *order = bcat__take(scratch, marks, sizeof *order);
    stretch *stretches = bcat__take(scratch, marks, sizeof *stretches);
    BCAT_TRY(order_marks(data, scratch, days, order, err));

    for (size_t group = 0, i = 0; group < data->grouping.levels; group++) {
        double at_risk = 0, waited = 0;
        for (; i < marks && data->group[order[i] / 2] == group; i++) {
            size_t row = order[i] / 2;
            double day = days[order[i]];
            if (day > waited || count == stats->starts[group])
                stretches[count++] = (stretch){waited, day - waited, at_risk, 0};
            waited = day;
            bool leaves = order[i] % 2;
            at_risk += leaves ? -data->count[row] : data->count[row];
            if (leaves && data->outcome[row] == BCAT_EVENT)
                stretches[count - 1].events += data->count[row];
        }
        stats->starts[group + 1] = count;
    }
    stats->stretches = bcat__take_copy(&model->arena, stretches, count, sizeof *stretches);
    return stats->stretches ? BCAT_OK : bcat__out_of_memory(err);
}

static bcat_status bind(bcat_model *model, bcat_error *err)
{
    size_t count = model->parameters;
    statistics *stats = bcat__take(&model->arena, 1, sizeof *stats);
    size_t *starts = bcat__take(&model->arena, count / 2 + 1, sizeof *starts);
    if (model->arena.failed)
        return bcat__out_of_memory(err);
    stats->starts = starts;
    model->statistics = stats;
    model->shape = (bcat__density_shape){.dimension = count, .variables = count, .kept = count};
    bcat__arena scratch = {0};
    bcat_status status = collapse(model, stats, &scratch, err);
    bcat__arena_release(&scratch);
    return status;
}

/* Writes the derivatives by a and b. */
static double group_log_likelihood(const bcat_model *model, size_t group, double a, double b,
                                   double slopes[2])
{
    const statistics *stats = model->statistics;
    double sum = 0, by_a = 0, by_b = 0, events = 0;
    for (size_t i = stats->starts[group]; i < stats->starts[group + 1]; i++) {
        const stretch *s = &stats->stretches[i];
        double later = b + s->waited, end = a + later + s->days, stay[2];
        sum += s->at_risk * bcat__beta_geometric_log_survival(a, later, s->days, stay);
        sum -= s->events > 0 ? s->events * log(end) : 0;
        by_a += s->at_risk * stay[0] - s->events / end;
        by_b += s->at_risk * stay[1] - s->events / end;
        events += s->events;
    }
    slopes[0] = by_a + events / a;
    slopes[1] = by_b;
    return sum + bcat__times(events, log(a));
}

static double log_likelihood(const bcat_model *model, const double *parameters, double *scratch)
{
    (void)scratch;
    double sum = 0, slopes[2];
    for (size_t a = 0; a < model->parameters; a += 2)
        sum += group_log_likelihood(model, a / 2, parameters[a], parameters[a + 1], slopes);
    return sum;
}

/* A group's prior in its coordinates. Adds its gradient. */
static double coordinate_log_prior(const bcat__prior priors[2], const double x[2],
                                   double gradient[2])
{
    const bcat__prior *mean = &priors[1];
    gradient[1] += mean->first - (mean->first + mean->second) * bcat__logistic(x[1]);
    return bcat__normal_log_density(&priors[0], x[0], &gradient[0]) + mean->constant -
           mean->first * bcat__softplus(-x[1]) - mean->second * bcat__softplus(x[1]);
}

static double log_prior(const bcat_model *model, const double *parameters, double *scratch)
{
    (void)scratch;
    double sum = 0, unused[2] = {0};
    for (size_t a = 0; a < model->parameters; a += 2) {
        double log_a = log(parameters[a]), log_b = log(parameters[a + 1]);
        const double x[2] = {log_a, log_a - log_b};
        sum += coordinate_log_prior(&model->priors[a], x, unused) - log_a - log_b;
    }
    return sum;
}

static void draw_prior(const bcat_model *model, bcat__random *random, double *parameters)
{
    for (size_t a = 0; a < model->parameters; a += 2) {
        const bcat__prior *mean = &model->priors[a + 1];
        double events = bcat__gamma(random, mean->first), quiet = bcat__gamma(random, mean->second);
        parameters[a] = exp(bcat__draw_normal(&model->priors[a], random));
        parameters[a + 1] = parameters[a] * quiet / events;
    }
}

static bcat_status eval(const void *self, const double *x, double *log_density, double *gradient,
                        double *scratch)
{
    (void)scratch;
    const bcat_model *model = self;
    *log_density = 0;
    for (size_t i = 0; i < model->parameters; i += 2) {
        double a = exp(x[i]), b = exp(x[i] - x[i + 1]), slopes[2];
        *log_density += group_log_likelihood(model, i / 2, a, b, slopes);
        gradient[i] = a * slopes[0] + b * slopes[1];
        gradient[i + 1] = -b * slopes[1];
        *log_density += coordinate_log_prior(&model->priors[i], &x[i], &gradient[i]);
    }
    return BCAT_OK;
}

static void constrain(const void *self, const double *x, size_t count, double *values,
                      double *scratch)
{
    (void)self, (void)scratch;
    for (size_t i = 0; i < count; i++)
        values[i] = exp(i % 2 ? x[i - 1] - x[i] : x[i]);
}

static void unconstrain(const void *self, const double *values, double *x, double *scratch)
{
    (void)scratch;
    for (size_t i = 0; i < ((const bcat_model *)self)->parameters; i++)
        x[i] = i % 2 ? log(values[i - 1]) - log(values[i]) : log(values[i]);
}

static void guess(const void *self, double *centre, double *scale)
{
    const bcat_model *model = self;
    const statistics *stats = model->statistics;
    for (size_t group = 0, i = 0; i < model->parameters; group++, i += 2) {
        double events = model->priors[i + 1].first, quiet = model->priors[i + 1].second;
        for (size_t s = stats->starts[group]; s < stats->starts[group + 1]; s++) {
            events += stats->stretches[s].events;
            quiet += stats->stretches[s].at_risk * stats->stretches[s].days;
        }
        centre[i] = model->priors[i].first;
        scale[i] = fmin(model->priors[i].second, 10 / sqrt(events));
        centre[i + 1] = log(events / quiet);
        scale[i + 1] = sqrt(2 / events + 2 / quiet);
    }
}

const bcat__family bcat__beta_geometric = {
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
