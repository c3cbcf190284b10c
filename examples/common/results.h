/* An analysis's tables, as the drivers read and write them. */
#ifndef EXAMPLES_RESULTS_H
#define EXAMPLES_RESULTS_H

#include "cells.h"

/* Fits a model with the run's seed, length and threads. */
bcat_fit *fit_model(const settings *run, const bcat_dataset *data, bcat_coding coding,
                    bcat_model_options *options);

/* NULL where the table does not apply, or could not be made. */
const bcat_table *result(bcat_analysis *a, const char *name);

/* A cell of the table "question". */
const char *asked(bcat_analysis *a, const char *column);

const bcat_fit *fit_of(bcat_analysis *a);
const bcat_draws *draws_of(bcat_analysis *a);

/* The rows of a group, or of its difference, that are about the event or about no cause. */
const bcat_table *rows_of(bcat_analysis *a, const bcat_table *table, const char *group,
                          bool difference);

/* Refuses at once if a file of the user's could be overwritten by, or taken for, a result. */
void expect_results(const char *prefix);

/* Makes every table, and writes them to the output folder with the draws and the fit. */
void write_results(const settings *run, bcat_analysis *a, const char *prefix);

#endif
