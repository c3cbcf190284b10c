/* A libFuzzer target: any text gives a message with a position, or roles that a dataset takes. */
#include "formula/cohort.h"

#include <bayescat/formula.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define PREFIX "formula, position "

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static bcat_table *table;
    if (!table &&
        bcat_csv_parse(nullptr, strlen(cohort_csv), cohort_csv, &table, nullptr) != BCAT_OK)
        abort();
    char *formula = strndup((const char *)data, size);
    bcat_error error = {};
    bcat_roles *roles;
    bcat_dataset *dataset = nullptr;
    bool sound;
    if (bcat_roles_from_formula(table, formula, &roles, &error) == BCAT_OK) {
        /* Only the cells can still be wrong. */
        sound = bcat_dataset_new(table, roles, &dataset, &error) != BCAT_ERR_ARGUMENT;
    } else {
        size_t position = strtoul(error.message + strlen(PREFIX), nullptr, 10);
        sound = !roles && strncmp(error.message, PREFIX, strlen(PREFIX)) == 0 && position >= 1 &&
                position <= size + 1;
    }
    if (!sound) {
        fprintf(stderr, "%s: %s\n", formula, error.message);
        abort();
    }
    bcat_dataset_free(dataset);
    bcat_roles_free(roles);
    free(formula);
    return 0;
}
