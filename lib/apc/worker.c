#include "apc/worker.h"

#include <math.h>

enum { ROWS_PER_REPORT = 1 << 15 };

bcat_status bcat__worked(bcat__apc_worker *worker, size_t rows)
{
    worker->unreported += rows;
    if (worker->unreported < ROWS_PER_REPORT)
        return BCAT_OK;
    worker->unreported = 0;
    return bcat__poll(worker->thread, worker->fraction);
}

void bcat__start_open(const bcat__apc_worker *worker, bcat__start *start, double total_weight)
{
    const bcat_apc *apc = worker->pairing->apc;
    const bcat__start_sample *sample = &worker->pairing->sample;
    start->dropped = worker->partners.dropped;
    start->weight = sample->chances ? sample->mean_chance / sample->chances[start->cell->row] : 1;
    start->scale = 0;
    if (total_weight > 0)
        start->scale = apc->renormalise ? 1 / total_weight : apc->constant;
    start->result =
        (bcat__comparison){.is_start = true, .mean[BCAT_WEIGHT] = total_weight * start->scale};
    size_t group = apc->groups ? apc->group_of[start->cell->row] : 0;
    group = bcat__min(group, bcat__group_count(apc) - 1);
    start->tally = worker->tallies ? bcat__tally_of(apc, worker->tallies, group) : nullptr;
}

void bcat__start_record(const bcat__apc_worker *worker, bcat__start *start, size_t draw,
                        const bcat__sums *sums)
{
    const bcat__apc_input *input = &worker->pairing->apc->inputs[worker->pairing->input];
    bcat__comparison *result = &start->result;
    if (draw == 0)
        result->mean[BCAT_SPAN] = sums->span * start->scale / bcat__unit(input);
    double changes[] = {sums->signed_change * start->scale, sums->change * start->scale};
    if (!start->tally && input->kind == BCAT_APC_UNORDERED)
        changes[BCAT_ABSOLUTE] = sqrt(changes[BCAT_ABSOLUTE]);
    for (size_t k = 0; k < 2; k++) {
        double step = changes[k] - result->mean[k];
        result->mean[k] += step / (double)(draw + 1);
        result->squares[k] += step * (changes[k] - result->mean[k]);
        if (start->tally && worker->sweep->fold == 0)
            start->tally->draws[draw][k] +=
                start->weight * start->cell->weight * start->cell->starts * changes[k];
    }
}

static void add_products(double products[restrict BCAT_SUMS][BCAT_SUMS], double rows,
                         const double *restrict terms)
{
    for (size_t a = 0; a < BCAT_SUMS; a++)
        for (size_t b = 0; b < BCAT_SUMS; b++)
            products[a][b] += rows * terms[a] * terms[b];
}

void bcat__start_close(const bcat__apc_worker *worker, const bcat__start *start,
                       const double *among)
{
    bcat__tally *tally = start->tally;
    if (!tally) {
        worker->sweep->by_row[start->cell->row] = start->result;
        return;
    }
    const double *mean = start->result.mean;
    double rows = start->cell->starts, weight = start->weight * start->cell->weight;
    for (size_t a = 0; a < BCAT_SUMS; a++)
        tally->folds[worker->sweep->fold][a] += rows * weight * mean[a];
    if (worker->sweep->fold != 0)
        return;
    tally->starts += rows;
    tally->dropped += rows * start->dropped;
    tally->paired += start->scale > 0 ? rows : 0;
    /* A start that was more likely to be taken adds less to the error of sampling. */
    double chance = worker->pairing->sample.mean_chance;
    double doubt = (1 - chance / start->weight) / (1 - chance);
    add_products(tally->products, rows * weight * weight * doubt, mean);
    if (!among)
        return;
    /* A row's influence on a mean over pairs at the same v: its u enters as a start and again as
     * an end, but its v only once. */
    double influence[BCAT_SUMS];
    for (size_t a = 0; a < BCAT_SUMS; a++)
        influence[a] = 2 * mean[a] - mean[BCAT_WEIGHT] * among[a];
    add_products(tally->influence, rows * weight * start->cell->weight, influence);
}
