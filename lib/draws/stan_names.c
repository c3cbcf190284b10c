/* Readers take adjacent columns of one name for a whole array, with its first index fastest. */
#include "draws/stan_names.h"

#include "core/error.h"
#include "core/text.h"
#include "table/result.h"
#include "table/words.h"

#include <search.h>
#include <string.h>

enum { MOST_INDICES = 4, MOST_DIGITS = 9 };

typedef struct indices {
    size_t count; /* 0 unless all are whole numbers from 1. */
    size_t at[MOST_INDICES];
} indices;

/* The variables whose names agree up to their first bracket, or one scalar. */
typedef struct stan_array {
    const char *name;
    bool scalar, numbered; /* Numbered: its own indices fill a grid. */
    size_t size, first_column, placed;
    indices extent;
} stan_array;

static indices indices_of(const char *name)
{
    indices found = {};
    const char *at = strchr(name, '[');
    do {
        size_t digits = at ? strspn(++at, "0123456789") : 0;
        if (digits == 0 || digits > MOST_DIGITS || *at == '0' || found.count == MOST_INDICES)
            return (indices){};
        found.at[found.count++] = strtoul(at, nullptr, 10);
        at += digits;
    } while (*at == ',');
    return strcmp(at, "]") == 0 ? found : (indices){};
}

/* Readers take a name that ends in two underscores for a statistic, and keep two for themselves. */
static char *identifier(const char *name, bcat__arena *arena)
{
    int length = (int)strcspn(name, "[");
    char *text =
        bcat__arena_format(arena, "%s%.*s", bcat__is_letter(*name) ? "" : "v", length, name);
    if (!text)
        return nullptr;
    char *end = text;
    for (; *end; end++)
        if (!bcat__is_letter(*end) && !bcat__is_digit(*end))
            *end = '_';
    bool reserved = strcmp(text, "chain") == 0 || strcmp(text, "draw") == 0 ||
                    (end - text > 1 && strcmp(end - 2, "__") == 0);
    return reserved ? bcat__arena_format(arena, "%sv", text) : text;
}

static void *find_or_enter(struct hsearch_data *table, char *key, void *data)
{
    ENTRY *found = nullptr;
    return key && hsearch_r((ENTRY){key, data}, ENTER, &found, table) ? found->data : data;
}

static void add_member(stan_array *array, const char *name)
{
    indices own = indices_of(name);
    if (array->size++ == 0)
        array->extent = own;
    if (own.count != array->extent.count)
        array->extent.count = 0;
    double cells = 1;
    for (size_t k = 0; k < array->extent.count; k++)
        cells *= (double)(array->extent.at[k] = bcat__max(array->extent.at[k], own.at[k]));
    /* Names are distinct, so as many as the cells leave none empty. */
    array->numbered = array->extent.count > 0 && cells == (double)array->size;
}

/* Writes each variable's array. The array of its first variable stands at that index in `arrays`.
 */
static void gather(const bcat_draws *draws, stan_array *arrays, stan_array **of_variable,
                   bcat__arena *arena)
{
    size_t count = bcat_draws_variables(draws);
    struct hsearch_data stems = {}, taken = {};
    arena->failed |= !hcreate_r(2 * count, &stems) || !hcreate_r(2 * count, &taken);
    for (size_t v = 0; v < count && !arena->failed; v++) {
        const char *name = bcat_draws_name(draws, v);
        char *stem = bcat__arena_format(arena, "%.*s", (int)strcspn(name, "[") + 1, name);
        stan_array *array = of_variable[v] = find_or_enter(&stems, stem, &arrays[v]);
        add_member(array, name);
        if (array->size > 1)
            continue;
        char *plain = identifier(name, arena), *unique = plain;
        for (size_t k = v + 1; find_or_enter(&taken, unique, array) != array; k++)
            unique = bcat__arena_format(arena, "%s_%zu", plain, k);
        array->name = unique;
        array->scalar = !strchr(name, '[');
    }
    hdestroy_r(&stems);
    hdestroy_r(&taken);
}

static void place(stan_array *array, size_t variable, const char *name, bcat__stan_column *columns,
                  bcat__arena *arena)
{
    indices own = array->numbered ? indices_of(name) : (indices){!array->scalar, {++array->placed}};
    size_t column = array->first_column, stride = 1;
    const char *text = array->name;
    for (size_t k = 0; k < own.count && text; stride *= array->extent.at[k++]) {
        column += (own.at[k] - 1) * stride;
        text = bcat__arena_format(arena, "%s.%zu", text, own.at[k]);
    }
    columns[column] = (bcat__stan_column){variable, text};
}

const bcat__stan_column *bcat__stan_columns(const bcat_draws *draws, bcat__arena *arena)
{
    size_t count = bcat_draws_variables(draws);
    bcat__stan_column *columns = bcat__take(arena, count, sizeof *columns);
    stan_array *arrays = bcat__take(arena, count, sizeof *arrays);
    stan_array **of_variable = bcat__take(arena, count, sizeof(stan_array *));
    if (!arena->failed)
        gather(draws, arrays, of_variable, arena);
    for (size_t v = 1; v < count && !arena->failed; v++)
        arrays[v].first_column = arrays[v - 1].first_column + arrays[v - 1].size;
    for (size_t v = 0; v < count && !arena->failed; v++)
        place(of_variable[v], v, bcat_draws_name(draws, v), columns, arena);
    return columns;
}

/* `beta.2.1` as readers show it: `beta[2,1]`. */
static const char *as_shown(const char *column, bcat__arena *arena)
{
    if (!strchr(column, '.'))
        return column;
    char *text = bcat__arena_format(arena, "%s]", column), mark = '[';
    for (char *dot = text; dot && (dot = strchr(dot, '.')); mark = ',')
        *dot = mark;
    return text;
}

bcat_status bcat_draws_stan_labels(const bcat_draws *draws, bcat_table **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(draws);
    bcat__arena arena = {};
    const bcat__stan_column *columns = bcat__stan_columns(draws, &arena);
    bcat__result *result = bcat__result_new("$column,$stan_name,$variable");
    for (size_t c = 0; c < bcat_draws_variables(draws) && !arena.failed; c++) {
        bcat__result_text(result, columns[c].name);
        bcat__result_text(result, as_shown(columns[c].name, &arena));
        bcat__result_text(result, bcat_draws_name(draws, columns[c].variable));
    }
    bcat_status status =
        bcat__result_end(arena.failed ? bcat__out_of_memory(err) : BCAT_OK, result, out, err);
    bcat__arena_release(&arena);
    return status;
}
