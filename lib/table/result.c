#include "table/result.h"

#include "core/error.h"
#include "table/storage.h"

typedef struct draft {
    const char *name;
    bool is_text;
    bcat__bytes cells; /* Doubles, or codes of the spellings. */
    bcat__spellings spellings;
} draft;

struct bcat__result {
    char *names;
    size_t width, next, rows;
    bcat_error error; /* The first failure. */
    draft drafts[];
};

bcat__result *bcat__result_new(const char *columns)
{
    size_t width = 1;
    for (const char *c = columns; *c; c++)
        width += *c == ',';
    bcat__result *result = bcat__alloc(1, sizeof *result + width * sizeof(draft));
    char *names = result ? bcat__copy_text(columns) : nullptr;
    if (!names) {
        free(result);
        return nullptr;
    }
    result->names = names;
    result->width = width;
    for (size_t i = 0; i < width; i++) {
        names += strspn(names, " ");
        result->drafts[i].is_text = *names == '$';
        result->drafts[i].name = names + result->drafts[i].is_text;
        names += strcspn(names, ",");
        *names++ = '\0';
    }
    return result;
}

/* The column that the next cell goes to, or NULL after a failure. */
static draft *next_draft(bcat__result *result, bool is_text)
{
    if (!result || result->error.status != BCAT_OK)
        return nullptr;
    draft *column = &result->drafts[result->next];
    if (column->is_text != is_text) {
        bcat__describe(&result->error, BCAT_ERR_ARGUMENT,
                       "result column \"%s\" was given a cell of the wrong type", column->name);
        return nullptr;
    }
    if (++result->next == result->width) {
        result->next = 0;
        result->rows++;
    }
    return column;
}

void bcat__result_number(bcat__result *result, double value)
{
    draft *column = next_draft(result, false);
    if (column && !bcat__bytes_append(&column->cells, &value, sizeof value))
        (void)bcat__out_of_memory(&result->error);
}

void bcat__result_numbers(bcat__result *result, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++)
        bcat__result_number(result, values[i]);
}

void bcat__result_text(bcat__result *result, const char *text)
{
    draft *column = next_draft(result, true);
    uint32_t code = BCAT_MISSING_LEVEL;
    if (!column || (text && bcat__spellings_add(&column->spellings, text, strlen(text), &code,
                                                &result->error) != BCAT_OK))
        return;
    if (!bcat__bytes_append(&column->cells, &code, sizeof code))
        (void)bcat__out_of_memory(&result->error);
}

static bcat_status add_draft(bcat_table *table, draft *source, bcat_error *err)
{
    bcat__column *column = bcat__alloc(1, sizeof *column);
    BCAT_TRY(bcat__table_adopt(table, source->name, column, err));
    void *cells = bcat__bytes_detach(&source->cells);
    if (!cells)
        return bcat__out_of_memory(err);
    if (!source->is_text) {
        column->numbers = cells;
        return BCAT_OK;
    }
    column->type = BCAT_COLUMN_TEXT;
    column->codes = cells;
    return bcat__spellings_finish(&source->spellings, BCAT_MERGE_NONE, table->rows, column->codes,
                                  &column->levels, err);
}

bcat_status bcat__result_finish(bcat__result *result, bcat_table **out, bcat_error *err)
{
    *out = nullptr;
    if (!result)
        return bcat__out_of_memory(err);
    bcat_status status = result->error.status;
    if (status != BCAT_OK)
        bcat__describe(err, status, "%s", result->error.message);
    else if (result->next != 0)
        status = bcat__fail(err, BCAT_ERR_ARGUMENT, "a result's last row lacks column \"%s\"",
                            result->drafts[result->next].name);
    else
        status = bcat_table_new(result->rows, out, err);
    for (size_t i = 0; status == BCAT_OK && i < result->width; i++)
        status = add_draft(*out, &result->drafts[i], err);
    bcat__result_discard(result);
    return bcat__table_deliver(status, *out, out);
}

void bcat__result_discard(bcat__result *result)
{
    if (!result)
        return;
    for (size_t i = 0; i < result->width; i++) {
        free(result->drafts[i].cells.data);
        bcat__spellings_release(&result->drafts[i].spellings);
    }
    free(result->names);
    free(result);
}
