/** @file
 * Models written in R's notation.
 */
#ifndef BAYESCAT_FORMULA_H
#define BAYESCAT_FORMULA_H

#include <bayescat/fit.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Read the roles of a table's columns from a formula, such as
 * `Surv(time, status == 2) ~ age + sex * ward + strata(site) + s(dose) + (1 | clinic)`.
 *
 * A formula means what it does in R, or is refused: the message then gives the position, in
 * characters from 1. As in R, a status holds 0 and 1, 1 and 2, or FALSE and TRUE, of which the
 * second is the event; and the reference of a category is its first level. Setters can add to the
 * roles. Release them with bcat_roles_free().
 * @retval BCAT_ERR_ARGUMENT The formula is malformed, or asks for what no model here has.
 * @retval BCAT_ERR_DATA A column or value is absent, or does not suit its place.
 * @retval BCAT_ERR_LIMIT It exceeds 4,096 terms, or 32 parentheses within each other.
 * @since 0.2
 */
BCAT_API bcat_status bcat_roles_from_formula(const bcat_table *table, const char *formula,
                                             bcat_roles **out, bcat_error *err);

/**
 * Fit the default model to a formula: bcat_roles_from_formula(), bcat_dataset_new(),
 * bcat_model_new() with ::BCAT_CODING_AUTO, and bcat_fit_sample(). Fails as they do. Release the
 * fit with bcat_fit_free().
 * @since 0.2
 */
BCAT_API bcat_status bcat_fit_formula(const bcat_table *table, const char *formula, uint64_t seed,
                                      const bcat_control *control, bcat_fit **out, bcat_error *err);

#ifdef __cplusplus
}
#endif
#endif
