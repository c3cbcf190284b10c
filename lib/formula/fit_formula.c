#include "core/error.h"

#include <bayescat/formula.h>

bcat_status bcat_fit_formula(const bcat_table *table, const char *formula, uint64_t seed,
                             const bcat_control *control, bcat_fit **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(formula);
    bcat_roles *roles = nullptr;
    bcat_dataset *data = nullptr;
    bcat_model *model = nullptr;
    bcat_status status = bcat_roles_from_formula(table, formula, &roles, err);
    if (status == BCAT_OK)
        status = bcat_dataset_new(table, roles, &data, err);
    if (status == BCAT_OK)
        status = bcat_model_new(data, BCAT_CODING_AUTO, nullptr, &model, err);
    if (status == BCAT_OK)
        status = bcat_fit_sample(model, seed, control, out, err);
    bcat_model_free(model);
    bcat_dataset_free(data);
    bcat_roles_free(roles);
    return status;
}
