#include "simulate/trials.h"

#include "dataset/pieces.h"

static size_t try_each_day(const double *chance, size_t outcomes, double *time, double end,
                           bcat__random *random)
{
    for (int64_t day = (int64_t)*time + 1; day <= (int64_t)end; day++) {
        for (size_t outcome = 0; outcome < outcomes; outcome++) {
            if (bcat__uniform(random) < chance[outcome]) {
                *time = (double)day;
                return outcome + 1;
            }
        }
    }
    *time = end;
    return 0;
}

/* Each outcome has its own alarm clock, and the first to ring wins. */
static size_t race_clocks(const double *rate, size_t outcomes, double *time, double end,
                          bcat__random *random)
{
    size_t winner = 0;
    for (size_t outcome = 0; outcome < outcomes; outcome++) {
        double rings = *time + bcat__exponential(random) / rate[outcome];
        winner = rings <= end ? outcome + 1 : winner;
        end = fmin(rings, end);
    }
    *time = end;
    return winner;
}

size_t bcat__try_luck(const bcat__luck *luck, double *time, double limit, bcat__random *random)
{
    const bcat__pieces pieces = {luck->pieces, (double *)luck->edges};
    size_t outcome = 0;
    for (size_t piece = bcat__piece_after(&pieces, *time); !outcome && *time < limit; piece++)
        outcome = (luck->daily ? try_each_day
                               : race_clocks)(luck->chance + piece * luck->outcomes, luck->outcomes,
                                              time, fmin(limit, luck->edges[piece + 1]), random);
    return outcome;
}
