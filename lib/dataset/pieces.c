#include "dataset/pieces.h"

#include "core/error.h"

bcat_status bcat__check_breaks(size_t count, const double *breaks, bcat_error *err)
{
    if (count >= BCAT_MAX_PIECES)
        return bcat__fail(err, BCAT_ERR_LIMIT, "%zu breaks; the most is %d", count,
                          BCAT_MAX_PIECES - 1);
    if (count > 0 && !breaks)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "breaks is NULL");
    for (size_t i = 0; i < count; i++)
        if (!isfinite(breaks[i]) || breaks[i] <= (i ? breaks[i - 1] : 0))
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "break %zu is %g; breaks are finite, positive and ascending", i + 1,
                              breaks[i]);
    return BCAT_OK;
}

bcat_status bcat__pieces_from_breaks(size_t count, const double *breaks, bcat__arena *arena,
                                     bcat__pieces *pieces, bcat_error *err)
{
    *pieces = (bcat__pieces){.count = count + 1, .edges = bcat__doubles(arena, count + 2)};
    if (!pieces->edges)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        pieces->edges[i + 1] = breaks[i];
    pieces->edges[count + 1] = INFINITY;
    return BCAT_OK;
}

bcat_status bcat__total_by_piece(const bcat_dataset *data, const bcat__pieces *pieces,
                                 bcat__arena *arena, bcat__piece_totals *totals, bcat_error *err)
{
    size_t count = pieces->count;
    totals->events = bcat__doubles(arena, data->causes * count);
    totals->exposure = bcat__doubles(arena, count);
    double *net_exits = bcat__doubles(arena, count);
    if (arena->failed)
        return bcat__out_of_memory(err);

    /* A row's exposure is that from 0 to its time, less that from 0 to its entry. */
    for (size_t row = 0; row < data->rows; row++) {
        size_t last = bcat__piece_at(pieces, data->time[row]);
        size_t first = data->delayed ? bcat__piece_at(pieces, data->entry[row]) : 0;
        double weight = data->count[row];
        totals->exposure[last] += weight * (data->time[row] - pieces->edges[last]);
        totals->exposure[first] -= weight * (data->entry[row] - pieces->edges[first]);
        net_exits[last] += weight;
        net_exits[first] -= weight;
        if (data->outcome[row] != BCAT_CENSORED)
            totals->events[(data->outcome[row] - 1U) * count + last] += weight;
    }
    double passing = 0;
    for (size_t piece = count - 1; piece-- > 0;) {
        passing += net_exits[piece + 1];
        totals->exposure[piece] += passing * (pieces->edges[piece + 1] - pieces->edges[piece]);
    }
    for (size_t piece = 0; piece < count; piece++)
        totals->exposure[piece] = fmax(totals->exposure[piece], 0);
    return BCAT_OK;
}
