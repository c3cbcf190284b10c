#include "models/thin_start.h"

#include "baselines/family.h"
#include "core/error.h"
#include "models/observe.h"

enum { PARTS = 3, BISECTIONS = 40, FEWEST_EVENTS = 20 };

/* Of those at risk in the first piece, over those in the fullest. */
constexpr double THIN_SHARE = 0.5;
/* The sd of the trend's own prior, as a change in the log hazard over the stretch that it fits. */
constexpr double TREND_SD = 10;

/* Pieces, which here start at the onset, with their totals. */
typedef struct early_totals {
    bcat__pieces pieces;
    bcat__piece_totals totals;
    bool thin;
} early_totals;

static bcat_status total_up(const bcat__spec *spec, const bcat_dataset *data, size_t count,
                            const double *breaks, bcat__arena *arena, early_totals *e,
                            bcat_error *err)
{
    *e = (early_totals){};
    if (!data->delayed || spec->coding != BCAT_CODING_AUTO || count == 0 ||
        breaks[0] <= spec->family.onset)
        return BCAT_OK;
    BCAT_TRY(bcat__pieces_from_breaks(count, breaks, arena, &e->pieces, err));
    BCAT_TRY(bcat__total_by_piece(&spec->clock, data, &e->pieces, arena, &e->totals, err));
    double *edges = e->pieces.edges, *exposure = e->totals.exposure;
    edges[0] = spec->family.onset;
    for (size_t k = 1; k < count; k++)
        e->thin |= exposure[0] / (edges[1] - edges[0]) <
                   THIN_SHARE * exposure[k] / (edges[k + 1] - edges[k]);
    return BCAT_OK;
}

bcat_status bcat__cut_thin_start(const bcat__spec *spec, const bcat_dataset *data, size_t *count,
                                 double *breaks, bcat_error *err)
{
    double width = *count ? (breaks[0] - spec->family.onset) / PARTS : 0, finer[BCAT_MAX_PIECES];
    width = spec->family.daily ? floor(width) : width;
    if (!(width > 0 && breaks[0] - width < breaks[0]))
        return BCAT_OK;
    size_t more = *count + PARTS - 1;
    for (size_t k = 0; k < more; k++)
        finer[k] = k < PARTS ? breaks[0] - (double)(PARTS - 1 - k) * width : breaks[k + 1 - PARTS];
    bcat__arena arena = {};
    early_totals e;
    bcat_status status = total_up(spec, data, more, finer, &arena, &e, err);
    bcat__arena_release(&arena);
    if (e.thin)
        memcpy(breaks, finer, (*count = more) * sizeof *breaks);
    return status;
}

/* The slope of a Poisson regression on the midpoints of the first `count` pieces. */
static double fit_trend(const early_totals *e, const double *events, size_t count)
{
    const double *edges = e->pieces.edges, span = edges[count] - edges[0];
    double low = -5 * TREND_SD, high = -low;
    for (size_t i = 0; i < BISECTIONS; i++) {
        double change = (low + high) / 2, seen[2] = {}, expected[2] = {};
        for (size_t k = 0; k < count; k++) {
            double place = ((edges[k] + edges[k + 1]) / 2 - edges[0]) / span;
            double own = e->totals.exposure[k] * exp(change * place);
            seen[0] += events[k], seen[1] += events[k] * place;
            expected[0] += own, expected[1] += own * place;
        }
        double score = seen[1] - seen[0] * expected[1] / expected[0];
        *(score > change / (TREND_SD * TREND_SD) ? &low : &high) = change;
    }
    return low / span;
}

/* The trend holds until half of the cause's events have happened, or enough to show it. */
static void centre_steps(bcat__spec *spec, const early_totals *e, size_t cause)
{
    const bcat__family *family = &spec->family;
    const double *events = e->totals.events + cause * e->pieces.count;
    double total = 0, passed = 0;
    for (size_t k = 0; k < e->pieces.count; k++)
        total += events[k];
    size_t count = 0;
    while (count + 1 < e->pieces.count && passed < fmax(total / 2, FEWEST_EVENTS))
        passed += events[count++];
    double slope = passed > 0 ? fit_trend(e, events, count) : 0, end = e->pieces.edges[count];
    for (size_t stratum = 0; stratum < spec->strata; stratum++)
        for (size_t k = 1; k < family->parameters; k++)
            spec->priors[cause * spec->stride + stratum * family->parameters + k].centre =
                slope *
                (fmin(bcat__centre_of(family, k), end) - fmin(bcat__centre_of(family, k - 1), end));
}

bcat_status bcat__follow_early_trend(bcat__spec *spec, const bcat_dataset *data, bcat_error *err)
{
    const bcat__pieces *pieces = &spec->family.pieces;
    bcat__arena arena = {};
    early_totals e;
    bcat_status status =
        total_up(spec, data, pieces->count - 1, pieces->edges + 1, &arena, &e, err);
    for (size_t cause = 0; e.thin && cause < data->schema->causes; cause++)
        centre_steps(spec, &e, cause);
    bcat__arena_release(&arena);
    return status;
}
