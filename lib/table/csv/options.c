#include "table/csv/options.h"

#include "core/error.h"
#include "core/memory.h"
#include "table/csv/source.h"

bcat_status bcat_csv_new(bcat_csv **out, bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    *out = bcat__alloc(1, sizeof **out);
    return *out ? BCAT_OK : bcat__out_of_memory(err);
}

bcat_status bcat_csv_set_separator(bcat_csv *csv, char separator, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    if (separator && !strchr(",;\t| :~^", separator))
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "the separator must be a tab, a space or one of , ; | : ~ ^");
    csv->separator = separator;
    return BCAT_OK;
}

bcat_status bcat_csv_set_decimal_mark(bcat_csv *csv, char mark, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    if (mark && mark != '.' && mark != ',')
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "the decimal mark must be a point or a comma");
    csv->decimal_mark = mark;
    return BCAT_OK;
}

bcat_status bcat_csv_set_date_order(bcat_csv *csv, bcat_date_order order, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    if ((unsigned)order > BCAT_DATES_MONTH_FIRST)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "%d is not a date order", (int)order);
    csv->date_order = order;
    return BCAT_OK;
}

bcat_status bcat_csv_set_encoding(bcat_csv *csv, const char *encoding, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    if (!encoding)
        encoding = "";
    if (strlen(encoding) >= sizeof csv->encoding)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "unknown encoding \"%s\"", encoding);
    if (*encoding)
        BCAT_TRY(bcat__check_encoding(encoding, err));
    memcpy(csv->encoding, encoding, strlen(encoding) + 1);
    return BCAT_OK;
}

bcat_status bcat_csv_set_keep_case(bcat_csv *csv, bool keep, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    csv->keep_case = keep;
    return BCAT_OK;
}

bcat_status bcat_csv_set_labels(bcat_csv *csv, const char *column, bcat_labels labels,
                                bcat_error *err)
{
    BCAT_REQUIRE(csv);
    BCAT_REQUIRE(column);
    if ((unsigned)labels > BCAT_LABELS_MERGED)
        return bcat__fail(err, BCAT_ERR_ARGUMENT, "%d is not a way to read labels", (int)labels);
    bcat__label_option *option = bcat__alloc(1, sizeof *option + strlen(column) + 1);
    if (!option)
        return bcat__out_of_memory(err);
    option->next = csv->labels;
    option->labels = labels;
    memcpy(option->column, column, strlen(column) + 1);
    csv->labels = option;
    return BCAT_OK;
}

bcat_status bcat_csv_set_control(bcat_csv *csv, const bcat_control *control, bcat_error *err)
{
    BCAT_REQUIRE(csv);
    csv->control = bcat__control(control);
    return BCAT_OK;
}

void bcat_csv_free(bcat_csv *csv)
{
    while (csv && csv->labels) {
        bcat__label_option *next = csv->labels->next;
        free(csv->labels);
        csv->labels = next;
    }
    free(csv);
}
