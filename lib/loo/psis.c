/* An importance ratio is 1 / likelihood, so the largest ratios belong to the lowest
 * log-likelihoods. Ratios are scaled so that the largest is 1. Outside the tail, ratio times
 * likelihood is constant, so only the tail is sorted, and no weight is put back in its place. */
#include "loo/psis.h"

#include "core/sort.h"

#include <math.h>

enum { MIN_TAIL = 5, MIN_GRID = 30, SAMPLE_STEP = 16 };

/* The weak prior on k: as many pseudo-draws as this, at this value. */
constexpr double prior_draws = 10;
constexpr double prior_k = 0.5;

/* Log-likelihoods that differ by less leave only rounding in the tail, and nothing to smooth. */
constexpr double negligible_spread = 1e-12;

typedef struct pareto {
    double k, sigma;
} pareto;

static size_t tail_length(size_t draws, double r_eff)
{
    return (size_t)ceil(fmin(0.2 * (double)draws, 3 * sqrt((double)draws / r_eff)));
}

static size_t grid_size(size_t tail)
{
    return MIN_GRID + (size_t)sqrt((double)tail);
}

bcat__psis bcat__psis_new(size_t chains, size_t length, bcat__arena *arena)
{
    size_t draws = chains * length, tail = tail_length(draws, 0);
    size_t grid = bcat__padded(grid_size(tail));
    bcat__psis psis = {.kernels = bcat__psis_kernels_for(bcat__best_isa()),
                       .math = bcat__math_kernels_for(bcat__best_isa()),
                       .series = bcat__series_new(2 * chains, length / 2, arena),
                       .draws = draws,
                       .likelihoods = bcat__doubles(arena, draws),
                       .lowest = bcat__doubles(arena, draws),
                       .excess = bcat__doubles(arena, tail),
                       .weights = bcat__doubles(arena, tail),
                       .log_halves = bcat__doubles(arena, tail),
                       .thetas = bcat__doubles(arena, grid),
                       .profile = bcat__doubles(arena, grid)};
    if (arena->failed)
        return psis;
    for (size_t i = 0; i < tail; i++)
        psis.log_halves[i] = (double)i + 0.5;
    psis.math->log(tail, psis.log_halves, psis.log_halves);
    return psis;
}

double bcat__pareto_k_limit(size_t draws)
{
    return fmin(1 - 1 / log10((double)draws), 0.7);
}

/* Sorts the `tail` + 1 lowest values into `lowest`, and returns how many values exceed them all.
 * A sample gives a bound that nearly always lets enough through, and few more. */
static size_t find_lowest(bcat__psis *psis, const double *values, size_t tail)
{
    size_t sampled = psis->draws / SAMPLE_STEP, found = 0;
    double expected = (double)tail / SAMPLE_STEP;
    size_t rank = (size_t)(expected + 2 * sqrt(expected));
    if (rank < sampled) {
        for (size_t i = 0; i < sampled; i++)
            psis->lowest[i] = values[i * SAMPLE_STEP];
        bcat__select(sampled, psis->lowest, rank);
        found = psis->kernels->gather(psis->draws, values, psis->lowest[rank], psis->lowest);
    }
    if (found <= tail)
        found = psis->kernels->gather(psis->draws, values, INFINITY, psis->lowest);
    bcat__select(found, psis->lowest, tail);
    bcat__sort(tail, psis->lowest);
    size_t above = psis->draws - tail;
    for (size_t i = tail; i < found; i++)
        above -= psis->lowest[i] == psis->lowest[tail];
    return above;
}

static double mean_log(bcat__psis *psis, size_t tail, double theta)
{
    double *terms = psis->weights, sum = 0;
    for (size_t i = 0; i < tail; i++)
        terms[i] = -theta * psis->excess[i];
    psis->math->log1p(tail, terms, terms);
    for (size_t i = 0; i < tail; i++)
        sum += terms[i];
    return sum / (double)tail;
}

/* The profile log-likelihood of each theta = -k / sigma on the grid. Returns the greatest. */
static double fill_profile(bcat__psis *psis, size_t tail, size_t grid)
{
    const double *thetas = psis->thetas;
    double largest = psis->excess[0], best = -INFINITY;
    double widest = fmax(1 - thetas[0] * largest, 1 / (1 - thetas[grid - 1] * largest));
    size_t block = (size_t)fmax(BCAT_MAX_EXPONENT / log(fmax(widest, 2)), 1);
    psis->kernels->sum_logs(grid, thetas, tail, psis->excess, block, psis->profile);
    for (size_t g = 0; g < grid; g++) {
        double k = psis->profile[g] / (double)tail;
        if (fabs(k) < 1e-4) /* Factors this close to 1 have lost digits. */
            k = mean_log(psis, tail, thetas[g]);
        double rate = k == 0 ? 0 : -thetas[g] / k;
        psis->profile[g] = (double)tail * (log(rate) - k - 1);
        best = psis->profile[g] > best ? psis->profile[g] : best;
    }
    return best;
}

/* Zhang and Stephens's (2009) estimate from `excess`, which descends. NaN if it has none. */
static pareto fit_pareto(bcat__psis *psis, size_t tail)
{
    double largest = psis->excess[0], quartile = psis->excess[tail - (tail + 2) / 4];
    if (!(quartile > 0))
        return (pareto){NAN, NAN};
    size_t grid = grid_size(tail);
    for (size_t g = 0; g < grid; g++)
        psis->thetas[g] = 1 / largest + (1 - sqrt((double)grid / ((double)g + 0.5))) / 3 / quartile;
    double best = fill_profile(psis, tail, grid);
    double total = psis->kernels->exponentiate(grid, psis->profile, best, 1, psis->profile);
    double theta = psis->math->dot(grid, psis->thetas, psis->profile) / total;
    double k = mean_log(psis, tail, theta), count = (double)tail;
    return (pareto){(k * count + prior_k * prior_draws) / (count + prior_draws), -k / theta};
}

/* Replaces the tail by the quantiles of the fit, none above the largest ratio. */
static void smooth_tail(bcat__psis *psis, size_t tail, pareto fit, double cutoff_ratio)
{
    double *weights = psis->weights, log_tail = log((double)tail);
    double k = fit.k == 0 ? 1e-100 : fit.k, scale = fit.sigma / k;
    for (size_t i = 0; i < tail; i++)
        weights[i] = k * (log_tail - psis->log_halves[i]);
    psis->math->expm1(tail, weights, weights);
    for (size_t i = 0; i < tail; i++) {
        double weight = cutoff_ratio + scale * weights[i];
        weights[i] = weight < 1 ? weight : 1;
    }
}

/* Scores with the ratios as they are: the harmonic mean of the likelihood. */
static double raw_elpd(bcat__psis *psis, const double *log_likelihoods, double low)
{
    double total =
        psis->kernels->exponentiate(psis->draws, log_likelihoods, low, -1, psis->likelihoods);
    return low - log(total / (double)psis->draws);
}

/* The sum of the ratios outside the tail, as a multiple of the largest of them. `likelihoods` are
 * relative to `high`, and too small to invert if that is far from the cutoff. */
static double body_weight(bcat__psis *psis, const double *log_likelihoods, double cutoff,
                          double high)
{
    if (high - cutoff >= BCAT_MAX_EXPONENT) {
        high = cutoff;
        psis->kernels->exponentiate(psis->draws, log_likelihoods, high, 1, psis->likelihoods);
    }
    return exp(cutoff - high) *
           psis->kernels->sum_reciprocals(psis->draws, psis->likelihoods, log_likelihoods, cutoff);
}

/* False if no distribution fits the tail. */
static bool score_smoothed(bcat__psis *psis, const double *log_likelihoods, size_t tail,
                           double high, bcat__score *score)
{
    size_t above = find_lowest(psis, log_likelihoods, tail), body = psis->draws - tail;
    double low = psis->lowest[0], cutoff = psis->lowest[tail];
    double cutoff_ratio; /* From the same kernel as the tail, so that a tie has no excess. */
    psis->kernels->exponentiate(1, &cutoff, low, -1, &cutoff_ratio);
    psis->kernels->exponentiate(tail, psis->lowest, low, -1, psis->excess);
    for (size_t i = 0; i < tail; i++)
        psis->excess[i] -= cutoff_ratio;
    pareto fit = fit_pareto(psis, tail);
    if (!(isfinite(fit.k) && fit.sigma > 0) || cutoff - low >= BCAT_MAX_EXPONENT)
        return false;
    smooth_tail(psis, tail, fit, cutoff_ratio);

    double weight = (double)(body - above) + body_weight(psis, log_likelihoods, cutoff, high);
    weight *= cutoff_ratio;
    for (size_t i = 0; i < tail; i++)
        weight += psis->weights[i];
    psis->kernels->exponentiate(tail, psis->lowest, low, 1, psis->excess);
    double weighted = (double)body + psis->math->dot(tail, psis->weights, psis->excess);
    score->elpd = low + log(weighted) - log(weight);
    score->pareto_k = fit.k;
    score->tail = fit.k > bcat__pareto_k_limit(psis->draws) ? BCAT_TAIL_HEAVY : BCAT_TAIL_GOOD;
    return true;
}

/* Over split chains, as in R's loo from 2.9 on. */
static double relative_efficiency(bcat__psis *psis)
{
    if (psis->series.length < 3)
        return 1;
    size_t chains = psis->series.chains / 2;
    bcat__split_chains(chains, psis->draws / chains, psis->likelihoods, psis->lowest);
    bcat__series_load(&psis->series, psis->lowest, 1);
    double ess = bcat__series_ess(&psis->series);
    return isnan(ess) ? 1 : ess / (double)psis->draws;
}

/* Leaves the likelihoods, relative to `high`, in the scratch. */
static double log_mean(bcat__psis *psis, const double *log_likelihoods, double high)
{
    double total =
        psis->kernels->exponentiate(psis->draws, log_likelihoods, high, 1, psis->likelihoods);
    return high + log(total / (double)psis->draws);
}

bool bcat__psis_score_unseen(bcat__psis *psis, const double *log_likelihoods, bcat__score *score)
{
    double low, high;
    psis->series.kernels->range(psis->draws, log_likelihoods, &low, &high);
    if (!isfinite(high))
        return false;
    double lpd = log_mean(psis, log_likelihoods, high);
    *score = (bcat__score){lpd, lpd, NAN, NAN, BCAT_TAIL_GOOD};
    return true;
}

bool bcat__psis_score(bcat__psis *psis, const double *log_likelihoods, double r_eff,
                      bcat__score *score)
{
    double low, high;
    psis->series.kernels->range(psis->draws, log_likelihoods, &low, &high);
    if (!isfinite(low) || !isfinite(high))
        return false;
    *score = (bcat__score){.lpd = log_mean(psis, log_likelihoods, high), .pareto_k = NAN};
    score->r_eff = r_eff > 0 ? r_eff : relative_efficiency(psis);

    size_t tail = tail_length(psis->draws, score->r_eff);
    if (high - low <= negligible_spread && psis->draws > 1)
        score->tail = BCAT_TAIL_CONSTANT;
    else if (tail < MIN_TAIL)
        score->tail = BCAT_TAIL_SHORT;
    else if (score_smoothed(psis, log_likelihoods, tail, high, score))
        return true;
    else
        score->tail = BCAT_TAIL_DEGENERATE;
    score->elpd = raw_elpd(psis, log_likelihoods, low);
    return true;
}
