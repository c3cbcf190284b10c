#include "nuts/window.h"

#include "nuts/matrix.h"

#include <math.h>
#include <string.h>

/* A window stores 16 MB, but enough of each chain to compare its halves. */
enum { MOST_VALUES = 1 << 20, LEAST_STORED = 8 };
/* Rows of sums over a sample. */
enum { XX, GG, XG, SUMS };

bcat__sample bcat__sample_take(size_t count, size_t width, bcat__arena *arena)
{
    bcat__rows x = bcat__rows_take(count, width, arena);
    return (bcat__sample){x, bcat__rows_take(count, width, arena)};
}

bcat__window bcat__window_take(const bcat__run *run, size_t length, bcat__arena *arena)
{
    size_t chains = run->nuts->chains;
    size_t room = bcat__max(MOST_VALUES / run->width / chains, LEAST_STORED);
    bcat__window window = {.length = length, .stored = bcat__min(length, room)};
    window.sample = bcat__sample_take(chains * window.stored, run->width, arena);
    window.log_densities = bcat__doubles(arena, chains * window.stored);
    window.means = bcat__rows_take(chains, run->width, arena);
    window.sums = bcat__rows_take(chains * SUMS, run->width, arena);
    return window;
}

void bcat__window_store(const bcat__window *window, size_t chain, size_t iteration,
                        const bcat__state *state)
{
    size_t slot = iteration * window->stored / window->length;
    if ((iteration + 1) * window->stored / window->length == slot)
        return;
    size_t row = chain * window->stored + slot, size = window->sample.x.width * sizeof *state->x;
    memcpy(bcat__row(window->sample.x, row), state->x, size);
    memcpy(bcat__row(window->sample.gradient, row), state->gradient, size);
    window->log_densities[row] = state->log_density;
}

double bcat__best_scale(double xx, double gg, double count, double reach)
{
    return fmin(sqrt(sqrt(xx) / sqrt(gg)), sqrt(xx / count) * (gg > 0 ? reach : 1));
}

double bcat__half_mean(const bcat__window *window, size_t half)
{
    const double *values = window->log_densities + half * window->stored / 2;
    size_t count = window->stored / 2;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

static double drift_of(const bcat__run *run, const bcat__window *window)
{
    size_t half = window->stored / 2, halves = 2 * run->nuts->chains;
    double within = 0, sum = 0, squares = 0;
    for (size_t h = 0; h < halves; h++) {
        const double *values = window->log_densities + h * window->stored / 2;
        double mean = bcat__half_mean(window, h) - window->log_densities[0];
        for (size_t i = 0; i < half; i++)
            within += pow(values[i] - window->log_densities[0] - mean, 2) / (double)half;
        sum += mean;
        squares += mean * mean;
    }
    return fmax((squares - sum * sum / (double)halves) / within, 0); /* 0 if it is constant. */
}

/* Measured from the first row, so that a coordinate that never moves becomes exactly 0. */
static void centre_rows(bcat__rows rows, double *restrict mean)
{
    memset(mean, 0, rows.width * sizeof *mean);
    for (size_t r = 1; r < rows.count; r++)
        for (size_t i = 0; i < rows.width; i++)
            mean[i] += bcat__row(rows, r)[i] - rows.values[i];
    for (size_t i = 0; i < rows.width; i++)
        mean[i] = rows.values[i] + mean[i] / (double)rows.count;
    for (size_t r = 0; r < rows.count; r++)
        for (size_t i = 0; i < rows.width; i++)
            bcat__row(rows, r)[i] -= mean[i];
}

static void add_products(bcat__rows a, bcat__rows b, double *restrict sums)
{
    for (size_t r = 0; r < a.count; r++)
        for (size_t i = 0; i < a.width; i++)
            sums[i] += bcat__row(a, r)[i] * bcat__row(b, r)[i];
}

static void add_moments(bcat__sample sample, bcat__rows sums)
{
    add_products(sample.x, sample.x, bcat__row(sums, XX));
    add_products(sample.gradient, sample.gradient, bcat__row(sums, GG));
    add_products(sample.x, sample.gradient, bcat__row(sums, XG));
}

static bcat__moments moments_in(const bcat__run *run, bcat__rows sums)
{
    bcat__moments moments = {bcat__row(sums, XX), bcat__row(sums, GG), bcat__row(sums, XG), 0};
    for (size_t i = 0; i < run->dimension; i++)
        moments.unit -= moments.xg[i];
    moments.unit /= (double)run->dimension;
    return moments;
}

static bcat__rows chain_rows(bcat__rows rows, size_t chain, size_t each)
{
    return (bcat__rows){bcat__row(rows, chain * each), each, rows.width};
}

void bcat__window_close(const bcat__window *window, size_t chain)
{
    if (window->stored == 0)
        return;
    bcat__rows x = chain_rows(window->sample.x, chain, window->stored);
    bcat__rows gradient = chain_rows(window->sample.gradient, chain, window->stored);
    bcat__rows sums = chain_rows(window->sums, chain, SUMS);
    centre_rows(gradient, bcat__row(window->means, chain));
    centre_rows(x, bcat__row(window->means, chain)); /* Only these means are kept. */
    add_moments((bcat__sample){x, gradient}, sums);
}

bcat__moments bcat__moments_of(const bcat__run *run, bcat__sample sample, bcat__arena *arena)
{
    bcat__rows sums = bcat__rows_take(SUMS, run->width, arena);
    if (arena->failed)
        return (bcat__moments){};
    add_moments(sample, sums);
    return moments_in(run, sums);
}

bcat__moments bcat__chain_moments(const bcat__run *run, const bcat__window *window, size_t chain)
{
    return moments_in(run, chain_rows(window->sums, chain, SUMS));
}

bcat__mixing bcat__window_pool(const bcat__run *run, const bcat__window *window,
                               bcat__moments *moments, bcat__arena *arena)
{
    bcat__mixing mixing = {.drift = drift_of(run, window)};
    bcat__rows sums = bcat__rows_take(SUMS, run->width, arena);
    double *grand_mean = bcat__doubles(arena, run->width);
    double *between = bcat__doubles(arena, run->width);
    if (arena->failed)
        return mixing;
    for (size_t c = 0; c < run->nuts->chains; c++)
        for (size_t i = 0; i < SUMS * run->width; i++)
            sums.values[i] += bcat__row(window->sums, c * SUMS)[i];
    *moments = moments_in(run, sums);

    centre_rows(window->means, grand_mean);
    add_products(window->means, window->means, between);
    for (size_t i = 0; i < run->dimension; i++)
        mixing.disagreement =
            fmax(mixing.disagreement, between[i] * (double)window->stored / moments->xx[i]);
    return mixing;
}
