#include "core/pieces.h"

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
