/* LOO results by observation, and totalled to compare models. */
#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "loo/loo.h"
#include "table/result.h"

#include <math.h>

static const char *const tail_notes[] = {
    [BCAT_TAIL_GOOD] = nullptr,
    [BCAT_TAIL_HEAVY] = "unreliable: k is too high",
    [BCAT_TAIL_CONSTANT] = "k is not estimable: the log-likelihood is constant",
    [BCAT_TAIL_SLIGHT] = "k is not needed: one of so many observations hardly moves the fit",
    [BCAT_TAIL_SHORT] = "unreliable: the tail is too short to estimate k; use more draws",
    [BCAT_TAIL_DEGENERATE] = "unreliable: k is not estimable from tied or extreme ratios"};

static double count_of(const bcat_loo *loo, size_t observation)
{
    return loo->counts ? loo->counts[observation] : 1;
}

bcat_status bcat_loo_pointwise(const bcat_loo *loo, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(loo);
    bcat__result *result = bcat__result_new("row,count,elpd_loo,p_loo,pareto_k,r_eff,$note");
    for (size_t i = 0; i < loo->observations; i++) {
        const bcat__score *s = bcat__loo_at(loo, i);
        bcat__result_number(result, (double)(loo->source_row ? loo->source_row[i] : i));
        bcat__result_number(result, count_of(loo, i));
        bcat__result_numbers(result, 4,
                             (double[]){s->elpd, s->lpd - s->elpd, s->pareto_k, s->r_eff});
        bcat__result_text(result, tail_notes[s->tail]);
    }
    return bcat__result_finish(result, out, err);
}

static double gain_at(const bcat_loo *loo, const bcat_loo *baseline, size_t observation)
{
    double elpd = bcat__loo_at(loo, observation)->elpd;
    return baseline ? elpd - bcat__loo_at(baseline, observation)->elpd : elpd;
}

bcat__total bcat__loo_total(const bcat_loo *loo, const bcat_loo *baseline)
{
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < loo->observations; i++) {
        count += count_of(loo, i);
        sum += count_of(loo, i) * gain_at(loo, baseline, i);
    }
    for (size_t i = 0; i < loo->observations; i++) {
        double deviation = gain_at(loo, baseline, i) - sum / count;
        squares += count_of(loo, i) * deviation * deviation;
    }
    return (bcat__total){sum, count > 1 ? sqrt(squares * count / (count - 1)) : NAN};
}

bcat__reliability bcat__loo_reliability(const bcat_loo *loo)
{
    bcat__reliability r = {.max_pareto_k = NAN};
    for (size_t i = 0; i < loo->observations; i++) {
        const bcat__score *s = bcat__loo_at(loo, i);
        double count = count_of(loo, i);
        r.observations += count;
        r.p_loo += count * (s->lpd - s->elpd);
        r.max_pareto_k = fmax(r.max_pareto_k, s->pareto_k);
        if (s->tail != BCAT_TAIL_GOOD && s->tail != BCAT_TAIL_CONSTANT &&
            s->tail != BCAT_TAIL_SLIGHT)
            r.unreliable += count;
    }
    return r;
}

static bool same_observation(const bcat_loo *a, const bcat_loo *b, size_t i)
{
    if (count_of(a, i) != count_of(b, i) ||
        (a->outcomes && b->outcomes && a->outcomes[i] != b->outcomes[i]))
        return false;
    if (!a->endings || !b->endings)
        return true;
    /* A subject's exposure is a sum, whose rounding depends on how its rows were cut. */
    return a->endings[i].outcome == b->endings[i].outcome &&
           fabs(a->endings[i].exposure - b->endings[i].exposure) <= 1e-9 * a->endings[i].exposure;
}

static bcat_status check_alike(const char *a_name, const bcat_loo *a, const char *b_name,
                               const bcat_loo *b, bcat_error *err)
{
    if (a->endings && b->endings && a->step != b->step)
        return bcat__fail(
            err, BCAT_ERR_DATA,
            "\"%s\" gives the probability of a %s and \"%s\" %s: LOO compares models "
            "only on one scale",
            a->step > 0 ? a_name : b_name, fmax(a->step, b->step) == 1 ? "day" : "step",
            a->step > 0 ? b_name : a_name,
            fmin(a->step, b->step) > 0 ? "that of another" : "a density in continuous time");
    if (a->observations != b->observations)
        return bcat__fail(err, BCAT_ERR_DATA,
                          "\"%s\" has %zu observations and \"%s\" has %zu: LOO compares models "
                          "only on the same data",
                          a_name, a->observations, b_name, b->observations);
    for (size_t i = 0; i < a->observations; i++)
        if (!same_observation(a, b, i))
            return bcat__fail(err, BCAT_ERR_DATA,
                              "\"%s\" and \"%s\" differ at observation %zu: LOO compares models "
                              "only on the same outcomes, in the same order",
                              a_name, b_name, i + 1);
    return BCAT_OK;
}

static bcat_status check_models(size_t count, const char *const *names,
                                const bcat_loo *const *models, bcat_error *err)
{
    if (count == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "count is 0; it must be at least 1");
    for (size_t m = 0; m < count; m++) {
        if (!names[m] || !models[m])
            return bcat__fail(err, BCAT_ERR_ARGUMENT, "%s[%zu] is NULL",
                              names[m] ? "models" : "names", m);
        for (size_t other = 0; other < m; other++)
            BCAT_TRY(check_alike(names[other], models[other], names[m], models[m], err));
    }
    return BCAT_OK;
}

static void add_model(const char *name, const bcat_loo *loo, const bcat_loo *best,
                      bcat__result *result)
{
    bcat__total total = bcat__loo_total(loo, nullptr);
    bcat__total gain = loo == best ? (bcat__total){0, 0} : bcat__loo_total(loo, best);
    bcat__reliability r = bcat__loo_reliability(loo);
    const double cells[] = {total.sum, total.se,       r.p_loo,        gain.sum,
                            gain.se,   r.observations, r.max_pareto_k, r.unreliable};
    bcat__result_text(result, name);
    bcat__result_numbers(result, sizeof cells / sizeof *cells, cells);

    char text[128];
    const char *note = r.observations <= 1 ? "one observation has no standard error" : nullptr;
    if (r.unreliable > 0) {
        bcat__format(
            text, sizeof text,
            "unreliable for %.0f of %.0f observations: Pareto k is undefined or above %.2g",
            r.unreliable, r.observations, fmax(bcat__pareto_k_limit(loo->draws), 0));
        note = text;
    }
    bcat__result_text(result, note);
}

static bcat_status rank_models(size_t count, const char *const *names,
                               const bcat_loo *const *models, bcat__arena *arena, bcat_table **out,
                               bcat_error *err)
{
    double *losses = bcat__doubles(arena, count);
    uint32_t *order = bcat__take(arena, count, sizeof *order);
    if (arena->failed)
        return bcat__out_of_memory(err);
    for (size_t m = 0; m < count; m++)
        losses[m] = -bcat__loo_total(models[m], nullptr).sum;
    BCAT_TRY(bcat__order(count, losses, order, err));
    bcat__result *result = bcat__result_new(
        "$model,elpd_loo,se,p_loo,elpd_diff,se_diff,observations,max_pareto_k,unreliable,$note");
    for (size_t m = 0; m < count; m++)
        add_model(names[order[m]], models[order[m]], models[order[0]], result);
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_loo_compare(size_t count, const char *const *names, const bcat_loo *const *models,
                             bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(names);
    BCAT_REQUIRE(models);
    BCAT_TRY(check_models(count, names, models, err));
    bcat__arena arena = {};
    bcat_status status = rank_models(count, names, models, &arena, out, err);
    bcat__arena_release(&arena);
    return status;
}
