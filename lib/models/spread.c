#include "models/spread.h"

#include "core/special.h"
#include "models/default_priors.h"

constexpr double BULK_SDS = 2.5; /* The bulk lies this near its centre, */
constexpr double HEAVY_TAIL =
    0.6;               /* and is trimmed again while that shrinks its sd by this factor. */
#define GROSS_RATIO 30 /* Of the whole sd to the bulk's, above which outliers are reported. */
#define CLEAR_EFFECT 3 /* In standard errors. */

typedef struct value_range {
    double low, high;
} value_range;

static bool holds(value_range within, double value)
{
    return value >= within.low && value <= within.high;
}

static value_range bulk_of(bcat__spread spread)
{
    double reach = BULK_SDS * spread.scale;
    return (value_range){spread.centre - reach, spread.centre + reach};
}

/* The scale is 0 if the values are constant, as far as doubles can tell. */
static bcat__spread measure(const bcat_dataset *data, const double *values, value_range within)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < data->rows; row++) {
        low = values[row] < low && values[row] >= within.low ? values[row] : low;
        high = values[row] > high && values[row] <= within.high ? values[row] : high;
    }
    double range = high - low, total = 0, sum = 0, squares = 0;
    if (!(range > 1e-13 * fabs(low) && range > 1e-290))
        return (bcat__spread){.centre = low};
    bool two_valued = true;
    for (size_t row = 0; row < data->rows; row++) {
        if (!holds(within, values[row]))
            continue;
        double share = (values[row] - low) / range;
        two_valued &= values[row] == low || values[row] == high;
        total += data->weight[row];
        sum += data->weight[row] * share;
        squares += data->weight[row] * share * share;
    }
    double mean = sum / total, sd = sqrt(fmax(squares / total - mean * mean, 1e-16));
    return (bcat__spread){.centre = low + range * mean, .scale = two_valued ? range : range * sd};
}

bcat__spread bcat__whole_spread(const bcat_dataset *data, const double *values)
{
    return measure(data, values, (value_range){-INFINITY, INFINITY});
}

/* A constant hazard of the event, whose log is linear in one number. */
typedef struct trend {
    double events, centre, level, slope;
} trend;

/* One Newton step from no effect, for values of about this scale. */
static trend crude_trend(const bcat_dataset *data, const double *values, value_range within,
                         double scale)
{
    double events = 0, exposure = 0, by_events = 0, by_exposure = 0;
    for (size_t row = 0; row < data->rows; row++) {
        double count = holds(within, values[row]) ? data->weight[row] : 0;
        double ended = data->outcome[row] == BCAT_EVENT ? count : 0;
        double at_risk = count * (data->time[row] - data->entry[row]);
        events += ended;
        exposure += at_risk;
        by_events += ended * values[row];
        by_exposure += at_risk * values[row];
    }
    double centre = by_exposure / exposure;
    return (trend){events, centre, log((events + 0.5) / exposure),
                   (by_events / events - centre) / scale / scale};
}

static double log_likelihood(const bcat__family *family, const bcat_dataset *data,
                             const double *values, trend line)
{
    double sum = 0;
    for (size_t row = 0; row < data->rows; row++) {
        double risk = line.level + line.slope * (values[row] - line.centre);
        double hazard =
            family->baseline->ratio == BCAT_ODDS_RATIO ? bcat__softplus(risk) : exp(risk);
        sum += data->weight[row] * ((data->outcome[row] == BCAT_EVENT ? risk : 0) -
                                    bcat__times(data->time[row] - data->entry[row], hazard));
    }
    return sum;
}

/* Outliers that contradict the bulk pin the effect near 0 by themselves, on their own scale. */
static bool holds_back_an_effect(const bcat__family *family, const bcat_dataset *data,
                                 const double *values, bcat__spread whole, bcat__spread bulk)
{
    trend line = crude_trend(data, values, bulk_of(bulk), bulk.scale);
    if (!(fabs(line.slope) * bulk.scale * sqrt(line.events) > CLEAR_EFFECT &&
          fabs(line.slope) * whole.scale > BCAT_WEAK_SD))
        return false;
    line.slope /= 2; /* The step may overshoot. */
    trend flat = crude_trend(data, values, (value_range){-INFINITY, INFINITY}, INFINITY);
    return log_likelihood(family, data, values, line) > log_likelihood(family, data, values, flat);
}

bcat__spread bcat__spread_of(const bcat__family *family, const bcat_dataset *data,
                             const double *values)
{
    bcat__spread whole = bcat__whole_spread(data, values), bulk = whole;
    if (whole.scale == 0)
        return (bcat__spread){.centre = whole.centre, .scale = fmax(fabs(whole.centre), 1)};
    for (;;) {
        bcat__spread trimmed = measure(data, values, bulk_of(bulk));
        if (!(trimmed.scale > 0 && trimmed.scale < HEAVY_TAIL * bulk.scale))
            break;
        bulk = trimmed;
    }
    if (bulk.scale < whole.scale && holds_back_an_effect(family, data, values, whole, bulk))
        return bulk;
    whole.outlying = whole.scale > GROSS_RATIO * bulk.scale;
    return whole;
}
