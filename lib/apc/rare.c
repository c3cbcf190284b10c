#include "apc/rare.h"

#include "core/error.h"
#include "core/random.h"

/* Each input's rare rows are made up to one in this many of the sample. */
enum { ONE_IN = 20 };

typedef struct rare_input {
    const bcat__key *data;
    double usual;
    size_t rows; /* With another value. */
} rare_input;

/* Boyer and Moore's vote. */
double bcat__majority(const bcat_apc *apc, const bcat__key *data)
{
    double leader = NAN;
    int64_t lead = 0;
    for (size_t row = 0; row < apc->rows; row++) {
        double value = bcat__key_value(data, row);
        int64_t count = bcat__row_count(apc, row);
        lead += value == leader ? count : -count;
        leader = lead < 0 ? value : leader;
        lead = lead < 0 ? -lead : lead;
    }
    return leader;
}

/* Returns how many there are. */
static size_t list_rare_inputs(const bcat_apc *apc, rare_input *rare)
{
    size_t count = 0, most = apc->total / ONE_IN;
    for (const bcat__apc_input *input = apc->inputs; input < apc->inputs + apc->width; input++) {
        rare_input own = {&input->data, bcat__majority(apc, &input->data), 0};
        for (size_t row = 0; row < apc->rows && own.rows < most; row++)
            own.rows += bcat__key_value(own.data, row) == own.usual ? 0 : bcat__row_count(apc, row);
        if (own.rows > 0 && own.rows < most)
            rare[count++] = own;
    }
    return count;
}

bcat_status bcat__oversample_rare_rows(const bcat_apc *apc, size_t size, bcat__cells *cells,
                                       bcat_error *err)
{
    rare_input *rare = bcat__alloc(apc->width, sizeof *rare);
    if (!rare)
        return bcat__out_of_memory(err);
    size_t count = list_rare_inputs(apc, rare);
    double wanted = (double)size / (double)bcat__max(ONE_IN, 2 * count);
    double usual_chance = (double)size / (double)apc->total;
    bcat__random random = bcat__stream(apc->seed, BCAT_STREAM_APC_START, BCAT_RARE_SAMPLE);
    for (bcat__cell *cell = cells->cell; count && cell < cells->cell + cells->count; cell++) {
        double chance = 0;
        for (size_t k = 0; k < count; k++)
            if (bcat__key_value(rare[k].data, cell->row) != rare[k].usual)
                chance = fmin(fmax(chance, wanted / (double)rare[k].rows), 1);
        if (chance <= usual_chance)
            continue;
        cell->weight = (float)(cell->weight * usual_chance / chance);
        cell->starts = 0;
        for (uint32_t i = 0; i < cell->count; i++)
            cell->starts += bcat__uniform(&random) < chance;
    }
    free(rare);
    return BCAT_OK;
}
