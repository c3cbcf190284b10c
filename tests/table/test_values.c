/* Numbers and dates to and from text, against the C library. */
#include "core/random.h"
#include "support/support.h"
#include "table/date.h"
#include "table/table.h"

#include <float.h>
#include <time.h>

enum { TRIALS = 20000 };

static double number_in(const char *text)
{
    double values[2];
    return bcat__read_number(text, values) & 1 ? values[0] : NAN;
}

/* Any finite double on even trials, and one of an everyday size on odd ones. */
static double any_double(bcat__random *random, int trial)
{
    uint64_t bits = bcat__random_bits(random) & ~(UINT64_C(1) << (52 + trial % 11));
    double value;
    memcpy(&value, &bits, sizeof value);
    return trial % 2 ? bcat__normal(random) * pow(10, trial % 25 - 12) : value;
}

START_TEST(numbers_are_read_as_strtod_reads_them)
{
    bcat__random random = bcat__stream(1, BCAT_STREAM_TEST, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[64];
        snprintf(text, sizeof text, "%.*e", 1 + trial % 23, any_double(&random, trial));
        if (isfinite(strtod(text, nullptr)))
            ASSERT_NEAR(number_in(text), strtod(text, nullptr), 0);
    }
    const char *hard[] = {"2e-320",
                          "9007199254740993.0",
                          "9007199254740993.001",
                          "1e23",
                          "1.",
                          "0.000000000000000000000012345678901234567",
                          "8.98846567431158e307"};
    for (size_t i = 0; i < COUNT(hard); i++)
        ASSERT_NEAR(number_in(hard[i]), strtod(hard[i], nullptr), 0);
}
END_TEST

START_TEST(what_is_no_number_is_not_read_as_one)
{
    const char *texts[] = {"",    "-",     ".",        "1e",    "e5",    "0x10", "1e999",
                           "--1", "1.2.3", "12,34,56", "1 2 3", "1_000", "nan",  "0,123.5"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        double values[2];
        ck_assert_msg(bcat__read_number(texts[i], values) == 0, "%s", texts[i]);
    }
}
END_TEST

static void assert_round_trip(double value)
{
    char text[BCAT_VALUE_SIZE];
    bcat__format_number(value, text);
    ASSERT_NEAR(strtod(text, nullptr), value, 0);
    ASSERT_NEAR(number_in(text), value, 0);
}

START_TEST(numbers_are_written_exactly)
{
    bcat__random random = bcat__stream(2, BCAT_STREAM_TEST, 0);
    for (int trial = 0; trial < TRIALS; trial++)
        assert_round_trip(any_double(&random, trial));
    for (int power = -323; power <= 308; power++) {
        assert_round_trip(nextafter(pow(10, power), 0));
        assert_round_trip(nextafter(pow(10, power), INFINITY));
    }
    assert_round_trip(DBL_MAX);
    assert_round_trip(-INFINITY);
}
END_TEST

START_TEST(numbers_are_written_briefly)
{
    const char *texts[] = {"0",      "12",       "-0.1",
                           "0.0001", "1.5e-5",   "0.30000000000000004",
                           "1200",   "1e16",     "9007199254740991",
                           "2e-320", "123456.7", "NaN",
                           "Inf"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        char text[BCAT_VALUE_SIZE];
        bcat__format_number(strtod(texts[i], nullptr), text);
        ck_assert_str_eq(text, texts[i]);
    }
}
END_TEST

START_TEST(dates_agree_with_gmtime)
{
    const char *formats[] = {"%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y, %H:%M:%S",
                             "%a, %d %b %Y %H:%M:%S GMT", "%B %e, %Y %H:%M:%S"};
    bcat__random random = bcat__stream(3, BCAT_STREAM_TEST, 0);
    for (int trial = 0; trial < TRIALS / 4; trial++) {
        time_t seconds = (time_t)((bcat__uniform(&random) - 0.5) * 4e10) | 1;
        struct tm parts;
        char text[64], written[BCAT_VALUE_SIZE];
        size_t format = trial % COUNT(formats), reading = format == 2;
        strftime(text, sizeof text, formats[format], gmtime_r(&seconds, &parts));
        double values[2];
        if (!(bcat__read_date(text, values) >> reading & 1))
            ck_abort_msg("cannot read %s", text);
        ASSERT_NEAR(values[reading], seconds / 86400.0, 1e-10);
        bcat__format_date(values[reading], written);
        if (format == 0 && strcmp(written, text) != 0)
            ck_abort_msg("%s was written as %s", text, written);
    }
}
END_TEST

START_TEST(a_lone_value_is_read_only_if_clear)
{
    double value;
    ck_assert(bcat__parse_value(" 1.500 ", BCAT_COLUMN_NUMBER, &value) && value == 1.5);
    ck_assert(bcat__parse_value("1.2.1970", BCAT_COLUMN_DATE, &value) && value == 31);
    ck_assert(!bcat__parse_value("1,500", BCAT_COLUMN_NUMBER, &value));
    ck_assert(!bcat__parse_value("inf", BCAT_COLUMN_NUMBER, &value));
    const char *unclear[] = {"1/2/1970", "1900-02-29", "2020-13-01", "2020-01-01 25:00",
                             "1 2 2020"};
    for (size_t i = 0; i < COUNT(unclear); i++)
        ck_assert_msg(!bcat__parse_value(unclear[i], BCAT_COLUMN_DATE, &value), "%s", unclear[i]);
    ck_assert(bcat__truth("TRUE") == 1 && bcat__truth(" Yes") == 1 && bcat__truth("1.0") == 1);
    ck_assert(bcat__truth("no") == 0 && bcat__truth("2") == -1 && bcat__truth("maybe") == -1);
}
END_TEST

RUN_TESTS({numbers_are_read_as_strtod_reads_them}, {what_is_no_number_is_not_read_as_one},
          {numbers_are_written_exactly}, {numbers_are_written_briefly}, {dates_agree_with_gmtime},
          {a_lone_value_is_read_only_if_clear})
