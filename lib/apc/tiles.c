/* Compares start rows with all the ends. A tile of starts meets one block of ends after
 * another, so the block stays in the second cache; within it, each run of ends is weighed,
 * predicted and summed while it is in the first. */
#include "apc/worker.h"

#include "core/error.h"

#include <math.h>
#include <string.h>

enum { TILE = 32, RUN = 128, BLOCK_COLUMNS = 192 /* Of one run each. */ };

typedef struct bcat__tile {
    double weights[RUN + BCAT_PAIR_SLACK], f[RUN + BCAT_PAIR_SLACK];
    size_t count;
    uint32_t sites[TILE];
    bcat__start starts[TILE];
    double own_u[TILE];
    double *queries;  /* [TILE][point] */
    double *own_f;    /* [draw][TILE] */
    bcat__sums *sums; /* [TILE][draw] */
} tile;

tile *bcat__tile_new(const bcat__pairing *pairing, bcat__arena *arena)
{
    tile *self = bcat__take(arena, 1, sizeof *self);
    if (!self)
        return nullptr;
    self->queries = bcat__doubles(arena, TILE * bcat__point_width(&pairing->metric));
    self->own_f = bcat__doubles(arena, TILE * pairing->apc->draws);
    self->sums = bcat__take(arena, TILE * pairing->apc->draws, sizeof(bcat__sums));
    return self;
}

static double *query_of(const bcat__apc_worker *worker, size_t i)
{
    return worker->tile->queries + i * bcat__point_width(&worker->pairing->metric);
}

static bcat_status predict_starts(bcat__apc_worker *worker)
{
    tile *self = worker->tile;
    bcat_error *err = worker->thread->err;
    for (size_t i = 0; i < self->count; i++)
        bcat__hold_v(&worker->caller, self->starts[i].cell->row, i, 1);
    for (size_t draw = 0; draw < worker->pairing->apc->draws; draw++) {
        double *f = self->own_f + draw * TILE;
        BCAT_TRY(bcat__predict(&worker->caller, draw, self->count, self->own_u, f, err));
        for (size_t i = 0; i < self->count; i++)
            BCAT_TRY(bcat__require_finite(&worker->caller, &worker->pairing->cells, self->sites[i],
                                          draw, 1, self->own_u + i, f + i, err));
    }
    return BCAT_OK;
}

static bcat_status compare_run(bcat__apc_worker *worker, size_t i, size_t first, size_t count)
{
    const bcat__pairing *pairing = worker->pairing;
    tile *self = worker->tile;
    bcat_error *err = worker->thread->err;
    const double *u = pairing->all_ends.values + first;
    bcat__all_ends_weigh(&pairing->all_ends, self->sites[i], query_of(worker, i), first, count,
                         worker->partners.scratch, self->weights);
    /* The start's own prediction is known, so the predictor goes round it. */
    size_t slot = self->starts[i].slot;
    size_t own = slot >= first && slot < first + count ? slot - first : count;
    for (size_t draw = 0; draw < pairing->apc->draws; draw++) {
        BCAT_TRY(bcat__predict(&worker->caller, draw, own, u, self->f, err));
        double own_f = self->f[own] = self->own_f[draw * TILE + i];
        if (own < count)
            BCAT_TRY(bcat__predict(&worker->caller, draw, count - own - 1, u + own + 1,
                                   self->f + own + 1, err));
        bcat__sums run =
            pairing->apc->kernels->compare(count, self->weights, u, self->f, self->own_u[i], own_f);
        if (!isfinite(run.change))
            BCAT_TRY(bcat__require_finite(&worker->caller, &pairing->cells, self->sites[i], draw,
                                          count, u, self->f, err));
        bcat__sums *sums = &self->sums[i * pairing->apc->draws + draw];
        sums->signed_change += run.signed_change;
        sums->change += run.change;
        sums->span += run.span;
        sums->weight += run.weight;
    }
    return bcat__worked(worker, count * pairing->apc->draws);
}

bcat_status bcat__tile_flush(bcat__apc_worker *worker)
{
    const bcat__pairing *pairing = worker->pairing;
    tile *self = worker->tile;
    size_t draws = pairing->apc->draws, slots = pairing->all_ends.slots;
    memset(self->sums, 0, self->count * draws * sizeof *self->sums);
    BCAT_TRY(predict_starts(worker));
    size_t size = RUN * (1 + BLOCK_COLUMNS / (1 + bcat__point_width(&pairing->metric)));
    for (size_t block = 0; block < slots; block += size)
        for (size_t i = 0; i < self->count; i++) {
            bcat__hold_v(&worker->caller, self->starts[i].cell->row, 0, RUN);
            for (size_t first = block; first < bcat__min(block + size, slots); first += RUN)
                BCAT_TRY(compare_run(worker, i, first, bcat__min(RUN, slots - first)));
        }
    for (size_t i = 0; i < self->count; i++) {
        bcat__start *start = &self->starts[i];
        const bcat__sums *sums = self->sums + i * draws;
        bcat__start_open(worker, start,
                         bcat__total_weight(pairing, start->cell, start->cell->ends, sums->weight));
        for (size_t draw = 0; draw < draws; draw++)
            bcat__start_record(worker, start, draw, &sums[draw]);
        bcat__start_close(worker, start, nullptr);
    }
    self->count = 0;
    return BCAT_OK;
}

bcat_status bcat__tile_add(bcat__apc_worker *worker, size_t site)
{
    const bcat__pairing *pairing = worker->pairing;
    const bcat__cell *cell = &pairing->cells.cell[pairing->cells.first[site]];
    tile *self = worker->tile;
    size_t i = self->count++;
    self->sites[i] = (uint32_t)site;
    self->starts[i] =
        (bcat__start){.cell = cell, .slot = bcat__slot_of(pairing, &worker->partners, cell)};
    self->own_u[i] = cell->u;
    bcat__locate_site(&pairing->metric, &pairing->cells, site, query_of(worker, i));
    return self->count == TILE ? bcat__tile_flush(worker) : BCAT_OK;
}
