/* Arrow streams, laid out by hand as the specification describes them. */
#include "csv_text.h"
#include "table/arrow/abi.h"

#include <errno.h>

/* A stream of one column, "x", which gives its batch `batches` times and then `last_code`. */
typedef struct producer {
    const char *format, *dictionary_format;
    struct ArrowArray cells, dictionary, batch;
    int batches, last_code, unreleased;
    struct ArrowSchema field, values, *fields[1];
    struct ArrowArray *children[1];
} producer;

#define ARRAY(count, ...)                                                                          \
    {.length = (count),                                                                            \
     .null_count = -1,                                                                             \
     .buffers = (const void *[]){__VA_ARGS__},                                                     \
     .n_buffers = COUNT(((const void *[]){__VA_ARGS__}))}

#define DEFINE_RELEASE(name, type)                                                                 \
    static void name(struct type *object)                                                          \
    {                                                                                              \
        ((producer *)object->private_data)->unreleased--;                                          \
        object->release = nullptr;                                                                 \
    }
DEFINE_RELEASE(release_schema, ArrowSchema)
DEFINE_RELEASE(release_batch, ArrowArray)
DEFINE_RELEASE(release_stream, ArrowArrayStream)

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    producer *p = stream->private_data;
    p->values = (struct ArrowSchema){.format = p->dictionary_format};
    p->field = (struct ArrowSchema){.format = p->format,
                                    .name = "x",
                                    .dictionary = p->dictionary_format ? &p->values : nullptr};
    p->fields[0] = &p->field;
    *out = (struct ArrowSchema){"+s", .n_children = 1, p->fields, nullptr, release_schema, p};
    p->unreleased++;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    producer *p = stream->private_data;
    out->release = nullptr;
    if (p->batches-- == 0)
        return p->last_code;
    p->cells.dictionary = p->dictionary_format ? &p->dictionary : nullptr;
    p->children[0] = &p->cells;
    *out = p->batch.length ? p->batch : (struct ArrowArray){.length = p->cells.length};
    out->n_children = 1;
    out->children = p->children;
    out->release = release_batch;
    out->private_data = p;
    p->unreleased++;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *)
{
    return "the server went away\nat line 3";
}

static bcat_status import(producer p, bcat_table **table)
{
    struct ArrowArrayStream stream = {get_schema, get_next, get_last_error, release_stream, &p};
    p.batches += p.batches == 0;
    p.unreleased = 1;
    bcat_status status = bcat_table_from_arrow(&stream, table, &error);
    ck_assert(p.unreleased == 0 && !stream.release && !*table == (status != BCAT_OK));
    return status;
}

static const uint8_t SECOND_IS_NULL[] = {0xFD};
static const char LONG_TEXT[] = "..more than twelve bytes";

/* The cells that each must give, as lines of a CSV file. */
static const struct {
    const char *cells;
    producer source;
} TYPES[] = {
    {"NA\nNA", {"n", .cells = {.length = 2}}},
    {"1\nNA\n0", {"b", .cells = ARRAY(3, SECOND_IS_NULL, (uint8_t[]){3})}},
    {"-128\n127", {"c", .cells = ARRAY(2, nullptr, (int8_t[]){-128, 127})}},
    {"65535", {"S", .cells = ARRAY(1, nullptr, (uint16_t[]){65535})}},
    {"4294967295", {"I", .cells = ARRAY(1, nullptr, (uint32_t[]){UINT32_MAX})}},
    {"-9007199254740992\nNA",
     {"l", .cells = ARRAY(2, SECOND_IS_NULL, (int64_t[]){-(INT64_C(1) << 53), INT64_MAX})}},
    {"7\n-9223372036854775808", {"l", .cells = ARRAY(2, nullptr, (int64_t[]){7, INT64_MIN})}},
    {"18446744073709551615", {"L", .cells = ARRAY(1, nullptr, (uint64_t[]){UINT64_MAX})}},
    {"1.5\n-Inf\n5.9604644775390625e-8",
     {"e", .cells = ARRAY(3, nullptr, (uint16_t[]){0x3E00, 0xFC00, 1})}},
    {"0.25\nNA", {"f", .cells = ARRAY(2, nullptr, (float[]){0.25F, NAN})}},
    {"-0.07", {"d:5,2,32", .cells = ARRAY(1, nullptr, (int32_t[]){-7})}},
    {"-0.1\n18.446744073709551616",
     {"d:38,18", .cells = ARRAY(2, nullptr, (int64_t[]){-100000000000000000, -1, 0, 1})}},
    {"-18446744073709551616",
     {"d:40,0,256", .cells = ARRAY(1, nullptr, (int64_t[]){0, -1, -1, -1})}},
    {"1969-12-31\n2016-07-31", {"tdD", .cells = ARRAY(2, nullptr, (int32_t[]){-1, 17013})}},
    {"1970-01-03", {"tdm", .cells = ARRAY(1, nullptr, (int64_t[]){172800000})}},
    {"1969-12-31 23:59:59", {"tss:", .cells = ARRAY(1, nullptr, (int64_t[]){-1})}},
    {"2001-09-09 01:46:40",
     {"tsn:Asia/Tokyo", .cells = ARRAY(1, nullptr, (int64_t[]){1000000000000000000})}},
    {"-1.5", {"tDu", .cells = ARRAY(1, nullptr, (int64_t[]){-129600000000})}},
    {"0.25", {"ttm", .cells = ARRAY(1, nullptr, (int32_t[]){21600000})}},
    {"b\nNA\nNA\n\u00E9",
     {"u", .cells = ARRAY(4, SECOND_IS_NULL, (int32_t[]){0, 1, 2, 2, 4}, "bx\u00E9")}},
    {"ab\nab", {"U", .cells = ARRAY(1, nullptr, (int64_t[]){1, 3}, ".ab"), .batches = 2}},
    {"ab\nmore than twelve bytes",
     {"vu", .cells = ARRAY(2, nullptr, (int32_t[]){2, 'a' + 256 * 'b', 0, 0, 22, 0, 0, 2},
                           LONG_TEXT, (int64_t[]){24})}},
    {"c\nNA\na\nc\nNA\na",
     {"C", "u", ARRAY(3, SECOND_IS_NULL, (uint8_t[]){2, 99, 0}),
      ARRAY(3, nullptr, (int32_t[]){0, 1, 2, 3}, "abc"), .batches = 2}},
    /* The offsets of a batch and of its column add up, and a null row has no cells. */
    {"NA\n4",
     {"g", .cells = {3, 0, 1, 2, .buffers = (const void *[]){nullptr, (double[]){1, 2, 3, 4}}},
      .batch = {2, 1, 1, 1, .buffers = (const void *[]){SECOND_IS_NULL}}}},
};

START_TEST(each_type_gives_what_its_csv_gives)
{
    char text[128];
    snprintf(text, sizeof text, "x\n%s\n", TYPES[_i].cells);
    bcat_table *expected = parse(text), *table;
    ASSERT_OK(import(TYPES[_i].source, &table));
    assert_same_table(table, expected);
    ck_assert_uint_eq(bcat_table_levels(table, 0), bcat_table_levels(expected, 0));
    bcat_table_free(table);
    bcat_table_free(expected);
}
END_TEST

static const struct {
    const char *message;
    bcat_status status;
    producer source;
} FAULTS[] = {
    {"column \"x\" has the Arrow format \"+l\"", BCAT_ERR_DATA, {"+l"}},
    {"format \"tin\"", BCAT_ERR_DATA, {"tin"}},
    {"format \"z\"", BCAT_ERR_DATA, {"i", "z"}},
    {"does not match its schema", BCAT_ERR_DATA, {"u", .cells = ARRAY(1, nullptr, "")}},
    {"does not match its schema",
     BCAT_ERR_DATA,
     {"c", .cells = ARRAY(1, nullptr, ""), .batch = {2}}},
    {"row 2, column \"x\": the date is outside",
     BCAT_ERR_DATA,
     {"tdD", .cells = ARRAY(2, nullptr, (int32_t[]){0, 3000000})}},
    {"not UTF-8", BCAT_ERR_DATA, {"u", .cells = ARRAY(1, nullptr, (int32_t[]){0, 1}, "\u00E9")}},
    {"NUL", BCAT_ERR_DATA, {"u", .cells = ARRAY(1, nullptr, (int32_t[]){0, 2}, "a")}},
    {"no valid value", BCAT_ERR_DATA, {"u", .cells = ARRAY(2, nullptr, (int32_t[]){0, 9, 1}, "a")}},
    {"no valid value",
     BCAT_ERR_DATA,
     {"vu", .cells = ARRAY(1, nullptr, (int32_t[]){22, 0, 0, 3}, LONG_TEXT, (int64_t[]){24})}},
    {"outside the dictionary",
     BCAT_ERR_DATA,
     {"c", "u", ARRAY(1, nullptr, (int8_t[]){1}), ARRAY(1, nullptr, (int32_t[]){0, 1}, "a")}},
    {"too long", BCAT_ERR_LIMIT, {"n", .cells = {.length = 1 << 30}, .batches = 1000}},
    {"the server went away", BCAT_ERR_IO, {"n", .cells = {.length = 1}, .last_code = EIO}},
};

START_TEST(a_faulty_stream_is_refused_and_released)
{
    bcat_table *table;
    ASSERT_REFUSED(import(FAULTS[_i].source, &table), FAULTS[_i].status, FAULTS[_i].message);
    ck_assert_ptr_null(strchr(error.message, '\n'));
}
END_TEST

static const char CATS[] = "kg,colour,came,left\n1.5,Tabby,2016-07-31,1969-12-31 23:59:59.5\n"
                           ",NA,,2016-02-01\n-2,Black,1969-12-31,\n";

START_TEST(a_table_is_laid_out_as_specified_and_its_parts_outlive_it)
{
    bcat_table *table = parse(CATS);
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    struct ArrowArray batch, end;
    ASSERT_OK(bcat_table_to_arrow(table, &stream, &error));
    bcat_table_free(table);
    ck_assert(stream.get_next(&stream, &batch) == 0 && stream.get_schema(&stream, &schema) == 0);
    ck_assert(stream.get_next(&stream, &end) == 0 && !end.release);
    stream.release(&stream);

    const char *formats[] = {"g", "i", "tdD", "tsm:"};
    for (size_t i = 0; i < COUNT(formats); i++) {
        ck_assert_str_eq(schema.children[i]->format, formats[i]);
        ck_assert(batch.children[i]->length == 3 && batch.children[i]->null_count == 1);
        ck_assert_uint_eq(*(const uint8_t *)batch.children[i]->buffers[0], i < 3 ? 5 : 3);
    }
    ck_assert_str_eq(schema.children[1]->name, "colour");
    ck_assert_str_eq(schema.children[1]->dictionary->format, "u");
    ASSERT_NEAR(((const double *)batch.children[0]->buffers[1])[2], -2, 0);
    ck_assert_int_eq(((const int32_t *)batch.children[2]->buffers[1])[0], 17013);
    ck_assert_int_eq(((const int64_t *)batch.children[3]->buffers[1])[0], -500);

    struct ArrowArray moved = *batch.children[1];
    batch.children[1]->release = nullptr;
    batch.release(&batch);
    schema.release(&schema);
    ck_assert_int_eq(((const int32_t *)moved.buffers[1])[0], 1);
    ck_assert_mem_eq(moved.dictionary->buffers[1], ((int32_t[]){0, 5, 10}), 3 * sizeof(int32_t));
    ck_assert_mem_eq(moved.dictionary->buffers[2], "BlackTabby", 10);
    moved.release(&moved);
    ck_assert(!moved.release && !batch.release && !schema.release && !stream.release);
}
END_TEST

START_TEST(a_table_comes_back_the_same)
{
    bcat_table *whole = parse(CATS), *table, *again;
    ASSERT_OK(bcat_table_subset(whole, (size_t)_i, (size_t[]){1, 0, 2}, &table, &error));
    struct ArrowArrayStream stream;
    ASSERT_OK(bcat_table_to_arrow(table, &stream, &error));
    ASSERT_OK(bcat_table_from_arrow(&stream, &again, &error));
    assert_same_table(again, table);
    bcat_table_free(again);
    ASSERT_REFUSED(bcat_table_from_arrow(&stream, &again, &error), BCAT_ERR_ARGUMENT, "released");
    bcat_table_free(table);
    bcat_table_free(whole);
}
END_TEST

RUN_TESTS({each_type_gives_what_its_csv_gives, nullptr, COUNT(TYPES)},
          {a_faulty_stream_is_refused_and_released, nullptr, COUNT(FAULTS)},
          {a_table_is_laid_out_as_specified_and_its_parts_outlive_it},
          {a_table_comes_back_the_same, nullptr, 4})
