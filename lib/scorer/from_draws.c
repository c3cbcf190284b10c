#include "scorer/from_draws.h"

#include "core/sort.h"

enum { GROUP = 16, FIRST_LOOK = 128, SAMPLE = 1024 };

/* The standard error of a mean that is accepted, in posterior sds. It is a fifth of the error that
 * is promised, since it is itself estimated from as few as eight groups. */
constexpr double TOLERANCE = 0.02;

bcat__posterior bcat__centred_sample(const bcat__posterior *posterior, bcat__arena *arena)
{
    size_t slots = bcat__coefficient_count(posterior->spec), draws = posterior->draws;
    bcat__posterior sample = {.spec = posterior->spec};
    for (size_t size = FIRST_LOOK; size <= SAMPLE && 2 * size <= draws; size *= 2)
        sample.draws = size;
    if (sample.draws == 0)
        return sample;
    /* Each group spans all the chains, and has on average the variance of all. */
    size_t groups = sample.draws / GROUP;
    double widening = sqrt(GROUP / (GROUP - 1.0));
    sample.coefficients = bcat__take(arena, slots, sizeof *sample.coefficients);
    for (size_t slot = 0; slot < slots && !arena->failed; slot++) {
        const double *all = posterior->coefficients[slot];
        double *own = all ? bcat__doubles(arena, sample.draws) : nullptr, total = 0;
        sample.coefficients[slot] = own;
        for (size_t draw = 0; own && draw < draws; draw++)
            total += all[draw];
        for (size_t group = 0; own && group < groups; group++, own += GROUP) {
            double sum = 0;
            for (size_t i = 0; i < GROUP; i++)
                sum += own[i] = all[(i * groups + group) * draws / sample.draws];
            for (size_t i = 0; i < GROUP; i++)
                own[i] = total / (double)draws + widening * (own[i] - sum / GROUP);
        }
    }
    if (!arena->failed)
        bcat__posterior_factorise(&sample, arena);
    return sample;
}

static void answer(const bcat__draw_scorer *scorer, bcat__answerer *answerer, bcat__cases row,
                   double waited, bcat__draw_range draws, double *values)
{
    for (size_t done = 0; done < draws.count; done += scorer->capacity)
        bcat__answer_cases(
            answerer, row, waited,
            (bcat__draw_range){draws.first + done, bcat__min(draws.count - done, scorer->capacity)},
            values + done, draws.count);
}

/* Whether the mean of the sample's first `count` answers is near enough. */
static bool is_settled(const bcat__posterior *sample, const bcat__question *question, size_t count,
                       const double *values, double *mean)
{
    double total = 0, squares = 0, between = 0, scale = 1 / (fabs(values[0]) + 1e-300);
    for (const double *group = values; group < values + count; group += GROUP) {
        double sums[2] = {}, own_squares[2] = {};
        for (size_t i = 0; i < GROUP; i += 2) {
            for (size_t j = 0; j < 2; j++) {
                double own = (group[i + j] - values[0]) * scale;
                sums[j] += own;
                own_squares[j] += own * own;
            }
        }
        total += sums[0] + sums[1];
        squares += own_squares[0] + own_squares[1];
        between += (sums[0] + sums[1]) * (sums[0] + sums[1]) / GROUP;
    }
    double n = (double)count, shared = total * total / n;
    *mean = values[0] + total / n / scale;
    /* A quantile in whole steps may differ only in draws that are not here. */
    if (squares == 0)
        return question->quantity != BCAT_QUANTITY_QUANTILE || !sample->spec->family.daily;
    return isfinite(squares) &&
           (between - shared) / (n / GROUP - 1) <= TOLERANCE * TOLERANCE * (squares - shared);
}

double bcat__mean_from_draws(const bcat__draw_scorer *scorer, bcat__cases row, double waited,
                             const bcat__question *question)
{
    double values[SAMPLE], mean, sum = 0;
    bcat__answerer answerer =
        bcat__answerer_in(scorer->sample, 1, question, scorer->capacity, scorer->memory);
    for (size_t done = 0, size = FIRST_LOOK; size <= scorer->sample->draws;
         done = size, size *= 2) {
        answer(scorer, &answerer, row, waited, (bcat__draw_range){done, size - done},
               values + done);
        if (is_settled(scorer->sample, question, size, values, &mean))
            return mean;
    }
    answerer.posterior = scorer->all;
    for (size_t first = 0, count; first < scorer->all->draws; first += count) {
        count = bcat__min(scorer->all->draws - first, SAMPLE);
        answer(scorer, &answerer, row, waited, (bcat__draw_range){first, count}, values);
        for (size_t i = 0; i < count; i++)
            sum += values[i];
    }
    return sum / (double)scorer->all->draws;
}

void bcat__intervals_from_draws(const bcat__draw_scorer *scorer, bcat__cases row, double waited,
                                size_t count, const bcat__question *questions, double *const *cells)
{
    bool sampled = scorer->sample->draws == SAMPLE, settled[BCAT_QUESTIONS_AT_ONCE];
    const bcat__posterior *used = sampled ? scorer->sample : scorer->all;
    bcat__answerer answerer =
        bcat__answerer_in(used, count, questions, scorer->capacity, scorer->memory);
    answer(scorer, &answerer, row, waited, (bcat__draw_range){0, used->draws}, scorer->values);
    for (size_t i = 0; i < count; i++) {
        double *values = scorer->values + i * used->draws;
        settled[i] = !sampled || is_settled(used, &questions[i], SAMPLE, values, cells[i]);
        if (settled[i])
            bcat__interval(used->draws, values, cells[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (settled[i])
            continue;
        answerer =
            bcat__answerer_in(scorer->all, 1, &questions[i], scorer->capacity, scorer->memory);
        answer(scorer, &answerer, row, waited, (bcat__draw_range){0, scorer->all->draws},
               scorer->values);
        bcat__interval(scorer->all->draws, scorer->values, cells[i]);
    }
}
