#include "analysis/time_unit.h"

#include "core/error.h"
#include "core/text.h"
#include "table/words.h"

enum { SECONDS, MINUTES, HOURS, DAYS, WEEKS, MONTHS, YEARS, UNITS };

static const struct {
    double per_day;
    const char *plurals[3], *singular[2];
} KNOWN[UNITS] = {
    {86400, {"seconds", "secs"}, {nullptr}},  {1440, {"minutes", "mins"}, {"minute"}},
    {24, {"hours", "hrs"}, {"hour"}},         {1, {"days"}, {"day"}},
    {1 / 7.0, {"weeks", "wks"}, {"week"}},    {12 / 365.25, {"months", "mos"}, {"month"}},
    {1 / 365.25, {"years", "yrs"}, {"year"}},
};

static size_t unit_spelt(const char *word, bool singular_too)
{
    size_t unit = 0;
    while (unit < UNITS && !bcat__is_one_of(word, KNOWN[unit].plurals) &&
           !(singular_too && bcat__is_one_of(word, KNOWN[unit].singular)))
        unit++;
    return unit;
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* The one unit among the words of a name. A word after a number, as in time_5_years, or a singular
 * before the end, as in one_year_time, names a cut-off instead. */
static size_t unit_in_name(const char *name)
{
    size_t found = UNITS;
    bool after_number = false;
    for (const char *at = name, *end; *at; at = end) {
        for (end = at + 1; bcat__is_letter(*at) && bcat__is_letter(*end) &&
                           (is_lower(*end) || !is_lower(end[-1]));)
            end++;
        char word[16];
        bcat__format(word, sizeof word, "%.*s", (int)(end - at), at);
        size_t unit = after_number ? UNITS : unit_spelt(word, !*end);
        if (unit < UNITS && found < UNITS && unit != found)
            return UNITS;
        found = bcat__min(found, unit);
        after_number = bcat__is_digit(*at) || (after_number && !bcat__is_letter(*at));
    }
    return found;
}

bcat__time_unit bcat__known_unit(const bcat__schema *schema, double horizon)
{
    size_t unit = schema->dated ? DAYS : unit_in_name(schema->time_column);
    while (schema->dated && unit > SECONDS && horizon > 0 && horizon * KNOWN[unit].per_day < 1)
        unit--;
    return (bcat__time_unit){unit < UNITS ? KNOWN[unit].plurals[0] : "time units",
                             schema->dated ? KNOWN[unit].per_day : 1};
}

bcat_status bcat__named_unit(const bcat__schema *schema, const char *name, bcat__time_unit *out,
                             bcat_error *err)
{
    size_t unit = unit_spelt(name, true);
    if (schema->dated && unit == UNITS)
        return bcat__fail(err, BCAT_ERR_ARGUMENT,
                          "a wait between dates can be told in seconds, minutes, hours, days, "
                          "weeks, months or years, but not in \"%.60s\"",
                          name);
    *out = (bcat__time_unit){unit < UNITS ? KNOWN[unit].plurals[0] : name,
                             schema->dated ? KNOWN[unit].per_day : 1};
    return BCAT_OK;
}
