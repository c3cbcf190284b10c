#include "apc/clusters.h"

#include "apc/mahalanobis.h"
#include "core/error.h"
#include "core/random.h"

enum { ROWS_PER_LEVEL = 8 };

/* With less inflation than this, a simple sample has enough rows of most levels. */
constexpr double WORTH_CLUSTERING = 1.5;

/* Levels explain much if they pass chance by this many sd, and by this share of the variance. */
constexpr double BEYOND_CHANCE = 4;
constexpr double MUCH = 0.1;

/* An input that the levels determine has no comparison, however the rows are sampled. */
constexpr double DETERMINED = 1 - 1e-9;

typedef struct level {
    double rows, wanted, sum;
    double chance;
} level;

typedef struct clusters {
    const bcat_apc *apc;
    bcat__cells *cells;
    const uint32_t *codes;
    size_t count, used;
    level *levels;
} clusters;

bool bcat__explains_much(double share, double levels, double rows)
{
    double chance = (levels - 1) / (rows - 1), sd = sqrt(2 * chance * (1 - chance) / rows);
    return chance < DETERMINED && share - chance > fmax(BEYOND_CHANCE * sd, MUCH * (1 - chance));
}

/* Sets each level's chance, given that of a row. Returns the inflation. */
static double plan_levels(clusters *of, double chance)
{
    const bcat__cells *cells = of->cells;
    for (const bcat__cell *cell = cells->cell; cell < cells->cell + cells->count; cell++)
        of->levels[of->codes[cell->row]].rows += cell->count;
    double excess = 0;
    for (level *at = of->levels; at < of->levels + of->count; at++) {
        of->used += at->rows > 0;
        at->chance = fmin(chance * fmax(at->rows / ROWS_PER_LEVEL, 1), 1);
        at->wanted = at->rows * chance / at->chance;
        excess += at->rows * (at->wanted - 1) * (1 - at->chance);
    }
    return 1 + excess / ((1 - chance) * (double)of->apc->total);
}

/* By an analysis of variance, which takes text by the indices of its levels. */
static bool follows_levels(const clusters *of, const bcat__apc_input *input)
{
    const bcat__cells *cells = of->cells;
    double scale = bcat__safe_scale(input), sum = 0, squares = 0, between = 0;
    for (const bcat__cell *cell = cells->cell; cell < cells->cell + cells->count; cell++) {
        double x = bcat__key_value(&input->data, cell->row) * scale - input->low * scale;
        of->levels[of->codes[cell->row]].sum += cell->count * x;
        sum += cell->count * x;
        squares += cell->count * x * x;
    }
    for (level *at = of->levels; at < of->levels + of->count; at++) {
        between += at->sum * at->sum / fmax(at->rows, 1);
        at->sum = 0;
    }
    double rows = (double)of->apc->total, centre = sum * sum / rows;
    double share = (between - centre) / (squares - centre);
    return share < DETERMINED && bcat__explains_much(share, (double)of->used, rows);
}

/* A systematic sample of the levels, and a simple one of the rows of each. */
static void take_rows(clusters *of)
{
    const bcat__cells *cells = of->cells;
    bcat__random random = bcat__stream(of->apc->seed, BCAT_STREAM_APC_START, BCAT_SUBTABLE_SAMPLE);
    double passed = bcat__uniform(&random);
    for (level *at = of->levels; at < of->levels + of->count; at++) {
        passed += at->rows > 0 ? at->chance : 0;
        at->wanted = passed >= 1 ? floor(at->wanted + bcat__uniform(&random)) : 0;
        passed -= floor(passed);
    }
    for (bcat__cell *cell = cells->cell; cell < cells->cell + cells->count; cell++) {
        level *at = &of->levels[of->codes[cell->row]];
        cell->starts = 0;
        for (uint32_t i = 0; i < cell->count && at->wanted > 0; i++) {
            bool taken = bcat__uniform(&random) * at->rows-- < at->wanted;
            cell->starts += taken;
            at->wanted -= taken;
        }
    }
}

bcat_status bcat__sample_table(const bcat_apc *apc, size_t size, bcat__cells *cells,
                               double *inflation, bcat_error *err)
{
    const bcat__apc_input *text = bcat__largest_text(apc, BCAT_NO_INPUT);
    clusters of = {.apc = apc, .cells = cells};
    bool needed = false;
    if (text) {
        of.codes = text->data.codes;
        of.count = (size_t)text->high + 1;
        of.levels = bcat__alloc(of.count, sizeof *of.levels);
        if (!of.levels)
            return bcat__out_of_memory(err);
        *inflation = plan_levels(&of, (double)size / (double)apc->total);
        for (size_t k = 0; k < apc->width && *inflation > WORTH_CLUSTERING && !needed; k++)
            needed = follows_levels(&of, &apc->inputs[k]);
    }
    if (needed) {
        take_rows(&of);
    } else {
        *inflation = 1;
        bcat__sample_starts(apc, BCAT_SUBTABLE_SAMPLE, size, cells);
    }
    free(of.levels);
    return BCAT_OK;
}
