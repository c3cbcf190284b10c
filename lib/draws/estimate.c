/* One sort per variable yields the quantiles, the ranks, the folded ranks and both tails. */
#include "draws/estimate.h"

#include "core/error.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "draws/series.h"
#include "draws/store.h"

#include <float.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <string.h>

enum {
    DRAWS_PER_TASK = 1 << 15, /* Enough work to repay starting a thread. */
    ALTERNATION_LAG = 10
};

/* An antithetic chain forgets its side within a few draws. One whose correlation still swings by
 * this much at ALTERNATION_LAG is periodic. */
constexpr double alternation_limit = 0.3;

/* Draws in ascending order of something, with the place of each in `values`. */
typedef struct ranking {
    double *keys;
    uint32_t *places;
} ranking;

typedef struct scratch {
    bcat__series series;
    double *values; /* The half chains, then the middle draws that an odd length leaves over. */
    ranking sorted, folded;
} scratch;

typedef struct job {
    const bcat_draws *draws;
    size_t total, kept; /* Draws in the whole chains, and in their halves. */
    size_t per_task;
    double *scores; /* The normal score of each rank from 0, in steps of one half. */
    scratch *scratch;
    bcat__chain_summary *estimates;
} job;

static void fill_scores(size_t count, double *scores)
{
    for (size_t twice_rank = 0; twice_rank < count; twice_rank++) {
        double score =
            gsl_cdf_ugaussian_Pinv((0.5 * (double)twice_rank + 0.625) / ((double)count + 0.25));
        scores[2 * (count - 1) - twice_rank] = -score;
        scores[twice_rank] = score;
    }
}

static void drop_middle_draws(const job *j, ranking sorted)
{
    for (size_t i = 0, kept = 0; i < j->total && j->kept < j->total; i++) {
        sorted.keys[kept] = sorted.keys[i];
        sorted.places[kept] = sorted.places[i];
        kept += sorted.places[i] < j->kept;
    }
}

/* Ranks by distance from the median. The farthest draw left is always at one end or the other. */
static void fold(size_t count, ranking sorted, double median, ranking folded)
{
    size_t low = 0, high = count - 1;
    for (size_t rank = count; rank-- > 0;) {
        size_t lower = median - sorted.keys[low] > sorted.keys[high] - median;
        size_t farthest = high - ((high - low) & -lower);
        folded.keys[rank] = fabs(sorted.keys[farthest] - median);
        folded.places[rank] = sorted.places[farthest];
        low += lower;
        high -= 1 - lower;
    }
}

/* Ties share their mean rank. */
static void load_normal_scores(const job *j, scratch *s, ranking ranks)
{
    for (size_t first = 0, last = 0; first < j->kept; first = ++last) {
        while (last + 1 < j->kept && ranks.keys[last + 1] == ranks.keys[first])
            last++;
        double score = j->scores[first + last];
        s->values[ranks.places[first]] = score;
        while (first < last)
            s->values[ranks.places[++first]] = score;
    }
    bcat__series_load(&s->series, s->values, 1);
}

/* The ESS of whether a draw exceeds the quantile. That of the opposite is the same, so only the
 * smaller side is visited. */
static double quantile_ess(const job *j, scratch *s, double quantile, bool upper)
{
    memset(s->values, 0, j->kept * sizeof *s->values);
    for (size_t i = 0; i < j->kept; i++) {
        size_t rank = upper ? j->kept - 1 - i : i;
        if ((s->sorted.keys[rank] > quantile) != upper)
            break;
        s->values[s->sorted.places[rank]] = 1;
    }
    bcat__series_load(&s->series, s->values, 1);
    return bcat__series_ess(&s->series);
}

static bool alternates(bcat__series *series)
{
    if (bcat__series_correlation(series, 1) >= 0)
        return false;
    size_t lag = bcat__min(ALTERNATION_LAG, series->length / 4 * 2);
    double swing =
        bcat__series_correlation(series, lag) - bcat__series_correlation(series, lag + 1);
    return swing / 2 > alternation_limit;
}

static void assess_mixing(const job *j, scratch *s, double scale, bcat__chain_summary *e)
{
    bcat__series *series = &s->series;
    bcat__series_load(series, s->values, scale);
    e->mcse_mean = e->sd / sqrt(bcat__series_ess(series));

    drop_middle_draws(j, s->sorted);
    load_normal_scores(j, s, s->sorted);
    e->rhat = bcat__series_rhat(series);
    e->ess_bulk = bcat__series_ess(series);
    bool periodic = alternates(series);

    fold(j->kept, s->sorted, e->q50, s->folded);
    load_normal_scores(j, s, s->folded);
    e->rhat = fmax(e->rhat, bcat__series_rhat(series));

    double lower = quantile_ess(j, s, e->q5, false), upper = quantile_ess(j, s, e->q95, true);
    e->ess_tail = isnan(lower + upper) ? NAN : fmin(lower, upper);

    if (j->draws->length < BCAT_MIN_LENGTH)
        e->remark = BCAT_REMARK_TOO_FEW;
    else if (isnan(e->ess_bulk))
        e->remark = BCAT_REMARK_CONSTANT;
    else if (periodic)
        e->remark = BCAT_REMARK_ALTERNATING;
    else if (isnan(e->ess_tail))
        e->remark = BCAT_REMARK_TIED_TAIL;
    else if (e->ess_bulk >= bcat__ess_cap(j->kept))
        e->remark = BCAT_REMARK_CAPPED;
}

static void find_moments(const job *j, scratch *s, double scale, bcat__chain_summary *e)
{
    const bcat__series_kernels *kernels = s->series.kernels;
    double *centred = s->folded.keys, squares[BCAT_LAGS_AT_ONCE] = {};
    e->mean = kernels->centre(j->total, s->values, scale, centred) / scale;
    kernels->add_lagged(j->total, centred, 0, squares);
    e->sd = sqrt(squares[0] / (double)(j->total - 1)) / scale;
}

static bcat_status estimate(const job *j, scratch *s, size_t variable, bcat_error *err)
{
    bcat__chain_summary *e = &j->estimates[variable];
    *e = (bcat__chain_summary){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, BCAT_REMARK_NAN};
    bcat__split_chains(j->draws->chains, j->draws->length, bcat_draws_values(j->draws, variable),
                       s->values);
    double low, high;
    s->series.kernels->range(j->total, s->values, &low, &high);
    if (isnan(low))
        return BCAT_OK;

    BCAT_TRY(bcat__order(j->total, s->values, s->sorted.places, err));
    for (size_t i = 0; i < j->total; i++)
        s->sorted.keys[i] = s->values[s->sorted.places[i]];
    e->q5 = bcat__quantile(j->total, s->sorted.keys, 0.05);
    e->q50 = bcat__quantile(j->total, s->sorted.keys, 0.5);
    e->q95 = bcat__quantile(j->total, s->sorted.keys, 0.95);
    if (isinf(low) || isinf(high)) {
        e->mean = low + high;
        e->remark = BCAT_REMARK_INFINITE;
        return BCAT_OK;
    }

    double scale = ldexp(1, -ilogb(fmax(fmax(-low, high), DBL_MIN)));
    find_moments(j, s, scale, e);
    e->remark = j->draws->length < 4 ? BCAT_REMARK_TOO_FEW : BCAT_REMARK_NONE;
    if (e->remark == BCAT_REMARK_NONE)
        assess_mixing(j, s, scale, e);
    return BCAT_OK;
}

static bcat_status estimate_some(void *context, size_t task, bcat__worker *worker)
{
    const job *j = context;
    size_t end = bcat__min((task + 1) * j->per_task, j->draws->variables);
    for (size_t variable = task * j->per_task; variable < end; variable++)
        BCAT_TRY(estimate(j, &j->scratch[worker->index], variable, worker->err));
    return BCAT_OK;
}

static ranking new_ranking(size_t count, bcat__arena *arena)
{
    return (ranking){bcat__doubles(arena, count + BCAT_SERIES_PADDING),
                     bcat__take(arena, count, sizeof(uint32_t))};
}

bcat_status bcat__estimate_all(const bcat_draws *draws, bcat__arena *arena,
                               const bcat__chain_summary **out, bcat_error *err)
{
    size_t halves = 2 * draws->chains, half = draws->length / 2;
    job j = {.draws = draws, .total = bcat__draws_total(draws), .kept = halves * half};
    j.per_task = bcat__max(DRAWS_PER_TASK / j.total, 1);
    size_t tasks = (draws->variables + j.per_task - 1) / j.per_task;
    size_t threads = bcat__thread_count(&draws->control, tasks, false);

    *out = j.estimates = bcat__take(arena, draws->variables, sizeof *j.estimates);
    j.scores = bcat__doubles(arena, 2 * j.kept);
    j.scratch = bcat__take(arena, threads, sizeof *j.scratch);
    for (size_t t = 0; t < threads && !arena->failed; t++)
        j.scratch[t] =
            (scratch){bcat__series_new(halves, half, arena), bcat__doubles(arena, j.total),
                      new_ranking(j.total, arena), new_ranking(j.total, arena)};
    if (arena->failed)
        return bcat__out_of_memory(err);
    fill_scores(j.kept, j.scores);
    return bcat__parallel_for(&draws->control, threads, tasks, estimate_some, &j, err);
}
