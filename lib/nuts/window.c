#include "nuts/window.h"

#include "nuts/matrix.h"

#include <math.h>
#include <string.h>

enum { MOST_VALUES = 1 << 20, LEAST_STORED = 8 };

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

static double drift_of(const bcat__run *run, const bcat__window *window)
{
    size_t half = window->stored / 2, halves = 2 * run->nuts->chains;
    double within = 0, sum = 0, squares = 0;
    for (size_t h = 0; h < halves; h++) {
        const double *values = window->log_densities + h * window->stored / 2;
        double mean = 0;
        for (size_t i = 0; i < half; i++)
            mean += (values[i] - window->log_densities[0]) / (double)half;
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

bcat__sample bcat__window_chain(const bcat__window *window, size_t chain)
{
    size_t first = chain * window->stored, width = window->sample.x.width;
    return (bcat__sample){{bcat__row(window->sample.x, first), window->stored, width},
                          {bcat__row(window->sample.gradient, first), window->stored, width}};
}

bcat__mixing bcat__window_centre(const bcat__run *run, bcat__window *window, bcat__arena *arena)
{
    bcat__mixing mixing = {.drift = drift_of(run, window)};
    bcat__rows means = bcat__rows_take(run->nuts->chains, run->width, arena);
    bcat__rows sums = bcat__rows_take(4, run->width, arena);
    if (arena->failed)
        return mixing;
    double *within = bcat__row(sums, 0), *lagged = bcat__row(sums, 1);
    double *between = bcat__row(sums, 2), *unused_mean = bcat__row(sums, 3);
    for (size_t c = 0; c < means.count; c++) {
        bcat__sample own = bcat__window_chain(window, c);
        centre_rows(own.x, bcat__row(means, c));
        centre_rows(own.gradient, unused_mean);
        add_products(own.x, own.x, within);
        add_products((bcat__rows){bcat__row(own.x, 1), own.x.count - 1, run->width}, own.x, lagged);
    }
    centre_rows(means, unused_mean);
    add_products(means, means, between);
    for (size_t i = 0; i < run->dimension; i++) {
        double shared = between[i] * (double)window->stored;
        mixing.disagreement = fmax(mixing.disagreement, shared / within[i]);
        mixing.persistence = fmax(mixing.persistence, (lagged[i] + shared) / (within[i] + shared));
    }
    return mixing;
}

bcat__moments bcat__moments_of(const bcat__run *run, bcat__sample sample, bcat__arena *arena)
{
    bcat__rows sums = bcat__rows_take(3, run->width, arena);
    if (arena->failed)
        return (bcat__moments){0};
    bcat__moments moments = {bcat__row(sums, 0), bcat__row(sums, 1), bcat__row(sums, 2), 0};
    add_products(sample.x, sample.x, moments.xx);
    add_products(sample.gradient, sample.gradient, moments.gg);
    add_products(sample.x, sample.gradient, moments.xg);
    for (size_t i = 0; i < run->dimension; i++)
        moments.unit -= moments.xg[i] / (double)run->dimension;
    return moments;
}
