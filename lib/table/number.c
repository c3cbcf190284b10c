#include "table/number.h"

#include "core/text.h"
#include "table/unicode.h"
#include "table/words.h"

#include <endian.h>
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
    unsigned size = (unsigned)abs(exponent), low = size < EXACT_POWER ? size : EXACT_POWER;
    long double power =
        size > EXACT_LONG_POWER ? powl(10, size) : (long double)POWERS[low] * POWERS[size - low];
    return exponent < 0 ? value / power : value * power;
}

/* The double nearest to mantissa * 10^exponent. */
static inline double compose(uint64_t mantissa, int exponent)
{
    if (mantissa <= EXACT_INTEGERS && abs(exponent) <= EXACT_POWER) {
        double whole = (double)(int64_t)mantissa;
        double power = POWERS[(unsigned)abs(exponent)];
        return exponent < 0 ? whole / power : whole * power;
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
    return strtod(text, nullptr);
}

double bcat__compose(uint64_t mantissa, int exponent)
{
    return compose(mantissa, exponent);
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
    return strtod(text, nullptr);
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

unsigned bcat__read_number(const char *text, double values[2])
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
        bcat__is_one_of(text, (const char *[]){"inf", "infinity", nullptr})) {
        values[0] = values[1] = sign * INFINITY;
        return BOTH_READINGS;
    }
    values[0] = sign * read_rest(n, '.');
    values[1] = sign * read_rest(n, ',');
    return (isnan(values[0]) ? 0U : 1U) | (isnan(values[1]) ? 0U : 2U);
}

static inline unsigned leading_zeros(const char *text)
{
    unsigned zeros = 0;
    while (text[zeros] == '0' && bcat__is_digit(text[zeros + 1]) &&
           zeros < UINT8_MAX / BCAT_LEADING_ZERO)
        zeros++;
    return zeros * BCAT_LEADING_ZERO;
}

/* Of a fraction that is not 0. */
static inline unsigned trailing_zeros(const char *end)
{
    unsigned zeros = 0;
    while (*--end == '0' && zeros < BCAT_LEADING_ZERO - 1)
        zeros++;
    return zeros;
}

bcat__zeros bcat__count_zeros(const char *text, size_t length, double value)
{
    bool trails = text[length - 1] == '0' && value != floor(value) && !strpbrk(text, "eE");
    return (bcat__zeros)(leading_zeros(text) + (trails ? trailing_zeros(text + length) : 0));
}

/* Counts and reads the digits that 8 readable bytes start with, with no branch to mispredict. */
static inline size_t read_digits(const char *text, uint32_t *value)
{
    const uint64_t bytes = UINT64_MAX / 0xFF;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = le64toh(word) ^ ('0' * bytes);
    uint64_t others = (word | (word + 6 * bytes)) & (0xF0 * bytes);
    size_t digits = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    word = word << (32 - 4 * digits) << (32 - 4 * digits);
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    *value = (uint32_t)(word * 10000 + (word >> 32));
    return digits;
}

/* Returns the end of a whole number of up to eight digits, or NULL. */
static inline const char *read_short_whole(const char *text, double *value, unsigned *zeros)
{
    static const uint32_t least[] = {0, 0, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    uint32_t whole;
    size_t digits = read_digits(text, &whole);
    if (digits == 0 || text[digits])
        return nullptr;
    *value = whole;
    *zeros = whole < least[digits] ? leading_zeros(text) : 0;
    return text + digits;
}

/* The same for digits with a sign, and with a fraction unless `mark` is no character of a cell. */
static inline const char *read_decimal(const char *text, char mark, const char *end, double *value,
                                       unsigned *zeros)
{
    bool negative = *text == '-';
    const char *rest = text + negative;
    uint64_t mantissa = 0;
    size_t whole = take_digits(&rest, &mantissa), decimals = 0;
    uint64_t whole_part = mantissa;
    if (*rest == mark) {
        rest++;
        for (uint32_t eight; end - rest > 8 && read_digits(rest, &eight) == 8; rest += 8) {
            mantissa = mantissa * 100000000 + eight;
            decimals += 8;
        }
        decimals += take_digits(&rest, &mantissa);
    }
    if (*rest || whole == 0 || whole + decimals > (decimals ? MANTISSA_DIGITS : DBL_DIG))
        return nullptr;
    double size = compose(mantissa, -(int)decimals);
    *value = copysign(size, -(int)negative);
    *zeros = whole > 1 ? leading_zeros(text) : 0;
    if (rest[-1] == '0' && size != (double)(int64_t)whole_part)
        *zeros += trailing_zeros(rest);
    return rest;
}

size_t bcat__read_plain_numbers(const char **cursor, const char *end, unsigned readings,
                                size_t count, double *values, bcat__zeros *zeros)
{
    const char *text = *cursor, mark = "?.,\xFF"[readings];
    size_t done = 0;
    for (; done < count && end - text > 8; done++) {
        unsigned padding;
        const char *last = nullptr;
        if (readings == BOTH_READINGS)
            last = read_short_whole(text, &values[done], &padding);
        if (!last)
            last = read_decimal(text, mark, end, &values[done], &padding);
        if (!last || (padding && !zeros))
            break;
        if (zeros)
            zeros[done] = (bcat__zeros)padding;
        text = last + 1;
    }
    *cursor = text;
    return done;
}

/* Finds a mantissa of few digits that gives the positive `value` back. */
static uint64_t decompose(double value, int *exponent)
{
    *exponent = 0;
    if (value <= (double)EXACT_INTEGERS && value == (double)(int64_t)value)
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
    /* Any whole number that reads back is written out, since it may be an identifier. */
    if (magnitude >= -4 && value <= (double)EXACT_INTEGERS) {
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

size_t bcat__format_padded(double value, bcat__zeros zeros, char text[BCAT_PADDED_SIZE])
{
    size_t before = zeros / BCAT_LEADING_ZERO, after = zeros % BCAT_LEADING_ZERO;
    memset(text, '0', before);
    size_t length = before + bcat__format_number(value, text + before);
    for (after = after && strchr(text, 'e') ? 0 : after; after > 0; after--)
        text[length++] = '0';
    text[length] = '\0';
    return length;
}
