#include "models/build.h"

#include "core/error.h"
#include "models/options.h"
#include "models/rates.h"
#include "models/regression.h"
#include "models/sandwich.h"
#include "models/specify.h"
#include "spec/variables.h"

static bcat_status bind(const bcat__spec *spec, const bcat_dataset *data, bcat_model **out,
                        bcat_error *err)
{
    bcat_model *model = bcat__alloc(1, sizeof *model);
    if (!model)
        return bcat__out_of_memory(err);
    model->spec = bcat__spec_retain(spec);
    model->data = bcat__dataset_retain(data);
    bool in_the_chapter =
        spec->coding >= BCAT_CODING_IMPUTATION && spec->coding <= BCAT_CODING_OBSERVED;
    bool sandwich = bcat__needs_sandwich(data) && !in_the_chapter;
    bool totals_suffice =
        spec->per_group && spec->family.baseline->collapsed && !data->upper && !sandwich;
    model->evaluator = totals_suffice ? &bcat__rates : &bcat__regression;
    bcat_status status = model->evaluator->bind(model, err);
    if (status == BCAT_OK && sandwich)
        status = bcat__add_sandwich(model, err);
    if (status == BCAT_OK)
        *out = model;
    else
        bcat_model_free(model);
    return status;
}

bcat_status bcat_model_new(const bcat_dataset *data, bcat_coding coding,
                           const bcat_model_options *options, bcat_model **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(data);
    if ((unsigned)coding > BCAT_CODING_AUTO)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "coding is %d, which is not a bcat_coding",
                          coding);
    options = options ? options : &bcat__default_options;
    bcat__spec *spec = nullptr;
    bcat_status status = bcat__specify(data, coding, options, &spec, err);
    if (status == BCAT_OK)
        status = bind(spec, data, out, err);
    bcat__spec_release(spec);
    BCAT_TRY(status);
    (*out)->length = options->length;
    (*out)->exact = options->exact;
    return BCAT_OK;
}

bcat_status bcat__model_rebind(const bcat_model *model, const bcat_dataset *data, bcat_model **out,
                               bcat_error *err)
{
    *out = nullptr;
    BCAT_TRY(bind(model->spec, data, out, err));
    (*out)->exact = model->exact;
    return BCAT_OK;
}

bcat_status bcat_model_density(const bcat_model *model, bcat_density **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(model);
    BCAT_TRY(bcat__density_wrap(&model->evaluator->density, bcat__model_retain(model), model->shape,
                                out, err));
    (*out)->meaning = bcat__meaning_of(model->spec);
    return BCAT_OK;
}
