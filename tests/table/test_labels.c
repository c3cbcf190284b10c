/* Which spellings are one label, which are two, and which the user must settle. */
#include "csv_text.h"

/* A file whose column "kind" holds the cells that | separates. They come several times, since the
 * last few cells of a column take another path. */
static bcat_table *read_kinds(const char *cells, bcat_labels labels, bool keep_case)
{
    char text[8192], *end = stpcpy(text, "n\tkind\n");
    for (size_t round = 0; round < 4; round++)
        for (const char *cell = cells; cell;
             cell = strchr(cell, '|') ? strchr(cell, '|') + 1 : nullptr)
            end += sprintf(end, "1\t%.*s\n", (int)strcspn(cell, "|"), cell);
    bcat_csv *csv;
    ASSERT_OK(bcat_csv_new(&csv, &error));
    ASSERT_OK(bcat_csv_set_labels(csv, "kind", BCAT_LABELS_MERGED, &error));
    ASSERT_OK(bcat_csv_set_labels(csv, " KIND", labels, &error));
    ASSERT_OK(bcat_csv_set_keep_case(csv, keep_case, &error));
    bcat_table *table = parse_with(csv, text);
    bcat_csv_free(csv);
    return table;
}

/* Releases the table. */
static void assert_levels(bcat_table *table, const char *expected)
{
    bcat_table *groups;
    ASSERT_OK(bcat__table_categories(table, 1, &groups, &error));
    char found[512] = "", *end = found;
    for (size_t level = 0; level < bcat_table_levels(groups, 0); level++)
        end += sprintf(end, "%s%s", level ? "|" : "", bcat_table_level(groups, 0, level));
    ck_assert_str_eq(found, expected);
    for (size_t row = 0; row < bcat_table_rows(table); row++)
        ck_assert(!bcat_table_text(groups, 0, row) == bcat__table_is_missing(table, 1, row));
    bcat_table_free(groups);
    bcat_table_free(table);
}

static const struct {
    const char *cells, *levels;
} CLEAR[] = {
    {"Black|black|Black|BLACK |black.|White", "Black|White"},
    {"Dead|dead|Dead|Alive", "Alive|Dead"},
    {"Return to Owner|Return To Owner|Return to Owner", "Return to Owner"},
    {"Stage II|stage ii|Stage II|Arm A|ARM A|Arm A", "Arm A|Stage II"},
    {"McDonald|MCDONALD|McDonald|mcdonald", "McDonald"},
    {"No|no|No|NO|Yes", "No|Yes"},
    {"F|f|M|m|U", "F|M|U"},
    {"Y|y|N", "N|Y"},
    {"\u00C9caille|E\u0301caille|\u00C9caille|Ecaille|Roma", "Ecaille|\u00C9caille|Roma"},
    {"Vi\u1EC7t|Vi\u00EA\u0323t|Vi\u1EC7t|VIE\u0302\u0323T", "Vi\u1EC7t"},
    {"Stra\u00DFe|STRASSE|Stra\u00DFe", "Stra\u00DFe"},
    {"\u0532\u0561\u0580\u056B|\u0562\u0561\u0580\u056B", "\u0532\u0561\u0580\u056B"},
    {"\uD55C|\u1112\u1161\u11AB|\uD55C", "\uD55C"},
    {"O'Brien|O\u2019Brien|A-1|A\u20131", "A-1|O'Brien"},
    {"1|1.0|0|0.00|2.0", "0|1|2"},
    {"3.9|3.10|3.11", "3.10|3.11|3.9"},
    {"3,9|3,10", "3.10|3.9"},
    {"02134|10001|00501|NA", "00501|02134|10001"},
    {"000000000000001234|000000000000001235", "000000000000001234|000000000000001235"},
    {"1234567890123456|2.5e-10|2.5e-010", "2.5e-10|1234567890123456"},
    {"NA|EU|APAC", "APAC|EU|NA"},
    {"NA|EMEA|LatAm|N/A", "EMEA|LatAm|NA"},
    {"NA|EU|US|APAC", "APAC|EU|US"},
    {"NA|Europe|Asia", "Asia|Europe"},
    {"NA|F|M", "F|M"},
    {"NA|A|B|AB|O", "A|AB|B|O"},
    {"NA|POS|NEG", "NEG|POS"},
    {"NA|T1|T2", "T1|T2"},
    {"NA|No|Si", "No|Si"},
};

START_TEST(clear_labels_need_no_option)
{
    assert_levels(read_kinds(CLEAR[_i].cells, BCAT_LABELS_AUTO, false), CLEAR[_i].levels);
}
END_TEST

static const struct {
    const char *cells, *doubt, *exact, *merged;
} DOUBTFUL[] = {
    {"3.1|3.10|3.9", "\"3.1\" and \"3.10\"", "3.1|3.10|3.9", "3.1|3.9"},
    {"3,1|3,10", "\"3.1\" and \"3.10\"", "3,1|3,10", "3.1"},
    {"007|7|8", "\"007\" and \"7\"", "007|7|8", "7|8"},
    {"AA|Aa|aa", "\"AA\" and \"Aa\"", "AA|Aa|aa", "AA"},
    {"AABB|aabb", "\"AABB\" and \"aabb\"", "AABB|aabb", "AABB"},
    {"Type AA|type Aa", "\"Type AA\" and \"type Aa\"", "Type AA|type Aa", "Type AA"},
    {"T|t|A", "\"T\" and \"t\"", "A|T|t", "A|T"},
    {"CDe|cDE", "\"CDe\" and \"cDE\"", "CDe|cDE", "CDe"},
    {"xKmpQ|XkmPq", "\"XkmPq\" and \"xKmpQ\"", "XkmPq|xKmpQ", "XkmPq"},
    {"5 mM|5 MM", "\"5 MM\" and \"5 mM\"", "5 MM|5 mM", "5 MM"},
    {"NA|ZA|BW|", "\"NA\", which may be a label", "BW|NA|ZA", "BW|ZA"},
    {"Na|K|Ca", "\"Na\", which may be a label", "Ca|K|Na", "Ca|K"},
};

START_TEST(doubtful_labels_are_named_and_can_be_settled)
{
    bcat_table *table = read_kinds(DOUBTFUL[_i].cells, BCAT_LABELS_AUTO, false), *subset, *groups;
    ASSERT_OK(bcat_table_subset(table, 4, (size_t[]){0, 1, 2, 1}, &subset, &error));
    ASSERT_REFUSED(bcat__table_categories(table, 1, &groups, &error), BCAT_ERR_DATA,
                   "column \"kind\" has");
    ASSERT_REFUSED(bcat__table_categories(subset, 1, &groups, &error), BCAT_ERR_DATA,
                   DOUBTFUL[_i].doubt);
    if (bcat_table_type(table, 1) == BCAT_COLUMN_TEXT)
        ASSERT_REFUSED(bcat__table_require_real_text(table, 1, &error), BCAT_ERR_DATA, "exact or");
    else
        ASSERT_NEAR(bcat_table_numbers(table, 1)[0], bcat_table_numbers(table, 1)[1], 0);
    bcat_table_free(subset);
    bcat_table_free(table);
    assert_levels(read_kinds(DOUBTFUL[_i].cells, BCAT_LABELS_EXACT, false), DOUBTFUL[_i].exact);
    assert_levels(read_kinds(DOUBTFUL[_i].cells, BCAT_LABELS_MERGED, false), DOUBTFUL[_i].merged);
}
END_TEST

START_TEST(keeping_case_still_joins_what_looks_alike)
{
    assert_levels(read_kinds("AA|Aa|aa|\u00E9|e\u0301|\u00E9", BCAT_LABELS_AUTO, true),
                  "AA|Aa|aa|\u00E9");
}
END_TEST

START_TEST(an_option_for_an_absent_column_is_refused)
{
    bcat_csv *csv;
    bcat_table *table;
    ASSERT_OK(bcat_csv_new(&csv, &error));
    ASSERT_REFUSED(bcat_csv_set_labels(csv, "a", 3, &error), BCAT_ERR_ARGUMENT, "labels");
    ASSERT_OK(bcat_csv_set_labels(csv, "b", BCAT_LABELS_EXACT, &error));
    ASSERT_REFUSED(bcat_csv_parse(csv, 4, "a\n1\n", &table, &error), BCAT_ERR_DATA,
                   "no column \"b\"");
    bcat_csv_free(csv);
}
END_TEST

/* `expected` has a character for each level: the index of its name, or a dash. */
static const struct {
    const char *names[3], *cells, *expected;
    bool typed;
} MATCHES[] = {
    {{"AA", "Aa", "aa"}, "Aa", "1"},
    {{"AA", "Aa", "BB"}, "aa|bb", "--"},
    {{"F", "UK", "aB"}, "Ab|f|uk", "-01"},
    {{"A", "a", "B"}, "b", "-"},
    {{"3.1", "3.10", "3.9"}, "3.1|3.90", "0-"},
    {{"007", "1", "2"}, "1.0|7", "1-"},
    {{"Black", "White", "2020-01-02"}, "2 Jan 2020|BLACK|black|grey", "200-"},
    {{"TRUE", "FALSE", "?"}, "0|1", "10"},
    {{"0", "1", "2"}, "F|M", "--"},
    {{"0.5", "a", "7"}, "0.50|007|A", "021", true},
    {{"AA", "b", "c"}, "AA|Aa", "0-", true},
};

START_TEST(new_rows_get_only_the_level_that_they_mean)
{
    bcat_table *table = read_kinds(MATCHES[_i].cells, BCAT_LABELS_EXACT, false);
    uint32_t names[4];
    ASSERT_OK(
        bcat__table_match_levels(table, 1, 3, MATCHES[_i].names, MATCHES[_i].typed, names, &error));
    char found[5] = "";
    for (size_t level = 0; level < bcat_table_levels(table, 1); level++)
        found[level] = names[level] == BCAT_MISSING_LEVEL ? '-' : (char)('0' + names[level]);
    ck_assert_str_eq(found, MATCHES[_i].expected);
    bcat_table_free(table);
}
END_TEST

/* U+FDFA grows elevenfold when it is normalised. */
START_TEST(long_or_invalid_text_is_sorted_safely)
{
    static char text[3 * 9000 + 1];
    for (size_t at = 0; at + 1 < sizeof text; at += 3)
        memcpy(text + at, "\uFDFA", 3);
    const char *cells[] = {text, text + 3, text + 1, "\xFF\xC3", "b", "A"};
    bcat_table *table;
    ASSERT_OK(bcat_table_new(COUNT(cells), &table, &error));
    ASSERT_OK(bcat_table_add_text(table, "c", cells, &error));
    for (size_t row = 0; row < COUNT(cells); row++)
        ck_assert_uint_eq(bcat__table_find_level(table, 0, cells[row]),
                          bcat__table_codes(table, 0)[row]);
    ck_assert_uint_eq(bcat_table_levels(table, 0), COUNT(cells));
    ck_assert_str_eq(bcat_table_level(table, 0, 0), "A");
    bcat_table_free(table);
}
END_TEST

RUN_TESTS({clear_labels_need_no_option, nullptr, COUNT(CLEAR)},
          {doubtful_labels_are_named_and_can_be_settled, nullptr, COUNT(DOUBTFUL)},
          {keeping_case_still_joins_what_looks_alike}, {an_option_for_an_absent_column_is_refused},
          {new_rows_get_only_the_level_that_they_mean, nullptr, COUNT(MATCHES)},
          {long_or_invalid_text_is_sorted_safely})
