#include "models/options.h"

#include "core/error.h"
#include "core/text.h"
#include "dataset/pieces.h"

bcat_status bcat_model_options_new(bcat_model_options **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    *out = bcat__alloc(1, sizeof **out);
    return *out ? BCAT_OK : bcat__out_of_memory(err);
}

static bcat_status add_setting(bcat_model_options *options, bcat__setting **list,
                               bcat__setting setting, bcat_error *err)
{
    options->arena.failed = false;
    setting.next = *list;
    setting.name = setting.name ? bcat__arena_format(&options->arena, "%s", setting.name) : NULL;
    bcat__setting *kept = bcat__take_copy(&options->arena, &setting, 1, sizeof setting);
    if (options->arena.failed)
        return bcat__out_of_memory(err);
    *list = kept;
    return BCAT_OK;
}

bcat_status bcat_model_options_set_prior(bcat_model_options *options, bcat_prior prior,
                                         const char *variable, double first, double second,
                                         bcat_error *err)
{
    BCAT_REQUIRE(options);
    if ((unsigned)prior > BCAT_PRIOR_POOLING)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "prior is %d, which is not a bcat_prior", prior);
    bool normal =
        prior == BCAT_PRIOR_SHAPE || prior == BCAT_PRIOR_BASELINE || prior == BCAT_PRIOR_EFFECT;
    if (!isfinite(first) || (!normal && first <= 0))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "first is %g; it must be finite%s", first,
                          normal ? "" : " and positive");
    if (!isfinite(second) || second <= 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "second is %g; it must be finite and positive",
                          second);
    bcat__setting setting = {.prior = prior, .name = variable, .first = first, .second = second};
    BCAT_TRY(add_setting(options, &options->priors, setting, err));
    options->prior_count++;
    return BCAT_OK;
}

bcat_status bcat_model_options_set_breaks(bcat_model_options *options, size_t count,
                                          const double *breaks, bcat_error *err)
{
    BCAT_REQUIRE(options);
    BCAT_TRY(bcat__check_breaks(count, breaks, err));
    const double *copy = bcat__take_copy(&options->arena, breaks, count, sizeof *breaks);
    if (!copy)
        return bcat__out_of_memory(err);
    options->break_rule = BCAT_BREAKS_GIVEN;
    options->break_count = count;
    options->breaks = copy;
    return BCAT_OK;
}

bcat_status bcat_model_options_choose_breaks(bcat_model_options *options, bcat_error *err)
{
    BCAT_REQUIRE(options);
    options->break_rule = BCAT_BREAKS_CHOSEN;
    return BCAT_OK;
}

bcat_status bcat_model_options_add_changing(bcat_model_options *options, const char *column,
                                            bcat_error *err)
{
    BCAT_REQUIRE(options);
    BCAT_REQUIRE(column);
    return add_setting(options, &options->changing, (bcat__setting){.name = column}, err);
}

void bcat_model_options_free(bcat_model_options *options)
{
    if (options)
        bcat__arena_release(&options->arena);
    free(options);
}

bool bcat__choose_prior(bcat__choices *choices, bcat_prior prior, const char *name, double *first,
                        double *second)
{
    const bcat__setting *chosen = NULL;
    bool *used = choices->used;
    for (const bcat__setting *set = choices->options->priors; set; set = set->next, used++) {
        if (set->prior != prior || (set->name && (!name || strcmp(set->name, name) != 0)))
            continue;
        *used = true;
        if (!chosen || (set->name && !chosen->name))
            chosen = set;
    }
    if (!chosen)
        return false;
    *first = chosen->first;
    *second = chosen->second;
    return chosen->name;
}

bcat_status bcat__check_choices(const bcat__choices *choices, bcat_error *err)
{
    const bool *used = choices->used;
    for (const bcat__setting *set = choices->options->priors; set; set = set->next, used++)
        if (set->name && !*used)
            return bcat__fail(err, BCAT_ERR_ARGUMENT,
                              "the model has no variable \"%s\" that takes this kind of prior",
                              set->name);
    return BCAT_OK;
}
