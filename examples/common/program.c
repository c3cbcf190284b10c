#include "program.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bcat_error err;

static void complain(const char *kind, const char *pattern, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void complain(const char *kind, const char *pattern, va_list arguments)
{
    show_task(nullptr);
    fflush(stdout);
    fprintf(stderr, "%s: %s", program_invocation_short_name, kind);
    vfprintf(stderr, pattern, arguments);
    fputc('\n', stderr);
}

void die(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    complain("", pattern, arguments);
    va_end(arguments);
    fflush(nullptr);
    quick_exit(EXIT_FAILURE);
}

void warning(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    complain("warning: ", pattern, arguments);
    va_end(arguments);
}

/* The library says what to set; here that is a flag. */
static const char *flag_hint(const char *message)
{
    static const char *const hints[][2] = {
        {"set the date order", "--dates day-first, --dates month-first"},
        {"set the decimal mark", "--decimal point, --decimal comma"},
        {"its encoding", "--encoding NAME"},
        {"until which", "--until TIME"},
        {"name the origin", "--origin COL"},
        {"exact or merged", "--exact COL, --merged COL"},
        {"what a blank means", "--blank waiting, --blank missing"},
        {"the default model takes", "leave out --model"},
    };
    const char *flags = nullptr;
    for (size_t i = 0; i < COUNT(hints); i++)
        if (strstr(message, hints[i][0]))
            flags = flags ? format("%s, %s", flags, hints[i][1]) : hints[i][1];
    return flags ? format(" (%s)", flags) : "";
}

void must(bcat_status status)
{
    if (status != BCAT_OK)
        die("%s%s", err.message, flag_hint(err.message));
}

bool extra(const char *what, bcat_status status)
{
    if (status != BCAT_OK)
        warning("no %s: %s", what, err.message);
    return status == BCAT_OK;
}

typedef struct holding {
    struct holding *next;
    bcat_table *table;
    max_align_t data[];
} holding;

static holding *holdings;

void *take(size_t count, size_t size)
{
    holding *block = calloc(1, sizeof *block + count * size);
    if (!block)
        die("out of memory");
    block->next = holdings;
    holdings = block;
    return block->data;
}

char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    size_t size = (size_t)vsnprintf(nullptr, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = take(size, 1);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const bcat_table *keep(bcat_table *table)
{
    take(0, 0);
    return holdings->table = table;
}

static const char *current_task;
static int percent_shown;

static bcat_status show_progress(void *, double fraction)
{
    int percent = (int)(100 * fraction);
    if (current_task && percent != percent_shown)
        fprintf(stderr, "\r%s: %d%%\033[K", current_task, percent);
    percent_shown = percent;
    return BCAT_OK;
}

void show_task(const char *task)
{
    if (!isatty(STDERR_FILENO) || (!task && !current_task))
        return;
    fflush(stdout);
    fprintf(stderr, "\r%s\033[K", task ? task : "");
    current_task = task;
    percent_shown = -1;
}

size_t parse_choice(const char *flag, const char *value, const char *const *choices)
{
    const char *list = "";
    for (size_t i = 0; choices[i]; i++) {
        if (strcasecmp(value, choices[i]) == 0)
            return i;
        list = format("%s%s%s", list, i ? ", " : "", choices[i]);
    }
    die("%s takes one of %s, not \"%s\"", flag, list, value);
}

double parse_number(const char *flag, const char *value)
{
    char *end;
    double number = strtod(value, &end);
    if (end == value || end[strspn(end, " ")] || !isfinite(number) || number <= 0)
        die("%s takes positive numbers, not \"%s\"", flag, value);
    return number;
}

static uint64_t parse_whole(const char *flag, const char *value)
{
    errno = 0;
    uint64_t number = strtoull(value, nullptr, 10);
    if (!*value || value[strspn(value, "0123456789")] || errno)
        die("%s takes a whole number from 0, not \"%s\"", flag, value);
    return number;
}

enum {
    OUT = 1000,
    SEED,
    DRAWS,
    ALL_DRAWS,
    THREADS,
    SEPARATOR,
    DECIMAL,
    DATES,
    ENCODING,
    EXACT,
    MERGED,
    KEEP_CASE,
    HELP
};

static const struct option COMMON_FLAGS[] = {
    {"out", required_argument, nullptr, OUT},
    {"seed", required_argument, nullptr, SEED},
    {"draws", required_argument, nullptr, DRAWS},
    {"all-draws", no_argument, nullptr, ALL_DRAWS},
    {"threads", required_argument, nullptr, THREADS},
    {"separator", required_argument, nullptr, SEPARATOR},
    {"decimal", required_argument, nullptr, DECIMAL},
    {"dates", required_argument, nullptr, DATES},
    {"encoding", required_argument, nullptr, ENCODING},
    {"exact", required_argument, nullptr, EXACT},
    {"merged", required_argument, nullptr, MERGED},
    {"keep-case", no_argument, nullptr, KEEP_CASE},
    {"help", no_argument, nullptr, HELP},
    {},
};

static void print_help(const char *usage, bool fits)
{
    printf("%s\n%s", usage, fits ? "The run:\n" : "");
    if (fits)
        printf("  --out DIR            where the tables and report.html go (results/%s)\n"
               "  --seed N             the random seed (1)\n"
               "  --draws N            the length of each of the four chains (1000; 300 if huge)\n"
               "  --all-draws          write every draw, however large the model\n",
               program_invocation_short_name);
    printf("  --threads N          the most threads to use (every core)\n"
           "\n"
           "The file, where it does not speak for itself:\n"
           "  --separator CHAR     such as ';' or tab\n"
           "  --decimal MARK       point or comma\n"
           "  --dates ORDER        day-first or month-first\n"
           "  --encoding NAME      such as windows-1252 (UTF-8)\n"
           "  --exact COL          its labels differ as typed: AA is not Aa, and NA is a label\n"
           "  --merged COL         its labels are the same if only case or padding differs\n"
           "  --keep-case          keep levels apart that differ only in letter case\n");
}

static void handle_common(settings *run, int flag, const char *value)
{
    static const char *const marks[] = {"point", "comma", ".", ",", nullptr};
    static const char *const orders[] = {"auto", "day-first", "month-first", nullptr};
    switch (flag) {
    case OUT:
        run->folder = *value ? value : ".";
        break;
    case SEED:
        run->seed = parse_whole("--seed", value);
        break;
    case DRAWS:
        run->draws = parse_whole("--draws", value);
        if (run->draws < 100)
            die("--draws takes 100 or more");
        break;
    case ALL_DRAWS:
        run->all_draws = true;
        break;
    case EXACT:
    case MERGED:
        must(bcat_csv_set_labels(run->csv, value,
                                 flag == EXACT ? BCAT_LABELS_EXACT : BCAT_LABELS_MERGED, &err));
        break;
    case THREADS:
        must(bcat_control_set_threads(run->control, parse_whole("--threads", value), &err));
        break;
    case SEPARATOR:
        value = strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0 ? "\t" : value;
        if (strlen(value) != 1)
            die("--separator takes one character or tab, not \"%s\"", value);
        must(bcat_csv_set_separator(run->csv, *value, &err));
        break;
    case DECIMAL:
        must(bcat_csv_set_decimal_mark(run->csv, ".,"[parse_choice("--decimal", value, marks) % 2],
                                       &err));
        break;
    case DATES:
        must(bcat_csv_set_date_order(
            run->csv, (bcat_date_order)parse_choice("--dates", value, orders), &err));
        break;
    case ENCODING:
        must(bcat_csv_set_encoding(run->csv, value, &err));
        break;
    default:
        must(bcat_csv_set_keep_case(run->csv, true, &err));
    }
}

static const struct option *with_common_flags(const struct option *flags, bool fits)
{
    size_t own = 0, first = fits ? 0 : THREADS - OUT;
    while (flags[own].name)
        own++;
    struct option *all = take(own + COUNT(COMMON_FLAGS), sizeof *all);
    memcpy(all, flags, own * sizeof *all);
    memcpy(all + own, COMMON_FLAGS + first, sizeof COMMON_FLAGS - first * sizeof *all);
    return all;
}

/* As a shell would need it. */
static const char *quoted(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
    if (*word && !word[strspn(word, plain)])
        return word;
    char *text = take(4 * strlen(word) + 3, 1), *next = stpcpy(text, "'");
    for (; *word; word++)
        next = stpcpy(next, *word == '\'' ? "'\\''" : (char[]){*word, 0});
    *next = '\'';
    return text;
}

static settings parse(int count, char **arguments, const char *usage, const struct option *flags,
                      flag_fn handle, void *user, bool fits)
{
    settings run = {.folder = format("results/%s", program_invocation_short_name), .seed = 1};
    must(bcat_control_new(&run.control, &err));
    must(bcat_csv_new(&run.csv, &err));
    flags = with_common_flags(flags, fits);
    const char *given = "";
    for (int flag, index; (flag = getopt_long(count, arguments, ":h", flags, &index)) != -1;) {
        if (flag == HELP || flag == 'h') {
            print_help(usage, fits);
            exit(finish(&run));
        }
        if (flag == ':')
            die("%s needs a value", arguments[optind - 1]);
        if (flag == '?')
            die("unknown flag %s; see --help",
                optopt && optopt < OUT ? format("-%c", optopt) : arguments[optind - 1]);
        if (flag != OUT && flag != THREADS) /* Neither changes a result. */
            given = format("%s --%s%s", given, flags[index].name,
                           optarg ? format(" %s", quoted(optarg)) : "");
        if (flag >= OUT)
            handle_common(&run, flag, optarg);
        else
            handle(user, flag, optarg);
    }
    if (!fits && optind < count)
        run.fit = arguments[optind++];
    if (count > optind + 1)
        die("expected one file, but \"%s\" follows \"%s\"", arguments[optind + 1],
            arguments[optind]);
    run.file = arguments[optind];
    run.command = format("%s%s%s", program_invocation_short_name,
                         run.file ? format(" %s", quoted(file_name(run.file))) : "", given);
    if (run.file && strcmp(run.file, "-") == 0)
        run.file = "/dev/stdin";
    if (isatty(STDERR_FILENO))
        must(bcat_control_set_progress(run.control, show_progress, nullptr, &err));
    must(bcat_csv_set_control(run.csv, run.control, &err));
    return run;
}

settings parse_arguments(int count, char **arguments, const char *usage, const struct option *flags,
                         flag_fn handle, void *user)
{
    return parse(count, arguments, usage, flags, handle, user, true);
}

settings parse_scoring_arguments(int count, char **arguments, const char *usage,
                                 const struct option *flags, flag_fn handle, void *user)
{
    return parse(count, arguments, usage, flags, handle, user, false);
}

const bcat_table *read_input(const settings *run)
{
    bcat_table *table;
    show_task("Reading");
    must(bcat_csv_read(run->csv, run->file, &table, &err));
    return keep(table);
}

int finish(settings *run)
{
    show_task(nullptr);
    bcat_control_free(run->control);
    bcat_csv_free(run->csv);
    while (holdings) {
        holding *next = holdings->next;
        bcat_table_free(holdings->table);
        free(holdings);
        holdings = next;
    }
    if (fflush(stdout) != 0)
        die("cannot write the account: %s", strerror(errno));
    return EXIT_SUCCESS;
}
