#include "loo/observations.h"

#include "core/error.h"
#include "dataset/dataset.h"

bcat_status bcat__find_observations(const bcat_dataset *data, bcat_coding coding,
                                    bcat__arena *arena, bcat__observations *out, bcat_error *err)
{
    BCAT_TRY(bcat__rows_by_subject(data, coding == BCAT_CODING_OBSERVED, arena, out, err));
    return out->count
               ? BCAT_OK
               : bcat__fail(err, BCAT_ERR_DATA,
                            "every row is censored, so the observed-only coding predicts none");
}

/* Numbers each observation's history: the kinds of its rows so far. */
typedef struct histories {
    uint32_t *of_observation, used;
    size_t unfinished;
    uint32_t *which, *past, *next; /* [unfinished] */
} histories;

/* Extends by one row each history that has more than `depth`. */
static bcat_status extend(histories *h, const bcat__observations *observations,
                          const uint32_t *kind_of_row, size_t depth, bcat_error *err)
{
    size_t left = 0;
    for (size_t k = 0; k < h->unfinished; k++) {
        uint32_t i = h->which[k];
        if (observations->start[i] + depth >= observations->start[i + 1])
            continue;
        h->which[left] = i;
        h->past[left] = h->of_observation[i];
        h->next[left++] = kind_of_row[observations->rows[observations->start[i] + depth]];
    }
    h->unfinished = left;
    bcat__arena arena = {};
    bcat__kinds longer;
    const bcat__key keys[] = {{.codes = h->past}, {.codes = h->next}};
    bcat_status status = bcat__distinct(left, 2, keys, &arena, &longer, err);
    for (size_t k = 0; k < left && status == BCAT_OK; k++)
        h->of_observation[h->which[k]] = h->used + longer.of_row[k];
    h->used += (uint32_t)longer.count;
    bcat__arena_release(&arena);
    return status;
}

bcat_status bcat__alike_observations(const bcat_dataset *data,
                                     const bcat__observations *observations, bcat__arena *arena,
                                     bcat__kinds *kinds, bcat_error *err)
{
    bcat__kinds rows;
    BCAT_TRY(bcat__alike_rows(data, arena, &rows, err));
    size_t count = observations->count;
    if (count == data->rows) { /* Each is one row. */
        *kinds = rows;
        return BCAT_OK;
    }
    uint32_t *room = bcat__take(arena, 4 * count, sizeof *room);
    if (!room)
        return bcat__out_of_memory(err);
    histories h = {.of_observation = room,
                   .used = (uint32_t)rows.count,
                   .unfinished = count,
                   .which = room + count,
                   .past = room + 2 * count,
                   .next = room + 3 * count};
    for (uint32_t i = 0; i < count; i++) {
        h.of_observation[i] = rows.of_row[bcat__first_row(observations, i)];
        h.which[i] = i;
    }
    for (size_t depth = 1; h.unfinished > 0; depth++)
        BCAT_TRY(extend(&h, observations, rows.of_row, depth, err));
    return bcat__distinct(count, 1, &(bcat__key){.codes = h.of_observation}, arena, kinds, err);
}
