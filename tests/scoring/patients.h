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

/* Two chains of this length, after a short warm-up: for tests of anything but the posterior. Takes
 * over the model. */
bcat_fit *brief_fit(bcat_model *model, size_t length);

/* Each quantity for each row of a CSV text. The first answer is the survival at 25. */
bcat_table *answers_of(const bcat_fit *fit, const char *csv, double waited);

/* Every cell has the same bits or the same text. */
void assert_same_tables(const bcat_table *a, const bcat_table *b);

#endif
