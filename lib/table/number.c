#include "table/number.h"

#include "core/text.h"
#include "table/words.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    EXACT_POWER = 22,      /* The largest power of ten that a double holds... */
    EXACT_LONG_POWER = 27, /* ...and that 64 bits of significand hold. */
    MANTISSA_DIGITS = 19,
    MAX_DIGITS = 400,
    BOTH_READINGS = 3
};
#define EXACT_INTEGERS (UINT64_C(1) << DBL_MANT_DIG)

static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static long double times_power_of_ten(long double value, int exponent)
{
    int size = abs(exponent), low = size < EXACT_POWER ? size : EXACT_POWER;
    long double power =
        size > EXACT_LONG_POWER ? powl(10, size) : (long double)POWERS[low] * POWERS[size - low];
    return exponent < 0 ? value / power : value * power;
}

/* The double nearest to mantissa * 10^exponent. */
static inline double compose(uint64_t mantissa, int exponent)
{
    if (mantissa <= EXACT_INTEGERS && abs(exponent) <= EXACT_POWER) {
        double whole = (double)(int64_t)mantissa;
        return exponent < 0 ? whole / POWERS[-exponent] : whole * POWERS[exponent];
    }
    if (LDBL_MANT_DIG >= 64 && abs(exponent) <= EXACT_LONG_POWER) {
        /* Rounding twice can only err if the first lands midway between two doubles. */
        long double wide = times_power_of_ten((long double)mantissa, exponent);
        double nearest = (double)wide;
        long double mirrored = wide + (wide - nearest);
        if (wide == nearest || mirrored != (double)mirrored)
            return nearest;
    }
    /* Without a decimal mark, strtod reads the same in every locale. */
    char text[2 * BCAT_VALUE_SIZE];
    bcat__format(text, sizeof text, "%llue%d", (unsigned long long)mantissa, exponent);
    return strtod(text, NULL);
}

/* The same for more digits than a mantissa holds. NaN if they are absurdly many. */
static double compose_long(const char *start, const char *end, int exponent)
{
    char text[MAX_DIGITS + BCAT_VALUE_SIZE];
    size_t length = 0;
    if (end - start > MAX_DIGITS)
        return NAN;
    for (; start < end; start++)
        if (bcat__is_digit(*start))
            text[length++] = *start;
    bcat__format(text + length, BCAT_VALUE_SIZE, "e%d", exponent);
    return strtod(text, NULL);
}

/* Appends digits to a mantissa, which may wrap, and returns how many there were. */
static inline size_t take_digits(const char **cursor, uint64_t *mantissa)
{
    const char *start = *cursor, *at = start;
    uint64_t value = *mantissa;
    for (; bcat__is_digit(*at); at++)
        value = 10 * value + (uint64_t)(*at - '0');
    *mantissa = value;
    *cursor = at;
    return (size_t)(at - start);
}

/* The same, faster for a long run, by taking eight digits at a time. */
static inline size_t take_many_digits(const char **cursor, uint64_t *mantissa)
{
    size_t taken = 0, length = strlen(*cursor);
    for (uint32_t value; taken + 8 <= length && bcat__read_digits(*cursor + taken, &value) == 8;
         taken += 8)
        *mantissa = *mantissa * 100000000 + value;
    *cursor += taken;
    return taken + take_digits(cursor, mantissa);
}

static size_t group_mark_length(const char *text, char decimal_mark)
{
    if (*text == (decimal_mark == '.' ? ',' : '.') || *text == '\'')
        return 1;
    return strncmp(text, "\u2019", 3) == 0 ? 3 : bcat__space_length(text);
}

/* Takes groups such as ",500", and returns how many digits they held. */
static size_t take_groups(const char **cursor, char decimal_mark, uint64_t *mantissa)
{
    size_t digits = 0, mark;
    for (char first = **cursor;
         **cursor == first && (mark = group_mark_length(*cursor, decimal_mark)) > 0; digits += 3) {
        const char *group = *cursor + mark;
        uint64_t longer = *mantissa;
        if (take_digits(&group, &longer) != 3)
            break;
        *cursor = group;
        *mantissa = longer;
    }
    return digits;
}

static bool read_exponent(const char *text, int *exponent)
{
    if (*text != 'e' && *text != 'E')
        return false;
    bool negative = *++text == '-';
    text += negative || *text == '+';
    uint64_t size = 0;
    size_t digits = take_digits(&text, &size);
    if (digits == 0 || digits > 4 || *text)
        return false;
    *exponent = negative ? -(int)size : (int)size;
    return true;
}

/* A number whose leading digits have been taken. */
typedef struct numeral {
    const char *start, *rest;
    uint64_t mantissa;
    size_t digits;
} numeral;

/* NaN if the rest is malformed or the number overflows. */
static inline double read_rest(numeral n, char decimal_mark)
{
    if (*n.rest != decimal_mark && n.digits >= 1 && n.digits <= 3 && *n.start != '0')
        n.digits += take_groups(&n.rest, decimal_mark, &n.mantissa);
    size_t decimals = 0;
    if (*n.rest == decimal_mark) {
        n.rest++;
        decimals = take_digits(&n.rest, &n.mantissa);
    }
    int exponent = 0;
    n.digits += decimals;
    if (n.digits == 0 || n.digits > MAX_DIGITS || (*n.rest && !read_exponent(n.rest, &exponent)))
        return NAN;
    exponent -= (int)decimals;
    for (const char *c = n.start; n.digits > MANTISSA_DIGITS && (*c == '0' || *c == decimal_mark);)
        n.digits -= *c++ == '0';
    double value = n.digits <= MANTISSA_DIGITS ? compose(n.mantissa, exponent)
                                               : compose_long(n.start, n.rest, exponent);
    return isinf(value) ? NAN : value;
}

static __attribute__((noinline)) unsigned read_any(const char *text, double values[2])
{
    double sign = 1;
    if (!bcat__is_digit(*text)) {
        size_t minus = strncmp(text, "\u2212", 3) == 0 ? 3 : *text == '-';
        sign = minus ? -1 : 1;
        text += minus ? minus : *text == '+';
    }
    numeral n = {.start = text, .rest = text};
    n.digits = take_digits(&n.rest, &n.mantissa);
    if (n.digits > 0 && !*n.rest) {
        /* Longer whole numbers are identifiers, which rounding would make alike. */
        if ((n.digits > MANTISSA_DIGITS && strlen(text + strspn(text, "0")) > MANTISSA_DIGITS) ||
            n.mantissa > EXACT_INTEGERS)
            return 0;
        values[0] = values[1] = sign * (double)(int64_t)n.mantissa;
        return BOTH_READINGS;
    }
    if ((*text == 'I' || *text == 'i') &&
        (bcat__same_words(text, "inf") || bcat__same_words(text, "infinity"))) {
        values[0] = values[1] = sign * INFINITY;
        return BOTH_READINGS;
    }
    values[0] = sign * read_rest(n, '.');
    values[1] = sign * read_rest(n, ',');
    return (isnan(values[0]) ? 0U : 1U) | (isnan(values[1]) ? 0U : 2U);
}

unsigned bcat__read_number(const char *text, double values[2])
{
    /* Nearly every number is a few digits, with a point or without. */
    bool negative = *text == '-';
    const char *rest = text + negative;
    uint64_t mantissa = 0;
    size_t whole = take_digits(&rest, &mantissa), decimals = 0;
    bool has_point = *rest == '.';
    if (has_point) {
        rest++;
        decimals = take_many_digits(&rest, &mantissa);
    }
    bool may_be_grouped = decimals == 3 && whole <= 3;
    if (*rest || whole == 0 || whole + decimals > (has_point ? MANTISSA_DIGITS : DBL_DIG) ||
        may_be_grouped)
        return read_any(text, values);
    double size = has_point ? compose(mantissa, -(int)decimals) : (double)(int64_t)mantissa;
    values[0] = values[1] = copysign(size, -(int)negative);
    return has_point ? 1 : BOTH_READINGS;
}

/* Finds a mantissa of few digits that gives the positive `value` back. */
static uint64_t decompose(double value, int *exponent)
{
    *exponent = 0;
    if (value < POWERS[DBL_DIG] && value == (double)(int64_t)value)
        return (uint64_t)value;
    int magnitude = (int)floor(log10(value));
    uint64_t mantissa = 0;
    /* The last round makes up for a logarithm that was rounded up to a whole number. */
    for (int digits = value < DBL_MIN ? 1 : DBL_DIG; digits <= DBL_DECIMAL_DIG + 1; digits++) {
        *exponent = magnitude + 1 - digits;
        mantissa = (uint64_t)llrintl(times_power_of_ten(value, -*exponent));
        if (compose(mantissa, *exponent) == value)
            break;
    }
    for (; mantissa % 10 == 0; mantissa /= 10)
        ++*exponent;
    return mantissa;
}

/* Writes backwards from `end`, with a point before the last `decimals` digits. */
static char *put_digits(char *end, uint64_t digits, int decimals)
{
    for (int written = 0; digits > 0 || written <= decimals; written++, digits /= 10) {
        if (written == decimals && decimals > 0)
            *--end = '.';
        *--end = (char)('0' + digits % 10);
    }
    return end;
}

static char *put_magnitude(char *end, double value)
{
    int exponent, digits = 1;
    uint64_t mantissa = decompose(value, &exponent);
    for (uint64_t bound = 10; mantissa >= bound; bound *= 10)
        digits++;
    int magnitude = exponent + digits - 1;
    if (magnitude >= -4 && magnitude < DBL_DIG) {
        for (; exponent > 0; exponent--)
            mantissa *= 10;
        return put_digits(end, mantissa, -exponent);
    }
    end = put_digits(end, (uint64_t)abs(magnitude), 0);
    if (magnitude < 0)
        *--end = '-';
    *--end = 'e';
    return put_digits(end, mantissa, digits - 1);
}

size_t bcat__format_number(double value, char text[BCAT_VALUE_SIZE])
{
    if (isnan(value))
        return (size_t)(stpcpy(text, "NaN") - text);
    if (isinf(value))
        return (size_t)(stpcpy(text, value > 0 ? "Inf" : "-Inf") - text);
    char *end = text + BCAT_VALUE_SIZE, *start = put_magnitude(end, fabs(value));
    if (value < 0)
        *--start = '-';
    size_t length = (size_t)(end - start);
    memmove(text, start, length);
    text[length] = '\0';
    return length;
}
