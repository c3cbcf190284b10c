#include "simulate/trials.h"

#include "core/pieces.h"

static size_t try_each_day(const bcat__trials *trials, const double *chance, double *time,
                           double end, bcat__random *random)
{
    for (int64_t day = (int64_t)*time + 1; day <= (int64_t)end; day++) {
        for (size_t outcome = 0; outcome < trials->outcomes; outcome++) {
            if (bcat__uniform(random) < chance[outcome]) {
                *time = (double)day;
                return outcome + 1;
            }
        }
    }
    *time = end;
    return 0;
}

/* Each outcome has a time of its own, and the first comes. */
static size_t race(const bcat__trials *trials, const double *rate, double *time, double end,
                   bcat__random *random)
{
    size_t winner = 0;
    for (size_t outcome = 0; outcome < trials->outcomes; outcome++) {
        const bcat__wear *wear = trials->wears[outcome];
        double shape = trials->shapes[outcome];
        double comes =
            wear
                ? wear->time(wear->by(*time, shape) + trials->lives[outcome] / rate[outcome], shape)
                : *time + bcat__exponential(random) / rate[outcome];
        winner = comes <= end ? outcome + 1 : winner;
        end = fmin(comes, end);
    }
    for (size_t outcome = 0; outcome < trials->outcomes; outcome++) {
        const bcat__wear *wear = trials->wears[outcome];
        double shape = trials->shapes[outcome];
        if (wear && rate[outcome] > 0)
            trials->lives[outcome] -=
                rate[outcome] * (wear->by(end, shape) - wear->by(*time, shape));
    }
    *time = end;
    return winner;
}

size_t bcat__run_trials(const bcat__trials *trials, double *time, double limit,
                        bcat__random *random)
{
    const bcat__pieces pieces = {trials->pieces, (double *)trials->edges};
    size_t outcome = 0;
    for (size_t piece = bcat__piece_after(&pieces, *time); !outcome && *time < limit; piece++)
        outcome = (trials->daily ? try_each_day
                                 : race)(trials, trials->chance + piece * trials->outcomes, time,
                                         fmin(limit, trials->edges[piece + 1]), random);
    return outcome;
}
