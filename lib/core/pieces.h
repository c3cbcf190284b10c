/* A line cut into pieces, such as those of time within which a baseline is constant. */
#ifndef BCAT_CORE_PIECES_H
#define BCAT_CORE_PIECES_H

#include "core/memory.h"

#include <bayescat/core.h>
#include <math.h>

enum { BCAT_MAX_PIECES = 256 };

/* Piece k is (edges[k], edges[k + 1]]. The last edge is infinite. */
typedef struct bcat__pieces {
    size_t count;
    double *edges;
} bcat__pieces;

/* The piece that holds `time`; time 0 is in the first. */
static inline size_t bcat__piece_at(const bcat__pieces *pieces, double time)
{
    size_t piece = 0;
    for (size_t span = pieces->count; span > 1; span -= span / 2)
        piece += pieces->edges[piece + span / 2] < time ? span / 2 : 0;
    return piece;
}

/* The piece that holds the moment just after `time`. */
static inline size_t bcat__piece_after(const bcat__pieces *pieces, double time)
{
    size_t piece = bcat__piece_at(pieces, time);
    return piece + (piece + 1 < pieces->count && time == pieces->edges[piece + 1]);
}

/* How much of (from, to] lies in a piece. */
static inline double bcat__overlap(const bcat__pieces *pieces, size_t piece, double from, double to)
{
    double start = pieces->edges[piece], end = pieces->edges[piece + 1];
    double length = (to < end ? to : end) - (from > start ? from : start);
    return length > 0 ? length : 0;
}

/* Fails unless a caller's breaks are few enough, positive, finite and ascending. */
bcat_status bcat__check_breaks(size_t count, const double *breaks, bcat_error *err);

bcat_status bcat__pieces_from_breaks(size_t count, const double *breaks, bcat__arena *arena,
                                     bcat__pieces *pieces, bcat_error *err);

#endif
