#include "models/options.h"

#include "core/error.h"
#include "core/pieces.h"
#include "core/text.h"

#include <strings.h>

const bcat_model_options bcat__default_options = {.step = NAN};

bcat_status bcat_model_options_new(bcat_model_options **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    *out = bcat__alloc(1, sizeof **out);
    if (!*out)
        return bcat__out_of_memory(err);
    **out = bcat__default_options;
    return BCAT_OK;
}

static bcat_status add_setting(bcat_model_options *options, bcat__setting **list,
                               bcat__setting setting, bcat_error *err)
{
    options->arena.failed = false;
    setting.next = *list;
    setting.name = setting.name ? bcat__arena_format(&options->arena, "%s", setting.name) : nullptr;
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
    if ((unsigned)prior > BCAT_PRIOR_CURE)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "prior is %d, which is not a bcat_prior", prior);
    bool normal = prior == BCAT_PRIOR_SHAPE || prior == BCAT_PRIOR_BASELINE ||
                  prior == BCAT_PRIOR_EFFECT || prior == BCAT_PRIOR_CURE;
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

bcat_status bcat_model_options_set_baseline(bcat_model_options *options, const char *name,
                                            bcat_error *err)
{
    BCAT_REQUIRE(options);
    BCAT_REQUIRE(name);
    char names[160] = "";
    for (size_t i = 0, used = 0; bcat_baseline_name(i); i++, used = strlen(names)) {
        if (strcasecmp(name, bcat_baseline_name(i)) == 0) {
            options->baseline = bcat_baseline_name(i);
            return BCAT_OK;
        }
        bcat__format(names + used, sizeof names - used, "%s%s", i ? ", " : "",
                     bcat_baseline_name(i));
    }
    return bcat__fail(err, BCAT_ERR_ARGUMENT, "there is no baseline \"%.40s\"; there are %s", name,
                      names);
}

bcat_status bcat_model_options_set_step(bcat_model_options *options, double step, bcat_error *err)
{
    BCAT_REQUIRE(options);
    if (!(step >= 0 && isfinite(step)))
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "step is %g; it must be finite and not negative",
                          step);
    options->step = step;
    return BCAT_OK;
}

bcat_status bcat_model_options_set_cure(bcat_model_options *options, bool cure, bcat_error *err)
{
    BCAT_REQUIRE(options);
    options->cure = cure;
    options->curing = nullptr;
    return BCAT_OK;
}

bcat_status bcat_model_options_add_cure_input(bcat_model_options *options, const char *column,
                                              bcat_error *err)
{
    BCAT_REQUIRE(options);
    BCAT_TRY(add_setting(options, &options->curing, (bcat__setting){.name = column}, err));
    options->cure = true;
    return BCAT_OK;
}

bcat_status bcat_model_options_set_length(bcat_model_options *options, size_t draws,
                                          bcat_error *err)
{
    BCAT_REQUIRE(options);
    if (draws == 0)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "draws is 0; it must be at least 1");
    options->length = draws;
    return BCAT_OK;
}

bcat_status bcat_model_options_set_exact(bcat_model_options *options, bool exact, bcat_error *err)
{
    BCAT_REQUIRE(options);
    options->exact = exact;
    return BCAT_OK;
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
    const bcat__setting *chosen = nullptr;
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
