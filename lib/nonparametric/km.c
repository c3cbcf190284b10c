/* Kaplan-Meier and Aalen-Johansen estimates, as tables. */
#include "nonparametric/km.h"

#include "core/error.h"
#include "core/special.h"
#include "nonparametric/turnbull.h"
#include "table/result.h"

#include <math.h>

/* How far rounding can take a long product from one half. */
constexpr double NEAR_HALF = 1e-10;

/* An outline of n times keeps each step that ends LARGE_FALL / n of those at risk. */
constexpr double LARGE_FALL = 10;
enum { FEWEST_TIMES = 100 };

static bcat_status count_groups(bcat_km *km, bool by_group, bcat__arena *scratch, bcat_error *err)
{
    size_t levels = by_group ? km->data->schema->grouping.levels : 1;
    const bcat__spells *spells = bcat__spells_of(km->data, by_group, scratch);
    km->groups = bcat__take(&km->arena, levels, sizeof *km->groups);
    double *follow_ups = bcat__doubles(scratch, levels);
    if (scratch->failed || !km->groups)
        return bcat__out_of_memory(err);
    bcat__follow_up(km->data, by_group, follow_ups);
    for (size_t level = 0; level < levels; level++) {
        if (spells[level].rows == 0)
            continue;
        bcat__km_group *group = &km->groups[km->count++];
        group->name = by_group ? km->data->schema->grouping.names[level] : "all";
        for (size_t i = 0; i < spells[level].rows; i++)
            group->rows += km->data->count[spells[level].row[i]];
        group->follow_up = follow_ups[level];
        BCAT_TRY(km->data->upper
                     ? bcat__turnbull(&group->table, km->data, &spells[level], &km->arena, err)
                     : bcat__life_table_init(&group->table, &spells[level], &km->arena, err));
    }
    return BCAT_OK;
}

bcat_status bcat_km_new(const bcat_dataset *data, bool by_group, bcat_km **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    bcat_km *km = bcat__alloc(1, sizeof *km);
    if (!km)
        return bcat__out_of_memory(err);
    km->data = bcat__dataset_retain(data);
    bcat__arena scratch = {};
    bcat_status status = count_groups(km, by_group, &scratch, err);
    bcat__arena_release(&scratch);
    if (status == BCAT_OK)
        *out = km;
    else
        bcat_km_free(km);
    return status;
}

void bcat_km_free(bcat_km *km)
{
    if (!km)
        return;
    bcat_dataset_free(km->data);
    bcat__arena_release(&km->arena);
    free(km);
}

enum { VALUE, SE, LOWER, UPPER, ESTIMATE_CELLS };

static void estimate_share(double value, double variance, double cells[ESTIMATE_CELLS])
{
    double se = sqrt(variance < 0 ? 0 : variance),
           factor = value > 0 ? exp(BCAT_Z_975 * se / value) : NAN;
    cells[VALUE] = value;
    cells[SE] = se;
    cells[LOWER] = value / factor;
    cells[UPPER] = value * factor > 1 ? 1 : value * factor;
}

static const char *note_on(const bcat__walk *walk, double share)
{
    if (walk->table->earliest)
        return "Turnbull's estimate has no standard error";
    if (share == 0)
        return "a share of 0 has no interval";
    return walk->at_risk == 0 && walk->survival > 0 ? "nobody is at risk" : nullptr;
}

/* The share that a step takes from `survival` by `time`, if its events are spread evenly. */
static double share_spread(const bcat__life_table *table, size_t step, double survival, double time)
{
    if (!table->earliest || step == table->steps || table->ended[step] == 0 ||
        fmin(time, table->time[step]) <= table->earliest[step])
        return 0;
    double part = (time - table->earliest[step]) / (table->time[step] - table->earliest[step]);
    return survival * table->ended[step] / table->at_risk[step] * fmin(part, 1);
}

static double share_under_way(const bcat__walk *walk, double time)
{
    return share_spread(walk->table, walk->next_step, walk->survival, time);
}

static void add_survival(bcat__result *result, const bcat__walk *walk, double time)
{
    double cells[3 + ESTIMATE_CELLS] = {time, walk->at_risk, walk->ended};
    estimate_share(walk->survival - share_under_way(walk, time), walk->variance, cells + 3);
    if (walk->survival == 0)
        cells[3 + SE] = NAN; /* Greenwood's sum is infinite. */
    bcat__result_numbers(result, 3 + ESTIMATE_CELLS, cells);
    bcat__result_number(result, walk->censored);
    bcat__result_text(result, note_on(walk, walk->survival));
    bcat__result_number(result, walk->hazard);
}

static void add_incidence(bcat__result *result, const bcat__walk *walk, double time)
{
    double cells[3 + ESTIMATE_CELLS] = {time, walk->at_risk, walk->events};
    estimate_share(walk->incidence.value + share_under_way(walk, time), walk->incidence.variance,
                   cells + 3);
    bcat__result_numbers(result, 3 + ESTIMATE_CELLS, cells);
    bcat__result_text(result, note_on(walk, walk->incidence.value));
}

/* The listed times or, with a `count` of 0, a curve's own: about `most`, unless that is 0. */
typedef struct curve_times {
    size_t count;
    const double *times;
    size_t most;
} curve_times;

static bool is_step(const bcat__life_table *table, size_t step)
{
    return table->ended[step] + table->censored[step] > 0;
}

static size_t count_steps(const bcat__life_table *table)
{
    size_t count = 0;
    for (size_t step = 0; step < table->steps; step++)
        count += is_step(table, step);
    return count;
}

/* Adds the incidence of a cause or, if it has no name, the survival. */
static void add_curve(bcat__result *result, const bcat__km_group *group, size_t cause,
                      const char *cause_name, curve_times at)
{
    const bcat__life_table *table = &group->table;
    bcat__walk walk = bcat__walk_start(table, cause);
    size_t left = at.most ? count_steps(table) : 0, stride = at.most ? left / at.most + 1 : 1;
    for (size_t i = 0; i < (at.count ? at.count : table->steps); i++) {
        if (!at.count && !is_step(table, i))
            continue;
        /* Counting down keeps the last step. Large falls, where few are at risk, stay too. */
        if (stride > 1 && --left % stride != 0 &&
            table->ended[i] * (double)at.most < LARGE_FALL * table->at_risk[i])
            continue;
        double time = at.count ? at.times[i] : table->time[i];
        bcat__walk_to(&walk, time);
        bcat__result_text(result, group->name);
        if (cause_name) {
            bcat__result_text(result, cause_name);
            add_incidence(result, &walk, time);
        } else {
            add_survival(result, &walk, time);
        }
    }
}

static bcat_status tabulate(const bcat_km *km, bool incidence, curve_times at, bcat_table **out,
                            bcat_error *err)
{
    const bcat__schema *schema = km->data->schema;
    BCAT_TRY(bcat__check_times(at.count, at.times, err));
    bcat__result *result = bcat__result_new(
        incidence ? "$group,$cause,time,at_risk,events,incidence,se,lower,upper,$note"
                  : "$group,time,at_risk,events,survival,se,lower,upper,censored,$note,"
                    "cumulative_hazard");
    for (size_t group = 0; group < km->count; group++)
        for (size_t cause = 0; cause < (incidence ? schema->causes : 1); cause++)
            add_curve(result, &km->groups[group], cause,
                      incidence ? schema->cause_names[cause] : nullptr, at);
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_km_survival(const bcat_km *km, size_t count, const double *times, bcat_table **out,
                             bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(km);
    return tabulate(km, false, (curve_times){count, times, 0}, out, err);
}

bcat_status bcat_km_incidence(const bcat_km *km, size_t count, const double *times,
                              bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(km);
    return tabulate(km, true, (curve_times){count, times, 0}, out, err);
}

bcat_status bcat__km_outline(const bcat_km *km, bool incidence, size_t most, bcat_table **out,
                             bcat_error *err)
{
    size_t steps = 0;
    for (size_t group = 0; group < km->count; group++)
        steps += count_steps(&km->groups[group].table);
    curve_times at = {.most = steps > most ? bcat__max(most / km->count, FEWEST_TIMES) : 0};
    return tabulate(km, incidence, at, out, err);
}

/* When one of the estimate's curves reaches one half, or NaN. */
static double median_of(const bcat__life_table *table, size_t curve)
{
    bcat__walk walk = bcat__walk_start(table, 0);
    double resting_since = NAN;
    for (size_t step = 0; step < table->steps; step++) {
        if (table->ended[step] == 0)
            continue;
        double time = table->time[step], before = walk.survival, cells[ESTIMATE_CELLS];
        bcat__walk_to(&walk, time);
        estimate_share(walk.survival, walk.variance, cells);
        if (cells[curve] < 0.5 - NEAR_HALF) {
            if (table->earliest)
                time -= (time - table->earliest[step]) * (0.5 - walk.survival) /
                        (before - walk.survival);
            return isnan(resting_since) ? time : (resting_since + time) / 2;
        }
        if (cells[curve] < 0.5 + NEAR_HALF && isnan(resting_since))
            resting_since = time;
    }
    return resting_since;
}

/* What spreading the events takes from the area under the steps. */
static double area_spread(const bcat__life_table *table, double horizon)
{
    bcat__walk walk = bcat__walk_start(table, 0);
    double area = 0;
    for (size_t step = 0; table->earliest && step < table->steps; step++) {
        double end = fmin(table->time[step], horizon);
        area += share_spread(table, step, walk.survival, end) * (end - table->earliest[step]) / 2;
        bcat__walk_to(&walk, table->time[step]);
    }
    return area;
}

static void add_summary(bcat__result *result, const bcat__km_group *group, double horizon)
{
    const bcat__life_table *table = &group->table;
    bcat__walk walk = bcat__walk_start(table, 0);
    bcat__walk_to(&walk, horizon);
    double events = 0;
    for (size_t step = 0; step < table->steps; step++)
        events += table->ended[step];
    double median = median_of(table, VALUE), upper = median_of(table, UPPER);
    const char *note = nullptr;
    if (isnan(median))
        note = "the median is not reached";
    else if (walk.at_risk == 0 && walk.survival > 0)
        note = "nobody is at risk at the horizon";
    else if (isnan(upper) && !table->earliest)
        note = "the median has no upper bound";

    double cells[] = {group->rows,
                      events,
                      median,
                      median_of(table, LOWER),
                      upper,
                      walk.area.value - area_spread(table, horizon),
                      sqrt(walk.area.variance)};
    bcat__result_text(result, group->name);
    bcat__result_numbers(result, sizeof cells / sizeof *cells, cells);
    bcat__result_text(result, note);
    bcat__result_number(result, group->follow_up);
}

bcat_status bcat_km_summary(const bcat_km *km, double horizon, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(km);
    if (!(horizon >= 0 && isfinite(horizon)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "horizon is %g; it is finite and not negative",
                          horizon);
    bcat__result *result = bcat__result_new("$group,rows,events,median,median_lower,median_upper,"
                                            "restricted_mean,restricted_mean_se,$note,follow_up");
    for (size_t group = 0; group < km->count; group++)
        add_summary(result, &km->groups[group], horizon);
    return bcat__result_finish(result, out, err);
}
