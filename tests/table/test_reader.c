#include "core/random.h"
#include "csv_text.h"

#include <sys/wait.h>
#include <unistd.h>

static const char CLEAN[] = "days,kg,colour,came\n"
                            "12,1.5,Black,2016-07-31\n"
                            "1500,,Brown Tabby,2016-02-01\n"
                            "3,-0.25,Black,2015-12-03\n";

static const char *const SAVED_OTHERWISE[] = {
    "\uFEFF\"days\",\"kg\",\"colour\",\"came\"\r\n12,1.5,\"Black\",2016-07-31\r\n"
    "1500,NA,\"Brown Tabby\",2016-02-01\r\n3,-0.25,\"Black\",2015-12-03",

    "days;kg;colour;came\r12;1,5;Black;31.07.2016\r1.500;;Brown Tabby;01.02.2016\r"
    "3;-0,25;Black;03.12.2015\r",

    "days\tkg\tcolour\tcame\n12.0\t1.5\tBlack\t7/31/2016\n1.5e3\t\tBrown Tabby\t2/1/2016\n"
    "+3\t\u22120.25\tBlack\t12/3/2015\n",

    "Cats, by \"colour\"\nExported,2024-01-05\n\ndays,kg,colour,came\n\n12,1.5,Black,31/07/16\n"
    ",,,\n\"1,500\",-,Brown Tabby,01/02/16\n \n3,-.25,Black,03/12/15\n\n\n",

    "Shelter;;;;\n;;;;\ndays;kg;colour;came;\n12;1,5;Black;31 Jul 2016;\n"
    "1 500;n/a;Brown Tabby;1-Feb-16;\n3;-0,25;Black;3 December 2015;\n",

    " Days , KG,Colour\u00A0,CAME\n 12 ,1.5, black ,\"Jul 31, 2016\",,\n"
    "1500,#N/A,\" Brown Tabby \",\"Feb 1, 2016\",\n3,-0.25,Black,2015/12/03 00:00\n",

    "sep=|\n|days|kg|colour|came\n|12|1.5|Black|2016-07-31T00:00:00Z\n"
    "|1500||Brown Tabby|2016-02-01T01:00+01:00\n|3|-0.25|Black|2015-12-03 12:00 AM\n",

    "# made by, a, tool, of, ours\ndays,kg,colour,came\n# a, b\n12,1.5,Black,2016-07-31\n"
    "1500,,Brown Tabby,2016-02-01\n3,-0.25,Black,2015-12-03\n#\n",

    "#Days\tWeight (kg)\tColour\tIntake\n#NUMBER\tNUMBER\tSTRING\tDATE\n#1\t1\t1\t1\n"
    "days\tkg\tcolour\tcame\n12\t1.5\tBlack\t2016-07-31\n"
    "1500\t[Not Available]\tBrown Tabby\t2016-02-01\n3\t-0.25\tBlack\t2015-12-03\n",

    "#a,\"b\n#c,d,e,f\n\ndays,kg,colour,came\n12,1.5,Black,2016-07-31\n"
    "1500,\u2014,Brown Tabby,2016-02-01\n3,-0.25,Black,2015-12-03\n",

    "# Our cats\n# days,kg,colour,came\n12,1.5,Black,2016-07-31\n"
    "1500,,Brown Tabby,2016-02-01\n# a note\n3,-0.25,Black,2015-12-03\n",

    "#Our,cats,of,late\n#days,kg,colour,came\n012,1.50,Black,2016-07-31\n"
    "1500,,Brown Tabby,2016-02-01\n003,-0.25,Black,2015-12-03\n",

    "days,kg,colour,came\n12,1.5,Black,2016-07-31\n1500,,Brown Tabby,2016-02-01\n"
    "3,-0.25,Black,2015-12-03\n1515,1.25,Total,\n",
};

START_TEST(a_file_saved_otherwise_gives_the_same_table)
{
    bcat_table *clean = parse(CLEAN), *other = parse(SAVED_OTHERWISE[_i]);
    assert_same_table(other, clean);
    ASSERT_NEAR(numbers_of(clean, "days")[1], 1500, 0);
    ASSERT_NEAR(numbers_of(clean, "came")[0], 17013, 0);
    bcat_table_free(clean);
    bcat_table_free(other);
}
END_TEST

static const struct {
    const char *text, *message;
} MALFORMED[] = {
    {"a,b\n1,2\n\n3\n4,5\n", "line 4 is short"},
    {"a,b\r\n\"x\r\ny\",2\r\n\r\n3,4,5\r\n", "line 5 has more fields"},
    {"a,b\n1,2,3\n4,5,6\n", "line 2 has more fields"},
    {"a\n1,5\n2,5\n", "line 2 has more fields"},
    {"a,b\n1,2\n\"3,4\n5,6\n", "line 3: a quote is not closed"},
    {"a,b\n1,\"x\n2,\"y\"\n", "line 2: a quote is not closed"},
    {"Title\na,b,a\n1,2,3\n", "line 2 has a duplicate column name, \"a\""},
    {"a,b\n", "line 1 is a header with no rows"},
    {"", "empty"},
    {"\n,,\n", "empty"},
    {"a,b\n1,Cr\xE8me\n", "line 2 is not UTF-8"},
    {"a,b\n1,\xED\xA0\x80\n", "line 2 is not UTF-8"},
    {"a,b\n1,x\n1,Cr\xC3\n1,enough text to let the short cut run\n", "line 3 is not UTF-8"},
    {"PK\3\4", "workbook"},
};

START_TEST(a_malformed_file_is_refused_with_its_cause_and_line)
{
    bcat_table *table;
    const char *text = MALFORMED[_i].text;
    ASSERT_REFUSED(bcat_csv_parse(nullptr, strlen(text), text, &table, &error), BCAT_ERR_DATA,
                   MALFORMED[_i].message);
    ck_assert_ptr_null(table);
}
END_TEST

START_TEST(a_nul_byte_or_a_missing_file_is_refused)
{
    bcat_table *table;
    const char text[] = "a,b\n1,2\n3,4\0005\n";
    ASSERT_REFUSED(bcat_csv_parse(nullptr, sizeof text - 1, text, &table, &error), BCAT_ERR_DATA,
                   "line 3 holds a NUL");
    ASSERT_REFUSED(bcat_table_read_csv("no/such.csv", &table, &error), BCAT_ERR_IO, "no/such.csv");
    ASSERT_REFUSED(bcat_table_read_csv(".", &table, &error), BCAT_ERR_IO, "directory");
}
END_TEST

static const struct {
    const char *text;
    bcat_column_type type;
    const char *message;
} SPOILT[] = {
    {"x,y\n1,1\n2,1\n1e999,1\n", BCAT_COLUMN_NUMBER, "line 4, column \"x\": \"1e999\" is not a"},
    {"x,y\n0x10,1\n2,1\n3,1\n", BCAT_COLUMN_NUMBER, "line 2, column \"x\": \"0x10\" is not a"},
    {"x,y\n1,1\n\n12abc,1\n2,1\n", BCAT_COLUMN_NUMBER, "line 4, column \"x\": \"12abc\" is not a"},
    {"x,y\n7,1\n\"1,500\",1\n", BCAT_COLUMN_NUMBER, "line 3, column \"x\": \"1,500\" is ambiguous"},
    {"x;y\n7;1\n1.500;1\n", BCAT_COLUMN_NUMBER, "set the decimal mark"},
    {"x;y\n1.5;1\n2,5;1\n", BCAT_COLUMN_NUMBER, "\"2,5\" has another decimal mark"},
    {"x,y\n1,1\n2,1\n9007199254740993,1\n", BCAT_COLUMN_NUMBER, "too many digits"},
    {"x,y\n1/1/2024,1\n01/02/2024,1\n", BCAT_COLUMN_DATE, "\"01/02/2024\" is ambiguous"},
    {"x,y\nNA,1\n16-07-25,1\n", BCAT_COLUMN_DATE,
     "line 3, column \"x\": \"16-07-25\" is ambiguous"},
    {"x,y\n12/13/24,1\n12/13/45,1\n", BCAT_COLUMN_DATE,
     "line 3, column \"x\": \"12/13/45\" is ambiguous"},
    {"x,y\n13/1/2024,1\n1/13/2024,1\n", BCAT_COLUMN_DATE, "line 3"},
    {"x,y\n2023-02-27,1\n2023-02-28,1\n2023-02-29,1\n", BCAT_COLUMN_DATE, "-29\" is not a date"},
};

START_TEST(a_bad_cell_fails_only_where_its_column_is_used)
{
    bcat_table *table = parse(SPOILT[_i].text);
    ASSERT_OK(bcat__table_require(table, 1, BCAT_COLUMN_NUMBER, &error));
    ASSERT_REFUSED(bcat__table_require(table, 0, SPOILT[_i].type, &error), BCAT_ERR_DATA,
                   SPOILT[_i].message);
    ASSERT_REFUSED(bcat__table_require_real_text(table, 0, &error), BCAT_ERR_DATA,
                   SPOILT[_i].message);
    bcat_table_free(table);
}
END_TEST

START_TEST(a_scale_with_an_open_end_is_real_text)
{
    bcat_table *table = parse("stage\n1\n2\n3+\n1\n2\n3+\n1\n3+\n");
    ASSERT_OK(bcat__table_require_real_text(table, 0, &error));
    bcat_table_free(table);
}
END_TEST

START_TEST(short_years_keep_their_order)
{
    bcat_table *table = parse("short,full\n12/13/45,1945-12-13\n4/20/68,1968-04-20\n"
                              "4/20/69,1969-04-20\n1/31/04,2004-01-31\n12/31/9999,9999-12-31\n");
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        ASSERT_NEAR(numbers_of(table, "short")[row], numbers_of(table, "full")[row], 0);
    bcat_table_free(table);
    table = parse("due\n12/31/19\n12/31/39\n");
    ASSERT_NEAR(numbers_of(table, "due")[1] - numbers_of(table, "due")[0], 20 * 365.25, 0);
    bcat_table_free(table);
}
END_TEST

START_TEST(a_name_or_label_may_start_with_the_comment_sign)
{
    const char *files[] = {"#,days\n#1,12\n#2,13\n", "#id,days\n#a,12\nb,13\n",
                           "# of visits,days\n1,12\n2,13\n", "#note\nid,days\n#1,12\n#2,13\n",
                           "# note\nid,days\n#N/A,12\n2,13\n"};
    for (size_t i = 0; i < COUNT(files); i++) {
        bcat_table *table = parse(files[i]);
        ck_assert_msg(bcat_table_rows(table) == 2 && numbers_of(table, "days")[0] == 12, "%s",
                      files[i]);
        bcat_table_free(table);
    }
}
END_TEST

/* The last cells of a column take the general path, and the others the quick one. */
START_TEST(plain_numbers_are_read_as_strtod_reads_them)
{
    enum { ROWS = 5000 };
    static char text[ROWS * 32];
    static double expected[ROWS];
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    char *end = stpcpy(text, "x;y\n");
    for (size_t row = 0; row < ROWS; row++) {
        double value = bcat__normal(&random) * pow(10, (double)bcat__uniform_index(&random, 12));
        int length = sprintf(end, "%0*.*f;\n", (int)(row % 5),
                             row < 100 ? 0 : (int)(row % 19) * (fabs(value) < 1e6), value);
        expected[row] = strtod(end, nullptr);
        char *point = strchr(end, '.');
        if (point && _i == 1)
            *point = ',';
        end += length;
    }
    bcat_table *table = parse(text);
    for (size_t row = 0; row < ROWS; row++)
        ASSERT_NEAR(bcat_table_numbers(table, 0)[row], expected[row], 0);
    bcat_table_free(table);
}
END_TEST

START_TEST(other_columns_settle_a_doubt)
{
    bcat_table *table = parse("a;b;c;d\n1,500;0,5;01/02/2024;13/02/2024\n");
    ASSERT_NEAR(numbers_of(table, "a")[0], 1.5, 0);
    ASSERT_NEAR(numbers_of(table, "d")[0] - numbers_of(table, "c")[0], 12, 0);
    bcat_table_free(table);
    table = parse("a,list\n1.500,\"1,2\"\n");
    ASSERT_NEAR(numbers_of(table, "a")[0], 1.5, 0);
    bcat_table_free(table);
}
END_TEST

START_TEST(options_say_what_is_meant)
{
    bcat_csv *csv;
    ASSERT_OK(bcat_csv_new(&csv, &error));
    ASSERT_REFUSED(bcat_csv_set_separator(csv, '"', &error), BCAT_ERR_ARGUMENT, "separator");
    ASSERT_REFUSED(bcat_csv_set_decimal_mark(csv, ';', &error), BCAT_ERR_ARGUMENT, "decimal");
    ASSERT_REFUSED(bcat_csv_set_encoding(csv, "runes", &error), BCAT_ERR_ARGUMENT, "runes");
    ASSERT_OK(bcat_csv_set_separator(csv, '~', &error));
    ASSERT_OK(bcat_csv_set_decimal_mark(csv, '.', &error));
    ASSERT_OK(bcat_csv_set_date_order(csv, BCAT_DATES_DAY_FIRST, &error));
    ASSERT_OK(bcat_csv_set_keep_case(csv, true, &error));
    bcat_table *table = parse_with(csv, "n~when~gene\n1,500~01/02/1970~Aa\n2~1970-01-02~aa\n");
    ASSERT_NEAR(numbers_of(table, "n")[0], 1500, 0);
    ASSERT_NEAR(numbers_of(table, "when")[0], 31, 0);
    ASSERT_NEAR(numbers_of(table, "when")[1], 1, 0);
    ck_assert_uint_eq(bcat_table_levels(table, 2), 2);
    bcat_table_free(table);
    bcat_csv_free(csv);
}
END_TEST

START_TEST(other_encodings_are_decoded)
{
    bcat_csv *csv;
    ASSERT_OK(bcat_csv_new(&csv, &error));
    /* A system may lack iconv's modules; then the name is refused, as any unknown one is. */
    if (bcat_csv_set_encoding(csv, "windows-1252", &error) == BCAT_OK) {
        bcat_table *table = parse_with(csv, "a\nCr\xE8me\n");
        ck_assert_str_eq(text_at(table, "a", 0), "Cr\u00E8me");
        bcat_table_free(table);
        const char wide[] = {'\xFF', '\xFE', 'a', 0, '\n', 0, '\xE8', 0};
        ASSERT_OK(bcat_csv_parse(nullptr, sizeof wide, wide, &table, &error));
        ck_assert_str_eq(text_at(table, "a", 0), "\u00E8");
        bcat_table_free(table);
    } else {
        ck_assert_ptr_nonnull(strstr(error.message, "unknown encoding"));
    }
    /* Vietnamese letters wait in the decoder for an accent, so the last must be flushed. */
    if (bcat_csv_set_encoding(csv, "windows-1258", &error) == BCAT_OK) {
        bcat_table *table = parse_with(csv, "a\nHanoi");
        ck_assert_str_eq(text_at(table, "a", 0), "Hanoi");
        bcat_table_free(table);
    }
    bcat_csv_free(csv);
}
END_TEST

START_TEST(levels_merge_and_ignore_row_order)
{
    const char *orders[] = {
        "c\nwhite\nCR\u00C8ME\nblue  tabby\nCr\u00E8me\nCr\u00E8me\nBlue Tabby\n",
        "c\nBlue Tabby\nCr\u00E8me\nwhite\nCr\u00E8me\nblue  tabby\nCR\u00C8ME\n"};
    bcat_table *table = parse(orders[_i]);
    ck_assert_uint_eq(bcat_table_levels(table, 0), 3);
    ck_assert_str_eq(bcat_table_level(table, 0, 0), "Blue Tabby");
    ck_assert_str_eq(bcat_table_level(table, 0, 1), "Cr\u00E8me");
    ck_assert_str_eq(bcat_table_level(table, 0, 2), "white");
    bcat_table_free(table);
}
END_TEST

START_TEST(odd_but_clear_files_are_read)
{
    bcat_table *table = parse("\"\",size,2019\n\"r1\",5\" tall,1\nTotal,\"a \"\"b\"\"\nc\",7\n");
    ck_assert_str_eq(text_at(table, "column_1", 1), "Total");
    ck_assert_str_eq(text_at(table, "size", 0), "5\" tall");
    ck_assert_str_eq(text_at(table, "size", 1), "a \"b\"\nc");
    ASSERT_NEAR(numbers_of(table, "2019")[1], 7, 0);
    bcat_table_free(table);
    table = parse("n,outcome,\n1,Sold,a\n2,sold.,b\n3,\uFF33old,c\n");
    ck_assert_str_eq(text_at(table, "column_3", 0), "a");
    ck_assert_uint_eq(bcat_table_levels(table, 1), 1);
    bcat_table_free(table);
}
END_TEST

/* A space before a row sends all of it through libcsv, past the short cut for plain cells. */
START_TEST(the_short_cut_agrees_with_libcsv)
{
    const char *cells[] = {"a",
                           "12",
                           "",
                           "\"\"",
                           "\"x,y\"",
                           "\"q\"\"q\"",
                           "\"two\nlines\"",
                           " pad ",
                           "\"p \"",
                           "'=1",
                           "#1",
                           "\u00E8",
                           "\"\u00E8,\u4E2D\"",
                           "more than sixteen \u00E8 letters",
                           "\u00A0\u00E8",
                           "\u00E8\u3000",
                           "5\" tall",
                           "sixteen letters.",
                           "\"more than sixteen letters\""};
    const char *ends[] = {"\n", "\r\n", "\r", ",\n", "\n\n"};
    bcat_table *tables[2];
    for (size_t padded = 0; padded < 2; padded++) {
        bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
        static char text[1 << 18];
        char *end = stpcpy(text, "a,b,c\nx,y,z\n");
        for (size_t cell = 0; cell < 9000; cell++) {
            end = stpcpy(end, padded && cell % 3 == 0 ? " " : "");
            end = stpcpy(end, cells[bcat__uniform_index(&random, COUNT(cells))]);
            end = stpcpy(end, cell % 3 < 2 ? "," : ends[bcat__uniform_index(&random, COUNT(ends))]);
        }
        tables[padded] = parse(text);
    }
    assert_same_table(tables[0], tables[1]);
    size_t last = bcat_table_rows(tables[0]) - 1;
    assert_place(tables[0], last, bcat__table_place(tables[1], last).text);
    bcat_table_free(tables[0]);
    bcat_table_free(tables[1]);
}
END_TEST

static char *repeated(const char *start, const char *piece, size_t count)
{
    char *text = malloc(strlen(start) + strlen(piece) * count + 1), *end = stpcpy(text, start);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, piece);
    return text;
}

START_TEST(input_past_a_limit_is_refused)
{
    bcat_table *table;
    char *text = repeated("a,b\n1,", "xxxxxxxx", (1 << 17) + 1);
    ASSERT_REFUSED(bcat_csv_parse(nullptr, strlen(text), text, &table, &error), BCAT_ERR_LIMIT,
                   "line 2: a field is longer");
    free(text);
    text = repeated("a", ",a", BCAT_MAX_COLUMNS);
    ASSERT_REFUSED(bcat_csv_parse(nullptr, strlen(text), text, &table, &error), BCAT_ERR_LIMIT,
                   "100000 columns");
    free(text);
    ASSERT_REFUSED(bcat_table_read_csv("/dev/zero", &table, &error), BCAT_ERR_LIMIT, "field");
}
END_TEST

enum { LONG_ROWS = 60000 };

/* More than one chunk, with an identifier on each row, in descending order. */
static void print_long_file(FILE *file)
{
    fprintf(file, "id,n\r\n");
    for (int row = 0; row < LONG_ROWS; row++)
        fprintf(file, "\"identifi\u00E9-%06d\",%d\r\n", LONG_ROWS - 1 - row, row);
    fclose(file);
}

START_TEST(a_long_pipe_of_identifiers_is_read)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        print_long_file(fdopen(ends[1], "w"));
        _exit(0);
    }
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    bcat_table *table;
    ASSERT_OK(bcat_table_read_csv("/dev/stdin", &table, &error));
    wait(nullptr);
    ck_assert_uint_eq(bcat_table_levels(table, 0), LONG_ROWS);
    for (size_t row = 0; row < LONG_ROWS; row++) {
        ASSERT_NEAR(bcat_table_numbers(table, 1)[row], row, 0);
        ASSERT_NEAR(bcat__table_codes(table, 0)[row], LONG_ROWS - 1 - row, 0);
    }
    assert_place(table, LONG_ROWS - 1, "line 60001");
    bcat_table_free(table);
}
END_TEST

static bcat_status cancel_late(void *user, double fraction)
{
    double *last = user;
    ck_assert_double_ge(fraction, *last);
    *last = fraction;
    return fraction > 0.6 ? BCAT_ERR_CANCELLED : BCAT_OK;
}

START_TEST(reading_reports_progress_and_can_be_cancelled)
{
    char *text;
    size_t size;
    print_long_file(open_memstream(&text, &size));
    double last = 0;
    bcat_control *control;
    bcat_csv *csv;
    bcat_table *table;
    ASSERT_OK(bcat_control_new(&control, &error));
    ASSERT_OK(bcat_control_set_progress(control, cancel_late, &last, &error));
    ASSERT_OK(bcat_csv_new(&csv, &error));
    ASSERT_OK(bcat_csv_set_control(csv, control, &error));
    ASSERT_REFUSED(bcat_csv_parse(csv, size, text, &table, &error), BCAT_ERR_CANCELLED, "cancel");
    bcat_csv_free(csv);
    bcat_control_free(control);
    free(text);
}
END_TEST

START_TEST(austin_has_its_published_totals)
{
    bcat_table *table = read_reference("austin_cats.csv");
    const double *days = numbers_of(table, "days_to_event");
    double black = 0, black_days = 0;
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        if (strcmp(text_at(table, "color", row), "Black") == 0) {
            black++;
            black_days += days[row];
        }
    ck_assert_uint_eq(bcat_table_rows(table), 22356);
    ASSERT_NEAR(black, 2965, 0);
    ASSERT_NEAR(black_days, 83202, 0);
    ASSERT_NEAR(numbers_of(table, "date_out")[0], 16990 + 9.0 / 24, 0);
    bcat_table_free(table);
}
END_TEST

RUN_TESTS({a_file_saved_otherwise_gives_the_same_table, nullptr, COUNT(SAVED_OTHERWISE)},
          {a_malformed_file_is_refused_with_its_cause_and_line, nullptr, COUNT(MALFORMED)},
          {a_nul_byte_or_a_missing_file_is_refused},
          {a_bad_cell_fails_only_where_its_column_is_used, nullptr, COUNT(SPOILT)},
          {a_scale_with_an_open_end_is_real_text}, {short_years_keep_their_order},
          {a_name_or_label_may_start_with_the_comment_sign},
          {plain_numbers_are_read_as_strtod_reads_them, nullptr, 2}, {other_columns_settle_a_doubt},
          {options_say_what_is_meant}, {other_encodings_are_decoded},
          {levels_merge_and_ignore_row_order, nullptr, 2}, {odd_but_clear_files_are_read},
          {the_short_cut_agrees_with_libcsv}, {input_past_a_limit_is_refused},
          {a_long_pipe_of_identifiers_is_read}, {reading_reports_progress_and_can_be_cancelled},
          {austin_has_its_published_totals, "austin_cats.csv"})
