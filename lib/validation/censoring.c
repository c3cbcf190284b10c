#include "validation/censoring.h"

#include "core/error.h"
#include "core/pieces.h"

bcat_status bcat__censoring_init(bcat__censoring *censoring, const bcat__spells *spells,
                                 bcat__arena *arena, bcat_error *err)
{
    bcat__life_table *table = &censoring->table;
    BCAT_TRY(bcat__life_table_init(table, spells, arena, err));
    censoring->spells = spells;
    censoring->step = bcat__take(arena, spells->rows, sizeof *censoring->step);
    censoring->mass = bcat__doubles(arena, table->steps);
    censoring->means = bcat__doubles(arena, table->steps + 1);
    censoring->sums = bcat__doubles(arena, table->steps);
    if (arena->failed)
        return bcat__out_of_memory(err);
    bcat__pieces steps = {table->steps, table->time};
    for (size_t i = 0; i < spells->rows; i++)
        censoring->step[i] = (uint32_t)bcat__piece_at(&steps, nextafter(spells->time[i], INFINITY));
    double survival = 1;
    for (size_t k = 0; k < table->steps; k++) {
        /* Rounding can leave a trace too few at risk. */
        double at_risk = table->at_risk[k] =
            fmax(table->at_risk[k], table->ended[k] + table->censored[k]);
        censoring->mass[k] = at_risk > 0 ? survival / at_risk : 0;
        /* A curve that fell to 0 would leave no weight for those who enter later. */
        if (BCAT_TIED * table->ended[k] < at_risk)
            survival *= 1 - table->ended[k] / at_risk;
    }
    return BCAT_OK;
}

double bcat__censored_mean(const bcat__censoring *censoring, double *values)
{
    const bcat__spells *spells = censoring->spells;
    const bcat__life_table *table = &censoring->table;
    double *means = censoring->means, *sums = censoring->sums;
    memset(sums, 0, table->steps * sizeof *sums);
    for (size_t i = 0; i < spells->rows; i++)
        if (spells->outcome[i] != BCAT_CENSORED)
            sums[censoring->step[i]] += spells->count[i] * values[i];

    /* Backwards: the mean among those at risk at each step. */
    means[table->steps] = table->censored[table->steps - 1] > 0 ? NAN : 0;
    for (size_t k = table->steps; k-- > 0;) {
        double at_risk = table->at_risk[k];
        means[k] = means[k + 1] + (sums[k] - table->ended[k] * means[k + 1]) / at_risk;
    }

    /* Forwards: what a unit of weight adds by having outlasted the steps before each. */
    sums[0] = 0;
    for (size_t k = 0; k + 1 < table->steps; k++)
        sums[k + 1] = sums[k] + censoring->mass[k] * (means[k + 1] - means[k]);
    for (size_t i = 0; i < spells->rows; i++) {
        size_t k = censoring->step[i];
        double value = spells->outcome[i] == BCAT_CENSORED ? means[k + 1] : values[i];
        values[i] = spells->count[i] * (sums[k] + censoring->mass[k] * (value - means[k]));
    }
    return means[0];
}
