#include "spec/variables.h"

#include "core/error.h"
#include "core/special.h"
#include "core/text.h"

#include <zlib.h>

typedef struct naming {
    bcat__spec *spec;
    const char *prefix;
    size_t offset;       /* Of the predictor's first slot. */
    const char **labels; /* Of a basis's parameters. */
} naming;

const char *bcat__cause_prefix(const bcat__spec *spec, size_t cause, bcat__arena *arena)
{
    const char *prefix =
        cause ? bcat__arena_format(arena, "%s:", spec->schema->cause_names[cause]) : nullptr;
    return prefix ? prefix : "";
}

/* The fewest digits, from 9, that tell every edge from the one before. */
static int digits_for(const bcat__spec *spec)
{
    const bcat__pieces *pieces = &spec->family.pieces;
    int digits = 9;
    for (size_t edge = 2; edge < pieces->count && digits < 17;) {
        char texts[2][32];
        for (size_t i = 0; i < 2; i++)
            bcat__format(texts[i], sizeof texts[i], "%.*g", digits,
                         bcat__user_time(&spec->clock, pieces->edges[edge - i]));
        if (strcmp(texts[0], texts[1]) != 0) {
            edge++;
        } else {
            digits++;
            edge = 2;
        }
    }
    return digits;
}

static const char **label_parameters(bcat__spec *spec)
{
    const bcat__family *family = &spec->family;
    const char **labels = bcat__take(&spec->arena, family->parameters, sizeof *labels);
    int digits = digits_for(spec);
    for (size_t k = 0;
         labels && family->baseline->order && family->parameters > 1 && k < family->parameters;
         k++) {
        if (family->baseline->order > 1) {
            labels[k] = bcat__arena_format(&spec->arena, "%zu", k + 1);
            continue;
        }
        double from = bcat__user_time(&spec->clock, family->pieces.edges[k]);
        double to = bcat__user_time(&spec->clock, family->pieces.edges[k + 1]);
        labels[k] = isfinite(to)
                        ? bcat__arena_format(&spec->arena, "%.*g..%.*g", digits, from, digits, to)
                        : bcat__arena_format(&spec->arena, "%.*g..", digits, from);
    }
    return labels;
}

/* Names it stem[index@label], of which either may be NULL. */
static bcat__variable *add(const naming *n, size_t slot, bcat__link link, const char *stem,
                           const char *index, const char *label)
{
    bcat__spec *spec = n->spec;
    bcat__variable *variable = &spec->variables[spec->variable_count++];
    bool indexed = index || label;
    *variable = (bcat__variable){bcat__arena_format(&spec->arena, "%s%s%s%s%s%s%s", n->prefix, stem,
                                                    indexed ? "[" : "", index ? index : "",
                                                    index && label ? "@" : "", label ? label : "",
                                                    indexed ? "]" : ""),
                                 n->offset + slot, link, false};
    return variable;
}

static bcat__prior_block *add_block(const naming *n, size_t prior, size_t first, size_t count)
{
    bcat__prior_block *block = &n->spec->blocks[n->spec->block_count++];
    *block = (bcat__prior_block){count > 1 ? BCAT_BLOCK_WALK : BCAT_BLOCK_SINGLE, n->offset + prior,
                                 n->offset + first, count, 0};
    return block;
}

static void add_single(const naming *n, size_t slot, bcat__link link, const char *stem,
                       const char *index)
{
    add(n, slot, link, stem, index, nullptr);
    add_block(n, slot, slot, 1);
}

static const char *level_name(const naming *n, size_t input, size_t level)
{
    if (input == BCAT_NO_INDEX)
        return nullptr;
    const bcat__input *described = &n->spec->schema->inputs[input];
    return bcat__arena_format(&n->spec->arena, "%s=%s", described->column, described->names[level]);
}

static void add_group(const naming *n, size_t group)
{
    const bcat__baseline *baseline = n->spec->family.baseline;
    const char *name = n->spec->schema->grouping.names[group];
    size_t slot = group * n->spec->family.parameters;
    if (baseline->shape) {
        add_single(n, slot + BCAT_SHAPE, BCAT_LINK_LOG, baseline->shape, name);
        add_single(n, slot, BCAT_LINK_SECOND_SHAPE, "b", name);
    } else if (baseline->ratio == BCAT_ODDS_RATIO) {
        add_single(n, slot, BCAT_LINK_LOGIT, "p", name);
    } else {
        add_single(n, slot, BCAT_LINK_LOG, "lambda", name);
    }
}

static void add_stratum(const naming *n, size_t stratum)
{
    const bcat__family *family = &n->spec->family;
    const bcat__baseline *baseline = family->baseline;
    const char *name = level_name(n, n->spec->strata_input, stratum);
    size_t slot = stratum * family->parameters;
    if (baseline->shape) {
        add_single(n, slot, BCAT_LINK_NONE, baseline->ratio == BCAT_TIME_RATIO ? "mu" : "alpha",
                   name);
        add_single(n, slot + BCAT_SHAPE,
                   baseline->shape_is_rate ? BCAT_LINK_PER_STEP : BCAT_LINK_LOG, baseline->shape,
                   name);
        return;
    }
    for (size_t k = 0; k < family->parameters; k++)
        add(n, slot + k, BCAT_LINK_NONE, "alpha", name, n->labels[k]);
    add_block(n, slot, slot, family->parameters);
}

static void add_penalised(const naming *n, size_t index)
{
    const bcat__input *input = &n->spec->schema->inputs[index];
    const bcat__effect *effect = &n->spec->effects[index];
    bool pooled = input->kind == BCAT_INPUT_POOLED;
    size_t count = pooled ? input->levels : effect->smooth.functions;
    if (count == 0)
        return;
    add(n, effect->tau, BCAT_LINK_POSITIVE, "tau", input->column, nullptr);
    for (size_t i = 0; i < count; i++)
        add(n, effect->tau + 1 + i, BCAT_LINK_NONE, pooled ? "u" : "s",
            pooled ? level_name(n, index, i)
                   : bcat__arena_format(&n->spec->arena, "%s#%zu", input->column, i + 1),
            nullptr);
    bcat__prior_block *block = add_block(n, effect->tau, effect->tau + 1, count);
    block->kind = BCAT_BLOCK_PENALISED;
    block->input = index;
}

static void add_cause(const naming *n)
{
    const bcat__spec *spec = n->spec;
    const char *stem = spec->family.baseline->ratio == BCAT_TIME_RATIO ? "gamma" : "beta";
    for (size_t stratum = 0; stratum < spec->strata; stratum++)
        (spec->per_group ? add_group : add_stratum)(n, stratum);
    for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++) {
        size_t count = term->changing ? spec->family.parameters : 0;
        add(n, term->slot, BCAT_LINK_NONE, stem, term->name, nullptr)->derived = term->changing;
        for (size_t k = 0; k < count; k++)
            add(n, term->slot + 1 + k, BCAT_LINK_NONE, stem, term->name, n->labels[k]);
        add_block(n, term->slot, term->slot + term->changing, bcat__max(count, 1));
    }
    for (size_t input = 0; input < spec->schema->input_count; input++)
        add_penalised(n, input);
}

static void add_cure(const naming *n)
{
    const bcat__spec *spec = n->spec;
    for (size_t stratum = 0; stratum < spec->strata; stratum++) {
        const char *name = level_name(n, spec->strata_input, stratum);
        size_t slot = stratum * spec->family.parameters;
        add(n, slot, BCAT_LINK_LOGIT, "cure", name, nullptr)->derived = true;
        add_single(n, slot, BCAT_LINK_NONE, "cure_logit", name);
    }
    for (const bcat__term *term = spec->terms; term < spec->terms + spec->fixed_terms; term++)
        if (term->cures)
            add_single(n, term->slot, BCAT_LINK_NONE, "kappa", term->name);
}

bcat_status bcat__list_variables(bcat__spec *spec, bcat_error *err)
{
    size_t most = spec->predictors * spec->slots + spec->strata;
    spec->variables = bcat__take(&spec->arena, most, sizeof *spec->variables);
    spec->blocks = bcat__take(&spec->arena, most, sizeof *spec->blocks);
    const char **labels = label_parameters(spec);
    for (size_t predictor = 0; labels && predictor < spec->predictors && !spec->arena.failed;
         predictor++) {
        bool cure = bcat__is_cure(spec, predictor);
        const naming n = {spec, bcat__cause_prefix(spec, cure ? 0 : predictor, &spec->arena),
                          predictor * spec->stride, labels};
        (cure ? add_cure : add_cause)(&n);
    }
    return spec->arena.failed ? bcat__out_of_memory(err) : BCAT_OK;
}

static bool has_stem(const char *name, const char *stem)
{
    return stem && strcspn(name, "[") == strlen(stem) && strncmp(name, stem, strlen(stem)) == 0;
}

bool bcat__binds_other_variables(const bcat__spec *spec, const char *name)
{
    static const char *const stems[] = {"alpha", "beta", "gamma", "tau", "cure_logit", "kappa"};
    bool binds = false;
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        binds |= has_stem(name, stems[i]);
    for (const bcat__baseline *const *known = spec->kernels->baselines; *known; known++)
        binds |= (*known)->ratio == spec->family.baseline->ratio && has_stem(name, (*known)->shape);
    return binds && !spec->per_group;
}

static uLong digest_text(uLong digest, const char *text)
{
    return crc32_z(digest, (const Bytef *)text, strlen(text) + 1);
}

/* Rounded, since a model that is built again elsewhere may differ in the last bits. */
static uLong digest_numbers(uLong digest, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++)
        digest = crc32_z(digest, (const Bytef *)&(float){(float)values[i]}, sizeof(float));
    return digest;
}

uint32_t bcat__meaning_of(const bcat__spec *spec)
{
    const bcat__family *family = &spec->family;
    const double clock[] = {spec->clock.step, spec->clock.from_zero,
                            family->cure ? family->onset : 0};
    uLong digest =
        digest_text(digest_text(0, spec->schema->cause_names[0]), family->baseline->name);
    digest = digest_numbers(digest, sizeof clock / sizeof *clock, clock);
    digest = digest_numbers(digest, family->pieces.count, family->pieces.edges);
    for (size_t i = 0; i < spec->schema->input_count; i++) {
        const bcat__pieces *knots = &spec->effects[i].smooth.knots;
        digest = digest_numbers(digest, knots->count, knots->edges);
    }
    return (uint32_t)digest | 1;
}

bcat_status bcat__check_range(const bcat__spec *spec, size_t variable, size_t count,
                              const double *values, bcat_error *err)
{
    bcat__link link = spec->variables[variable].link;
    double low = link == BCAT_LINK_NONE || link == BCAT_LINK_PER_STEP ? -INFINITY : 0;
    double high = link == BCAT_LINK_LOGIT ? 1 : INFINITY;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]) || values[i] < low || values[i] > high)
            return bcat__fail(err, BCAT_ERR_DATA, "%s is %g, outside its range of %g to %g",
                              spec->variables[variable].name, values[i], low, high);
    return BCAT_OK;
}

double bcat__coefficient_of(const bcat__spec *spec, size_t variable, double value, double before)
{
    switch (spec->variables[variable].link) {
    case BCAT_LINK_LOG:
        return log(value);
    case BCAT_LINK_LOGIT:
        return bcat__logit(value);
    case BCAT_LINK_PER_STEP:
        return value * bcat__clock_unit(&spec->clock);
    case BCAT_LINK_SECOND_SHAPE:
        return log(before) - log(value);
    default:
        return value;
    }
}

void bcat__to_coefficients(const bcat__spec *spec, const double *values, double *coefficients)
{
    memset(coefficients, 0, bcat__coefficient_count(spec) * sizeof *coefficients);
    for (size_t i = 0; i < spec->variable_count; i++)
        if (!spec->variables[i].derived)
            coefficients[spec->variables[i].slot] =
                bcat__coefficient_of(spec, i, values[i], i ? values[i - 1] : 0);
}

void bcat__to_variables(const bcat__spec *spec, const double *standard, const double *coefficients,
                        size_t count, double *values)
{
    for (size_t i = 0; i < count; i++) {
        const bcat__variable *variable = &spec->variables[i];
        double own = coefficients[variable->slot];
        if (variable->link == BCAT_LINK_LOG)
            own = exp(own);
        else if (variable->link == BCAT_LINK_LOGIT) /* A cure's share is at mean covariates. */
            own = bcat__logistic(standard[variable->slot]);
        else if (variable->link == BCAT_LINK_PER_STEP)
            own /= bcat__clock_unit(&spec->clock);
        else if (variable->link == BCAT_LINK_SECOND_SHAPE)
            own = exp(coefficients[variable[-1].slot] - own);
        values[i] = own;
    }
}

double bcat__link_log_slope(const bcat__spec *spec, size_t variable, double value)
{
    bcat__link link = spec->variables[variable].link;
    if (link == BCAT_LINK_NONE || link == BCAT_LINK_POSITIVE)
        return 0;
    if (link == BCAT_LINK_PER_STEP)
        return -log(bcat__clock_unit(&spec->clock));
    return log(value) + (link == BCAT_LINK_LOGIT ? log1p(-value) : 0);
}
