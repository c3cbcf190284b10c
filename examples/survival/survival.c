/* The waiting-time analysis of any CSV file. */
#include "../common/folder.h"
#include "../common/plots.h"
#include "../common/results.h"
#include "../common/sections.h"

#include <string.h>

static const char USAGE[] =
    "Usage: survival FILE --time COL [--event COL[=VALUE]] [FLAG...]\n"
    "       survival FILE --formula 'Surv(time, status == 2) ~ age + sex' [FLAG...]\n"
    "Analyses the waiting times in a CSV file, or in standard input if FILE is -.\n"
    "\n"
    "The waits:\n"
    "  --time COL           the time waited or, with --origin, when the wait ended\n"
    "  --event COL[=VALUE]  the outcome that is the event; without VALUE, 1 or TRUE or yes.\n"
    "                       Without --event or --upper, every wait with a time has ended\n"
    "  --upper COL          the event fell in (time, upper]; a blank one is still waiting\n"
    "  --censored VALUE     only this outcome is censoring; the others compete with the event\n"
    "  --origin COL         when the wait began, for a wait given as two dates\n"
    "  --until TIME         when observation ended; a wait with no end, or a later one, goes on\n"
    "  --blank MEANING      of a blank time or outcome: waiting, or missing\n"
    "  --entry COL          delayed entry, or the start of a start/stop row\n"
    "  --subject COL        ties a subject's rows together\n"
    "  --count COL          how many alike subjects each row stands for\n"
    "  --weight COL         sampling weights\n"
    "\n"
    "The inputs (all but --by and --strata are repeatable):\n"
    "  --by COL[=VALUE]     the groups to compare; with =VALUE, that level against \"other\"\n"
    "  --x COL[=VALUE]      a covariate, or an indicator of VALUE\n"
    "  --category COL[=REF] a covariate taken as categories, against REF\n"
    "  --smooth COL         a covariate whose effect is a smooth curve\n"
    "  --interact COL:COL   the interaction of two covariates\n"
    "  --vary COL           partially pooled intercepts\n"
    "  --strata COL         a baseline for each level\n"
    "  --changing COL       let its effect change over time\n"
    "  --keep-missing COL   take its missing cells as a level of their own\n"
    "\n"
    "The model:\n"
    "  --baseline NAME      pieces (default), spline, exponential, weibull, lognormal,\n"
    "                       loglogistic, gompertz; of several, the best by LOO answers\n"
    "  --breaks 7,14,30     pieces (0,7], (7,14], (14,30], (30,inf); or \"none\", or \"auto\"\n"
    "  --step TIME          times are rounded up to this; 0 if they are exact (from the ties)\n"
    "  --cure               a share, which depends on every input, never has the event\n"
    "  --cure-by COL        the same, depending only on these inputs, or on \"none\"\n"
    "  --model NAME         a model of the chapter instead: geometric, poisson, imputation,\n"
    "                       imputation-pinned, observed, beta-geometric\n"
    "\n"
    "The answers:\n"
    "  --horizon TIME       where mean waits and chances stop (when 95% of waits have ended)\n"
    "  --quantile SHARE     by when this share has ended, as 0.1 for the B10 life; repeatable\n"
    "  --unit WORD          what to call the unit of time, such as months\n";

/* clang-format off */
enum { FORMULA = 256, TIME, EVENT, UPPER, CENSORED, ORIGIN, UNTIL, BLANK, ENTRY, SUBJECT, ROW_COUNT,
       WEIGHT, BY, STRATA, MODEL, BREAKS, STEP, HORIZON, UNIT,
       /* These may be repeated. */
       COVARIATE, CATEGORY, SMOOTH, INTERACT, VARY, CHANGING, KEEP_MISSING, BASELINE, CURE_BY,
       QUANTILE, CURE };
#define FLAG(name, code) {name, required_argument, nullptr, code}
static const struct option FLAGS[] = {
    FLAG("formula", FORMULA), FLAG("time", TIME), FLAG("event", EVENT), FLAG("upper", UPPER),
    FLAG("censored", CENSORED), FLAG("origin", ORIGIN), FLAG("until", UNTIL), FLAG("blank", BLANK),
    FLAG("entry", ENTRY), FLAG("subject", SUBJECT), FLAG("count", ROW_COUNT),
    FLAG("weight", WEIGHT), FLAG("by", BY), FLAG("strata", STRATA), FLAG("model", MODEL),
    FLAG("breaks", BREAKS), FLAG("step", STEP), FLAG("horizon", HORIZON), FLAG("unit", UNIT),
    FLAG("x", COVARIATE), FLAG("category", CATEGORY), FLAG("smooth", SMOOTH),
    FLAG("interact", INTERACT), FLAG("vary", VARY), FLAG("changing", CHANGING),
    FLAG("keep-missing", KEEP_MISSING), FLAG("baseline", BASELINE), FLAG("cure-by", CURE_BY),
    FLAG("quantile", QUANTILE), {"cure", no_argument, nullptr, CURE}, {}};
/* clang-format on */

/* In the order of bcat_coding. */
static const char *const MODELS[] = {
    "geometric", "poisson",        "imputation", "imputation-pinned",
    "observed",  "beta-geometric", nullptr};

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
    return nullptr;
}

static void note_flag(void *user, int flag, const char *value)
{
    request *q = user;
    if (flag < COVARIATE && value_of(q, flag))
        die("--%s is given twice", FLAGS[flag - FORMULA].name);
    q->flags[q->count++] = (given){flag, value};
}

typedef struct pair {
    const char *column, *rest;
} pair;

/* Splits after the longest start that names a column, since a name may hold the mark itself. */
static pair split(const bcat_table *table, const char *word, char mark)
{
    pair parts = {word, nullptr};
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
    for (char *rest = strcasecmp(list, "none") == 0 ? nullptr : format("%s", list); rest;)
        breaks[count++] = parse_number("--breaks", strsep(&rest, ","));
    return bcat_model_options_set_breaks(options, count, breaks, &err);
}

static bcat_status set_role(bcat_roles *roles, given g, const bcat_table *table)
{
    static const char *const blanks[] = {"auto", "missing", "waiting", nullptr};
    pair parts = split(table, g.value ? g.value : "", g.flag == INTERACT ? ':' : '=');
    switch (g.flag) {
    case UPPER:
        return bcat_roles_set_upper(roles, g.value, &err);
    case CENSORED:
        return bcat_roles_set_censored(roles, g.value, &err);
    case ORIGIN:
        return bcat_roles_set_origin(roles, g.value, nullptr, &err);
    case UNTIL:
        return bcat_roles_set_until(roles, g.value, &err);
    case BLANK:
        return bcat_roles_set_blank(roles, (bcat_blank)parse_choice("--blank", g.value, blanks),
                                    &err);
    case ENTRY:
        return bcat_roles_set_entry(roles, g.value, &err);
    case SUBJECT:
        return bcat_roles_set_subject(roles, g.value, &err);
    case ROW_COUNT:
        return bcat_roles_set_count(roles, g.value, &err);
    case WEIGHT:
        return bcat_roles_set_weight(roles, g.value, &err);
    case BY:
        return bcat_roles_set_group(roles, parts.column, parts.rest, &err);
    case STRATA:
        return bcat_roles_set_strata(roles, g.value, &err);
    case COVARIATE:
        return bcat_roles_add_covariate(roles, parts.column, parts.rest, &err);
    case CATEGORY:
        return bcat_roles_add_category(roles, parts.column, parts.rest, &err);
    case SMOOTH:
        return bcat_roles_add_smooth(roles, g.value, &err);
    case INTERACT:
        if (!parts.rest)
            die("--interact takes two columns, as in age:sex, not \"%s\"", g.value);
        return bcat_roles_add_interaction(roles, parts.column, parts.rest, &err);
    case VARY:
        return bcat_roles_add_pooled(roles, g.value, &err);
    case KEEP_MISSING:
        return bcat_roles_keep_missing(roles, g.value, &err);
    default:
        return BCAT_OK;
    }
}

static bcat_dataset *read_data(const settings *run, const request *q)
{
    bcat_table *table;
    bcat_roles *roles;
    bcat_dataset *data;
    show_task("Reading");
    must(bcat_csv_read(run->csv, run->file, &table, &err));
    pair event =
        value_of(q, EVENT) ? split(table, value_of(q, EVENT), '=') : (pair){nullptr, nullptr};
    must(value_of(q, FORMULA)
             ? bcat_roles_from_formula(table, value_of(q, FORMULA), &roles, &err)
             : bcat_roles_new(value_of(q, TIME), event.column, event.rest, &roles, &err));
    for (size_t i = 0; i < q->count; i++)
        must(set_role(roles, q->flags[i], table));
    must(bcat_dataset_new(table, roles, &data, &err));
    bcat_roles_free(roles);
    bcat_table_free(table);
    return data;
}

static bcat_status set_option(bcat_model_options *options, given g)
{
    switch (g.flag) {
    case BREAKS:
        return set_breaks(options, g.value);
    case STEP:
        return bcat_model_options_set_step(
            options, strcmp(g.value, "0") == 0 ? 0 : parse_number("--step", g.value), &err);
    case CHANGING:
        return bcat_model_options_add_changing(options, g.value, &err);
    case CURE:
        return bcat_model_options_set_cure(options, true, &err);
    case CURE_BY:
        return bcat_model_options_add_cure_input(
            options, strcasecmp(g.value, "none") == 0 ? nullptr : g.value, &err);
    default:
        return BCAT_OK;
    }
}

/* Fits one baseline, which may be NULL, and adds it to the analysis or starts that. */
static void add_fit(const settings *run, const request *q, const bcat_dataset *data,
                    const char *baseline, bcat_analysis **a)
{
    const char *model = value_of(q, MODEL);
    bcat_model_options *options;
    must(bcat_model_options_new(&options, &err));
    for (size_t i = 0; i < q->count; i++)
        must(set_option(options, q->flags[i]));
    if (baseline)
        must(bcat_model_options_set_baseline(options, baseline, &err));
    bcat_fit *fit = fit_model(
        run, data, model ? (bcat_coding)parse_choice("--model", model, MODELS) : BCAT_CODING_AUTO,
        options);
    must(*a ? bcat_analysis_add_fit(*a, fit, &err)
            : bcat_analysis_new(fit, run->seed, run->control, a, &err));
    bcat_fit_free(fit);
    bcat_model_options_free(options);
}

static bcat_status set_question(bcat_analysis *a, given g)
{
    switch (g.flag) {
    case HORIZON:
        return bcat_analysis_set_horizon(a, parse_number("--horizon", g.value), &err);
    case QUANTILE:
        return bcat_analysis_add_quantile(a, parse_number("--quantile", g.value), &err);
    case UNIT:
        return bcat_analysis_set_unit(a, g.value, &err);
    default:
        return BCAT_OK;
    }
}

static bcat_analysis *analyse(const settings *run, const request *q)
{
    bcat_analysis *a = nullptr;
    bcat_dataset *data = read_data(run, q);
    for (size_t i = 0; i < q->count; i++)
        if (q->flags[i].flag == BASELINE)
            add_fit(run, q, data, q->flags[i].value, &a);
    if (!a)
        add_fit(run, q, data, nullptr, &a);
    bcat_dataset_free(data);
    for (size_t i = 0; i < q->count; i++)
        must(set_question(a, q->flags[i]));
    return a;
}

int main(int count, char **arguments)
{
    request q = {.flags = take((size_t)count, sizeof(given))};
    settings run = parse_arguments(count, arguments, USAGE, FLAGS, note_flag, &q);
    if (!run.file || !(value_of(&q, TIME) || value_of(&q, FORMULA)))
        die("a file and --time or --formula are needed; see --help");
    if (value_of(&q, FORMULA) && (value_of(&q, TIME) || value_of(&q, EVENT)))
        die("--formula names the time and the event, so leave out --time and --event");

    run.refits = true;

    report r;
    open_folder(run.folder, run.file);
    report_open(&r, &run);
    expect_results("");
    bcat_analysis *a = analyse(&run, &q);
    write_results(&run, a, "");

    r.printing = true;
    tell(&r, a, "answer", nullptr);
    tell(&r, a, "doubts", nullptr);
    plot_answer(&r, a);
    tell_findings(&r, a);
    const char *by = asked(a, "group");
    report_close(&r, by ? format("Waiting times by %s", by) : "Waiting times",
                 format("An analysis of %s.", file_name(run.file)));
    bcat_analysis_free(a);
    return finish(&run);
}
