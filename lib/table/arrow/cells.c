#include "table/arrow/cells.h"

#include "table/date.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EXACT_INTEGERS (INT64_C(1) << 53)
#define SECONDS INT64_C(86400)
enum { VIEW_WIDTH = 16, LONGEST_INLINE = 12, MOST_PLACES = 76, MOST_LIMBS = 8 };

static bool parse_decimal(const char *format, bcat__arrow_type *type)
{
    char *rest = strchr(format, ',');
    if (!rest)
        return false;
    long scale = strtol(rest + 1, &rest, 10),
         bits = *rest == ',' ? strtol(rest + 1, &rest, 10) : 128;
    *type = (bcat__arrow_type){
        .kind = BCAT_ARROW_DECIMAL, .width = (unsigned)bits / 8, .scale = (int)scale};
    return !*rest && scale >= -MOST_PLACES && scale <= MOST_PLACES &&
           (bits == 32 || bits == 64 || bits == 128 || bits == 256);
}

/* Such as "tsu:UTC": a timestamp, time of day or duration, then the unit. */
static bool parse_time(const char *format, bcat__arrow_type *type)
{
    static const char units[] = "smun";
    const char *unit = format[1] && format[2] ? strchr(units, format[2]) : nullptr;
    *type = (bcat__arrow_type){.kind = BCAT_ARROW_SIGNED, .width = 8, .per_day = SECONDS};
    for (const char *coarser = units; unit && coarser < unit; coarser++)
        type->per_day *= 1000;
    type->is_date = format[1] == 's' || format[1] == 'd';
    if (format[1] == 't' && unit && unit - units < 2)
        type->width = 4;
    if (strcmp(format, "tdD") != 0)
        return unit && strchr("sdtD", format[1]);
    type->width = 4;
    type->per_day = 1;
    return true;
}

bool bcat__arrow_parse_type(const char *format, bcat__arrow_type *type)
{
    static const struct {
        const char *formats; /* Each is twice as wide as the one before. */
        bcat__arrow_kind kind;
        unsigned width;
    } plain[] = {{"n", BCAT_ARROW_NULL, 0},      {"b", BCAT_ARROW_BOOLEAN, 0},
                 {"csil", BCAT_ARROW_SIGNED, 1}, {"CSIL", BCAT_ARROW_UNSIGNED, 1},
                 {"efg", BCAT_ARROW_FLOAT, 2},   {"uU", BCAT_ARROW_STRING, 4}};
    for (size_t i = 0; *format && !format[1] && i < sizeof plain / sizeof *plain; i++) {
        const char *found = strchr(plain[i].formats, *format);
        if (found) {
            *type = (bcat__arrow_type){.kind = plain[i].kind,
                                       .width = plain[i].width << (found - plain[i].formats)};
            return true;
        }
    }
    if (*format == 'd')
        return parse_decimal(format, type);
    if (*format == 't')
        return parse_time(format, type);
    *type = (bcat__arrow_type){.kind = BCAT_ARROW_STRING_VIEW, .width = VIEW_WIDTH};
    return strcmp(format, "vu") == 0;
}

bool bcat__arrow_is_sound(const bcat__arrow_type *type, const struct ArrowArray *array,
                          int64_t length)
{
    if (!array || array->offset < 0 || array->length < length)
        return false;
    if (type->kind == BCAT_ARROW_NULL || array->length == 0)
        return true;
    return array->n_buffers >= (type->kind >= BCAT_ARROW_STRING ? 3 : 2) && array->buffers &&
           array->buffers[1];
}

/* Buffers need not be aligned. */
#define LOAD(type, buffer, index)                                                                  \
    (*(type *)memcpy(&(type){}, (const char *)(buffer) + (index) * sizeof(type), sizeof(type)))

static inline int64_t load_signed(const void *buffer, unsigned width, size_t index)
{
    if (width == 8)
        return LOAD(int64_t, buffer, index);
    if (width == 4)
        return LOAD(int32_t, buffer, index);
    return width == 2 ? LOAD(int16_t, buffer, index) : LOAD(int8_t, buffer, index);
}

static double load_half(const void *buffer, size_t index)
{
    unsigned bits = LOAD(uint16_t, buffer, index), exponent = bits >> 10 & 31,
             fraction = bits & 1023;
    double size = exponent ? ldexp(1024 + fraction, (int)exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

/* Writes a whole number of 4 to 32 bytes in digits, backwards from `end`. */
static char *spell_whole(const bcat__arrow_type *type, const void *buffer, size_t index, char *end)
{
    uint32_t limbs[MOST_LIMBS];
    size_t count = type->width / sizeof *limbs;
    memcpy(limbs, (const char *)buffer + index * type->width, type->width);
    bool negative = type->kind != BCAT_ARROW_UNSIGNED && limbs[count - 1] >> 31;
    for (size_t i = 0, carry = 1; negative && i < count; i++) {
        limbs[i] = ~limbs[i] + (uint32_t)carry;
        carry &= limbs[i] == 0;
    }
    do {
        uint64_t rest = 0;
        for (size_t i = count; i-- > 0; rest %= 10) {
            rest = rest << 32 | limbs[i];
            limbs[i] = (uint32_t)(rest / 10);
        }
        *--end = (char)('0' + rest);
        while (count > 0 && limbs[count - 1] == 0)
            count--;
    } while (count > 0);
    if (negative)
        *--end = '-';
    return end;
}

/* The nearest double, so that 0.1 is the 0.1 of a CSV file. NaN for a whole number that has none.
 */
static double load_decimal(const bcat__arrow_type *type, const void *buffer, size_t index)
{
    size_t words = type->width > 8 ? type->width / 8 : 1;
    int64_t low = load_signed(buffer, type->width > 8 ? 8 : type->width, index * words);
    bool small = low >= -EXACT_INTEGERS && low <= EXACT_INTEGERS;
    for (size_t i = 1; i < words; i++)
        small &= LOAD(int64_t, buffer, index *words + i) == -(low < 0);
    if (small)
        return copysign(bcat__compose((uint64_t)llabs(low), -type->scale), (double)low);
    if (type->scale == 0)
        return NAN;
    char text[BCAT_ARROW_TEXT_SIZE], *end = text + sizeof text - sizeof "e-76";
    *end = 'e';
    end[1] = type->scale > 0 ? '-' : '+';
    end[2] = (char)('0' + abs(type->scale) / 10);
    end[3] = (char)('0' + abs(type->scale) % 10);
    end[4] = '\0';
    return strtod(spell_whole(type, buffer, index, end), nullptr);
}

/* A date is split into its day and time as the CSV reader splits it, to give the same double. */
static inline double in_days(int64_t units, int64_t per_day, bool is_date)
{
    int64_t days = units / per_day, rest = units % per_day;
    if (is_date && rest < 0) {
        days--;
        rest += per_day;
    }
    return (double)days + (double)rest / (double)per_day;
}

/* Clears `exact` where a whole number does not fit. */
static inline double load_number(const bcat__arrow_type *type, const void *buffer, size_t index,
                                 bool *exact)
{
    if (type->kind == BCAT_ARROW_FLOAT)
        return type->width == 8   ? LOAD(double, buffer, index)
               : type->width == 4 ? LOAD(float, buffer, index)
                                  : load_half(buffer, index);
    if (type->kind == BCAT_ARROW_BOOLEAN)
        return bcat__arrow_bit(buffer, index);
    if (type->kind == BCAT_ARROW_DECIMAL) {
        double value = load_decimal(type, buffer, index);
        *exact &= !isnan(value);
        return value;
    }
    int64_t whole = load_signed(buffer, type->width, index), least = -EXACT_INTEGERS;
    if (type->per_day)
        return in_days(whole, type->per_day, type->is_date);
    if (type->kind == BCAT_ARROW_UNSIGNED) {
        whole = (int64_t)((uint64_t)whole & UINT64_MAX >> (64 - 8 * type->width));
        least = 0;
    }
    *exact &= whole >= least && whole <= EXACT_INTEGERS;
    return (double)whole;
}

bool bcat__arrow_numbers(const bcat__arrow_type *given, const struct ArrowArray *array,
                         size_t first, size_t count, double *values)
{
    const bcat__arrow_type type = *given; /* A copy lets the compiler choose outside the loop. */
    const void *valid = bcat__arrow_validity(array);
    const void *buffer = type.kind == BCAT_ARROW_NULL || count == 0 ? nullptr : array->buffers[1];
    bool exact = true;
    if (buffer && !valid && type.kind == BCAT_ARROW_FLOAT && type.width == sizeof(double)) {
        memcpy(values, (const char *)buffer + first * sizeof(double), count * sizeof(double));
        return true;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = buffer && (!valid || bcat__arrow_bit(valid, first + i))
                        ? load_number(&type, buffer, first + i, &exact)
                        : NAN;
    return exact;
}

static const char *load_string(const bcat__arrow_type *type, const struct ArrowArray *array,
                               size_t index, size_t *length)
{
    const void *offsets = array->buffers[1];
    int64_t start = load_signed(offsets, type->width, index);
    int64_t end = load_signed(offsets, type->width, index + 1);
    int64_t size = load_signed(offsets, type->width, (size_t)(array->offset + array->length));
    if (start < 0 || end < start || end > size || (end > start && !array->buffers[2]))
        return nullptr;
    *length = (size_t)(end - start);
    return end > start ? (const char *)array->buffers[2] + start : "";
}

/* A view is a length, and then the text itself, or its first four bytes, buffer and offset. The
 * array's last buffer holds the sizes of those that hold text. */
static const char *load_view(const struct ArrowArray *array, size_t index, size_t *length)
{
    const char *view = (const char *)array->buffers[1] + index * VIEW_WIDTH;
    int64_t size = LOAD(int32_t, view, 0), buffer = LOAD(int32_t, view, 2);
    int64_t start = LOAD(int32_t, view, 3);
    *length = (size_t)size;
    if (size <= LONGEST_INLINE)
        return size < 0 ? nullptr : view + sizeof(int32_t);
    const void *sizes = array->buffers[array->n_buffers - 1];
    if (buffer < 0 || buffer >= array->n_buffers - 3 || start < 0 ||
        start + size > LOAD(int64_t, sizes, (size_t)buffer))
        return nullptr;
    return (const char *)array->buffers[2 + buffer] + start;
}

static const char *spell_number(const bcat__arrow_type *type, const struct ArrowArray *array,
                                size_t index, char room[BCAT_ARROW_TEXT_SIZE], size_t *length)
{
    double value;
    if (!bcat__arrow_numbers(type, array, index, 1, &value)) {
        const char *text = spell_whole(type, array->buffers[1], index, room + BCAT_ARROW_TEXT_SIZE);
        *length = (size_t)(room + BCAT_ARROW_TEXT_SIZE - text);
        return text;
    }
    if (isnan(value))
        return "";
    if (type->is_date && (value < BCAT_FIRST_DAY || value >= BCAT_END_DAY))
        return nullptr;
    *length = (type->is_date ? bcat__format_date : bcat__format_number)(value, room);
    return room;
}

const char *bcat__arrow_text(const bcat__arrow_type *type, const struct ArrowArray *array,
                             size_t index, char room[BCAT_ARROW_TEXT_SIZE], size_t *length)
{
    const void *valid = bcat__arrow_validity(array);
    *length = 0;
    if (valid && !bcat__arrow_bit(valid, index))
        return "";
    if (type->kind == BCAT_ARROW_STRING)
        return load_string(type, array, index, length);
    if (type->kind == BCAT_ARROW_STRING_VIEW)
        return load_view(array, index, length);
    return spell_number(type, array, index, room, length);
}
