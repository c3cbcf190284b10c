/* When writing, every function here gets copies of the structs, since it assigns to them. */
#include "archive/format.h"

#include "baselines/family.h"
#include "core/error.h"
#include "draws/draws.h"
#include "spec/layout.h"
#include "spec/variables.h"

static const char *const KINDS[] = {"number", "smooth", "category", "pooled", "strata", nullptr};
static const char *const CODINGS[] = {"geometric",         "poisson",  "imputation",
                                      "imputation-pinned", "observed", "beta-geometric",
                                      "default",           nullptr};
static const char *const DISTRIBUTIONS[] = {"none", "normal", "student", "beta", "gamma", nullptr};
static const char *const STATISTICS[] = {"log_density", "acceptance", "step_size", "depth",
                                         "leapfrogs",   "divergent",  "energy"};

enum { SAVED_STATISTICS = sizeof STATISTICS / sizeof *STATISTICS };

static bool all_finite(size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

static double *code_finite(bcat__codec *c, const char *key, size_t count, const double *present)
{
    bcat__codec_check(c, bcat__codec_length(c, key, count) == count, key);
    double *values = bcat__codec_room(c, present, count, sizeof *values);
    bcat__codec_array(c, key, count, values);
    return bcat__codec_ok(c) && bcat__codec_check(c, all_finite(count, values), key) ? values
                                                                                     : nullptr;
}

static const char **code_names(bcat__codec *c, const char *key, size_t *count, const char **present)
{
    bcat__codec_list(c, key, count);
    const char **names = bcat__codec_room(c, present, *count, sizeof *names);
    for (size_t i = 0; names && i < *count; i++)
        bcat__codec_text(c, nullptr, &names[i], true);
    return names;
}

static void code_input(bcat__codec *c, const char *key, bcat__input *input)
{
    bool dates = input->type == BCAT_COLUMN_DATE;
    bcat__codec_map(c, key, 7);
    bcat__codec_text(c, "column", &input->column, !key);
    input->kind = (bcat__input_kind)bcat__codec_choice(c, "kind", input->kind, KINDS);
    bcat__codec_flag(c, "dates", &dates);
    input->type = dates ? BCAT_COLUMN_DATE : BCAT_COLUMN_NUMBER;
    input->names = code_names(c, "levels", &input->levels, input->names);
    bcat__codec_whole(c, "reference", &input->reference, bcat__max(input->levels, 1) - 1);
    bcat__codec_flag(c, "last_is_the_rest", &input->lumps);
    bcat__codec_flag(c, "first_is_missing", &input->keeps_missing);
    bcat__codec_check(c,
                      (input->levels > 0) == (input->kind >= BCAT_INPUT_CATEGORY) &&
                          input->levels >= (size_t)input->lumps + input->keeps_missing,
                      "levels");
}

static void code_schema(bcat__codec *c, bcat__schema *schema)
{
    bcat__codec_map(c, "schema", 9);
    bcat__codec_text(c, "time", &schema->time_column, true);
    bcat__codec_text(c, "event", &schema->event_column, false);
    bcat__codec_text(c, "event_value", &schema->event_value, false);
    bcat__codec_flag(c, "dated", &schema->dated);
    schema->cause_names = code_names(c, "causes", &schema->causes, schema->cause_names);
    bcat__codec_check(c, schema->causes > 0 && schema->causes <= BCAT_MAX_CAUSES, "causes");
    code_input(c, "group", &schema->grouping);
    bcat__codec_flag(c, "regression", &schema->regression);
    bcat__codec_list(c, "inputs", &schema->input_count);
    schema->inputs =
        bcat__codec_room(c, schema->inputs, schema->input_count, sizeof *schema->inputs);
    for (size_t i = 0; bcat__codec_ok(c) && i < schema->input_count; i++) {
        bcat__input input = schema->inputs[i];
        code_input(c, nullptr, c->reading ? &schema->inputs[i] : &input);
    }
    bcat__codec_list(c, "interactions", &schema->interaction_count);
    schema->interactions = bcat__codec_room(c, schema->interactions, schema->interaction_count,
                                            sizeof *schema->interactions);
    for (size_t i = 0; bcat__codec_ok(c) && i < schema->interaction_count; i++) {
        size_t two = 2, *pair = schema->interactions[i];
        bcat__codec_list(c, nullptr, &two);
        for (size_t side = 0; side < 2; side++)
            bcat__codec_whole(c, nullptr, &pair[side], SIZE_MAX);
        bcat__codec_check(
            c, two == 2 && pair[0] != pair[1] && bcat__max(pair[0], pair[1]) < schema->input_count,
            "interactions");
    }
    if (!bcat__codec_check(c, schema->grouping.levels > 0, "group") || schema->regression)
        return;
    const bcat__input *only = schema->input_count ? schema->inputs : &schema->grouping;
    bcat__codec_check(c,
                      schema->input_count == (schema->grouping.column != nullptr) &&
                          only->kind == BCAT_INPUT_CATEGORY &&
                          schema->grouping.levels == (schema->input_count ? only->levels : 1),
                      "group");
}

/* The finite edges, of which the first `equal` + 1 may be the same. */
static void code_edges(bcat__codec *c, const char *key, bcat__pieces *pieces, size_t equal)
{
    pieces->count = bcat__codec_length(c, key, pieces->count);
    bcat__codec_check(c, pieces->count > equal && pieces->count <= BCAT_MAX_PIECES, key);
    double *edges = pieces->edges =
        bcat__codec_room(c, pieces->edges, pieces->count + 1, sizeof *edges);
    bcat__codec_array(c, key, pieces->count, edges);
    if (!c->reading || !bcat__codec_ok(c))
        return;
    edges[pieces->count] = INFINITY;
    for (size_t i = 0; i < pieces->count; i++)
        bcat__codec_check(c,
                          isfinite(edges[i]) &&
                              (i < equal ? edges[i] == edges[i + 1] : edges[i] < edges[i + 1]),
                          key);
}

static void code_time(bcat__codec *c, bcat__spec *spec)
{
    bcat__clock *clock = &spec->clock;
    bcat__family *family = &spec->family;
    const char *name = c->reading ? nullptr : family->baseline->name;
    bcat__codec_text(c, "baseline", &name, true);
    bcat__codec_number(c, "step", &clock->step);
    bcat__codec_number(c, "slack", &clock->slack);
    bcat__codec_flag(c, "from_zero", &clock->from_zero);
    bcat__codec_number(c, "instant", &clock->instant);
    bcat__codec_number(c, "onset", &family->onset);
    bcat__codec_number(c, "typical_time", &spec->typical_time);
    bcat__codec_number(c, "follow_up", &spec->new_follow_up);
    code_edges(c, "edges", &family->pieces, 0);
    if (!c->reading || !bcat__codec_ok(c))
        return;
    const bcat__baseline *baseline = family->baseline = bcat__baseline_named(name);
    const double *edges = family->pieces.edges, last = edges[family->pieces.count - 1];
    family->daily = clock->step > 0;
    if (!bcat__codec_check(c, baseline && (family->daily || baseline->ratio != BCAT_ODDS_RATIO),
                           "baseline"))
        return;
    const double times[] = {clock->step,   clock->slack,       clock->instant,
                            family->onset, spec->typical_time, last};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        bcat__codec_check(c, times[i] >= 0 && times[i] <= 0x1p64, "the times");
    bcat__codec_check(c, spec->typical_time > 1e-290 && (family->daily || !clock->from_zero),
                      "the times");
    for (size_t i = 0; i < family->pieces.count && family->daily; i++)
        bcat__codec_check(c, edges[i] == floor(edges[i]) && family->onset == floor(family->onset),
                          "edges");
    bool has_pieces = baseline->order && !baseline->one_piece,
         spline = baseline->order == BCAT_CUBIC;
    bcat__codec_check(c,
                      edges[0] == (spline ? family->onset : 0) &&
                          (family->pieces.count > 1 ? has_pieces : !spline),
                      "edges");
    if (bcat__codec_ok(c))
        bcat__family_init(family, &spec->arena, &c->error);
}

static void code_effect(bcat__codec *c, const bcat__spec *spec, const bcat__input *input,
                        bcat__effect *effect)
{
    bcat__smooth *smooth = &effect->smooth;
    bool is_smooth = input->kind == BCAT_INPUT_SMOOTH;
    bcat__codec_map(c, nullptr, is_smooth ? 6 : 4);
    bcat__codec_flag(c, "changing", &effect->changing);
    bcat__codec_flag(c, "cures", &effect->cures);
    effect->centres = code_finite(c, "centres", bcat__max(input->levels, 1), effect->centres);
    bcat__codec_number(c, "scale", &effect->scale);
    bcat__codec_check(c,
                      !effect->changing ||
                          (input->kind <= BCAT_INPUT_CATEGORY && spec->family.baseline->order &&
                           spec->family.parameters > 1),
                      "changing");
    if (!is_smooth)
        return;
    code_edges(c, "knots", &smooth->knots, 1);
    size_t cells = bcat__max(smooth->knots.count, 1) * BCAT_CUBIC;
    smooth->functions = bcat__codec_length(c, "polynomials", smooth->functions * cells) / cells;
    smooth->polynomials =
        code_finite(c, "polynomials", smooth->functions * cells, smooth->polynomials);
}

static void code_model(bcat__codec *c, bcat__spec *spec)
{
    const bcat__schema *schema = spec->schema;
    size_t inputs = schema->input_count;
    bcat__codec_map(c, "model", 17);
    spec->coding = (bcat_coding)bcat__codec_choice(c, "coding", spec->coding, CODINGS);
    code_time(c, spec);
    bcat__codec_flag(c, "cure", &spec->family.cure);
    bcat__codec_flag(c, "per_group", &spec->per_group);
    bcat__codec_flag(c, "recurs", &spec->recurs);
    bcat__codec_check(c,
                      !spec->per_group || (!schema->regression && !spec->family.cure &&
                                           spec->family.pieces.count == 1),
                      "per_group");
    bcat__codec_list(c, "effects", &inputs);
    for (size_t i = 0; bcat__codec_check(c, inputs == schema->input_count, "effects") && i < inputs;
         i++) {
        bcat__effect effect = spec->effects[i];
        code_effect(c, spec, &schema->inputs[i], c->reading ? &spec->effects[i] : &effect);
    }
    if (c->reading && bcat__codec_ok(c))
        bcat__lay_out(spec, &c->error);
    spec->weights = code_finite(c, "weights", spec->family.parameters, spec->weights);
    spec->pivot_hazards = code_finite(c, "pivot_hazards", schema->causes, spec->pivot_hazards);
    spec->tail_events = code_finite(c, "tail_events", spec->tails, spec->tail_events);
    for (size_t cause = 0; bcat__codec_ok(c) && cause < schema->causes; cause++)
        bcat__codec_check(c, spec->pivot_hazards[cause] > 0 && spec->pivot_hazards[cause] <= 1,
                          "pivot_hazards");
}

static void code_approximation(bcat__codec *c, bcat__approximation *a)
{
    bcat__codec_map(c, "approximation", 6);
    bcat__codec_number(c, "rows", &a->rows);
    bcat__codec_number(c, "sampled_rows", &a->sampled);
    bcat__codec_number(c, "error_sd", &a->error);
    bcat__codec_number(c, "largest_error", &a->largest_error);
    bcat__codec_number(c, "draws_checked", &a->checked);
    bcat__codec_number(c, "samples_tried", &a->attempts);
}

static void code_variable(bcat__codec *c, const bcat__spec *spec, size_t index, size_t draws,
                          double *values)
{
    const bcat__variable *variable = &spec->variables[index];
    const char *name = variable->name;
    bcat__prior *kept = &spec->priors[variable->slot], prior = *kept;
    bcat__codec_map(c, nullptr, 6);
    bcat__codec_text(c, "name", &name, true);
    bcat__codec_check(c, name && strcmp(name, variable->name) == 0, "variables");
    prior.distribution =
        (bcat__distribution)bcat__codec_choice(c, "prior", prior.distribution, DISTRIBUTIONS);
    bcat__codec_number(c, "first", &prior.first);
    bcat__codec_number(c, "second", &prior.second);
    bcat__codec_number(c, "centre", &prior.centre);
    bcat__codec_array(c, "draws", draws, values);
    if (c->reading) {
        *kept = bcat__prior_of(prior.distribution, prior.first, prior.second);
        kept->centre = prior.centre;
    }
}

static void code_sampling(bcat__codec *c, bcat__sampling *sampling)
{
    size_t gradients = sampling->warmup_gradients;
    bcat__codec_map(c, nullptr, 3 + SAVED_STATISTICS);
    bcat__codec_whole(c, "max_depth", &sampling->max_depth, 64);
    bcat__codec_whole(c, "warmup", &sampling->warmup, INT32_MAX);
    bcat__codec_whole(c, "warmup_gradients", &gradients, SIZE_MAX);
    sampling->warmup_gradients = gradients;
}

void bcat__write_fit(bcat__codec *c, const bcat_fit *fit)
{
    bcat__schema schema;
    bcat__spec spec;
    bcat__approximation approximation = fit->approximation;
    bcat__copy_members(&schema, fit->spec->schema, bcat__schema, time_column);
    bcat__copy_members(&spec, fit->spec, bcat__spec, isa);
    code_schema(c, &schema);
    code_model(c, &spec);
    code_approximation(c, &approximation);
    size_t chains = bcat_draws_chains(fit->draws), length = bcat_draws_length(fit->draws);
    size_t records = bcat_draws_statistic(fit->draws, BCAT_STAT_DIVERGENT) != nullptr;
    bcat__codec_map(c, "posterior", 3);
    bcat__codec_whole(c, "chains", &chains, SIZE_MAX);
    bcat__codec_whole(c, "length", &length, SIZE_MAX);
    bcat__codec_list(c, "variables", &spec.variable_count);
    for (size_t i = 0; i < spec.variable_count; i++)
        code_variable(c, &spec, i, chains * length, (double *)fit->posterior.variables[i]);
    bcat__codec_list(c, "sampler", &records);
    if (!records)
        return;
    bcat__sampling sampling = *bcat__draws_sampling(fit->draws);
    code_sampling(c, &sampling);
    for (size_t i = 0; i < SAVED_STATISTICS; i++)
        bcat__codec_array(c, STATISTICS[i], chains * length,
                          (double *)bcat_draws_statistic(fit->draws, (bcat_statistic)i));
}

static void read_draws(bcat__codec *c, const bcat__spec *spec, bcat_draws **draws)
{
    size_t chains = 0, length = 0, count = 0, records = 0, most = c->size / sizeof(double);
    bcat__codec_map(c, "posterior", 3);
    bcat__codec_whole(c, "chains", &chains, most);
    bcat__codec_whole(c, "length", &length, most / bcat__max(chains, 1));
    bcat__codec_list(c, "variables", &count);
    size_t total = chains * length;
    bcat__codec_check(c, total > 0 && count == spec->variable_count && count <= most / total,
                      "variables");
    const char **names = bcat__codec_room(c, nullptr, count, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = spec->variables[i].name;
    if (!names || bcat__draws_blank(chains, length, count, names, draws, &c->error) != BCAT_OK)
        return;
    for (size_t i = 0; i < count; i++)
        code_variable(c, spec, i, total, bcat__draws_variable(*draws, i));
    bcat__codec_list(c, "sampler", &records);
    bcat__sampling sampling = {.metric = "not saved"};
    if (bcat__codec_check(c, records <= 1, "sampler") && records)
        code_sampling(c, &sampling);
    for (size_t i = 0; i < SAVED_STATISTICS && records; i++)
        bcat__codec_array(c, STATISTICS[i], total,
                          bcat__draws_statistic(*draws, (bcat_statistic)i));
    bcat__draws_set_sampling(*draws, records ? &sampling : nullptr);
    bcat__draws_set_meaning(*draws, bcat__meaning_of(spec));
}

void bcat__read_fit(bcat__codec *c, size_t budget, bcat_fit **out)
{
    bcat__schema *schema = bcat__schema_new();
    bcat__spec *spec = nullptr;
    bcat_draws *draws = nullptr;
    bcat__approximation approximation = {};
    if (!schema) {
        (void)bcat__out_of_memory(&c->error);
        return;
    }
    c->arena = &schema->arena;
    c->arena->budget = budget;
    code_schema(c, schema);
    if (bcat__codec_ok(c) && bcat__spec_new(schema, &spec, &c->error) == BCAT_OK) {
        c->arena = &spec->arena;
        c->arena->budget = budget;
        code_model(c, spec);
        code_approximation(c, &approximation);
        read_draws(c, spec, &draws);
    }
    if (c->error.status == BCAT_ERR_MEMORY && c->arena->budget == 1)
        bcat__describe(&c->error, BCAT_ERR_LIMIT, "it describes far more than it holds");
    if (bcat__codec_ok(c) && bcat__fit_new(spec, nullptr, draws, out, &c->error) == BCAT_OK)
        (*out)->approximation = approximation;
    bcat_draws_free(draws);
    bcat__spec_release(spec);
    bcat__schema_release(schema);
}
