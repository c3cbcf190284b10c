/* Scores part of a table, into the columns of bcat_waits_run. */
#include "core/error.h"
#include "core/sort.h"
#include "core/text.h"
#include "scorer/scorer.h"
#include "table/result.h"

enum {
    MOST_EXACT_ANSWERS = 10000,
    ROWS_PER_EXACT_KIND = 32, /* Rows that repeat this often are answered from every draw too. */
    MEDIAN = 3
};

typedef struct scored_part {
    const bcat_scorer *scorer;
    bcat__arena arena;
    bcat_table *rows, *labels;
    bcat__encoded encoded;
    const double *waited;
    bcat__kinds kinds;
    double *answers;
} scored_part;

static bcat_status take_part(scored_part *part, const bcat_table *table, size_t first, size_t count,
                             const char *label, const char *waited, bcat_error *err)
{
    size_t column;
    uint32_t *rows = bcat__take(&part->arena, count, sizeof *rows);
    if (!rows)
        return bcat__out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)(first + i);
    BCAT_TRY(bcat__table_take(table, count, rows, &part->rows, err));
    if (label)
        BCAT_TRY(bcat__categories_of(part->rows, label, &part->labels, err));
    if (waited) {
        BCAT_TRY(bcat_table_find(part->rows, waited, &column, err));
        BCAT_TRY(bcat__table_require(part->rows, column, BCAT_COLUMN_NUMBER, err));
        part->waited = bcat_table_numbers(part->rows, column);
    }
    return bcat__encode(part->scorer->fit->spec->schema, part->rows, &part->arena, &part->encoded,
                        err);
}

static bcat_status score_part(scored_part *part, bool exact, bcat_error *err)
{
    const bcat__schema *schema = part->scorer->fit->spec->schema;
    size_t rows = bcat_table_rows(part->rows), inputs = schema->input_count;
    bcat__scoring scoring = {rows, part->encoded.values, part->waited, true, exact, nullptr};
    double *waited = bcat__doubles(&part->arena, rows);
    if (!waited)
        return bcat__out_of_memory(err);
    for (size_t row = 0; part->waited && row < rows; row++)
        waited[row] = isnan(part->waited[row]) ? -1 : part->waited[row];
    BCAT_TRY(bcat__distinct_cases(inputs, scoring.inputs, rows, 1, &(bcat__key){.numbers = waited},
                                  &part->arena, &part->kinds, err));
    for (size_t kind = 0; kind < part->kinds.count; kind++)
        waited[kind] = waited[part->kinds.first_row[kind]];
    scoring.waited = part->waited ? waited : nullptr;
    scoring.exact |= part->kinds.count * ROWS_PER_EXACT_KIND <= rows;
    if (part->kinds.count < rows)
        scoring.inputs = bcat__gather_inputs(inputs, scoring.inputs, part->kinds.count,
                                             part->kinds.first_row, &part->arena);
    scoring.rows = part->kinds.count;
    scoring.answers = part->answers = bcat__reserve(
        &part->arena, scoring.rows * part->scorer->outputs, BCAT_INTERVAL_CELLS * sizeof(double));
    if (part->arena.failed)
        return bcat__out_of_memory(err);
    return rows ? bcat__score(part->scorer, &scoring, err) : BCAT_OK;
}

static void add_answers(const scored_part *part, size_t row, const char *label,
                        bcat__result *result)
{
    static const double none[BCAT_INTERVAL_CELLS] = {NAN, NAN, NAN, NAN, NAN};
    const bcat_scorer *scorer = part->scorer;
    const bcat__spec *spec = scorer->fit->spec;
    double waited = part->waited ? part->waited[row] : 0;
    const bcat__cases own = {row, 1, part->encoded.values};
    const char *fault =
        part->encoded.faults[row] ? part->encoded.faults[row] : bcat__fault_in_waited(waited);
    double *cells = part->answers + part->kinds.of_row[row] * scorer->outputs * BCAT_INTERVAL_CELLS;
    for (size_t i = 0; i < scorer->outputs; i++, cells += BCAT_INTERVAL_CELLS) {
        const bcat__question *question = &scorer->questions[i];
        double time = question->quantity == BCAT_QUANTITY_QUANTILE ? cells[MEDIAN] : question->at;
        const char *note = bcat__qualify(bcat__bounding_events(spec, question, own), INFINITY,
                                         waited + time > spec->new_follow_up, cells);
        note = note ? note : bcat__note_on_levels(spec, own);
        bcat__result_text(result, label);
        bcat__result_text(result, nullptr);
        bcat__add_question(spec, question, result);
        bcat__result_numbers(result, BCAT_INTERVAL_CELLS, fault ? none : cells);
        bcat__result_text(result, fault ? fault : note);
    }
}

bcat_status bcat_scorer_table(const bcat_scorer *scorer, const bcat_table *table, size_t first,
                              size_t count, const char *label, const char *waited, bcat_table **out,
                              bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(scorer);
    BCAT_REQUIRE(table);
    size_t rows = bcat_table_rows(table);
    if (first > rows || count > rows - first)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "first is %zu and count %zu, but there are %zu rows", first, count, rows);
    scored_part part = {.scorer = scorer};
    bcat__result *result = bcat__result_new(BCAT_ANSWER_COLUMNS);
    bcat_status status = take_part(&part, table, first, count, label, waited, err);
    if (status == BCAT_OK)
        status = score_part(&part, rows * scorer->outputs <= MOST_EXACT_ANSWERS, err);
    for (size_t row = 0; status == BCAT_OK && row < count; row++) {
        char number[24];
        const char *own = bcat_table_text(part.labels, 0, row);
        if (!own)
            bcat__format(number, sizeof number, "%zu", first + row + 1);
        add_answers(&part, row, own ? own : number, result);
    }
    bcat_table_free(part.rows);
    bcat_table_free(part.labels);
    bcat__arena_release(&part.arena);
    return bcat__result_end(status, result, out, err);
}
