/* The waiting-time analysis of any CSV file. */
#include "../common/findings.h"
#include "../common/folder.h"
#include "../common/plots.h"

#include <string.h>

static const char USAGE[] =
    "Usage: survival FILE --time COL --event COL[=VALUE] [FLAG...]\n"
    "Analyses the waiting times in a CSV file, or in standard input if FILE is -.\n"
    "\n"
    "The waits:\n"
    "  --time COL           the time waited or, with --origin, when the wait ended\n"
    "  --event COL[=VALUE]  the outcome that is the event; without VALUE, 1 or TRUE or yes\n"
    "  --censored VALUE     only this outcome is censoring; the others compete with the event\n"
    "  --origin COL         when the wait began, for a wait given as two dates\n"
    "  --until DATE         when observation ended, for rows with an origin and no end\n"
    "  --entry COL          delayed entry, or the start of a start/stop row\n"
    "  --subject COL        ties a subject's start/stop rows together\n"
    "  --count COL          how many alike subjects each row stands for\n"
    "\n"
    "The model:\n"
    "  --by COL[=VALUE]     one rate per level; with =VALUE, that level against \"other\"\n"
    "  --model NAME         geometric (default), poisson, imputation, imputation-pinned,\n"
    "                       observed, beta-geometric\n"
    "  --x COL[=VALUE]      a covariate, or an indicator of VALUE; repeatable\n"
    "  --category COL[=REF] a covariate taken as categories, against REF; repeatable\n"
    "  --interact COL:COL   the interaction of two covariates; repeatable\n"
    "  --vary COL           partially pooled intercepts; repeatable\n"
    "  --breaks 7,14,30     a baseline that is constant within (0,7], (7,14], (14,30], (30,inf);\n"
    "                       \"none\" for one piece; \"auto\" to choose, as a regression does\n"
    "  --changing COL       let its effect differ from piece to piece; repeatable\n"
    "\n"
    "The answers:\n"
    "  --horizon TIME       where mean waits and chances stop (when 95% of waits have ended)\n"
    "  --unit WORD          what to call the unit of time, such as months\n";

/* clang-format off */
enum { TIME = 256, EVENT, CENSORED, ORIGIN, UNTIL, ENTRY, SUBJECT, ROW_COUNT, BY, MODEL, COVARIATE,
       CATEGORY, INTERACT, VARY, BREAKS, CHANGING, HORIZON, UNIT };
#define FLAG(name, code) {name, required_argument, NULL, code}
static const struct option FLAGS[] = {
    FLAG("time", TIME), FLAG("event", EVENT), FLAG("censored", CENSORED), FLAG("origin", ORIGIN),
    FLAG("until", UNTIL), FLAG("entry", ENTRY), FLAG("subject", SUBJECT), FLAG("count", ROW_COUNT),
    FLAG("by", BY), FLAG("model", MODEL), FLAG("x", COVARIATE), FLAG("category", CATEGORY),
    FLAG("interact", INTERACT), FLAG("vary", VARY), FLAG("breaks", BREAKS),
    FLAG("changing", CHANGING), FLAG("horizon", HORIZON), FLAG("unit", UNIT), {0}};
/* clang-format on */

/* In the order of bcat_coding. */
static const char *const MODELS[] = {
    "geometric", "poisson", "imputation", "imputation-pinned", "observed", "beta-geometric", NULL};

typedef struct given {
    int flag;
    const char *value;
} given;

/* The flags wait here until the file has been read, since its columns help to parse them. */
typedef struct request {
    size_t count;
    given *flags;
} request;

static const char *value_of(const request *q, int flag)
{
    for (size_t i = 0; i < q->count; i++)
        if (q->flags[i].flag == flag)
            return q->flags[i].value;
    return NULL;
}

static void note_flag(void *user, int flag, const char *value)
{
    request *q = user;
    bool repeatable = (flag >= COVARIATE && flag <= VARY) || flag == CHANGING;
    if (!repeatable && value_of(q, flag))
        die("--%s is given twice", FLAGS[flag - TIME].name);
    q->flags[q->count++] = (given){flag, value};
}

typedef struct pair {
    const char *column, *rest;
} pair;

/* Splits after the longest start that names a column, since a name may hold the mark itself. */
static pair split(const bcat_table *table, const char *word, char mark)
{
    pair parts = {word, NULL};
    for (size_t at = strlen(word); at-- > 0 && !has_column(table, parts.column);)
        if (word[at] == mark)
            parts = (pair){format("%.*s", (int)at, word), word + at + 1};
    return parts;
}

static bcat_status set_breaks(bcat_model_options *options, const char *list)
{
    if (strcasecmp(list, "auto") == 0)
        return bcat_model_options_choose_breaks(options, &err);
    double *breaks = take(strlen(list) + 1, sizeof *breaks);
    size_t count = 0;
    for (char *rest = strcasecmp(list, "none") == 0 ? NULL : format("%s", list); rest;)
        breaks[count++] = parse_number("--breaks", strsep(&rest, ","));
    return bcat_model_options_set_breaks(options, count, breaks, &err);
}

static bcat_status apply(const request *q, given g, const bcat_table *table, bcat_roles *roles,
                         bcat_model_options *options, analysis *a)
{
    pair parts = split(table, g.value, g.flag == INTERACT ? ':' : '=');
    a->has_covariates |= g.flag == COVARIATE || g.flag == CATEGORY || g.flag == VARY;
    switch (g.flag) {
    case CENSORED:
        return bcat_roles_set_censored(roles, g.value, &err);
    case ORIGIN:
        return bcat_roles_set_origin(roles, g.value, value_of(q, UNTIL), &err);
    case ENTRY:
        return bcat_roles_set_entry(roles, g.value, &err);
    case SUBJECT:
        return bcat_roles_set_subject(roles, g.value, &err);
    case ROW_COUNT:
        return bcat_roles_set_count(roles, g.value, &err);
    case BY:
        a->by = parts.column;
        return bcat_roles_set_group(roles, parts.column, parts.rest, &err);
    case COVARIATE:
        return bcat_roles_add_covariate(roles, parts.column, parts.rest, &err);
    case CATEGORY:
        return bcat_roles_add_category(roles, parts.column, parts.rest, &err);
    case INTERACT:
        if (!parts.rest)
            die("--interact takes two columns, as in age:sex, not \"%s\"", g.value);
        return bcat_roles_add_interaction(roles, parts.column, parts.rest, &err);
    case VARY:
        return bcat_roles_add_pooled(roles, g.value, &err);
    case BREAKS:
        return set_breaks(options, g.value);
    case CHANGING:
        return bcat_model_options_add_changing(options, g.value, &err);
    default:
        return BCAT_OK;
    }
}

static void fit_request(analysis *a, const request *q)
{
    const char *model = value_of(q, MODEL), *horizon = value_of(q, HORIZON);
    bcat_coding coding = (bcat_coding)parse_choice("--model", model ? model : MODELS[0], MODELS);
    a->name = MODELS[coding];
    a->horizon = horizon ? parse_number("--horizon", horizon) : 0;
    a->unit = value_of(q, UNIT);

    const bcat_table *table = read_input(a->run);
    const char *time = value_of(q, TIME);
    bool dates = bcat_table_type(table, column_of(table, time)) == BCAT_COLUMN_DATE;
    if (dates && !value_of(q, ORIGIN))
        die("column \"%s\" holds dates; name the column where the waits begin with --origin", time);
    if (!a->unit)
        a->unit = coding != BCAT_CODING_POISSON || dates || strcasestr(time, "day") ? "days"
                                                                                    : "time units";

    pair event = split(table, value_of(q, EVENT), '=');
    bcat_roles *roles;
    bcat_model_options *options;
    must(bcat_roles_new(time, event.column, event.rest, &roles, &err));
    must(bcat_model_options_new(&options, &err));
    for (size_t i = 0; i < q->count; i++)
        must(apply(q, q->flags[i], table, roles, options, a));
    fit_model(a, table, roles, coding, options);
    bcat_model_options_free(options);
    bcat_roles_free(roles);
}

int main(int count, char **arguments)
{
    request q = {.flags = take((size_t)count, sizeof(given))};
    settings run = parse_arguments(count, arguments, USAGE, FLAGS, note_flag, &q);
    if (!run.file || !value_of(&q, TIME) || !value_of(&q, EVENT))
        die("a file, --time and --event are needed; see --help");
    if (value_of(&q, UNTIL) && !value_of(&q, ORIGIN))
        die("--until needs --origin");

    report r;
    open_folder(run.folder, run.file);
    report_open(&r, &run);
    expect_results("");

    analysis a = {.run = &run, .prefix = ""};
    fit_request(&a, &q);
    complete_analysis(&a);

    r.printing = true;
    tell_answer(&r, &a);
    if (strcmp(a.name, "observed") == 0)
        caution(&r, "This model ignores censored rows, so its waits are too short.");
    tell_doubts(&r, &a);
    plot_curves(&r, &a, true);
    tell_findings(&r, &a);
    report_close(&r, a.by ? format("Waiting times by %s", a.by) : "Waiting times",
                 format("The %s model of %s.", a.name, basename(run.file)));
    release_analysis(&a);
    return finish(&run);
}
