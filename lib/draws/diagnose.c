/* Turns the diagnostics into a verdict, with one finding for each kind of trouble. */
#include "core/error.h"
#include "core/text.h"
#include "draws/estimate.h"
#include "draws/sampler.h"
#include "table/result.h"

#include <math.h>

/* Among many variables, some miss a limit by chance. A miss is forgiven while it stays within the
 * margin and at most `chance_share` of the variables miss. */
constexpr double rhat_limit = 1.01;
constexpr double rhat_margin = 1.03;
constexpr double ess_per_chain = 100;
constexpr double ess_margin_share = 0.5;
constexpr double chance_share = 0.1;

constexpr double saturated_share = 0.1;
constexpr double ebfmi_limit = 0.3;
/* A variable that is this far from converging, and this widely spread, is running away. */
constexpr double runaway_rhat = 1.1;
constexpr double runaway_sd = 1e6;

enum { MAX_FINDINGS = 16, ESS_CHAINS = 4 };

typedef struct finding {
    const char *check;
    bool serious;
    const char *variable; /* The worst one, if the finding is about variables. */
    double count, value;
    const char *message;
} finding;

typedef struct diagnosis {
    const bcat_draws *draws;
    const bcat__chain_summary *estimates;
    bcat__arena arena;
    finding findings[MAX_FINDINGS];
    size_t found;
    double saturated; /* The share of draws at the greatest tree depth. */
} diagnosis;

/* The variables that fail a check. */
typedef struct failures {
    size_t count, worst;
    double extent;
} failures;

static void add_failure(failures *group, size_t variable, double extent)
{
    if (group->count++ == 0 || extent > group->extent) {
        group->worst = variable;
        group->extent = extent;
    }
}

/* Records a finding whose message is the worst variable's name followed by `text`. */
static void report_variables(diagnosis *d, const char *check, bool serious, failures group,
                             double value, const char *text)
{
    if (group.count == 0 || !text)
        return;
    const char *name = d->draws->names[group.worst];
    const char *message =
        group.count == 1
            ? bcat__arena_format(&d->arena, "%s %s", name, text)
            : bcat__arena_format(&d->arena, "%s %s This concerns %zu of %zu variables.", name, text,
                                 group.count, d->draws->variables);
    d->findings[d->found++] = (finding){check, serious, name, (double)group.count, value, message};
}

static void report(diagnosis *d, const char *check, bool serious, double count, double value,
                   const char *message)
{
    d->findings[d->found++] = (finding){check, serious, nullptr, count, value, message};
}

static bool few_enough_for_chance(const diagnosis *d, failures group)
{
    return (double)group.count <= chance_share * (double)d->draws->variables;
}

static void check_remarks(diagnosis *d)
{
    static const struct {
        bcat__remark remark;
        bool serious;
        const char *check, *text;
    } kinds[] = {
        {BCAT_REMARK_NAN, true, "undefined",
         "has a draw that is NaN, so its R-hat and ESS are undefined."},
        {BCAT_REMARK_INFINITE, true, "undefined",
         "has an infinite draw, so its R-hat and ESS are undefined. The posterior may be "
         "improper."},
        {BCAT_REMARK_TOO_FEW, true, "undefined",
         "has too few draws, so its convergence is undefined. Draw longer chains."},
        {BCAT_REMARK_CONSTANT, true, "undefined",
         "is constant, so its R-hat and ESS are undefined. Either it is fixed, or the chains are "
         "stuck."},
        {BCAT_REMARK_ALTERNATING, true, "alternating",
         "alternates from one side to the other at every draw, so its ESS is capped or "
         "overstated. The chains may cycle without exploring."},
        {BCAT_REMARK_CAPPED, false, "ess_capped",
         "has antithetic draws, which estimate its mean better than independent ones would. Its "
         "bulk ESS is capped."},
        {BCAT_REMARK_TIED_TAIL, false, "tied_tail",
         "often takes its largest value, as a discrete variable may, so its tail ESS is "
         "undefined."}};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        failures group = {};
        for (size_t v = 0; v < d->draws->variables; v++)
            if (d->estimates[v].remark == kinds[k].remark &&
                !(kinds[k].remark == BCAT_REMARK_CONSTANT && d->draws->may_be_constant[v]))
                add_failure(&group, v, 0);
        report_variables(d, kinds[k].check, kinds[k].serious, group, NAN, kinds[k].text);
    }
}

static void check_rhat(diagnosis *d)
{
    failures group = {};
    for (size_t v = 0; v < d->draws->variables; v++)
        if (d->estimates[v].rhat > rhat_limit)
            add_failure(&group, v, d->estimates[v].rhat);
    if (group.count == 0)
        return;
    bool serious = group.extent > rhat_margin || !few_enough_for_chance(d, group);
    report_variables(
        d, "rhat", serious, group, group.extent,
        bcat__arena_format(&d->arena, "has an R-hat of %.4g, above %g%s", group.extent, rhat_limit,
                           serious ? ": the chains disagree, and have not converged. Draw longer "
                                     "chains, or look for several modes."
                                   : ", as chance allows among so many variables."));
}

static void check_ess(diagnosis *d, bool tail)
{
    double limit = ess_per_chain * (double)bcat__min(d->draws->chains, ESS_CHAINS);
    failures group = {};
    for (size_t v = 0; v < d->draws->variables; v++) {
        double ess = tail ? d->estimates[v].ess_tail : d->estimates[v].ess_bulk;
        if (ess < limit)
            add_failure(&group, v, -ess);
    }
    if (group.count == 0)
        return;
    double ess = -group.extent;
    bool serious = ess < ess_margin_share * limit || !few_enough_for_chance(d, group);
    const char *meaning = tail ? ": its interval is imprecise. Draw longer chains."
                               : ": its mean and median are imprecise. Draw longer chains.";
    report_variables(
        d, tail ? "ess_tail" : "ess_bulk", serious, group, ess,
        bcat__arena_format(&d->arena, "has a %s ESS of %.0f, below %.0f%s", tail ? "tail" : "bulk",
                           floor(ess), limit,
                           serious ? meaning : ", as chance allows among so many variables."));
}

/* In a flat direction a chain never turns back: it either outgrows any scale or fills its trees. */
static void check_propriety(diagnosis *d)
{
    failures group = {};
    for (size_t v = 0; v < d->draws->variables; v++) {
        const bcat__chain_summary *e = &d->estimates[v];
        if (e->rhat > runaway_rhat && (e->sd > runaway_sd || d->saturated > 0.5))
            add_failure(&group, v, e->sd);
    }
    report_variables(
        d, "improper", true, group, group.extent,
        "wanders without settling, so the posterior is possibly improper. Check that the data "
        "or a prior bounds it.");
}

static void check_sampler(diagnosis *d)
{
    double divergences = 0, saturated = 0, total = (double)bcat__draws_total(d->draws);
    failures low_ebfmi = {};
    for (size_t chain = 0; chain < d->draws->chains; chain++) {
        bcat__chain_record record = bcat__record_of_chain(d->draws, chain);
        divergences += record.divergences;
        saturated += record.saturated;
        if (record.ebfmi < ebfmi_limit)
            add_failure(&low_ebfmi, chain, -record.ebfmi);
    }
    d->saturated = saturated / total;
    if (divergences > 0)
        report(d, "divergences", true, divergences, divergences / total,
               bcat__arena_format(&d->arena,
                                  "%.0f of %.0f draws ended in a divergence, so the sampler may "
                                  "miss part of the posterior. Reparameterise the model, or raise "
                                  "the target acceptance.",
                                  divergences, total));
    if (saturated > 0)
        report(d, "tree_depth", d->saturated > saturated_share, saturated, d->saturated,
               bcat__arena_format(&d->arena,
                                  "%.0f of %.0f draws reached the maximum tree depth of %zu, which "
                                  "slows the exploration. Rescale the model, or raise the maximum.",
                                  saturated, total, d->draws->sampling.max_depth));
    if (low_ebfmi.count > 0)
        report(d, "ebfmi", true, (double)low_ebfmi.count, -low_ebfmi.extent,
               bcat__arena_format(&d->arena,
                                  "Chain %zu has an E-BFMI of %.2g, below %g, so it may not reach "
                                  "the tails. Reparameterise the model.",
                                  low_ebfmi.worst + 1, -low_ebfmi.extent, ebfmi_limit));
}

static void add_rows(const diagnosis *d, bool serious, bcat__result *result)
{
    for (const finding *f = d->findings; f < d->findings + d->found; f++) {
        if (f->serious != serious)
            continue;
        bcat__result_text(result, f->check);
        bcat__result_text(result, serious ? "problem" : "note");
        bcat__result_text(result, f->variable);
        bcat__result_number(result, f->count);
        bcat__result_number(result, f->value);
        bcat__result_text(result, f->message);
    }
}

static bcat_status diagnose(diagnosis *d, bool *trusted, bcat_table **findings, bcat_error *err)
{
    BCAT_TRY(bcat__estimate_all(d->draws, &d->arena, &d->estimates, err));
    if (d->draws->statistics)
        check_sampler(d);
    check_propriety(d);
    check_remarks(d);
    check_rhat(d);
    check_ess(d, false);
    check_ess(d, true);
    if (d->arena.failed)
        return bcat__out_of_memory(err);
    if (findings) {
        bcat__result *result = bcat__result_new("$check,$severity,$variable,count,value,$message");
        add_rows(d, true, result);
        add_rows(d, false, result);
        BCAT_TRY(bcat__result_finish(result, findings, err));
    }
    *trusted = true;
    for (size_t f = 0; f < d->found; f++)
        *trusted &= !d->findings[f].serious;
    return BCAT_OK;
}

bcat_status bcat_draws_diagnose(const bcat_draws *draws, bool *trusted, bcat_table **findings,
                                bcat_error *err)
{
    if (findings)
        *findings = nullptr;
    BCAT_REQUIRE(trusted);
    *trusted = false;
    BCAT_REQUIRE(draws);
    diagnosis d = {.draws = draws};
    bcat_status status = diagnose(&d, trusted, findings, err);
    bcat__arena_release(&d.arena);
    return status;
}
