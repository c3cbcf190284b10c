#include "apc/starts.h"

#include "apc/rare.h"
#include "core/error.h"
#include "core/random.h"

/* Values other than the usual one are rare in less than this share of the rows. */
constexpr double RARE = 0.2;

/* Every row's claim is at least this share of the mean, since all count towards an impact. */
constexpr double LEAST_CLAIM = 0.5;

enum { REFILLS = 8 };

typedef struct ends {
    double all, unusual;
} ends;

static void count_ends(const bcat__cells *cells, size_t site, double usual, ends *sum)
{
    for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
        sum->all += cells->cell[i].ends;
        sum->unusual += cells->cell[i].u == usual ? 0 : cells->cell[i].ends;
    }
}

/* A row's claim is about the share of its partners that differ from it. Returns their sum. */
static double set_claims(const bcat__neighbours *neighbours, double usual, bcat__found *found,
                         double *claims)
{
    const bcat__cells *cells = neighbours->cells;
    double total = 0;
    for (uint32_t site = 0; site < cells->sites; site++) {
        ends near = {};
        bcat__find_partners(neighbours, 1, &site, found);
        count_ends(cells, site, usual, &near);
        for (size_t k = 0; k < found->count; k++)
            count_ends(cells, found->sites[k], usual, &near);
        for (size_t i = cells->first[site]; i < cells->first[site + 1]; i++) {
            const bcat__cell *cell = &cells->cell[i];
            claims[cell->row] = cell->u == usual ? near.unusual / fmax(near.all, 1) : 1;
            total += claims[cell->row] * cell->count;
        }
    }
    return total;
}

/* Scales the chances towards a sum of `size`, with none above 1. Returns their sum. */
static double scale_chances(const bcat__cells *cells, double size, double *chances)
{
    double certain = 0, others = 0, sum = 0;
    for (const bcat__cell *cell = cells->cell; cell < cells->cell + cells->count; cell++)
        *(chances[cell->row] == 1 ? &certain : &others) += chances[cell->row] * cell->count;
    for (const bcat__cell *cell = cells->cell; cell < cells->cell + cells->count; cell++) {
        double *chance = &chances[cell->row];
        *chance = *chance == 1 ? 1 : fmin(*chance * (size - certain) / others, 1);
        sum += *chance * cell->count;
    }
    return sum;
}

bcat_status bcat__sample_telling_starts(const bcat__neighbours *neighbours, size_t input,
                                        size_t size, bcat__cells *cells, bcat__arena *arena,
                                        bcat__start_sample *sample, bcat_error *err)
{
    const bcat_apc *apc = neighbours->apc;
    const bcat__cell *end = cells->cell + cells->count;
    double rows = (double)apc->total, unusual = 0;
    double usual = bcat__majority(apc, &apc->inputs[input].data);
    for (const bcat__cell *cell = cells->cell; cell < end; cell++)
        unusual += cell->u == usual ? 0 : cell->count;
    if (unusual == 0 || unusual >= RARE * rows) {
        bcat__sample_starts(apc, BCAT_START_SAMPLE, size, cells);
        return BCAT_OK;
    }
    double *chances = sample->chances = bcat__doubles(arena, apc->rows);
    bcat__found *found = bcat__found_new(&neighbours->tree, 1, neighbours->tree.count, arena);
    if (arena->failed)
        return bcat__out_of_memory(err);
    double least = LEAST_CLAIM * set_claims(neighbours, usual, found, chances) / rows;
    for (const bcat__cell *cell = cells->cell; cell < end; cell++)
        chances[cell->row] = (chances[cell->row] + least) / 2; /* Below 1, so none is certain. */
    for (size_t i = 0; i < REFILLS; i++)
        sample->mean_chance = scale_chances(cells, (double)size, chances) / rows;

    /* A systematic sample, whose size is fixed. */
    bcat__random random = bcat__stream(apc->seed, BCAT_STREAM_APC_START, BCAT_START_SAMPLE);
    double passed = bcat__uniform(&random);
    for (bcat__cell *cell = cells->cell; cell < end; cell++) {
        passed += chances[cell->row] * cell->count;
        cell->starts = (uint32_t)fmin(passed, cell->count);
        passed -= cell->starts;
    }
    return BCAT_OK;
}
