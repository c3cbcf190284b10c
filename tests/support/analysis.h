/* Sets up an analysis from a recipe such as "time t; event outcome=Adoption; by color=Black".
 *
 * Roles:   time and event first; then by, x, category, pooled, smooth, strata, interact, entry,
 * upper, count, weight, subject, origin, until, keep, censored and cause, each with COLUMN or
 *          COLUMN=VALUE; and "blank waiting" or "blank missing". A bare "event" names none.
 * Options: "breaks 7,14", "breaks none", "breaks auto", "changing COLUMN", "baseline NAME", "step
 * 1", "cure", "cure COLUMN", "exact", "length 100", and "chapter" for the chapter's priors. */
#ifndef TESTS_SUPPORT_ANALYSIS_H
#define TESTS_SUPPORT_ANALYSIS_H

#include "support/tables.h"

#define AUSTIN "austin_cats.csv"
#define AUSTIN_ADOPTIONS "time days_to_event; event out_event=Adoption; "
/* The columns that the simulator adds. */
#define SIMULATED "time time; event outcome=Adoption; "

/* Each of these takes over the table that it is given. */
bcat_table *table_from(const char *csv);
bcat_status try_dataset(bcat_table *table, const char *recipe, bcat_dataset **out);
bcat_status try_model(bcat_table *table, bcat_coding coding, const char *recipe, bcat_model **out);
bcat_model *model_of(bcat_table *table, bcat_coding coding, const char *recipe);

/* Each of these takes over the model. */
bcat_fit *fit_of(bcat_model *model);
/* A fit whose every draw is `parameters`. */
bcat_fit *fit_at(bcat_model *model, const double *parameters);
/* These also assert that the fit can be trusted. */
bcat_fit *trusted_fit_of(bcat_model *model);
bcat_table *summary_of(bcat_model *model);

/* What bcat_waits_run says of each group. */
bcat_table *group_answers(const bcat_fit *fit, bcat_quantity quantity, size_t count,
                          const double *at);

size_t parameter_named(const bcat_model *model, const char *name);

/* A variable's posterior mean and sd match known ones, within 5 Monte Carlo errors. */
void assert_moments(const bcat_table *summary, const char *variable, double mean, double sd);
/* The truth lies within 4 posterior sds. */
void assert_recovered(const bcat_table *summary, const char *variable, double truth);

/* Cats with a standard normal x, a uniform w, a `sex` (F or M), a `coat` (Black or Tabby), a
 * `breed` from 0 to `breeds` - 1, and `chance` in every row. */
bcat_table *random_cats(size_t rows, size_t breeds, double chance, uint64_t seed);
/* A simulator with the outcome Adoption. Takes over the table. */
bcat_simulator *simulator_of(bcat_table *cats, bcat_clock clock, size_t count,
                             const double *breaks);
/* Takes over the simulator. */
bcat_table *simulate(bcat_simulator *simulator, uint64_t seed);

#endif
