#include "core/control.h"
#include "core/error.h"
#include "core/special.h"
#include "core/text.h"
#include "draws/estimate.h"
#include "table/levels.h"
#include "table/result.h"

#include <bayescat/agreement.h>
#include <string.h>

constexpr double false_alarm_rate = 0.001;
/* Past this R-hat the errors are so wide that anything would agree. */
constexpr double rhat_limit = 1.05;

typedef struct side {
    const bcat_draws *draws;
    size_t *variables; /* [shared] */
    /* Of each shared variable, then of its squared deviation. */
    const bcat__chain_summary *estimates;
} side;

typedef struct comparison {
    bcat__arena arena;
    bcat__spellings names; /* The second side's come first, so each has its variable's index. */
    size_t shared;
    side sides[2];
} comparison;

/* The name that the other coding gives to a rate, or else the same name. */
static const char *counterpart(const char *name, bcat__arena *arena)
{
    if (strncmp(name, "p[", 2) == 0)
        return bcat__arena_format(arena, "lambda%s", strchr(name, '['));
    if (strncmp(name, "lambda[", 7) == 0)
        return bcat__arena_format(arena, "p%s", strchr(name, '['));
    return name;
}

static bcat_status look_up(comparison *c, const char *name, uint32_t *index, bcat_error *err)
{
    if (!name)
        return bcat__out_of_memory(err);
    return bcat__spellings_add(&c->names, name, strlen(name), index, err);
}

static bcat_status match_variables(comparison *c, bcat_error *err)
{
    side *first = &c->sides[0], *second = &c->sides[1];
    size_t candidates = bcat_draws_variables(first->draws);
    size_t known = bcat_draws_variables(second->draws);
    first->variables = bcat__take(&c->arena, candidates, sizeof(size_t));
    second->variables = bcat__take(&c->arena, candidates, sizeof(size_t));
    if (c->arena.failed)
        return bcat__out_of_memory(err);
    uint32_t match;
    for (size_t v = 0; v < known; v++)
        BCAT_TRY(look_up(c, bcat_draws_name(second->draws, v), &match, err));
    for (size_t v = 0; v < candidates; v++) {
        const char *name = bcat_draws_name(first->draws, v);
        BCAT_TRY(look_up(c, name, &match, err));
        if (match >= known)
            BCAT_TRY(look_up(c, counterpart(name, &c->arena), &match, err));
        first->variables[c->shared] = v;
        second->variables[c->shared] = match;
        c->shared += match < known;
    }
    if (c->shared == 0)
        return bcat__fail(err, BCAT_ERR_DATA, "the draws share no variable");
    return BCAT_OK;
}

static void copy_with_squares(size_t count, const double *values, double *copy)
{
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        copy[i] = values[i];
        copy[count + i] = (values[i] - mean) * (values[i] - mean);
    }
}

static bcat_status estimate_side(comparison *c, side *s, bcat_control control, bcat_error *err)
{
    size_t chains = bcat_draws_chains(s->draws), length = bcat_draws_length(s->draws);
    bcat_draws *moments;
    BCAT_TRY(bcat__draws_blank(chains, length, 2 * c->shared, nullptr, &moments, err));
    for (size_t k = 0; k < c->shared; k++)
        copy_with_squares(chains * length, bcat_draws_values(s->draws, s->variables[k]),
                          bcat__draws_variable(moments, 2 * k));
    bcat_status status = bcat_draws_set_control(moments, &control, err);
    if (status == BCAT_OK)
        status = bcat__estimate_all(moments, &c->arena, &s->estimates, err);
    bcat_draws_free(moments);
    return status;
}

/* The delta method, from the error of the variance that follows the variable's own estimate. */
static double mcse_of_sd(const bcat__chain_summary *e)
{
    return e[1].mcse_mean / (2 * e->sd);
}

/* Adds a variable's row, and says whether it agrees. */
static bool judge(const comparison *c, size_t k, double limit, bcat__result *result)
{
    const side *first = &c->sides[0], *second = &c->sides[1];
    const bcat__chain_summary *a = &first->estimates[2 * k], *b = &second->estimates[2 * k];
    const char *name = bcat_draws_name(first->draws, first->variables[k]);
    bool same_name = strcmp(name, bcat_draws_name(second->draws, second->variables[k])) == 0;
    double difference = a->mean - b->mean, mcse = hypot(a->mcse_mean, b->mcse_mean);
    double z = difference / mcse, z_sd = (a->sd - b->sd) / hypot(mcse_of_sd(a), mcse_of_sd(b));

    const char *note = nullptr;
    if (isnan(z))
        note = "undefined: the draws are constant, too few or not finite";
    else if (fmax(a->rhat, b->rhat) > rhat_limit)
        note = "the chains have not converged";
    else if (fabs(z) > limit)
        note = "the means differ by more than Monte Carlo error";
    else if (same_name && fabs(z_sd) > limit)
        note = "the spreads differ by more than Monte Carlo error";

    const double cells[] = {a->mean, b->mean, difference, mcse, z, a->sd, b->sd, z_sd};
    bcat__result_text(result, name);
    bcat__result_numbers(result, sizeof cells / sizeof *cells, cells);
    bcat__result_text(result, note);
    return !note;
}

static bcat_status compare(comparison *c, const bcat_control *control, bool *agree,
                           bcat_table **out, bcat_error *err)
{
    BCAT_TRY(match_variables(c, err));
    BCAT_TRY(estimate_side(c, &c->sides[0], bcat__stage(control, 0, 0.5), err));
    BCAT_TRY(estimate_side(c, &c->sides[1], bcat__stage(control, 0.5, 1), err));
    /* Two two-sided tests of each variable share the false alarms. */
    double limit = bcat__normal_log_tail_inverse(log(false_alarm_rate / (4 * (double)c->shared)));
    bcat__result *result = bcat__result_new(
        "$variable,mean_first,mean_second,difference,mcse,z,sd_first,sd_second,z_sd,$note");
    bool all = true;
    for (size_t k = 0; k < c->shared; k++)
        all &= judge(c, k, limit, result);
    if (out)
        BCAT_TRY(bcat__result_finish(result, out, err));
    else
        bcat__result_discard(result);
    *agree = all;
    return BCAT_OK;
}

bcat_status bcat_agreement_check(const bcat_draws *first, const bcat_draws *second,
                                 const bcat_control *control, bool *agree, bcat_table **out,
                                 bcat_error *err)
{
    if (out)
        *out = nullptr;
    BCAT_REQUIRE(agree);
    *agree = false;
    BCAT_REQUIRE(first);
    BCAT_REQUIRE(second);
    comparison c = {.sides = {{.draws = first}, {.draws = second}}};
    bcat_status status = compare(&c, control, agree, out, err);
    bcat__spellings_release(&c.names);
    bcat__arena_release(&c.arena);
    return status;
}
