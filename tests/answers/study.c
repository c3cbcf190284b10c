#include "answers/study.h"

#include <stdarg.h>

/* Neither the causes nor the doses of the first subjects are in sorted order. */
const char *const outcome_names[] = {"Censored", "Return", "Transfer", "Death"};
const char *const ward_names[] = {"East", "North", "West"};
const char *const sex_names[] = {"F", "M"};
const char *const site_names[] = {"A", "B", "C", "D", "E", "G", "H", "I", "J", "K", "L", "P"};
const double doses[] = {-0.5, 2, 10.25};

const design designs[] = {
    {BCAT_CODING_GEOMETRIC, 0},
    {BCAT_CODING_GEOMETRIC, COUNTS | LATE_ENTRY | COMPETING},
    {BCAT_CODING_POISSON, COUNTS | LATE_ENTRY | COMPETING},
    {BCAT_CODING_IMPUTATION, COUNTS | LATE_ENTRY},
    {BCAT_CODING_IMPUTATION_PINNED, 0},
    {BCAT_CODING_OBSERVED, COUNTS},
    {BCAT_CODING_BETA_GEOMETRIC, COUNTS | LATE_ENTRY},
    {BCAT_CODING_BETA_GEOMETRIC, START_STOP | LATE_ENTRY},
    {BCAT_CODING_GEOMETRIC, BREAKS | COUNTS | COMPETING},
    {BCAT_CODING_POISSON, BREAKS | START_STOP},
    {BCAT_CODING_GEOMETRIC, DOSE_AND_SEX | COUNTS},
    {BCAT_CODING_POISSON, DOSE_AND_SEX | FEMALE_REFERENCE | COUNTS | COMPETING},
    {BCAT_CODING_GEOMETRIC, BREAKS | DOSE_AND_SEX | START_STOP | COMPETING},
    {BCAT_CODING_POISSON, BREAKS | DOSE_AND_SEX | INTERACTIONS | START_STOP | LATE_ENTRY},
    {BCAT_CODING_GEOMETRIC, BREAKS | DOSE_AND_SEX | INTERACTIONS | CHANGING_DOSE | COUNTS},
    {BCAT_CODING_POISSON, BREAKS | DOSE_AND_SEX | CHANGING_DOSE | AGE | COMPETING},
    {BCAT_CODING_GEOMETRIC, BREAKS | AGE | POOLED_SITES | LATE_ENTRY | COMPETING},
    {BCAT_CODING_POISSON, BREAKS | AGE | FIXED_SITES | COUNTS | LATE_ENTRY},
    {BCAT_CODING_GEOMETRIC, BREAKS | FIXED_SITES | COUNTS | LATE_ENTRY},
    {BCAT_CODING_POISSON, BREAKS | POOLED_SITES | COUNTS | COMPETING},
};

size_t index_of(const char *name, size_t count, const char *const *names)
{
    for (size_t i = 0; name && i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    ck_abort_msg("%s was not expected", name ? name : "a missing name");
    return 0;
}

/* Multiples of the root of a prime spread evenly over [0, 1), unrelated to those of another. */
static double spread(size_t i, double prime)
{
    return fmod((double)(i + 1) * sqrt(prime), 1);
}

/* North has the most subjects, but West has the most once counts apply. Times and entries often
 * fall on a break. */
static subject make_subject(const study *s, size_t i)
{
    static const size_t wards[] = {1, 0, 1, 2, 1, 0};
    double step = s->daily ? 1 : 0.25;
    subject who = {.time = step * ceil(spread(i, 2) * LAST_TIME / step),
                   .count = 1,
                   .outcome = i % 5 == 1 ? 0 : 1 + (size_t)(spread(i, 3) * s->causes),
                   .ward = wards[i % COUNT(wards)],
                   .sex = spread(i, 5) < 0.6,
                   .site = i / 2 % SITES,
                   .dose = doses[(size_t)(spread(i, 7) * DOSES)],
                   .age = 1 + 14 * spread(i, 11)};
    if (i % 7 == 4 && s->pieces > 1)
        who.time = s->edges[1 + i % 3];
    if (has(s, LATE_ENTRY) && i >= COUNT(wards) && spread(i, 13) < 0.6)
        who.entry = step * floor(spread(i, 17) * who.time / step);
    if (who.entry > 0 && i % 4 == 0 && who.time > 7)
        who.entry = 7;
    if (has(s, COUNTS))
        who.count = (who.ward == 2 ? 8 : 1) + floor(4 * spread(i, 19));
    return who;
}

/* A variable is known by the name that the manual gives it, and lives in the first draw. */
typedef struct variable {
    char name[64];
    double *value;
    size_t copies; /* Over the pieces, for an effect that does not change. */
    double centre, swing;
} variable;

typedef struct variables {
    size_t count;
    variable list[160];
    char prefix[16];
} variables;

static variable *add(variables *v, double *value, double centre, double swing, const char *format,
                     ...)
{
    ck_assert_uint_lt(v->count, COUNT(v->list));
    variable *added = &v->list[v->count++];
    *added = (variable){.value = value, .copies = 1, .centre = centre, .swing = swing};
    int start = snprintf(added->name, sizeof added->name, "%s", v->prefix);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added->name + start, sizeof added->name - start, format, arguments);
    va_end(arguments);
    return added;
}

static void add_pieces(variables *v, const study *s, double *values, double centre, double swing,
                       const char *opening)
{
    for (size_t k = 0; k < s->pieces; k++)
        add(v, &values[k], centre, swing, k + 1 < s->pieces ? "%s%g..%g]" : "%s%g..]", opening,
            s->edges[k], s->edges[k + 1]);
}

static void add_effect(variables *v, const study *s, parameters *p, double *values, double swing,
                       const char *term, bool changing)
{
    char opening[48];
    snprintf(opening, sizeof opening, "beta[%s@", term);
    add(v, changing ? &p->mean_effect : values, 0, swing, "beta[%s]", term)->copies =
        changing ? 1 : PIECES;
    if (changing)
        add_pieces(v, s, values, 0, swing, opening);
}

static void add_rates(variables *v, const study *s, parameters *p)
{
    for (size_t ward = 0; ward < WARDS; ward++) {
        if (s->design.coding == BCAT_CODING_BETA_GEOMETRIC) {
            add(v, &p->a[ward], 9, 2, "a[%s]", ward_names[ward]);
            add(v, &p->b[ward], 30, 12, "b[%s]", ward_names[ward]);
        } else {
            add(v, &p->rate[ward], 0.1, 0.06, s->daily ? "p[%s]" : "lambda[%s]", ward_names[ward]);
        }
    }
}

static void add_regression(variables *v, const study *s, parameters *p)
{
    double level = s->causes > 1 ? -3 : -2.2;
    if (s->pieces > 1)
        add_pieces(v, s, p->alpha, level, 0.6, "alpha[");
    else
        add(v, p->alpha, level, 0.6, "alpha");
    for (size_t ward = 0; ward < WARDS; ward++) {
        char term[32];
        snprintf(term, sizeof term, "ward=%s", ward_names[ward]);
        if (ward != s->largest_ward)
            add_effect(v, s, p, p->ward[ward], 0.5, term, !has(s, ANY_COVARIATE));
        if (ward != s->largest_ward && has(s, INTERACTIONS))
            add(v, &p->dose_by_ward[ward], 0, 0.04, "beta[%s:dose]", term);
    }
    size_t sex = 1 - s->reference_sex;
    if (has(s, DOSE_AND_SEX)) {
        add_effect(v, s, p, p->dose, 0.08, "dose", has(s, CHANGING_DOSE));
        add(v, &p->sex[sex], 0.5, 0.3, "beta[sex=%s]", sex_names[sex]);
    }
    if (has(s, INTERACTIONS))
        add(v, &p->dose_by_sex[sex], 0, 0.04, "beta[dose:sex=%s]", sex_names[sex]);
    if (has(s, AGE))
        add(v, &p->age, 0.04, 0.05, "beta[age]");
    if (has(s, POOLED_SITES))
        add(v, &p->tau, 0.5, 0.2, "tau[site]");
    for (size_t site = 0; site < SITES; site++) {
        if (has(s, POOLED_SITES))
            add(v, &p->site[site], 0, 0.5, "u[site=%s]", site_names[site]);
        if (has(s, FIXED_SITES) && strcmp(site_names[site], "D") != 0)
            add(v, &p->site[site], 0, 0.5, "beta[site=%s]", site_names[site]);
    }
}

static void list_variables(const study *s, variables *v)
{
    *v = (variables){};
    for (size_t cause = 0; cause < s->causes; cause++) {
        if (cause > 0)
            snprintf(v->prefix, sizeof v->prefix, "%s:", outcome_names[1 + cause % CAUSES]);
        (s->regression ? add_regression : add_rates)(v, s, &s->values[0][cause]);
    }
}

static double *in_draw(const study *s, const variable *v, size_t draw)
{
    return (double *)((char *)v->value + draw * sizeof *s->values);
}

static void make_draws(study *s)
{
    variables all;
    list_variables(s, &all);
    for (size_t i = 0; i < all.count; i++) {
        const variable *v = &all.list[i];
        for (size_t draw = 0; draw < s->draws; draw++) {
            double angle = 2 * M_PI * spread(i, 23) + 4.0 * draw / s->draws;
            for (size_t copy = 0; copy < v->copies; copy++)
                in_draw(s, v, draw)[copy] = v->centre + v->swing * sin(angle);
        }
    }
}

static void write_recipe(study *s)
{
    const char *breaks = s->daily ? "breaks 3,7,12" : "breaks 2.5,7,12.25";
    snprintf(s->recipe, sizeof s->recipe,
             "time time; event outcome=Return; by ward; %s%s%s%s%s%s%s%s%s%s%s%s",
             has(s, COUNTS) ? "count count; " : "",
             has(s, LATE_ENTRY | START_STOP) ? "entry entry; " : "",
             has(s, START_STOP) ? "subject id; " : "",
             has(s, COMPETING) ? "cause Transfer; cause Death; " : "",
             has(s, DOSE_AND_SEX) ? "x dose; " : "",
             !has(s, DOSE_AND_SEX) ? ""
             : s->reference_sex    ? "category sex=M; "
                                   : "category sex=F; ",
             has(s, INTERACTIONS) ? "interact dose=sex; interact ward=dose; " : "",
             has(s, CHANGING_DOSE) ? "changing dose; " : "", has(s, AGE) ? "x age; " : "",
             has(s, FIXED_SITES) ? "category site=D; " : "",
             has(s, POOLED_SITES) ? "pooled site; " : "", has(s, BREAKS) ? breaks : "breaks none");
}

study *study_new(design plan, size_t size, size_t draws)
{
    study *s = malloc(sizeof *s);
    *s = (study){.design = plan,
                 .daily = plan.coding != BCAT_CODING_POISSON,
                 .regression = plan.features & (BREAKS | ANY_COVARIATE),
                 .causes = plan.features & COMPETING ? CAUSES : 1,
                 .pieces = plan.features & BREAKS ? PIECES : 1,
                 .size = size,
                 .draws = draws,
                 .subjects = calloc(size, sizeof *s->subjects),
                 .values = calloc(draws, sizeof *s->values),
                 .largest_ward = plan.features & COUNTS ? 2 : 1,
                 .reference_sex = !(plan.features & FEMALE_REFERENCE)};
    const double edges[] = {0, s->daily ? 3 : 2.5, 7, s->daily ? 12 : 12.25};
    memcpy(s->edges, edges, sizeof edges);
    s->edges[s->pieces] = INFINITY;
    write_recipe(s);
    for (size_t i = 0; i < size; i++)
        s->subjects[i] = make_subject(s, i);
    make_draws(s);
    return s;
}

void shift_baselines(study *s, double shift)
{
    for (size_t draw = 0; draw < s->draws; draw++)
        for (size_t cause = 0; cause < s->causes; cause++)
            for (size_t k = 0; k < s->pieces; k++)
                s->values[draw][cause].alpha[k] += shift;
}

/* The higher its dose, the more rows a subject has, so counting rows would tilt an average. They
 * are far apart in the table, and the latest comes first. */
static void cut_into_spells(study *s)
{
    s->spells = calloc(DOSES * s->size + 1, sizeof *s->spells);
    if (has(s, AGE))
        s->spells[s->rows++] = (spell){.time = 5, .outcome = 1};
    for (size_t part = DOSES; part-- > 0;) {
        for (const subject *who = s->subjects; who < s->subjects + s->size; who++) {
            double length = who->time - who->entry;
            size_t parts = has(s, START_STOP) ? 1 + (who->dose > 0) + (who->dose > 5) : 1;
            parts = length < parts ? 1 : parts;
            spell cut = {who, who->entry + floor(length * part / parts), who->time, who->outcome};
            if (part + 1 < parts)
                cut = (spell){who, cut.entry, who->entry + floor(length * (part + 1) / parts), 0};
            if (part < parts)
                s->spells[s->rows++] = cut;
        }
    }
}

static bcat_table *table_of(size_t rows, const spell *spells, const subject *first)
{
    static const char *const number_columns[] = {"id", "entry", "time", "count", "dose", "age"};
    static const char *const text_columns[] = {"outcome", "ward", "sex", "site"};
    static const subject ageless = {.count = 1, .dose = 2, .age = NAN};
    double *numbers = calloc(COUNT(number_columns) * rows, sizeof *numbers);
    const char **texts = calloc(COUNT(text_columns) * rows, sizeof *texts);
    for (size_t row = 0; row < rows; row++) {
        const spell *at = &spells[row];
        const subject *who = at->subject ? at->subject : &ageless;
        double id = at->subject ? (double)(who - first) : -1;
        const double own_numbers[] = {id, at->entry, at->time, who->count, who->dose, who->age};
        const char *own_texts[] = {outcome_names[at->outcome], ward_names[who->ward],
                                   sex_names[who->sex], site_names[who->site]};
        for (size_t i = 0; i < COUNT(number_columns); i++)
            numbers[i * rows + row] = own_numbers[i];
        for (size_t i = 0; i < COUNT(text_columns); i++)
            texts[i * rows + row] = own_texts[i];
    }
    bcat_table *table = nullptr;
    ASSERT_OK(bcat_table_new(rows, &table, &error));
    for (size_t i = 0; i < COUNT(number_columns); i++)
        ASSERT_OK(bcat_table_add_numbers(table, number_columns[i], numbers + i * rows, &error));
    for (size_t i = 0; i < COUNT(text_columns); i++)
        ASSERT_OK(bcat_table_add_text(table, text_columns[i], texts + i * rows, &error));
    free(numbers);
    free(texts);
    return table;
}

bcat_table *study_table(const study *s)
{
    return table_of(s->rows, s->spells, s->subjects);
}

bcat_table *subjects_table(size_t count, const subject *subjects)
{
    spell *spells = calloc(count, sizeof *spells);
    for (size_t i = 0; i < count; i++)
        spells[i] = (spell){&subjects[i], subjects[i].entry, subjects[i].time, subjects[i].outcome};
    bcat_table *table = table_of(count, spells, subjects);
    free(spells);
    return table;
}

study *study_fit(study *s)
{
    cut_into_spells(s);
    s->model = model_of(study_table(s), s->design.coding, s->recipe);
    variables all;
    list_variables(s, &all);
    ck_assert_uint_eq(bcat_model_parameters(s->model), all.count);
    const char *names[COUNT(all.list)];
    double *values = calloc(COUNT(all.list) * s->draws, sizeof *values);
    for (size_t i = 0; i < all.count; i++) {
        names[i] = all.list[i].name;
        for (size_t draw = 0; draw < s->draws; draw++)
            values[i * s->draws + draw] = *in_draw(s, &all.list[i], draw);
    }
    bcat_draws *draws = nullptr;
    ASSERT_OK(bcat_draws_new(2, s->draws / 2, all.count, names, values, &draws, &error));
    ASSERT_OK(bcat_fit_new(s->model, draws, &s->fit, &error));
    bcat_draws_free(draws);
    free(values);
    return s;
}

double *study_point(const study *s, size_t draw)
{
    const bcat_draws *draws = bcat_fit_draws(s->fit);
    double *point = calloc(bcat_model_parameters(s->model), sizeof *point);
    for (size_t i = 0, found = 0; i < bcat_model_parameters(s->model); i++) {
        ASSERT_OK(bcat_draws_find(draws, bcat_model_name(s->model, i), &found, &error));
        point[i] = bcat_draws_values(draws, found)[draw];
    }
    return point;
}

void study_free(study *s)
{
    bcat_fit_free(s->fit);
    bcat_model_free(s->model);
    free(s->spells);
    free(s->values);
    free(s->subjects);
    free(s);
}
