#include "table/date.h"

#include "core/text.h"
#include "table/unicode.h"
#include "table/words.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SECONDS_A_DAY = 86400, DAYS_TO_1970 = 719162, CENTURY_PIVOT = 40 };

static const char *const MONTHS[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", nullptr};
static const char *const WEEKDAYS[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    nullptr};

/* Days from 1970-01-01 to the first of a month, where month 13 is the next January. */
static int month_start(int year, int month)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int leap_years = year - (month <= 2);
    return 365 * (year - 1) + leap_years / 4 - leap_years / 100 + leap_years / 400 +
           before[month - 1] - DAYS_TO_1970;
}

/* NaN if the calendar has no such day. */
static double day_number(int year, int month, int day)
{
    if (year < 1 || month < 1 || month > 12 || day < 1)
        return NAN;
    int days = month_start(year, month) + day - 1;
    return day <= 28 || days < month_start(year, month + 1) ? (double)days : NAN;
}

/* Takes up to four digits, and returns how many. */
static inline int take_integer(const char **cursor, int *value)
{
    const char *text = *cursor;
    int digits = 0, sum = 0;
    if (bcat__is_digit(text[0]) && bcat__is_digit(text[1])) { /* Most parts have two. */
        sum = 10 * (text[0] - '0') + (text[1] - '0');
        digits = 2;
    }
    for (; digits < 4 && bcat__is_digit(text[digits]); digits++)
        sum = 10 * sum + (text[digits] - '0');
    *value = sum;
    *cursor += digits;
    return digits;
}

/* Takes one of the lower-case `words`, or its first three letters or more. Returns its number
 * from 1, or 0. */
static int take_word(const char **cursor, const char *const *words)
{
    const char *text = *cursor;
    for (int i = 0; bcat__is_letter(*text) && words[i]; i++) {
        size_t length = 0;
        while (bcat__is_letter(text[length]) && (text[length] | 0x20) == words[i][length])
            length++;
        if (!bcat__is_letter(text[length]) && (length >= 3 || !words[i][length])) {
            *cursor += length;
            return i + 1;
        }
    }
    return 0;
}

static inline bool take(const char **cursor, char c)
{
    bool found = **cursor == c;
    *cursor += found;
    return found;
}

static inline void take_spaces(const char **cursor)
{
    while (take(cursor, ' ') || take(cursor, ',')) {
    }
    if (**cursor & 0x80)
        *cursor += bcat__space_length(*cursor);
}

/* Takes Z, UTC or an offset, and returns the minutes that the clock is ahead of UTC. */
static int take_zone(const char **cursor)
{
    static const char *const universal[] = {"z", "utc", "gmt", nullptr};
    take_word(cursor, universal);
    const char *text = *cursor;
    bool behind = take(&text, '-');
    if (!behind && !take(&text, '+'))
        return 0;
    int hours, minutes = 0, digits = take_integer(&text, &hours);
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (digits != 2 || (take(&text, ':') && take_integer(&text, &minutes) != 2)) {
        return 0;
    }
    if (hours > 14 || minutes > 59)
        return 0;
    *cursor = text;
    return (behind ? -1 : 1) * (60 * hours + minutes);
}

/* The time of day in seconds, or NaN unless all of the text is a time. */
static double read_time(const char *text)
{
    static const char *const halves[] = {"am", "pm", nullptr};
    int hour, minute, second = 0;
    if (take_integer(&text, &hour) == 0 || !take(&text, ':') || take_integer(&text, &minute) != 2 ||
        (take(&text, ':') && take_integer(&text, &second) != 2))
        return NAN;
    double fraction = 0, unit = 1;
    if (take(&text, '.') || take(&text, ','))
        for (; bcat__is_digit(*text); text++) {
            unit /= 10;
            fraction += unit * (*text - '0');
        }
    take_spaces(&text);
    int half = *text ? take_word(&text, halves) : 0;
    if (hour > (half ? 12 : 23) + (!half && minute + second == 0) || minute > 59 || second > 60)
        return NAN;
    if (half)
        hour = hour % 12 + 12 * (half - 1);
    take_spaces(&text);
    minute -= *text ? take_zone(&text) : 0;
    return *text ? NAN : 3600 * hour + 60 * minute + second + fraction;
}

/* One of a date's three parts. A month's name has no digits. */
typedef struct part {
    int value, digits;
} part;

static inline bool take_part(const char **cursor, part *out)
{
    static const char *const ordinals[] = {"st", "nd", "rd", "th", nullptr};
    out->digits = take_integer(cursor, &out->value);
    if (out->digits == 0)
        return (out->value = take_word(cursor, MONTHS)) != 0;
    if (bcat__is_letter(**cursor))
        take_word(cursor, ordinals);
    return out->digits != 3 && !bcat__is_digit(**cursor);
}

static inline char take_mark(const char **cursor)
{
    char mark = **cursor;
    *cursor += mark == '-' || mark == '/' || mark == '.';
    take_spaces(cursor);
    return mark;
}

/* Sets the two readings of the parts, each a day or NaN. */
static void arrange(const part parts[3], double days[2])
{
    part first = parts[0], second = parts[1], third = parts[2];
    days[0] = days[1] = NAN;
    if (first.digits == 4) {
        if (second.digits <= 2 && (third.digits == 1 || third.digits == 2))
            days[0] = days[1] = day_number(first.value, second.value, third.value);
        return;
    }
    if (third.digits < 2 || second.digits == 4 || first.digits + second.digits == 0)
        return;
    int year = third.value;
    if (third.digits == 2)
        year += year < CENTURY_PIVOT ? 2000 : 1900;
    days[0] = day_number(year, first.value, second.value);
    days[1] = day_number(year, second.value, first.value);
    if (first.digits == 0)
        days[1] = days[0];
    if (second.digits == 0)
        days[0] = days[1];
}

unsigned bcat__read_date_and_year(const char *text, double values[2], bool *short_year)
{
    if (bcat__is_letter(*text) && take_word(&text, WEEKDAYS))
        take_mark(&text);
    part parts[3];
    char marks[2];
    for (size_t i = 0; i < 3; i++) {
        if (!take_part(&text, &parts[i]))
            return 0;
        if (i < 2)
            marks[i] = take_mark(&text);
    }
    bool named_month = parts[0].digits == 0 || parts[1].digits == 0;
    if (!named_month && (marks[0] != marks[1] || !strchr("-/.", marks[0])))
        return 0;
    double seconds = 0;
    if (*text) {
        if (!take(&text, 'T') && !take(&text, 't'))
            take_spaces(&text);
        seconds = read_time(text);
    }
    arrange(parts, values);
    *short_year = parts[0].digits != 4 && parts[2].digits == 2;
    unsigned valid = 0;
    for (unsigned i = 0; i < 2; i++) {
        values[i] += seconds / (double)SECONDS_A_DAY;
        valid |= (values[i] >= BCAT_FIRST_DAY && values[i] < BCAT_END_DAY ? 1U : 0U) << i;
    }
    return valid;
}

size_t bcat__format_date(double days, char text[BCAT_VALUE_SIZE])
{
    const int64_t a_day = (int64_t)SECONDS_A_DAY * 1000;
    int day = (int)floor(days);
    int64_t milliseconds = llround((days - day) * (double)a_day);
    if (milliseconds == a_day && day + 1 < BCAT_END_DAY) {
        day++;
        milliseconds = 0;
    }
    int time = (int)(milliseconds < a_day ? milliseconds : a_day - 1);
    int year = 1 + (day + DAYS_TO_1970) / 366, month = 1;
    while (month_start(year + 1, 1) <= day)
        year++;
    while (month_start(year, month + 1) <= day)
        month++;
    size_t length = bcat__format(text, BCAT_VALUE_SIZE, "%04d-%02d-%02d %02d:%02d:%02d.%03d", year,
                                 month, day - month_start(year, month) + 1, time / 3600000,
                                 time / 60000 % 60, time / 1000 % 60, time % 1000);
    if (time % 1000 == 0)
        length -= strlen(time == 0 ? " 00:00:00.000" : ".000");
    text[length] = '\0';
    return length;
}
