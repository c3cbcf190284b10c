#include "analysis/account.h"

#include "core/error.h"
#include "core/text.h"
#include "table/words.h"

enum { MOST_MESSAGES = 5 };

const bcat_table *bcat__consult(bcat__account *t, bcat__output_table which)
{
    const bcat_table *table = nullptr;
    bcat_error error;
    if (t->error.status == BCAT_OK && bcat__analysis_extra(t->a, which, &table, &error) != BCAT_OK)
        t->error = error;
    return table;
}

const char *bcat__words(bcat__account *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *words = bcat__arena_vformat(&t->arena, format, arguments);
    va_end(arguments);
    return words ? words : "";
}

static void add_row(bcat__account *t, const char *kind, const char *const cells[BCAT_LINE_CELLS])
{
    bcat__result_text(t->result, kind);
    for (size_t i = 0; i < BCAT_LINE_CELLS; i++)
        bcat__result_text(t->result, cells[i]);
}

void bcat__paragraph(bcat__account *t, const char *kind, const char *words)
{
    add_row(t, kind, (const char *[BCAT_LINE_CELLS]){words});
}

void bcat__line(bcat__account *t, bool header, const char *const cells[BCAT_LINE_CELLS])
{
    t->lines = header ? 0 : t->lines + 1;
    if (t->lines <= BCAT_MOST_LINES)
        add_row(t, header ? "header" : "row", cells);
}

void bcat__end_lines(bcat__account *t, size_t lines, bcat__output_table source)
{
    if (lines > BCAT_MOST_LINES)
        bcat__say(t, "The table \"%s\" has %s more.", bcat_analysis_table_name(source),
                  bcat__figure(t, (double)(lines - BCAT_MOST_LINES)));
}

/* With as many decimals as give `size` two digits. */
static const char *rounded(bcat__account *t, double value, double size)
{
    if (!isfinite(value))
        return isnan(value) ? "-" : value < 0 ? "-infinity" : "infinity";
    if (fabs(value) >= 1e12 || (size > 0 && size < 1e-7))
        return bcat__words(t, "%.3g", value);
    int decimals = size >= 9.95 || !(size > 0) ? 0 : 1 - (int)floor(log10(size * 1.005));
    const char *digits = bcat__words(t, "%.*f", decimals, fabs(value));
    char grouped[48] = "", *next = grouped;
    if (value < 0 && strpbrk(digits, "123456789"))
        *next++ = '-';
    for (size_t i = 0, whole = strcspn(digits, "."); digits[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return bcat__words(t, "%s", grouped);
}

const char *bcat__figure(bcat__account *t, double value)
{
    bool whole = fabs(value - round(value)) <= 1e-9 * fabs(value);
    return rounded(t, value, whole ? 10 : fabs(value) / 10);
}

const char *bcat__count_words(bcat__account *t, double count, const char *noun)
{
    return bcat__words(t, "%s %s%s", bcat__figure(t, count), noun, count == 1 ? "" : "s");
}

const char *bcat__time_words(bcat__account *t, double time)
{
    return bcat__words(t, "%s %s", bcat__figure(t, time * t->a->unit.per_time), t->a->unit.name);
}

double bcat__scale_of(const bcat__account *t, bcat_quantity quantity)
{
    if (quantity == BCAT_QUANTITY_MEAN || quantity == BCAT_QUANTITY_QUANTILE)
        return t->a->unit.per_time;
    return quantity == BCAT_QUANTITY_EVENTS ? 1 : 100;
}

/* One of an estimate's figures. They share their decimals, unless they lie far apart. */
static const char *figure_in(bcat__account *t, bcat__estimate e, double value, double scale)
{
    double size = e.high - e.low;
    if (!(size > 1e-6 * fabs(e.value)) || isinf(size))
        size = fabs(e.value) / 10;
    if (e.low > 0)
        size = e.high > 30 * e.low ? value : fmin(size, e.low);
    return rounded(t, scale * value, fabs(scale) * size);
}

const char *bcat__value_words(bcat__account *t, bcat__estimate e, double scale)
{
    return figure_in(t, e, e.value, scale);
}

const char *bcat__range_words(bcat__account *t, bcat__estimate e, double scale)
{
    const char *from = figure_in(t, e, scale < 0 ? e.high : e.low, scale);
    return isnan(e.high) ? bcat__words(t, "from %s", from)
                         : bcat__words(t, "%s to %s", from,
                                       figure_in(t, e, scale < 0 ? e.low : e.high, scale));
}

const char *bcat__estimate_words(bcat__account *t, bcat__estimate e, double scale)
{
    const char *value = bcat__value_words(t, e, scale);
    return isnan(e.low) ? value : bcat__words(t, "%s (%s)", value, bcat__range_words(t, e, scale));
}

const char *bcat__group_words(bcat__account *t, const char *group)
{
    const char *column = t->a->schema->grouping.column;
    return column && group ? bcat__words(t, "%s = %s", column, group) : "the sample";
}

const char *bcat__event_words(bcat__account *t)
{
    const bcat__schema *schema = t->a->schema;
    const char *name = schema->cause_names[0];
    return schema->causes == 1
               ? "the event"
               : bcat__words(t, "%s%s", bcat__is_digit(*name) ? "outcome " : "", name);
}

/* NULL for an interaction. */
static const bcat__input *input_of(const bcat__schema *schema, const bcat_table *effects,
                                   size_t row)
{
    for (size_t i = 0; i < schema->input_count; i++)
        if (bcat__cell_is(effects, "input", row, schema->inputs[i].column))
            return &schema->inputs[i];
    return nullptr;
}

bool bcat__is_main_ratio(const bcat__account *t, const bcat_table *effects, size_t row)
{
    const bcat__schema *schema = t->a->schema;
    const bcat__input *input = input_of(schema, effects, row);
    if (input && input->kind == BCAT_INPUT_SMOOTH)
        return false;
    return isnan(bcat__cell_number(effects, "from", row)) &&
           (bcat__cell_is(effects, "cause", row, "cure") ||
            (bcat__cell_is(effects, "cause", row, schema->cause_names[0]) &&
             bcat__cell_is(effects, "measure", row, bcat__cell_text(effects, "measure", 0))));
}

bcat__estimate bcat__ratio_in(const bcat_table *effects, size_t row)
{
    return (bcat__estimate){bcat__cell_number(effects, "q50", row), NAN,
                            bcat__cell_number(effects, "q5", row),
                            bcat__cell_number(effects, "q95", row)};
}

/* The lower value of a number that takes two, a unit apart, as a code of 1 and 2 does; else NaN. */
static double lower_code(const bcat_dataset *data, const bcat__input *input)
{
    const double *values = data->values[input - data->schema->inputs];
    double low = values[0], high = low;
    for (size_t row = 0; row < data->rows; row++) {
        low = fmin(low, values[row]);
        high = fmax(high, values[row]);
        if (values[row] != round(values[row]) || high > low + 1)
            return NAN;
    }
    return high > low ? low : NAN;
}

const char *bcat__term_words(bcat__account *t, const bcat_table *effects, size_t row)
{
    const char *term = bcat__cell_text(effects, "term", row),
               *versus = bcat__cell_text(effects, "versus", row);
    if (versus)
        return bcat__words(t, "%s against %s", term, versus);
    const bcat__input *input = input_of(t->a->data->schema, effects, row);
    if (!input)
        return term;
    if (input->type == BCAT_COLUMN_DATE)
        return bcat__words(t, "%s, per day", term);
    double code = input->levels ? NAN : lower_code(t->a->data, input);
    return isnan(code) ? bcat__words(t, "%s, per unit", term)
                       : bcat__words(t, "%s, %.0f against %.0f", term, code + 1, code);
}

const char *bcat__measure_words(const bcat_table *effects, size_t row)
{
    return bcat__cell_is(effects, "measure", row, "hazard_ratio") ? "hazard ratio"
           : bcat__cell_is(effects, "measure", row, "odds_ratio") ? "odds ratio"
                                                                  : "time ratio";
}

void bcat__pass_on(bcat__account *t, const char *kind, bcat__output_table which, const char *column,
                   const char *value)
{
    const bcat_table *findings = bcat__consult(t, which);
    size_t count = 0;
    for (size_t row = 0; row < bcat_table_rows(findings); row++) {
        if ((column && !bcat__cell_is(findings, column, row, value)) || ++count > MOST_MESSAGES)
            continue;
        const char *message = bcat__cell_text(findings, "message", row);
        /* A model's findings are clauses, which may start with a name of the user's. */
        bool sentence = message[strlen(message) - 1] == '.';
        bcat__paragraph(t, kind, sentence ? message : bcat__words(t, "Note: %s.", message));
    }
    if (count > MOST_MESSAGES)
        bcat__say(t, "The table \"%s\" lists %zu more such findings.",
                  bcat_analysis_table_name(which), count - MOST_MESSAGES);
}
