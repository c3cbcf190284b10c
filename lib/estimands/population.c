#include "estimands/population.h"

#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "estimands/paths.h"
#include "predict/curves.h"

enum {
    MOST_CASES = 2048, /* In one mixture. A larger one is sampled. */
    FEWEST_CASES = 64,
    CASE_BUDGET = 8192, /* Shared by the cohorts and stages. */
    MOST_CONTRASTED_NUMBERS = 64
};

/* Curves that cost more than this get a quarter of the cases. */
#define DEAR_CURVES 60

constexpr double WHOLE = 1;

typedef struct assembly {
    const bcat_fit *fit;
    const bcat_dataset *data; /* NULL unless the question is about its rows. */
    const bcat__selection *selection;
    bcat__population *population;
    bcat__paths paths;
    bcat__mixer mixer;
    bcat__risk_set *sets; /* [cohort][stage] */
} assembly;

bcat_status bcat__select_contrast(const bcat_fit *fit, size_t input, bcat__arena *arena,
                                  bcat__selection *selection, bcat_error *err)
{
    const bcat__input *described = &fit->spec->schema->inputs[input];
    bcat__kinds kinds = {.count = described->levels};
    const double *values = nullptr;
    if (described->levels == 0) {
        BCAT_TRY(bcat__require_rows(fit, "a contrast of a number", err));
        values = fit->model->data->values[input];
        BCAT_TRY(bcat__distinct(fit->model->data->rows, 1, &(bcat__key){.numbers = values}, arena,
                                &kinds, err));
        if (kinds.count > MOST_CONTRASTED_NUMBERS)
            return bcat__fail(err, BCAT_ERR_DATA,
                              "column \"%s\" has %zu values, and a contrast takes at most %d",
                              described->column, kinds.count, MOST_CONTRASTED_NUMBERS);
    }
    double *settings = bcat__doubles(arena, kinds.count);
    if (!settings)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < kinds.count; i++)
        settings[i] = values ? values[kinds.first_row[i]] : (double)i;
    bcat__sort(kinds.count, settings);
    selection->contrast = input;
    selection->setting_count = kinds.count;
    selection->settings = settings;
    return BCAT_OK;
}

static bcat_status reserve(assembly *a, size_t count, bcat_error *err)
{
    bcat__arena *arena = a->mixer.arena;
    size_t stages = a->population->stages = a->data ? a->paths.stages.count : 1;
    const bcat__spec *spec = a->fit->spec;
    bool dear = bcat__curves_cost(spec, 0) / (double)spec->schema->causes > DEAR_CURVES;
    size_t most =
        bcat__min(CASE_BUDGET / bcat__max(count * stages, 1), MOST_CASES) / (dear ? 4 : 1);
    a->mixer.most_cases = bcat__max(most, FEWEST_CASES);
    a->population->cohorts = bcat__take(arena, count, sizeof *a->population->cohorts);
    a->sets = bcat__take(arena, count * stages, sizeof *a->sets);
    return arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat__cohort *add_cohort(assembly *a, const char *label, size_t index)
{
    bcat__cohort *cohort = &a->population->cohorts[a->population->count++];
    *cohort =
        (bcat__cohort){.label = label,
                       .follow_up = a->data ? a->fit->spec->follow_up : a->fit->spec->new_follow_up,
                       .sets = a->sets + index * a->population->stages};
    return cohort;
}

static bcat_status by_group(assembly *a, bcat_error *err)
{
    const bcat__input *groups = &a->data->schema->grouping;
    a->mixer.groups = a->data->group;
    a->mixer.group_count = groups->levels;
    double *follow_ups = bcat__doubles(a->mixer.scratch, groups->levels);
    BCAT_TRY(reserve(a, groups->levels, err));
    BCAT_TRY(bcat__mixer_prepare(&a->mixer, err));
    BCAT_TRY(bcat__mix_paths(&a->mixer, a->data, &a->paths, a->sets, err));
    bcat__follow_up(a->data, true, follow_ups);
    for (size_t group = 0; group < groups->levels; group++) {
        if (a->sets[group * a->population->stages].cases.count == 0)
            continue;
        if (group == groups->reference)
            a->population->reference = a->population->count;
        add_cohort(a, groups->names[group], group)->follow_up = follow_ups[group];
    }
    return BCAT_OK;
}

static bcat_status by_row(assembly *a, const char *const *labels, const char *const *faults,
                          bcat_error *err)
{
    BCAT_TRY(reserve(a, a->mixer.rows, err));
    for (size_t row = 0; row < a->mixer.rows; row++) {
        a->sets[row] = (bcat__risk_set){0, {row, 1, a->mixer.values}, &WHOLE};
        add_cohort(a, labels[row], row)->fault = faults ? faults[row] : nullptr;
    }
    return BCAT_OK;
}

/* Where the group is the only input, a saved fit knows each group without its rows. */
static bcat_status by_level(assembly *a, bcat_error *err)
{
    const bcat__input *groups = &a->fit->spec->schema->grouping;
    if (a->fit->spec->schema->regression)
        return bcat__require_rows(a->fit, "unless rows are set, an answer", err);
    double *levels = bcat__doubles(a->mixer.arena, groups->levels);
    a->mixer.values = bcat__take_copy(a->mixer.arena, &levels, 1, sizeof levels);
    for (size_t level = 0; levels && level < groups->levels; level++)
        levels[level] = (double)level;
    a->mixer.rows = groups->levels;
    a->population->reference = groups->reference;
    return by_row(a, groups->names, nullptr, err);
}

/* The same values, but for one input that is `setting` in every row. NULL if the arena fails. */
static const double **with_setting(const assembly *a, const double *const *values, size_t rows,
                                   double setting, bcat__arena *arena)
{
    size_t inputs = a->fit->spec->schema->input_count;
    const double **changed = bcat__take_copy(arena, values, inputs, sizeof *values);
    double *column = bcat__doubles(arena, rows);
    if (arena->failed)
        return nullptr;
    for (size_t row = 0; row < rows; row++)
        column[row] = setting;
    changed[a->selection->contrast] = column;
    return changed;
}

/* Mixes everyone, with the contrast's input at one of its values. */
static bcat_status mix_at(assembly *a, const double *const *values, size_t index, bcat_error *err)
{
    bcat__risk_set *sets = a->sets + index * a->population->stages;
    a->mixer.values =
        with_setting(a, values, a->mixer.rows, a->selection->settings[index], a->mixer.scratch);
    if (!a->mixer.values)
        return bcat__out_of_memory(err);
    if (!a->mixer.sorted)
        BCAT_TRY(bcat__mixer_prepare(&a->mixer, err));
    if (a->data)
        return bcat__mix_paths(&a->mixer, a->data, &a->paths, sets, err);
    double *usable = bcat__doubles(a->mixer.scratch, a->mixer.rows);
    for (size_t row = 0; usable && row < a->mixer.rows; row++)
        usable[row] = !a->selection->given.faults[row];
    BCAT_TRY(usable ? bcat__mix_rows(&a->mixer, usable, sets, 1, err) : bcat__out_of_memory(err));
    return sets->cases.count
               ? BCAT_OK
               : bcat__fail(err, BCAT_ERR_DATA, "no row can be used; in the first, %s",
                            a->selection->given.faults[0]);
}

static bcat_status by_setting(assembly *a, bcat_error *err)
{
    const bcat__selection *selection = a->selection;
    const bcat__input *input = &a->fit->spec->schema->inputs[selection->contrast];
    const double *const *values = a->mixer.values;
    size_t reference = a->population->reference = input->reference;
    BCAT_TRY(reserve(a, selection->setting_count, err));
    BCAT_TRY(mix_at(a, values, reference, err));
    for (size_t i = 0; i < selection->setting_count; i++) {
        double setting = selection->settings[i];
        add_cohort(a,
                   input->levels ? input->names[i]
                                 : bcat__arena_format(a->mixer.arena, "%.15g", setting),
                   i);
        if (i != reference && a->population->stages > 1) {
            BCAT_TRY(mix_at(a, values, i, err));
        } else if (i != reference) {
            const bcat__cases *everyone = &a->sets[reference].cases;
            a->sets[i] = a->sets[reference];
            a->sets[i].cases.values =
                with_setting(a, everyone->values, everyone->count, setting, a->mixer.arena);
        }
    }
    return a->mixer.arena->failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bcat_status coarsen(assembly *a, bcat__cohort *cohort, bcat_error *err)
{
    bcat__population *population = a->population;
    bcat__risk_set *sets = a->sets + (cohort->sets - a->sets);
    size_t largest = 0;
    for (size_t stage = 0; stage < population->stages; stage++)
        largest = bcat__max(largest, sets[stage].cases.count);
    if (largest > a->mixer.most_cases) {
        population->largest_finer = bcat__max(population->largest_finer, largest);
        cohort->finer = bcat__take_copy(a->mixer.arena, sets, population->stages, sizeof *sets);
    }
    for (bcat__risk_set *set = sets; set < sets + population->stages; set++) {
        BCAT_TRY(bcat__coarsen(&a->mixer, set, err));
        population->cases += set->cases.count;
        population->largest = bcat__max(population->largest, set->cases.count);
    }
    return BCAT_OK;
}

static bcat_status assemble(assembly *a, bcat__posterior *centre, bcat_error *err)
{
    const bcat__selection *selection = a->selection;
    bool contrasts = selection->contrast != BCAT_NO_INDEX;
    a->population->of_rows = selection->given.values && !contrasts;
    if (a->data || contrasts)
        BCAT_TRY(bcat__posterior_centre(&a->fit->posterior, a->mixer.scratch, centre, err));
    if (a->data) {
        a->mixer.rows = a->data->rows;
        a->mixer.values = a->data->values;
        BCAT_TRY(bcat__find_paths(a->fit->spec, a->data, a->mixer.scratch, &a->paths, err));
    }
    if (!a->mixer.values)
        BCAT_TRY(by_level(a, err));
    else if (contrasts)
        BCAT_TRY(by_setting(a, err));
    else
        BCAT_TRY(a->data ? by_group(a, err)
                         : by_row(a, selection->labels, selection->given.faults, err));
    for (size_t i = 0; i < a->population->count; i++)
        BCAT_TRY(coarsen(a, &a->population->cohorts[i], err));
    return BCAT_OK;
}

bcat_status bcat__population_new(const bcat_fit *fit, const bcat__selection *selection,
                                 bcat__arena *arena, bcat__population *population, bcat_error *err)
{
    *population = (bcat__population){.reference = BCAT_NO_INDEX};
    bcat__arena scratch = {};
    bcat__posterior centre;
    assembly a = {.fit = fit,
                  .data = selection->given.values || !fit->model ? nullptr : fit->model->data,
                  .selection = selection,
                  .population = population,
                  .mixer = {.centre = &centre,
                            .arena = arena,
                            .scratch = &scratch,
                            .rows = selection->rows,
                            .values = selection->given.values,
                            .group_count = 1}};
    bcat_status status = assemble(&a, &centre, err);
    bcat__arena_release(&scratch);
    return status;
}
