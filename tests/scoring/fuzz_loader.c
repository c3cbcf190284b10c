/* A libFuzzer target: any bytes give a message, or a fit that answers and can be saved again. Start
 * it from the fixtures. */
#include "scoring/checksum.h"

#include <bayescat/bayescat.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { ROWS = 3, MOST_INPUTS = 16, MOST_OUTPUTS = 5 * 32, CELLS = 5 };

static void require(bool holds, const bcat_error *error)
{
    if (!holds) {
        fprintf(stderr, "%s\n", error->message);
        abort();
    }
}

static void score(const bcat_fit *fit, size_t choice)
{
    static const double values[ROWS] = {0, 1, 2}, waited[ROWS] = {0, 7, 0};
    static const double at[] = {25, 200, 12, INFINITY, 0.5, 30};
    static double cells[ROWS * MOST_OUTPUTS * CELLS];
    const double *inputs[MOST_INPUTS];
    for (size_t i = 0; i < MOST_INPUTS; i++)
        inputs[i] = values;
    bcat_quantity quantity = (bcat_quantity)(choice % (sizeof at / sizeof *at));
    bcat_error error = {};
    bcat_scorer *scorer;
    require(bcat_scorer_ask(fit, 1, &quantity, at + quantity, nullptr, &scorer, &error) == BCAT_OK,
            &error);
    for (size_t i = 0; i < bcat_scorer_inputs(scorer); i++)
        bcat_scorer_find_levels(scorer, i, 2, (const char *[]){"F", nullptr}, cells, nullptr);
    if (bcat_scorer_inputs(scorer) <= MOST_INPUTS)
        require(bcat_scorer_run_waited(scorer, ROWS, inputs, waited, cells, &error) == BCAT_OK &&
                    bcat_scorer_intervals(scorer, 1, inputs, nullptr, cells, &error) == BCAT_OK,
                &error);
    bcat_scorer_free(scorer);
}

/* These may fail, for want of rows or of effects. */
static void report(const bcat_fit *fit)
{
    bcat_table *tables[4] = {};
    bcat_waits *waits;
    bcat_fit_effects(fit, &tables[0], nullptr);
    bcat_fit_smooths(fit, &tables[1], nullptr);
    bcat_draws_diagnose(bcat_fit_draws(fit), &(bool){}, &tables[2], nullptr);
    if (bcat_waits_new(fit, &waits, nullptr) == BCAT_OK)
        bcat_waits_summary(waits, 30, &tables[3], nullptr);
    bcat_waits_free(waits);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        bcat_table_free(tables[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 4)
        return 0;
    unsigned char *bytes = memcpy(malloc(size), data, size);
    mend_checksum(size, bytes);
    bcat_error error = {};
    bcat_fit *fit;
    bcat_status status = bcat_fit_load_bytes(size, bytes, &fit, &error);
    size_t choice = bytes[size - 1];
    free(bytes);
    if (status != BCAT_OK) {
        require(!fit && (status == BCAT_ERR_DATA || status == BCAT_ERR_LIMIT) && *error.message,
                &error);
        return 0;
    }
    require(bcat_fit_save_bytes(fit, 0, nullptr, &size, &error) == BCAT_OK, &error);
    score(fit, choice);
    report(fit);
    bcat_fit_free(fit);
    return 0;
}
