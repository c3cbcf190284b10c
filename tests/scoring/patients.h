/* Made-up patients, and models of them that between them have every family and every feature. */
#ifndef TESTS_SCORING_PATIENTS_H
#define TESTS_SCORING_PATIENTS_H

#include "support/analysis.h"

typedef struct named_model {
    const char *name;
    bcat_coding coding;
    const char *recipe;
} named_model;

enum { MODELS = 18 };
extern const named_model models[MODELS];

/* Columns: time, days (its ceiling), outcome (Death, Transfer or Censored), died, age, dose, sex,
 * ward (of which "West" is rare), and clinic. */
bcat_table *patients(size_t rows, uint64_t seed);

bcat_model *model_of_patients(const named_model *model, size_t rows);

/* Every cell has the same bits or the same text. */
void assert_same_tables(const bcat_table *a, const bcat_table *b);

#endif
