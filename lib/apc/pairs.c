/* Shows the pairs themselves: as a table, as a stream, and by their cumulative weight. */
#include "apc/partners.h"
#include "apc/predict.h"

#include "core/error.h"
#include "core/sort.h"
#include "table/result.h"

#include <math.h>

enum { PAIRS_PER_TABLE = 4096, CURVE_ROWS = 200, MOST_RANKS = 128 };

static const char PAIR_COLUMNS[] = "start,end,count,distance,raw_weight,weight,start_value,"
                                   "end_value,start_prediction,end_prediction";

typedef struct pair {
    const bcat__cell *end;
    double count; /* Of partners, for each start row. */
    double distance, raw_weight, weight;
} pair;

/* Visits the start cells in turn, each with its pairs. */
typedef struct pair_iterator {
    bcat_apc settings;
    bcat__apc_shared shared;
    bcat__pairing pairing;
    bcat__partners partners;
    size_t site, pair_count;
    const bcat__cell *start;
    bool new_site;
    pair *pairs;
} pair_iterator;

/* `self->settings` is set. Close it even if this fails. */
static bcat_status open_iterator(pair_iterator *self, const char *input, bcat_error *err)
{
    size_t column = 0;
    BCAT_TRY(bcat_table_find(self->settings.table, input, &column, err));
    self->settings.groups = nullptr;
    self->settings.group_of = nullptr;
    self->settings.limit = 0;
    if (self->settings.pairing == BCAT_PAIRS_ALL && !self->settings.nearest)
        self->settings.nearest = SIZE_MAX; /* The tree, unlike the all_ends, gives distances. */
    BCAT_TRY(bcat__apc_shared_open(&self->settings, nullptr, &self->shared, err));
    BCAT_TRY(bcat__pairing_open(&self->shared, column, nullptr, &self->pairing, err));
    bcat__arena *arena = &self->pairing.arena;
    self->partners = bcat__partners_new(&self->pairing, arena);
    self->partners.values = bcat__doubles(arena, self->pairing.cells.count);
    self->partners.weights = bcat__doubles(arena, self->pairing.cells.count + BCAT_PAIR_SLACK);
    self->pairs = bcat__take(arena, self->pairing.cells.count, sizeof(pair));
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static void close_iterator(pair_iterator *self)
{
    bcat__pairing_close(&self->pairing);
    bcat__arena_release(&self->shared.arena);
}

static void add_pairs(pair_iterator *self, size_t site, double distance)
{
    const bcat__cells *cells = &self->pairing.cells;
    double total = bcat__total_weight(&self->pairing, self->start, self->partners.own_mass,
                                      self->partners.other_weight);
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
        const bcat__cell *end = &cells->cell[i];
        double count = end->ends - (end == self->start ? bcat__self(&self->pairing, end) : 0);
        double weight = end->weight / (self->settings.constant + distance);
        if (count > 0)
            self->pairs[self->pair_count++] = (pair){end, count, distance, weight, weight / total};
    }
}

static bool next_start(pair_iterator *self)
{
    const bcat__cells *cells = &self->pairing.cells;
    size_t i = self->start ? (size_t)(self->start - cells->cell) + 1 : 0;
    while (i < cells->count && !cells->cell[i].starts)
        i++;
    if (i == cells->count)
        return false;
    self->new_site = !self->start || i >= cells->first[self->site + 1];
    self->start = &cells->cell[i];
    while (i >= cells->first[self->site + 1])
        self->site++;
    if (self->new_site)
        bcat__list_partners(&self->pairing, self->site, nullptr, &self->partners);

    const bcat__found *found = self->partners.found;
    self->pair_count = 0;
    add_pairs(self, self->site, 0);
    for (size_t k = 0; k < found->count; k++)
        if (found->sites[k] != self->site)
            add_pairs(self, found->sites[k], found->distances[k]);
    return true;
}

static bcat_status report_progress(const pair_iterator *self, bcat_error *err)
{
    const bcat__cells *cells = &self->pairing.cells;
    return bcat__report(&self->settings.control,
                        (double)(self->start + 1 - cells->cell) / (double)cells->count, err);
}

/* Collects pairs, and hands them on in parts if there is an `fn`. */
typedef struct pair_output {
    bcat_pairs_fn fn;
    void *user;
    bcat__result *result;
    size_t rows;
} pair_output;

static bcat_status send_part(pair_output *to, bcat_error *err)
{
    bcat_table *table = nullptr;
    bcat_status status = bcat__result_finish(to->result, &table, err);
    to->result = nullptr;
    to->rows = 0;
    BCAT_TRY(status);
    status = to->fn(to->user, table);
    bcat_table_free(table);
    if (status != BCAT_OK)
        return bcat__fail(err, status, "the receiver of pairs stopped with status %d", (int)status);
    return BCAT_OK;
}

static bcat_status write_pairs(const pair_iterator *self, const double *f, pair_output *to,
                               bcat_error *err)
{
    size_t own = bcat__slot_of(&self->pairing, &self->partners, self->start);
    for (const pair *at = self->pairs; at < self->pairs + self->pair_count; at++) {
        size_t other = bcat__slot_of(&self->pairing, &self->partners, at->end);
        const double row[] = {(double)bcat__table_row(self->shared.apc, self->start->row),
                              (double)bcat__table_row(self->shared.apc, at->end->row),
                              at->count * self->start->starts * self->start->weight,
                              at->distance,
                              at->raw_weight,
                              at->weight,
                              self->start->u,
                              at->end->u,
                              f[own],
                              f[other]};
        if (to->fn && to->rows++ == 0)
            to->result = bcat__result_new(PAIR_COLUMNS);
        bcat__result_numbers(to->result, sizeof row / sizeof *row, row);
        if (to->rows == PAIRS_PER_TABLE)
            BCAT_TRY(send_part(to, err));
    }
    return BCAT_OK;
}

static bcat_status list_pairs(pair_iterator *self, const char *input, size_t draw, pair_output *to,
                              bcat_error *err)
{
    if (draw >= self->settings.draws)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "draw is %zu; it must be below %zu", draw,
                          self->settings.draws);
    BCAT_TRY(open_iterator(self, input, err));
    bcat__pairing *pairing = &self->pairing;
    bcat__caller caller = bcat__caller_new(pairing->apc, pairing->input, &pairing->arena);
    double *f = bcat__doubles(&pairing->arena, pairing->cells.count + BCAT_PAIR_SLACK);
    if (pairing->arena.failed)
        return bcat__out_of_memory(err);
    while (next_start(self)) {
        if (self->new_site) {
            size_t count = self->partners.count;
            const double *u = self->partners.values;
            bcat__hold_v(&caller, self->start->row, 0, count);
            BCAT_TRY(bcat__predict(&caller, draw, count, u, f, err));
            BCAT_TRY(
                bcat__require_finite(&caller, &pairing->cells, self->site, draw, count, u, f, err));
        }
        BCAT_TRY(write_pairs(self, f, to, err));
        BCAT_TRY(report_progress(self, err));
    }
    return to->rows ? send_part(to, err) : BCAT_OK;
}

bcat_status bcat_apc_pairs(const bcat_apc *apc, const char *input, size_t draw, bcat_table **out,
                           bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(apc);
    pair_iterator self = {.settings = *apc};
    pair_output to = {.result = bcat__result_new(PAIR_COLUMNS)};
    bcat_status status = list_pairs(&self, input, draw, &to, err);
    close_iterator(&self);
    if (status == BCAT_OK)
        return bcat__result_finish(to.result, out, err);
    bcat__result_discard(to.result);
    return status;
}

bcat_status bcat_apc_stream_pairs(const bcat_apc *apc, const char *input, size_t draw,
                                  bcat_pairs_fn fn, void *user, bcat_error *err)
{
    BCAT_REQUIRE(apc);
    BCAT_REQUIRE(fn);
    pair_iterator self = {.settings = *apc};
    pair_output to = {.fn = fn, .user = user};
    bcat_status status = list_pairs(&self, input, draw, &to, err);
    close_iterator(&self);
    bcat__result_discard(to.result);
    return status;
}

static double next_rank(double rank)
{
    return rank + ceil(rank / 5);
}

typedef struct curves {
    size_t count;
    double most_partners;
    double *shares; /* [MOST_RANKS][CURVE_ROWS] */
    double *distances;
    uint32_t *order;
} curves;

static bcat_status add_curve(const pair_iterator *self, curves *all, bcat_error *err)
{
    for (size_t i = 0; i < self->pair_count; i++)
        all->distances[i] = self->pairs[i].distance;
    BCAT_TRY(bcat__order(self->pair_count, all->distances, all->order, err));
    double rank = 1, passed = 0, share = 0;
    for (size_t step = 0, i = 0; step < MOST_RANKS; step++) {
        for (; i < self->pair_count && passed + self->pairs[all->order[i]].count <= rank; i++) {
            passed += self->pairs[all->order[i]].count;
            share += self->pairs[all->order[i]].count * self->pairs[all->order[i]].weight;
        }
        double up_to_rank =
            i < self->pair_count ? share + (rank - passed) * self->pairs[all->order[i]].weight : 1;
        for (size_t copy = 0; copy < self->start->starts; copy++)
            all->shares[step * CURVE_ROWS + all->count + copy] = up_to_rank;
        rank = next_rank(rank);
    }
    all->count += self->start->starts;
    all->most_partners = fmax(all->most_partners, passed);
    return BCAT_OK;
}

static bcat_status list_curves(pair_iterator *self, const char *input, bcat_table **out,
                               bcat_error *err)
{
    BCAT_TRY(open_iterator(self, input, err));
    bcat__arena *arena = &self->pairing.arena;
    curves all = {.shares = bcat__doubles(arena, (size_t)MOST_RANKS * CURVE_ROWS),
                  .distances = bcat__doubles(arena, self->pairing.cells.count),
                  .order = bcat__take(arena, self->pairing.cells.count, sizeof(uint32_t))};
    if (arena->failed)
        return bcat__out_of_memory(err);
    while (next_start(self)) {
        if (self->pair_count)
            BCAT_TRY(add_curve(self, &all, err));
        BCAT_TRY(report_progress(self, err));
    }
    bcat__result *result = bcat__result_new("rank,q5,q50,q95");
    double rank = 1, last = 0;
    for (double *shares = all.shares; last < all.most_partners; shares += CURVE_ROWS) {
        last = fmin(rank, all.most_partners);
        rank = next_rank(rank);
        bcat__sort(all.count, shares);
        const double row[] = {last, bcat__quantile(all.count, shares, 0.05),
                              bcat__quantile(all.count, shares, 0.5),
                              bcat__quantile(all.count, shares, 0.95)};
        bcat__result_numbers(result, sizeof row / sizeof *row, row);
    }
    return bcat__result_finish(result, out, err);
}

bcat_status bcat_apc_cumulative_weights(const bcat_apc *apc, const char *input, bcat_table **out,
                                        bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(apc);
    pair_iterator self = {.settings = *apc};
    if (!apc->start_rows || apc->start_rows > CURVE_ROWS)
        self.settings.start_rows = CURVE_ROWS;
    bcat_status status = list_curves(&self, input, out, err);
    close_iterator(&self);
    return status;
}
