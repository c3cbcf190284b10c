/* Answers for each row of a file, from a saved fit. */
#include "../common/program.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char USAGE[] =
    "Usage: predict FIT FILE --at 30,90 [--id COL] [--waited COL] [--out FILE.csv]\n"
    "Answers for each row of a CSV file (- for standard input), from the fit.bcat that\n"
    "survival writes. A row that cannot be answered gets NaN and a note.\n"
    "\n"
    "  --at TIMES           for the share still waiting and, with competing outcomes,\n"
    "                       the share that each has ended\n"
    "  --quantity NAME      ask this at those times instead: survival, incidence, hazard,\n"
    "                       mean or events; repeatable\n"
    "  --quantile SHARES    the times by which these shares have left: 0.5 for the median\n"
    "  --id COL             names the rows (their numbers from 1)\n"
    "  --waited COL         how long each has already waited; times count from there\n"
    "  --out FILE.csv       where the answers go (standard output)";

static const char STANDARD_OUTPUT[] = "/dev/stdout";

enum { AT = 1, QUANTITY, QUANTILE, ID, WAITED, OUT, MERGED };
enum { MOST_QUESTIONS = 2000, ANSWERS_AT_ONCE = 1 << 15 };

static const struct option FLAGS[] = {{"at", required_argument, nullptr, AT},
                                      {"quantity", required_argument, nullptr, QUANTITY},
                                      {"quantile", required_argument, nullptr, QUANTILE},
                                      {"id", required_argument, nullptr, ID},
                                      {"waited", required_argument, nullptr, WAITED},
                                      {"out", required_argument, nullptr, OUT},
                                      {"merged", required_argument, nullptr, MERGED},
                                      {}};

typedef struct numbers {
    size_t count;
    double values[MOST_QUESTIONS];
} numbers;

typedef struct request {
    numbers times, shares;
    bool asks[BCAT_QUANTITY_EVENTS + 1], has_quantity;
    const char *id, *waited, *out;
    size_t merged_count;
    const char **merged;
} request;

static void add_number(numbers *list, double value)
{
    if (list->count == MOST_QUESTIONS)
        die("there may be at most %d questions", MOST_QUESTIONS);
    list->values[list->count++] = value;
}

static void add_numbers(numbers *list, const char *flag, const char *text)
{
    for (const char *next = text, *end = ","; *end; next = end + 1) {
        char *stop;
        double value = strtod(next, &stop);
        end = stop + strspn(stop, " ");
        if (stop == next || (*end && *end != ',') || !(value >= 0))
            die("%s takes numbers from 0, separated by commas, not \"%s\"", flag, text);
        add_number(list, value);
    }
}

static void note_flag(void *user, int flag, const char *value)
{
    static const char *const names[] = {"survival", "incidence", "hazard",
                                        "mean",     "events",    nullptr};
    static const bcat_quantity quantities[] = {BCAT_QUANTITY_SURVIVAL, BCAT_QUANTITY_INCIDENCE,
                                               BCAT_QUANTITY_HAZARD, BCAT_QUANTITY_MEAN,
                                               BCAT_QUANTITY_EVENTS};
    request *q = user;
    if (flag == AT)
        add_numbers(&q->times, "--at", value);
    else if (flag == QUANTILE)
        add_numbers(&q->shares, "--quantile", value);
    else if (flag == QUANTITY)
        q->has_quantity = q->asks[quantities[parse_choice("--quantity", value, names)]] = true;
    else if (flag == MERGED)
        q->merged[q->merged_count++] = value;
    else
        *(flag == ID ? &q->id : flag == WAITED ? &q->waited : &q->out) = value;
}

static bcat_scorer *prepare(const settings *run, request *q)
{
    bcat_fit *fit;
    bcat_scorer *scorer;
    show_task("Loading the fit");
    must(bcat_fit_load(run->fit, &fit, &err));
    if (!q->has_quantity) {
        q->asks[BCAT_QUANTITY_SURVIVAL] = true;
        q->asks[BCAT_QUANTITY_INCIDENCE] = bcat_fit_cause(fit, 1) != nullptr;
    }
    q->asks[BCAT_QUANTITY_QUANTILE] = true;
    numbers *at = take(1, sizeof *at);
    bcat_quantity *quantities = take(MOST_QUESTIONS, sizeof *quantities);
    for (bcat_quantity quantity = 0; quantity < COUNT(q->asks); quantity++) {
        const numbers *own = quantity == BCAT_QUANTITY_QUANTILE ? &q->shares : &q->times;
        for (size_t i = 0; q->asks[quantity] && i < own->count; i++) {
            add_number(at, own->values[i]);
            quantities[at->count - 1] = quantity;
        }
    }
    /* The driver shows its own progress, over all the parts of the file. */
    must(bcat_control_set_progress(run->control, nullptr, nullptr, &err));
    must(bcat_scorer_ask(fit, at->count, quantities, at->values, run->control, &scorer, &err));
    bcat_fit_free(fit);
    return scorer;
}

/* The fit has settled which spellings are one level, so the file's own doubts need not stop it.
 * Dates are still read as dates, since only the whole file shows whether their day comes first. */
static void read_labels_as_typed(const settings *run, const bcat_scorer *scorer, const request *q)
{
    const char *id = q->id;
    for (size_t i = 0; i < bcat_scorer_inputs(scorer); i++) {
        const char *column = bcat_scorer_input(scorer, i);
        const char *level = bcat_scorer_level(scorer, i, bcat_scorer_levels(scorer, i) / 2);
        bool dated = level && strspn(level, "0123456789-") >= strlen("2020-01-31") &&
                     level[4] == '-' && level[7] == '-';
        if (level && !dated)
            must(bcat_csv_set_labels(run->csv, column, BCAT_LABELS_EXACT, &err));
        else if (id && strcasecmp(id, column) == 0)
            id = nullptr;
    }
    if (id)
        must(bcat_csv_set_labels(run->csv, id, BCAT_LABELS_EXACT, &err));
    for (size_t i = 0; i < q->merged_count; i++)
        must(bcat_csv_set_labels(run->csv, q->merged[i], BCAT_LABELS_MERGED, &err));
}

static void refuse_to_overwrite(const char *out, const char *input, const char *what)
{
    struct stat a, b;
    if (stat(out, &a) == 0 && stat(input, &b) == 0 && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        die("the output is %s itself, %s; choose another with --out", what, input);
}

/* Rows that have a note and no answer. */
static void count_unanswered(const bcat_table *answers, size_t outputs, size_t *count,
                             const char **example)
{
    size_t group, median, note;
    must(bcat_table_find(answers, "group", &group, &err));
    must(bcat_table_find(answers, "q50", &median, &err));
    must(bcat_table_find(answers, "note", &note, &err));
    for (size_t row = 0; row < bcat_table_rows(answers); row += outputs)
        if (isnan(bcat_table_numbers(answers, median)[row]) && ++*count == 1)
            *example = format("for %s, %s", bcat_table_text(answers, group, row),
                              bcat_table_text(answers, note, row));
}

static void write_answers(const bcat_scorer *scorer, const bcat_table *input, const request *q,
                          bcat_csv_writer *writer)
{
    size_t rows = bcat_table_rows(input), outputs = bcat_scorer_outputs(scorer);
    size_t at_once = ANSWERS_AT_ONCE / outputs + 1, unanswered = 0;
    const char *example = nullptr;
    for (size_t first = 0; first < rows; first += at_once) {
        static char task[40];
        bcat_table *answers;
        snprintf(task, sizeof task, "Answering: %zu%%", 100 * first / rows);
        show_task(isatty(STDOUT_FILENO) && q->out == STANDARD_OUTPUT ? nullptr : task);
        must(bcat_scorer_table(scorer, input, first,
                               rows - first < at_once ? rows - first : at_once, q->id, q->waited,
                               &answers, &err));
        must(bcat_csv_writer_add(writer, answers, &err));
        count_unanswered(answers, outputs, &unanswered, &example);
        bcat_table_free(answers);
    }
    must(bcat_csv_writer_finish(writer, &err));
    if (unanswered)
        warning("no answer for %zu of %zu rows, as their notes say: %s", unanswered, rows, example);
}

int main(int count, char **arguments)
{
    static request q = {.out = STANDARD_OUTPUT};
    q.merged = take((size_t)count, sizeof *q.merged);
    settings run = parse_scoring_arguments(count, arguments, USAGE, FLAGS, note_flag, &q);
    if (!run.file || q.times.count + q.shares.count == 0)
        die("a fit, a file and --at or --quantile are needed; see --help");
    if (q.has_quantity && q.times.count == 0)
        die("--quantity needs the times of --at");
    q.out = strcmp(q.out, "-") == 0 ? STANDARD_OUTPUT : q.out;
    refuse_to_overwrite(q.out, run.fit, "the fit");
    refuse_to_overwrite(q.out, run.file, "the input");

    bcat_scorer *scorer = prepare(&run, &q);
    read_labels_as_typed(&run, scorer, &q);
    const bcat_table *input = read_input(&run);
    bcat_csv_writer *writer;
    must(bcat_csv_writer_new(q.out, &writer, &err));
    write_answers(scorer, input, &q, writer);
    bcat_csv_writer_free(writer);
    bcat_scorer_free(scorer);
    return finish(&run);
}
