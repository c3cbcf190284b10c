/* Sweeps over time, with the rows at risk in one Fenwick tree by ranking and the events so far in
 * another. The first gives an event's pairs, and the second those of a row that it is set against.
 */
#include "validation/concordance.h"

#include "core/error.h"
#include "core/sort.h"
#include "validation/censoring.h"

/* What happens within one step of time, in order. */
enum { LEAVES_BY_OUTCOME, HAS_EVENT, LEAVES_CENSORED, ENTERS, PHASES };

/* A row's three moments. */
enum { FROM, TO, EVENT, MOMENTS };

/* Rounding leaves less than this share of all pairs behind in the trees. */
constexpr double NO_PAIRS = 1e-12;

typedef struct rank_tree {
    size_t size;
    double *sums, total;
} rank_tree;

typedef struct pair_sweep {
    const bcat_dataset *data;
    size_t first, rows;
    uint32_t *rank, *order;
    double *moments;          /* [row][MOMENTS]: step * PHASES + phase, or -1 for none. */
    rank_tree waiting, cases; /* By rank. */
    double *right, *pairs;    /* By row of the dataset: the weight of those that it is in. */
} pair_sweep;

static void add_at(rank_tree *tree, size_t rank, double weight)
{
    tree->total += weight;
    for (size_t node = rank + 1; node <= tree->size; node += node & (~node + 1))
        tree->sums[node] += weight;
}

/* The weight below a rank, and half of that at it. */
static double weight_below(const rank_tree *tree, size_t rank)
{
    double sum = 0;
    for (size_t end = rank; end <= rank + 1; end++)
        for (size_t node = end; node > 0; node &= node - 1)
            sum += tree->sums[node];
    return sum / 2;
}

/* Numbers the values from 0 in ascending order. Those within a factor of `tied` share a number. */
static bcat_status rank_values(size_t count, const double *values, double tied, uint32_t *order,
                               uint32_t *ranks, bcat_error *err)
{
    BCAT_TRY(bcat__order(count, values, order, err));
    double start = values[order[0]];
    for (uint32_t i = 0, rank = 0; i < count; i++) {
        if (values[order[i]] > tied * start) {
            start = values[order[i]];
            rank++;
        }
        ranks[order[i]] = rank;
    }
    return BCAT_OK;
}

/* With `censoring`, a pair weighs the chance of being seen at the event over that at the other's
 * own end. */
static bcat_status sweep(pair_sweep *s, const bcat__censoring *censoring, bcat_error *err)
{
    BCAT_TRY(bcat__order(MOMENTS * s->rows, s->moments, s->order, err));
    s->waiting.total = s->cases.total = 0;
    memset(s->waiting.sums, 0, (s->rows + 1) * sizeof(double));
    memset(s->cases.sums, 0, (s->rows + 1) * sizeof(double));
    for (size_t i = 0; i < MOMENTS * s->rows; i++) {
        if (s->moments[s->order[i]] < 0)
            continue;
        size_t own = s->order[i] / MOMENTS, moment = s->order[i] % MOMENTS;
        size_t row = s->first + own, rank = s->rank[own];
        double weight = s->data->weight[row];
        double mass = censoring ? censoring->mass[censoring->step[row]] : 1;
        if (moment == EVENT) {
            weight = mass > 0 ? weight / mass : 0;
            s->right[row] += weight * weight_below(&s->waiting, rank);
            s->pairs[row] += weight * s->waiting.total;
            add_at(&s->cases, rank, weight);
            continue;
        }
        weight *= moment == FROM ? mass : -mass;
        s->right[row] -= weight * (s->cases.total - weight_below(&s->cases, rank));
        s->pairs[row] -= weight * s->cases.total;
        add_at(&s->waiting, rank, weight);
    }
    return BCAT_OK;
}

/* An event in an interval is sure to precede only the rows that outlasted its upper end. */
static bcat_status set_moments(pair_sweep *s, uint32_t *steps, bcat_error *err)
{
    const bcat_dataset *data = s->data;
    for (size_t i = 0, row = s->first; i < s->rows; i++, row++) {
        s->moments[MOMENTS * i + FROM] = data->entry[row];
        s->moments[MOMENTS * i + TO] = data->time[row];
        s->moments[MOMENTS * i + EVENT] = bcat__end_of(data, row);
    }
    BCAT_TRY(rank_values(MOMENTS * s->rows, s->moments, BCAT_TIED, s->order, steps, err));
    for (size_t i = 0, row = s->first; i < s->rows; i++, row++, steps += MOMENTS) {
        double *own = s->moments + MOMENTS * i;
        bool exact = data->outcome[row] != BCAT_CENSORED && steps[TO] == steps[EVENT];
        own[FROM] = own[FROM] > 0 ? PHASES * (steps[FROM] + 1.0) + ENTERS : 0;
        own[TO] = PHASES * (steps[TO] + 1.0) + (exact ? LEAVES_BY_OUTCOME : LEAVES_CENSORED);
        own[EVENT] =
            data->outcome[row] == BCAT_EVENT ? PHASES * (steps[EVENT] + 1.0) + HAS_EVENT : -1;
        own[FROM] = fmin(own[FROM], own[TO]);
    }
    return BCAT_OK;
}

/* A row that a competing outcome ended will never have the event, so it is set against every later
 * one, with the weights of Fine and Gray. */
static void keep_competing(pair_sweep *s)
{
    for (size_t i = 0; i < s->rows; i++) {
        double *own = s->moments + MOMENTS * i;
        bool competed = s->data->outcome[s->first + i] > BCAT_EVENT;
        own[FROM] = competed ? own[TO] : -1;
        own[TO] = competed ? INFINITY : -1;
    }
}

static bcat_status measure(const bcat__held_out *held, bcat__arena *arena, bcat__measure *out,
                           bcat_error *err)
{
    const bcat_dataset *data = held->data;
    size_t rows = data->rows;
    pair_sweep s = {.data = data,
                    .rank = bcat__take(arena, rows, sizeof(uint32_t)),
                    .order = bcat__take(arena, rows, MOMENTS * sizeof(uint32_t)),
                    .moments = bcat__doubles(arena, MOMENTS * rows),
                    .waiting.sums = bcat__doubles(arena, rows + 1),
                    .cases.sums = bcat__doubles(arena, rows + 1),
                    .right = bcat__doubles(arena, rows),
                    .pairs = bcat__doubles(arena, rows)};
    uint32_t *steps = bcat__take(arena, rows, MOMENTS * sizeof *steps);
    double *sums = bcat__doubles(arena, data->subjects);
    bool competing = data->schema->causes > 1 && !bcat__recurs(data);
    const bcat__spells *spells = competing ? bcat__spells_of(data, false, arena) : nullptr;
    bcat__censoring censoring;
    if (arena->failed)
        return bcat__out_of_memory(err);
    if (spells)
        BCAT_TRY(bcat__censoring_init(&censoring, spells, arena, err));
    for (size_t part = 0; part < held->parts; part++) {
        s.first = held->starts[part];
        s.waiting.size = s.cases.size = s.rows = held->starts[part + 1] - s.first;
        if (s.rows == 0)
            continue;
        BCAT_TRY(rank_values(s.rows, held->ranking + s.first, 1, s.order, s.rank, err));
        BCAT_TRY(set_moments(&s, steps, err));
        BCAT_TRY(sweep(&s, nullptr, err));
        if (!spells)
            continue;
        keep_competing(&s);
        BCAT_TRY(sweep(&s, &censoring, err));
    }
    double right = 0, pairs = 0, weight = 0, events = 0; /* A pair counts at both its rows. */
    for (size_t row = 0; row < rows; row++) {
        right += s.right[row] / 2;
        pairs += s.pairs[row] / 2;
        weight += data->weight[row];
        events += data->outcome[row] == BCAT_EVENT ? data->weight[row] : 0;
    }
    double share = pairs > NO_PAIRS * weight * events ? fmin(fmax(right / pairs, 0), 1) : NAN;
    for (size_t row = 0; row < rows; row++)
        s.right[row] = (s.right[row] - share * s.pairs[row]) / pairs;
    *out = (bcat__measure){share, bcat__jackknife(data, rows, nullptr, s.right, sums)};
    return BCAT_OK;
}

bcat_status bcat__concordance(const bcat__held_out *held, bcat__measure *out, bcat_error *err)
{
    if (held->data->rows > UINT32_MAX / MOMENTS)
        return bcat__fail(err, BCAT_ERR_LIMIT, "at most %u rows can be validated at once",
                          UINT32_MAX / MOMENTS);
    bcat__arena arena = {};
    bcat_status status = measure(held, &arena, out, err);
    bcat__arena_release(&arena);
    return status;
}
