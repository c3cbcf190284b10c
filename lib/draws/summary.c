#include "core/error.h"
#include "draws/estimate.h"
#include "draws/store.h"
#include "table/result.h"

static const char *const notes[] = {
    [BCAT_REMARK_NONE] = nullptr,
    [BCAT_REMARK_NAN] = "undefined: a draw is NaN",
    [BCAT_REMARK_INFINITE] = "undefined: a draw is infinite",
    [BCAT_REMARK_TOO_FEW] = "undefined: too few draws",
    [BCAT_REMARK_CONSTANT] = "undefined: the draws are constant",
    [BCAT_REMARK_ALTERNATING] = "the draws alternate; ess_bulk is capped or overstated",
    [BCAT_REMARK_CAPPED] = "ess_bulk is capped: the draws are antithetic",
    [BCAT_REMARK_TIED_TAIL] = "ess_tail is undefined: the largest draws are tied"};

static bcat_status tabulate(const bcat_draws *draws, const bcat__chain_summary *estimates,
                            bcat_table **out, bcat_error *err)
{
    bcat__result *result =
        bcat__result_new("$variable,mean,sd,q5,q50,q95,mcse_mean,ess_bulk,ess_tail,rhat,$note");
    for (size_t v = 0; v < draws->variables; v++) {
        const bcat__chain_summary *e = &estimates[v];
        const double cells[] = {e->mean,      e->sd,       e->q5,       e->q50, e->q95,
                                e->mcse_mean, e->ess_bulk, e->ess_tail, e->rhat};
        bcat__result_text(result, draws->names[v]);
        bcat__result_numbers(result, sizeof cells / sizeof *cells, cells);
        bcat__result_text(result, notes[e->remark]);
    }
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_draws_summary(const bcat_draws *draws, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    bcat__arena arena = {};
    const bcat__chain_summary *estimates;
    bcat_status status = bcat__estimate_all(draws, &arena, &estimates, err);
    if (status == BCAT_OK)
        status = tabulate(draws, estimates, out, err);
    bcat__arena_release(&arena);
    return status;
}
