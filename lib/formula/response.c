/* The left of a formula: the arguments of Surv, matched as R matches them. */
#include "formula/response.h"

/* Surv's parameters, in order. */
enum { TIME, TIME2, EVENT, TYPE, PARAMETERS };

enum { MOST_LISTED = 64 };

typedef enum shape { PLAIN, DIFFERENCE, COMPARISON, COMPLEMENT, FACTOR, WORD } shape;

typedef struct surv_argument {
    const bcat__token *at; /* NULL if it was not given. */
    shape shape;
    size_t column, subtracted;
    bcat__condition condition;
} surv_argument;

static const char *name_of(const bcat__parser *p, size_t column)
{
    return bcat_table_name(p->table, column);
}

static bcat_status read_column(bcat__parser *p, size_t *column)
{
    BCAT_TRY(bcat__expect_column(p, column));
    p->in_response[*column] = true;
    return BCAT_OK;
}

static bcat_status require_numbers(const bcat__parser *p, const surv_argument *a)
{
    return bcat__locate(p, a->at,
                        bcat__table_require(p->table, a->column, BCAT_COLUMN_NUMBER, p->err));
}

/* Reads what follows a comparison's symbol. A value that no row holds is taken for a slip. */
static bcat_status read_values(bcat__parser *p, surv_argument *a, bool list)
{
    bcat__condition *condition = &a->condition;
    const char **values = bcat__take(&p->arena, MOST_LISTED, sizeof *values);
    if (!values)
        return bcat__out_of_memory(p->err);
    condition->values = values;
    list = list && bcat__accept_call(p, "c");
    do {
        const bcat__token *at = p->next;
        if (condition->count == MOST_LISTED)
            return bcat__fail_at(p, at, BCAT_ERR_LIMIT, "more than %d values", MOST_LISTED);
        const char **value = &values[condition->count++];
        BCAT_TRY(bcat__expect_value(p, value));
        if (condition->below == condition->above)
            BCAT_TRY(bcat__require_value(p, at, a->column, *value));
        else if (p->next[-1].kind != BCAT_TOKEN_NUMBER ||
                 !bcat__parse_value(*value, BCAT_COLUMN_NUMBER, &condition->bound))
            return bcat__refuse(p, at, "< and > compare with a finite number");
    } while (list && bcat__accept(p, ","));
    return list ? bcat__expect(p, ")", "a comma or \")\"") : BCAT_OK;
}

static bcat_status read_comparison(bcat__parser *p, surv_argument *a)
{
    static const char *const symbols[] = {"==", "%in%", "!=", "<", "<=", ">", ">="};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        const char *symbol = symbols[i];
        if (!bcat__accept(p, symbol))
            continue;
        a->shape = COMPARISON;
        a->condition = (bcat__condition){.below = strchr("<!", *symbol),
                                         .equal = symbol[1] && *symbol != '!',
                                         .above = strchr(">!", *symbol)};
        if (a->condition.below != a->condition.above)
            BCAT_TRY(require_numbers(p, a));
        return read_values(p, a, *symbol == '%');
    }
    return BCAT_OK;
}

static bcat_status read_argument(bcat__parser *p, surv_argument *a)
{
    *a = (surv_argument){.at = p->next};
    if (p->next->kind == BCAT_TOKEN_STRING) {
        a->shape = WORD;
        p->next++;
        return BCAT_OK;
    }
    if (bcat__accept_call(p, "factor") || bcat__accept_call(p, "as.factor")) {
        a->shape = FACTOR;
        BCAT_TRY(read_column(p, &a->column));
        return bcat__expect(p, ")", "\")\"");
    }
    bool from_one = bcat__is_token(p->next, BCAT_TOKEN_NUMBER, "1") &&
                    bcat__is_token(p->next + 1, BCAT_TOKEN_SYMBOL, "-");
    p->next += from_one ? 2 : 0;
    if (from_one || bcat__accept(p, "!")) {
        a->shape = COMPLEMENT;
        return read_column(p, &a->column);
    }
    BCAT_TRY(read_column(p, &a->column));
    if (!bcat__accept(p, "-"))
        return read_comparison(p, a);
    a->shape = DIFFERENCE;
    return read_column(p, &a->subtracted);
}

/* Named arguments take their places first, and the others fill the rest in order. */
static bcat_status read_arguments(bcat__parser *p, surv_argument given[PARAMETERS])
{
    static const char *const names[] = {"time", "time2", "event", "type"};
    surv_argument unnamed[PARAMETERS];
    size_t count = 0, unnamed_count = 0;
    do {
        const bcat__token *at = p->next;
        size_t place = 0;
        while (place < PARAMETERS && !bcat__accept_argument(p, names[place]))
            place++;
        if (count++ == PARAMETERS || (place == PARAMETERS && bcat__name_before(p, "=")))
            return bcat__refuse(p, at,
                                "Surv takes only time, time2, event and type; to compare with a "
                                "value, write ==");
        if (place < PARAMETERS && given[place].at)
            return bcat__refuse(p, at, "%s is given twice", names[place]);
        BCAT_TRY(read_argument(p, place < PARAMETERS ? &given[place] : &unnamed[unnamed_count++]));
    } while (bcat__accept(p, ","));
    for (size_t place = 0, next = 0; place < PARAMETERS && next < unnamed_count; place++)
        if (!given[place].at)
            given[place] = unnamed[next++];
    return bcat__expect(p, ")", "a comma or \")\"; other arithmetic belongs in a column");
}

/* The value that marks the event in a column of two codes, or NULL where that is 1 or TRUE. */
static bcat_status decode_status(const bcat__parser *p, const surv_argument *a,
                                 const bcat_table *outcomes, const char **value)
{
    size_t levels = bcat_table_levels(outcomes, 0), flags = 0, codes = 0;
    for (size_t level = 0; level < levels; level++) {
        const char *text = bcat_table_level(outcomes, 0, level);
        double code;
        flags += bcat__truth(text) >= 0;
        codes += bcat__parse_value(text, BCAT_COLUMN_NUMBER, &code) && (code == 1 || code == 2);
    }
    *value = flags == levels ? nullptr : "2";
    if (flags == levels || (codes == levels && a->shape == PLAIN))
        return BCAT_OK;
    const char *name = name_of(p, a->column);
    return bcat__fail_at(p, a->at, BCAT_ERR_DATA,
                         "column \"%s\" holds values from \"%s\" to \"%s\", not only 0 and 1%s; "
                         "name the event, as in %s == VALUE",
                         name, bcat_table_level(outcomes, 0, 0),
                         bcat_table_level(outcomes, 0, levels - 1),
                         a->shape == PLAIN ? " or 1 and 2" : "", name);
}

/* A factor's first level is censoring, and the others compete. */
static bcat_status add_causes(bcat__parser *p, const char *time, const surv_argument *a,
                              const bcat_table *outcomes)
{
    size_t levels = bcat_table_levels(outcomes, 0);
    const char *first = bcat_table_level(outcomes, 0, 0);
    if (levels < 2)
        return bcat__fail_at(p, a->at, BCAT_ERR_DATA,
                             "the first level of a factor is censoring, and this has no other");
    BCAT_TRY(bcat_roles_new(time, name_of(p, a->column), bcat_table_level(outcomes, 0, 1),
                            &p->roles, p->err));
    BCAT_TRY(bcat_roles_set_censored(p->roles, first, p->err));
    for (size_t level = 2; level < bcat__min(levels, MOST_LISTED); level++)
        BCAT_TRY(bcat_roles_add_cause(p->roles, bcat_table_level(outcomes, 0, level), p->err));
    return BCAT_OK;
}

static bcat_status create_roles(bcat__parser *p, const char *time, const surv_argument *a,
                                const bcat_table *outcomes)
{
    static const char *const zero[] = {"0"};
    if (a->shape == FACTOR)
        return add_causes(p, time, a, outcomes);
    const char *value = nullptr;
    bcat__condition condition = a->condition;
    if (a->shape != COMPARISON)
        BCAT_TRY(decode_status(p, a, outcomes, &value));
    if (a->shape == COMPLEMENT)
        condition = (bcat__condition){.equal = true, .count = 1, .values = zero};
    if (condition.count == 1 && !condition.below && !condition.above)
        value = condition.values[0];
    BCAT_TRY(bcat_roles_new(time, name_of(p, a->column), value, &p->roles, p->err));
    return condition.count && !value ? bcat__roles_set_condition(p->roles, &condition, p->err)
                                     : BCAT_OK;
}

static bcat_status read_status(bcat__parser *p, const char *time, const surv_argument *a)
{
    if (!a)
        return bcat_roles_new(time, nullptr, nullptr, &p->roles, p->err);
    if (a->shape == DIFFERENCE || a->shape == WORD)
        return bcat__refuse(p, a->at,
                            "the status is a column, or a comparison such as status == 2");
    bcat_table *outcomes;
    BCAT_TRY(bcat__categories_at(p, a->at, a->column, &outcomes));
    bcat_status status = create_roles(p, time, a, outcomes);
    bcat_table_free(outcomes);
    return status;
}

static bcat_status check_type(const bcat__parser *p, const surv_argument *type, size_t count)
{
    const char *name = type->shape == WORD ? type->at->text : "";
    size_t needed = strcmp(name, "counting") == 0                                  ? 3
                    : strcmp(name, "right") == 0 || strcmp(name, "interval2") == 0 ? 2
                                                                                   : 0;
    if (!needed)
        return bcat__refuse(p, type->at,
                            "the type is \"right\", \"counting\" or \"interval2\", which also "
                            "serves for left censoring");
    return count == needed
               ? BCAT_OK
               : bcat__refuse(p, type->at, "this type takes %zu columns, not %zu", needed, count);
}

/* `beside` is the entry or the upper time, if there is one, and shares the time's origin. */
static bcat_status check_time(const bcat__parser *p, const surv_argument *a,
                              const surv_argument *beside)
{
    if (a->shape != PLAIN && a->shape != DIFFERENCE)
        return bcat__refuse(p, a->at, "a time is a column's name, or the difference of two");
    if (beside && (a->shape != beside->shape || a->subtracted != beside->subtracted))
        return bcat__refuse(p, a->at, "both times must count from the same origin");
    if (a->shape == DIFFERENCE)
        return BCAT_OK;
    if (bcat_table_type(p->table, a->column) == BCAT_COLUMN_DATE)
        return bcat__fail_at(p, a->at, BCAT_ERR_DATA,
                             "column \"%s\" holds dates; subtract those on which the waits begin, "
                             "as in Surv(end - start, status)",
                             name_of(p, a->column));
    return require_numbers(p, a);
}

bcat_status bcat__read_response(bcat__parser *p)
{
    const bcat__token *start = p->next;
    surv_argument given[PARAMETERS] = {};
    if (!bcat__accept_call(p, "Surv"))
        return bcat__unexpected(p, "Surv(time, status)");
    BCAT_TRY(read_arguments(p, given));
    if (!given[TIME].at)
        return bcat__refuse(p, start, "Surv needs a time");
    size_t count = 1U + (given[TIME2].at != nullptr) + (given[EVENT].at != nullptr);
    if (given[TYPE].at)
        BCAT_TRY(check_type(p, &given[TYPE], count));
    bool interval = given[TYPE].at && strcmp(given[TYPE].at->text, "interval2") == 0;
    if (interval && !given[TIME2].at)
        return bcat__refuse(p, given[EVENT].at, "an interval takes time and time2, and no event");

    const surv_argument *time = &given[count == 3 ? TIME2 : TIME];
    const surv_argument *beside = count == 3 ? &given[TIME] : interval ? &given[TIME2] : nullptr;
    const surv_argument *status = &given[given[EVENT].at ? EVENT : TIME2];
    BCAT_TRY(check_time(p, time, nullptr));
    if (beside)
        BCAT_TRY(check_time(p, beside, time));
    BCAT_TRY(read_status(p, name_of(p, time->column), interval || count == 1 ? nullptr : status));
    if (time->shape == DIFFERENCE)
        BCAT_TRY(bcat_roles_set_origin(p->roles, name_of(p, time->subtracted), nullptr, p->err));
    if (!beside)
        return BCAT_OK;
    return (interval ? bcat_roles_set_upper
                     : bcat_roles_set_entry)(p->roles, name_of(p, beside->column), p->err);
}
