/* The log-rank test of whether groups share the event's hazard. */
#include "core/error.h"
#include "core/linalg.h"
#include "core/special.h"
#include "nonparametric/km.h"
#include "table/result.h"

enum { MOST_GROUPS = 100 };

typedef struct rank_sums {
    size_t next[MOST_GROUPS]; /* Each group's step. */
    double observed[MOST_GROUPS], expected[MOST_GROUPS];
    double variance[MOST_GROUPS * MOST_GROUPS];
} rank_sums;

/* Passes the next time at which any group has a step. False if there is none. */
static bool add_time(const bcat_km *km, rank_sums *s)
{
    double time = INFINITY, at_risk[MOST_GROUPS], total = 0, events = 0;
    for (size_t g = 0; g < km->count; g++)
        if (s->next[g] < km->groups[g].table.steps && km->groups[g].table.time[s->next[g]] < time)
            time = km->groups[g].table.time[s->next[g]];
    for (size_t g = 0; g < km->count; g++) {
        const bcat__life_table *table = &km->groups[g].table;
        size_t k = s->next[g];
        total += at_risk[g] = k < table->steps ? table->at_risk[k] : 0;
        if (k < table->steps && table->time[k] <= BCAT_TIED * time) {
            s->observed[g] += table->events[k];
            events += table->events[k];
            s->next[g]++;
        }
    }
    double spread = total > 1 ? events * (total - events) / (total - 1) / (total * total) : 0;
    for (size_t g = 0; g < km->count && events > 0; g++) {
        s->expected[g] += events * at_risk[g] / total;
        s->variance[g * km->count + g] += spread * at_risk[g] * total;
        for (size_t h = 0; h <= g; h++)
            s->variance[g * km->count + h] -= spread * at_risk[g] * at_risk[h];
    }
    return isfinite(time);
}

bcat_status bcat_km_log_rank(const bcat_km *km, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(km);
    if (km->count < 2 || km->count > MOST_GROUPS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the log-rank test takes 2 to %d groups, not %zu",
                          MOST_GROUPS, km->count);
    if (km->data->upper || km->data->weighted || km->data->repeated)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the log-rank test does not hold for %s",
                          km->data->upper      ? "events within intervals"
                          : km->data->weighted ? "sampling weights"
                                               : "several events of one subject");
    rank_sums *s = bcat__alloc(1, sizeof *s);
    if (!s)
        return bcat__out_of_memory(err);
    while (add_time(km, s))
        ;
    double excess[MOST_GROUPS], floors[MOST_GROUPS], statistic = 0;
    for (size_t g = 0; g < km->count; g++) {
        excess[g] = s->observed[g] - s->expected[g];
        floors[g] = 1e-8 * s->expected[g];
    }
    size_t df = bcat__cholesky_rank(km->count, s->variance, floors, nullptr);
    bcat__forward_solve(km->count, s->variance, km->count, excess);
    for (size_t g = 0; g < km->count; g++)
        statistic += excess[g] * excess[g];
    bcat__result *result = bcat__result_new("$group,observed,expected,chi_square,df,p_value");
    for (size_t g = 0; g < km->count; g++) {
        bcat__result_text(result, km->groups[g].name);
        bcat__result_numbers(result, 5,
                             (double[]){s->observed[g], s->expected[g], statistic, (double)df,
                                        bcat__chi_square_tail(statistic, df)});
    }
    free(s);
    return bcat__result_finish(result, out, err);
}
