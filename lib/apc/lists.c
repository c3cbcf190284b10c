/* Compares sites by listing their partners' distinct values. Short lists share a batch. */
#include "apc/worker.h"

#include "core/error.h"
#include "core/sort.h"

#include <math.h>
#include <string.h>

/* From this many starts at a site, sorting its list costs less than a pass for each. */
enum { MANY_STARTS = 96 };

typedef struct list {
    size_t index;
    size_t first, count;
    size_t start_count;

    /* A few of its values, which stand for all in pairs among the partners. */
    uint32_t few[BCAT_FEW_VALUES];
    double few_weights[BCAT_FEW_VALUES];
    double distinct_share; /* Of those pairs, that join two rows. 0 if none are wanted. */
    double among[BCAT_SUMS];
} list;

typedef struct bcat__lists {
    size_t count, values, start_count; /* Queued so far. */
    list *lists;
    double *u, *weights, *f;
    bcat__start *starts;

    /* For a site with many starts, by slot. */
    uint32_t *by_u, *by_f;
    double *spans, *signed_changes, *changes;
} lists;

lists *bcat__lists_new(const bcat__pairing *pairing, bcat__arena *arena)
{
    const bcat__cells *cells = &pairing->cells;
    size_t batch = pairing->apc->batch, room = batch + cells->count + BCAT_PAIR_SLACK;
    size_t sorted_room = cells->most_at_site >= MANY_STARTS ? cells->count : 0;
    lists *queue = bcat__take(arena, 1, sizeof *queue);
    if (!queue)
        return nullptr;
    queue->lists = bcat__reserve(arena, bcat__min(batch, cells->sites), sizeof(list));
    queue->u = bcat__reserve(arena, room, sizeof(double));
    queue->weights = bcat__reserve(arena, room, sizeof(double));
    queue->f = bcat__reserve(arena, room, sizeof(double));
    queue->starts = bcat__reserve(arena, bcat__min(batch + cells->most_at_site, cells->count),
                                  sizeof(bcat__start));
    queue->by_u = bcat__reserve(arena, sorted_room, sizeof(uint32_t));
    queue->by_f = bcat__reserve(arena, sorted_room, sizeof(uint32_t));
    queue->spans = bcat__reserve(arena, sorted_room, sizeof(double));
    queue->signed_changes = bcat__reserve(arena, sorted_room, sizeof(double));
    queue->changes = bcat__reserve(arena, sorted_room, sizeof(double));
    return queue;
}

/* For each i, the sum over j of w[j] (x[j] - x[i]), negated where j comes before i in `order`.
 * Built from the steps between neighbours, so that nothing large has to cancel. */
static void sum_gaps(size_t count, const uint32_t *order, const double *w, const double *x,
                     double *out)
{
    double passed = 0, sum = 0;
    out[order[0]] = 0;
    for (size_t i = 1; i < count; i++) {
        passed += w[order[i - 1]];
        out[order[i]] = sum += passed * (x[order[i]] - x[order[i - 1]]);
    }
    passed = sum = 0;
    for (size_t i = count - 1; i > 0; i--) {
        passed += w[order[i]];
        out[order[i - 1]] += sum += passed * (x[order[i]] - x[order[i - 1]]);
    }
}

static bcat_status compare_sorted(bcat__apc_worker *worker, const list *site, bcat__start *starts,
                                  size_t draw)
{
    lists *queue = worker->lists;
    const double *u = queue->u + site->first, *f = queue->f + site->first;
    const double *weights = queue->weights + site->first;
    if (draw == 0) {
        BCAT_TRY(bcat__order(site->count, u, queue->by_u, worker->thread->err));
        sum_gaps(site->count, queue->by_u, weights, u, queue->spans);
    }
    BCAT_TRY(bcat__order(site->count, f, queue->by_f, worker->thread->err));
    sum_gaps(site->count, queue->by_u, weights, f, queue->signed_changes);
    sum_gaps(site->count, queue->by_f, weights, f, queue->changes);
    for (size_t i = 0; i < site->start_count; i++) {
        size_t slot = starts[i].slot;
        bcat__sums sums = {queue->signed_changes[slot], queue->changes[slot], queue->spans[slot],
                           0};
        bcat__start_record(worker, &starts[i], draw, &sums);
    }
    return BCAT_OK;
}

/* Squares about any one prediction follow from those about the mean. */
static void compare_levels(bcat__apc_worker *worker, const list *site, bcat__start *starts,
                           size_t draw)
{
    const double *weights = worker->lists->weights + site->first;
    const double *f = worker->lists->f + site->first;
    double origin = f[starts->slot], total = 0, mean = 0, squares = 0;
    for (size_t j = 0; j < site->count; j++) {
        total += weights[j];
        mean += weights[j] * (f[j] - origin);
    }
    mean = total > 0 ? mean / total : 0;
    double span = 0; /* Of the first start. Summed apart, in case its own weight dwarfs it. */
    for (size_t j = 0; j < site->count; j++) {
        squares += weights[j] * (f[j] - origin - mean) * (f[j] - origin - mean);
        span += j == starts->slot ? 0 : weights[j];
    }
    for (size_t i = 0; i < site->start_count; i++) {
        double gap = f[starts[i].slot] - origin - mean;
        bcat__sums sums = {.change = squares + total * gap * gap,
                           .span = span + (weights[starts->slot] - weights[starts[i].slot])};
        bcat__start_record(worker, &starts[i], draw, &sums);
    }
}

static bcat_status compare_site(bcat__apc_worker *worker, const list *site, bcat__start *starts,
                                size_t draw)
{
    const bcat_apc *apc = worker->pairing->apc;
    const lists *queue = worker->lists;
    if (apc->inputs[worker->pairing->input].kind == BCAT_APC_UNORDERED) {
        compare_levels(worker, site, starts, draw);
        return BCAT_OK;
    }
    if (site->start_count >= MANY_STARTS)
        return compare_sorted(worker, site, starts, draw);
    const double *u = queue->u + site->first, *f = queue->f + site->first;
    for (size_t i = 0; i < site->start_count; i++) {
        bcat__sums sums = apc->kernels->compare(site->count, queue->weights + site->first, u, f,
                                                u[starts[i].slot], f[starts[i].slot]);
        bcat__start_record(worker, &starts[i], draw, &sums);
    }
    return BCAT_OK;
}

/* All the values, or else a systematic sample in proportion to weight. A lone start is left out,
 * which changes none of its own sums. */
static void choose_few(const bcat__apc_worker *worker, list *site, const bcat__start *start)
{
    const bcat__pairing *pairing = worker->pairing;
    if (!worker->tallies || worker->sweep->fold || pairing->apc->pairing == BCAT_PAIRS_ALL)
        return;
    double *weights = worker->lists->weights + site->first;
    bool lone = site->start_count == 1;
    if (lone)
        weights[start->slot] =
            fmax(weights[start->slot] - bcat__self(pairing, start->cell) * start->cell->weight /
                                            pairing->apc->constant,
                 0);
    double total = 0;
    for (size_t k = 0; k < site->count; k++)
        total += weights[k];
    if (!(total > 0))
        return;
    site->distinct_share = 1 - 1.0 / BCAT_FEW_VALUES;
    if (site->count <= BCAT_FEW_VALUES) {
        bool thinned = site->count == pairing->cases_per_start;
        size_t rows = (thinned ? site->count - 1 : pairing->neighbours.nearest) + !lone;
        site->distinct_share = 1 - 1 / fmax((double)rows, worker->partners.own_rows);
        for (uint32_t k = 0; k < site->count; k++) {
            site->few[k] = k;
            site->few_weights[k] = weights[k] / total;
        }
        return;
    }
    /* Off the middle of each share, where equal weights would leave the choice to rounding. */
    double passed = 0.4371, scale = BCAT_FEW_VALUES / total;
    uint32_t before[BCAT_FEW_VALUES + 1] = {};
    for (uint32_t k = 0; k < site->count; k++) {
        passed += scale * weights[k];
        before[(int)passed] = k + 1;
    }
    for (uint32_t k = 0, slot = 0; k < BCAT_FEW_VALUES; k++) {
        site->few[k] = slot = before[k] > slot ? before[k] : slot;
        site->few_weights[k] = 1.0 / BCAT_FEW_VALUES;
    }
}

static void compare_among(const bcat__apc_worker *worker, list *site)
{
    const bcat_apc *apc = worker->pairing->apc;
    const bcat__apc_input *input = &apc->inputs[worker->pairing->input];
    double u[BCAT_FEW_VALUES], f[BCAT_FEW_VALUES];
    for (size_t k = 0; k < BCAT_FEW_VALUES; k++) {
        u[k] = worker->lists->u[site->first + site->few[k]];
        f[k] = worker->lists->f[site->first + site->few[k]];
    }
    bcat__sums sums = {};
    if (input->kind != BCAT_APC_UNORDERED)
        sums = apc->kernels->compare_few(site->few_weights, u, f);
    for (size_t a = 0;
         input->kind == BCAT_APC_UNORDERED && a < bcat__min(site->count, BCAT_FEW_VALUES); a++)
        for (size_t b = 0; b < a; b++) {
            double weight = 2 * site->few_weights[a] * site->few_weights[b];
            sums.change += weight * (f[a] - f[b]) * (f[a] - f[b]);
            sums.span += weight * (u[a] != u[b]);
        }
    double scale = 1 / (site->distinct_share * (double)apc->draws);
    site->among[BCAT_SIGNED] += scale * sums.signed_change;
    site->among[BCAT_ABSOLUTE] += scale * sums.change;
    site->among[BCAT_SPAN] += scale * sums.span / bcat__unit(input);
}

static bcat_status compare_draw(bcat__apc_worker *worker, size_t draw)
{
    lists *queue = worker->lists;
    bcat_error *err = worker->thread->err;
    BCAT_TRY(bcat__predict(&worker->caller, draw, queue->values, queue->u, queue->f, err));
    bool finite = isfinite(worker->pairing->apc->kernels->sum(queue->values, queue->f));
    bcat__start *starts = queue->starts;
    for (list *site = queue->lists; site < queue->lists + queue->count; site++) {
        if (!finite)
            BCAT_TRY(bcat__require_finite(&worker->caller, &worker->pairing->cells, site->index,
                                          draw, site->count, queue->u + site->first,
                                          queue->f + site->first, err));
        BCAT_TRY(compare_site(worker, site, starts, draw));
        if (site->distinct_share > 0)
            compare_among(worker, site);
        starts += site->start_count;
    }
    return bcat__worked(worker, queue->values);
}

bcat_status bcat__lists_flush(bcat__apc_worker *worker)
{
    lists *queue = worker->lists;
    if (queue->count == 0)
        return BCAT_OK;
    for (const list *site = queue->lists; site < queue->lists + queue->count; site++)
        bcat__hold_v(&worker->caller, bcat__site_row(&worker->pairing->cells, site->index),
                     site->first, site->count);
    for (size_t draw = 0; draw < worker->pairing->apc->draws; draw++)
        BCAT_TRY(compare_draw(worker, draw));
    const bcat__start *start = queue->starts;
    for (const list *site = queue->lists; site < queue->lists + queue->count; site++)
        for (size_t i = 0; i < site->start_count; i++)
            bcat__start_close(worker, start++, site->among);
    queue->count = queue->values = queue->start_count = 0;
    return BCAT_OK;
}

bcat_status bcat__lists_add(bcat__apc_worker *worker, size_t site, const bcat__found *found)
{
    const bcat__pairing *pairing = worker->pairing;
    lists *queue = worker->lists;
    bcat__partners *partners = &worker->partners;
    partners->values = queue->u + queue->values;
    partners->weights = queue->weights + queue->values;
    bcat__list_partners(pairing, site, found, partners);
    if (queue->values > 0 && queue->values + partners->count > pairing->apc->batch) {
        BCAT_TRY(bcat__lists_flush(worker));
        partners->values = memmove(queue->u, partners->values, partners->count * sizeof(double));
        memmove(queue->weights, partners->weights, partners->count * sizeof(double));
    }

    const bcat__cell *cell = pairing->cells.cell + pairing->cells.first[site];
    list *added = &queue->lists[queue->count++];
    *added = (list){
        .index = site, .first = queue->values, .count = partners->count, .among[BCAT_WEIGHT] = 1};
    queue->values += partners->count;
    for (; cell < pairing->cells.cell + pairing->cells.first[site + 1]; cell++) {
        if (!cell->starts)
            continue;
        bcat__start *start = &queue->starts[queue->start_count++];
        added->start_count++;
        start->cell = cell;
        start->slot = bcat__slot_of(pairing, partners, cell);
        bcat__start_open(
            worker, start,
            bcat__total_weight(pairing, cell, partners->own_mass, partners->other_weight));
    }
    choose_few(worker, added, &queue->starts[queue->start_count - 1]);
    if (queue->values >= pairing->apc->batch || queue->start_count >= pairing->apc->batch)
        BCAT_TRY(bcat__lists_flush(worker));
    return bcat__worked(worker, pairing->neighbours.nearest);
}
