/* The cured share of each group, and whether the follow-up can tell it. */
#include "core/error.h"
#include "core/sort.h"
#include "core/special.h"
#include "core/text.h"
#include "estimands/population.h"
#include "table/result.h"

#include <bayescat/effects.h>

enum { MOST_DRAWS = 1000 };

/* If more than this share has the event only after the follow-up, nothing that was seen tells them
 * from the cured. */
constexpr double MOST_LATE = 0.05;

typedef struct cure_sums {
    bcat__posterior posterior;
    double *cured, *late; /* By draw. */
    double *lasted, *scratch;
} cure_sums;

static void sum_over_cases(cure_sums *s, const bcat__risk_set *set, double last)
{
    const bcat__spec *spec = s->posterior.spec;
    size_t draws = s->posterior.draws, stride = bcat__padded(draws);
    bcat__observation waiting = {spec->family.onset, fmax(last, spec->family.onset), INFINITY};
    memset(s->cured, 0, draws * sizeof *s->cured);
    memset(s->late, 0, draws * sizeof *s->late);
    for (size_t i = 0; i < set->cases.count; i++) {
        const bcat__lane_source source = {
            &s->posterior, {set->cases.first + i, 1, set->cases.values}, {0, draws}};
        bcat__lanes lanes = {.stride = stride, .end = 1, .parameters = s->scratch + stride};
        memset(s->lasted, 0, stride * sizeof *s->lasted);
        bcat__add_log_likelihood(&source, 0, waiting, s->lasted, s->scratch);
        bcat__fill_lanes(&source, 0, &lanes, s->scratch);
        for (size_t draw = 0; draw < draws; draw++) {
            double cured = bcat__logistic(lanes.cure[draw]);
            s->cured[draw] += set->weights[i] * cured;
            s->late[draw] += set->weights[i] * fmax(exp(s->lasted[draw]) - cured, 0);
        }
    }
}

static void add_group(cure_sums *s, const bcat__cohort *cohort, double last, bcat__arena *arena,
                      bcat__result *result)
{
    double cured[BCAT_INTERVAL_CELLS], late[BCAT_INTERVAL_CELLS];
    last = fmin(cohort->follow_up, last);
    sum_over_cases(s, cohort->sets, bcat__clock_passed(&s->posterior.spec->clock, last));
    bcat__interval(s->posterior.draws, s->cured, cured);
    bcat__interval(s->posterior.draws, s->late, late);
    bool told = late[0] <= MOST_LATE;
    bcat__result_text(result, cohort->label);
    bcat__result_numbers(result, BCAT_INTERVAL_CELLS, cured);
    bcat__result_numbers(result, 3, (double[]){last, late[0], told});
    bcat__result_text(
        result, told ? nullptr
                     : bcat__arena_format(arena,
                                          "the follow-up cannot tell the cured share: it ends at "
                                          "time %g, when about %.0f%% have yet to have the event, "
                                          "and only the model tells them from the cured",
                                          last, 100 * late[0]));
}

static bcat_status tabulate(const bcat_fit *fit, bcat__arena *arena, bcat__result *result,
                            bcat_error *err)
{
    bcat__population population;
    cure_sums s;
    BCAT_TRY(bcat__population_new(fit, &(bcat__selection){.contrast = BCAT_NO_INDEX}, arena,
                                  &population, err));
    BCAT_TRY(bcat__posterior_thin(&fit->posterior, MOST_DRAWS, arena, &s.posterior, err));
    s.cured = bcat__doubles(arena, s.posterior.draws);
    s.late = bcat__doubles(arena, s.posterior.draws);
    s.lasted = bcat__doubles(arena, s.posterior.draws);
    s.scratch = bcat__doubles(arena, bcat__pointwise_scratch(fit->spec, s.posterior.draws));
    double last = bcat__last_time(fit->model->data);
    for (size_t i = 0; i < population.count && !arena->failed; i++)
        add_group(&s, &population.cohorts[i], last, arena, result);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

bcat_status bcat_fit_cure(const bcat_fit *fit, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(fit);
    BCAT_TRY(bcat__require_rows(fit, "the cured share of a group", err));
    bcat__arena arena = {};
    bcat__result *result = bcat__result_new("$group,mean,sd,q5,q50,q95,follow_up,late,told,$note");
    bcat_status status = fit->spec->family.cure ? tabulate(fit, &arena, result, err) : BCAT_OK;
    bcat__arena_release(&arena);
    return bcat__result_end(status, result, out, err);
}
