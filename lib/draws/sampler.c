#include "draws/sampler.h"

#include "core/error.h"
#include "table/result.h"

static const double *chain_of(const bcat_draws *draws, size_t chain, bcat_statistic statistic)
{
    return bcat_draws_statistic(draws, statistic) + chain * draws->length;
}

static double sum_of(const bcat_draws *draws, size_t chain, bcat_statistic statistic)
{
    const double *values = chain_of(draws, chain, statistic);
    double sum = 0;
    for (size_t d = 0; d < draws->length; d++)
        sum += values[d];
    return sum;
}

/* How far the energy moves in one draw, relative to how far it ranges (Betancourt 2016). */
static double ebfmi_of(const bcat_draws *draws, size_t chain)
{
    const double *energy = chain_of(draws, chain, BCAT_STAT_ENERGY);
    double mean = sum_of(draws, chain, BCAT_STAT_ENERGY) / (double)draws->length;
    double moves = 0, spread = 0;
    for (size_t d = 0; d < draws->length; d++) {
        double move = d ? energy[d] - energy[d - 1] : 0;
        moves += move * move;
        spread += (energy[d] - mean) * (energy[d] - mean);
    }
    return moves / spread;
}

bcat__chain_record bcat__record_of_chain(const bcat_draws *draws, size_t chain)
{
    double length = (double)draws->length;
    bcat__chain_record record = {.divergences = sum_of(draws, chain, BCAT_STAT_DIVERGENT),
                                 .mean_depth = sum_of(draws, chain, BCAT_STAT_DEPTH) / length,
                                 .acceptance = sum_of(draws, chain, BCAT_STAT_ACCEPTANCE) / length,
                                 .ebfmi = ebfmi_of(draws, chain),
                                 .gradients = sum_of(draws, chain, BCAT_STAT_LEAPFROGS)};
    const double *depth = chain_of(draws, chain, BCAT_STAT_DEPTH);
    const double *step = chain_of(draws, chain, BCAT_STAT_STEP_SIZE);
    double drift = 0; /* Taken from the first step, so that a fixed step is reported exactly. */
    for (size_t d = 0; d < draws->length; d++) {
        record.saturated += depth[d] >= (double)draws->sampling.max_depth;
        drift += step[d] - step[0];
    }
    record.step_size = step[0] + drift / length;
    return record;
}

bcat_status bcat_draws_sampler(const bcat_draws *draws, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    if (!draws->statistics)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "these draws came from an array, and have no record of a sampler");
    const bcat__sampling *sampling = &draws->sampling;
    bcat__result *result =
        bcat__result_new("chain,divergences,saturated,mean_depth,step_size,acceptance,ebfmi,"
                         "gradients,warmup,warmup_gradients,$metric");
    for (size_t chain = 0; chain < draws->chains; chain++) {
        bcat__chain_record r = bcat__record_of_chain(draws, chain);
        const double cells[] = {r.divergences, r.saturated, r.mean_depth, r.step_size,
                                r.acceptance,  r.ebfmi,     r.gradients};
        bcat__result_number(result, (double)chain + 1);
        bcat__result_numbers(result, sizeof cells / sizeof *cells, cells);
        bcat__result_number(result, (double)sampling->warmup);
        bcat__result_number(result, (double)sampling->warmup_gradients / (double)draws->chains);
        bcat__result_text(result, sampling->metric);
    }
    return bcat__result_finish(result, out, err);
}
