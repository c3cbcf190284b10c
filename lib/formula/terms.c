/* Recursive descent, by R's precedence: + and -, then *, then :, then ^. */
#include "formula/terms.h"

/* The last bounds the time that a formula can take: it counts the terms put in or taken out. */
enum { MOST_TERMS = 4096, MOST_DEPTH = 32, MOST_STEPS = 16 * MOST_TERMS };

typedef struct term_reader {
    bcat__parser *p;
    bcat__formula_variable *variables;
    size_t variable_count, depth, steps;
} term_reader;

static bcat_status too_many_terms(const term_reader *r)
{
    return bcat__fail_at(r->p, r->p->next - 1, BCAT_ERR_LIMIT, "this expands to too many terms");
}

bcat__formula_term *bcat__find_term(const bcat__term_set *set, bcat__formula_term term)
{
    for (size_t i = 0; i < set->count; i++)
        if (memcmp(set->terms[i].factors, term.factors, sizeof term.factors) == 0)
            return &set->terms[i];
    return nullptr;
}

static bcat_status add_term(term_reader *r, bcat__term_set *set, bcat__formula_term term)
{
    if (r->steps++ >= MOST_STEPS)
        return too_many_terms(r);
    if (bcat__find_term(set, term))
        return BCAT_OK;
    if (set->count == MOST_TERMS)
        return too_many_terms(r);
    if (set->count == set->room) {
        bcat__formula_term *terms = bcat__take(&r->p->arena, 2 * set->room + 1, sizeof *terms);
        if (!terms)
            return bcat__out_of_memory(r->p->err);
        for (size_t i = 0; i < set->count; i++)
            terms[i] = set->terms[i];
        *set = (bcat__term_set){set->count, 2 * set->room + 1, terms};
    }
    set->terms[set->count++] = term;
    return BCAT_OK;
}

static bcat_status add_terms(term_reader *r, bcat__term_set *set, const bcat__term_set *added)
{
    for (size_t i = 0; i < added->count; i++)
        BCAT_TRY(add_term(r, set, added->terms[i]));
    return BCAT_OK;
}

static void remove_terms(bcat__term_set *set, const bcat__term_set *removed)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!bcat__find_term(removed, set->terms[i]))
            set->terms[kept++] = set->terms[i];
    set->count = kept;
}

/* False if the product has too many factors. */
static bool multiply_term(bcat__formula_term *term, const bcat__formula_term *by)
{
    uint16_t *own = term->factors;
    for (size_t i = 0; i < BCAT_MOST_FACTORS && by->factors[i]; i++) {
        size_t place = 0;
        while (place < BCAT_MOST_FACTORS && own[place] && own[place] < by->factors[i])
            place++;
        if (place < BCAT_MOST_FACTORS && own[place] == by->factors[i])
            continue;
        if (own[BCAT_MOST_FACTORS - 1])
            return false;
        memmove(own + place + 1, own + place, (BCAT_MOST_FACTORS - 1 - place) * sizeof *own);
        own[place] = by->factors[i];
    }
    return true;
}

/* Replaces `set` by set:by or, if `crossed`, by set * by. */
static bcat_status multiply(term_reader *r, bcat__term_set *set, const bcat__term_set *by,
                            bool crossed, const bcat__token *at)
{
    bcat__term_set product = {};
    if (!set->count || !by->count)
        return bcat__refuse(r->p, at, "%s needs a column on each side", at->text);
    if (crossed) {
        BCAT_TRY(add_terms(r, &product, set));
        BCAT_TRY(add_terms(r, &product, by));
    }
    for (size_t i = 0; i < set->count; i++)
        for (size_t j = 0; j < by->count; j++) {
            bcat__formula_term term = set->terms[i];
            term.at = at;
            if (!multiply_term(&term, &by->terms[j]))
                return bcat__refuse(r->p, at, "an interaction can have only two columns");
            BCAT_TRY(add_term(r, &product, term));
        }
    *set = product;
    return BCAT_OK;
}

static bool same_variable(const bcat__formula_variable *a, const bcat__formula_variable *b)
{
    return a->column == b->column && a->role == b->role && !a->reference == !b->reference &&
           (!a->reference || strcmp(a->reference, b->reference) == 0);
}

static bcat_status add_variable(term_reader *r, bcat__term_set *set,
                                bcat__formula_variable variable, const bcat__token *at)
{
    size_t index = 0;
    while (index < r->variable_count && !same_variable(&r->variables[index], &variable))
        index++;
    if (index == MOST_TERMS)
        return too_many_terms(r);
    if (index == r->variable_count)
        r->variables[r->variable_count++] = variable;
    r->variables[index].written |= variable.written;
    return add_term(r, set, (bcat__formula_term){{(uint16_t)(index + 1)}, at});
}

/* Reads a column, or one of the functions of a column. */
static bcat_status read_variable(bcat__parser *p, bcat__formula_variable *v)
{
    static const struct {
        const char *name;
        bcat__role_kind role;
    } functions[] = {{"factor", BCAT_ROLE_CATEGORY},
                     {"as.factor", BCAT_ROLE_CATEGORY},
                     {"strata", BCAT_ROLE_STRATA},
                     {"s", BCAT_ROLE_SMOOTH},
                     {"cluster", BCAT_ROLE_SUBJECT}};
    const bcat__token *at = p->next;
    if (bcat__accept_call(p, "pspline") || bcat__accept_call(p, "ns") || bcat__accept_call(p, "bs"))
        return bcat__refuse(p, at, "this spline is not supported; s(x) is a smooth effect");
    if (bcat__accept_call(p, "frailty"))
        return bcat__refuse(p, at, "frailty() is not supported; (1 | g) is a log-normal frailty");
    if (bcat__accept_call(p, "offset"))
        return bcat__refuse(p, at, "offset() is not supported");
    v->role = BCAT_ROLE_COVARIATE;
    for (size_t i = 0; i < sizeof functions / sizeof *functions && p->next == at; i++)
        if (bcat__accept_call(p, functions[i].name))
            v->role = functions[i].role;
    BCAT_TRY(bcat__expect_column(p, &v->column));
    return v->role == BCAT_ROLE_COVARIATE
               ? BCAT_OK
               : bcat__expect(p, ")", "\")\": this takes one column, and no other argument");
}

static bcat_status read_relevel(bcat__parser *p, bcat__formula_variable *v)
{
    const bcat__token *at = p->next;
    BCAT_TRY(read_variable(p, v));
    if (v->role != BCAT_ROLE_COVARIATE && v->role != BCAT_ROLE_CATEGORY)
        return bcat__refuse(p, at, "relevel() takes a factor");
    v->role = BCAT_ROLE_CATEGORY;
    BCAT_TRY(bcat__expect(p, ",", "a comma and the reference level"));
    bcat__accept_argument(p, "ref");
    at = p->next;
    if (at->kind != BCAT_TOKEN_STRING) /* To R a number would be the level's place. */
        return bcat__unexpected(p, "the reference level, in quotes");
    v->reference = p->next++->text;
    BCAT_TRY(bcat__require_value(p, at, v->column, v->reference));
    return bcat__expect(p, ")", "\")\"");
}

static bool accept_number(bcat__parser *p, const char *digits)
{
    bool found = bcat__is_token(p->next, BCAT_TOKEN_NUMBER, digits);
    p->next += found;
    return found;
}

// NOLINTBEGIN(misc-no-recursion): bounded by MOST_DEPTH.
static bcat_status read_sum(term_reader *r, bcat__term_set *set);

static bcat_status read_parenthesis(term_reader *r, bcat__term_set *set)
{
    bcat__parser *p = r->p;
    const bcat__token *at = p->next - 1;
    if (accept_number(p, "1") && bcat__accept(p, "|")) {
        bcat__formula_variable pooled = {.role = BCAT_ROLE_POOLED, .written = true};
        BCAT_TRY(bcat__expect_column(p, &pooled.column));
        BCAT_TRY(add_variable(r, set, pooled, at));
        return bcat__expect(p, ")", "\")\": write (1 | g) for each column of levels");
    }
    p->next = at + 1;
    if (r->depth++ == MOST_DEPTH)
        return bcat__fail_at(p, at, BCAT_ERR_LIMIT, "over %d parentheses are open", MOST_DEPTH);
    BCAT_TRY(read_sum(r, set));
    r->depth--;
    return bcat__expect(p, ")", "+, -, *, : or \")\"");
}

static bcat_status read_atom(term_reader *r, bcat__term_set *set)
{
    bcat__parser *p = r->p;
    const bcat__token *at = p->next;
    bcat__formula_variable variable = {.role = BCAT_ROLE_COVARIATE};
    if (bcat__accept(p, "("))
        return read_parenthesis(r, set);
    if (bcat__accept(p, ".")) {
        for (; variable.column < bcat_table_columns(p->table); variable.column++)
            if (!p->in_response[variable.column])
                BCAT_TRY(add_variable(r, set, variable, at));
        return BCAT_OK;
    }
    variable.written = true;
    BCAT_TRY((bcat__accept_call(p, "relevel") ? read_relevel : read_variable)(p, &variable));
    return add_variable(r, set, variable, at);
}

static bcat_status read_power(term_reader *r, bcat__term_set *set)
{
    BCAT_TRY(read_atom(r, set));
    const bcat__token *at = r->p->next;
    if (!bcat__accept(r->p, "^"))
        return BCAT_OK;
    if (set->count == 1) /* R reads x^2 as x, which nobody means. */
        return bcat__refuse(r->p, at, "^ crosses terms, and is no power; s(x) is a smooth effect");
    if (!accept_number(r->p, "2"))
        return bcat__unexpected(r->p, "2: an interaction can have only two columns");
    return multiply(r, set, set, true, at);
}

/* Operands joined by * if `crossed`, and else by a colon. */
static bcat_status read_product(term_reader *r, bcat__term_set *set, bool crossed)
{
    for (const bcat__token *at = nullptr; !at || bcat__accept(r->p, crossed ? "*" : ":");
         at = r->p->next) {
        bcat__term_set operand = {}, *into = at ? &operand : set;
        BCAT_TRY(crossed ? read_product(r, into, false) : read_power(r, into));
        if (at)
            BCAT_TRY(multiply(r, set, &operand, crossed, at));
    }
    return BCAT_OK;
}

static bcat_status read_sum(term_reader *r, bcat__term_set *set)
{
    bcat__parser *p = r->p;
    bool minus = bcat__accept(p, "-");
    if (!minus)
        bcat__accept(p, "+");
    do {
        const bcat__token *at = p->next;
        bcat__term_set operand = {};
        if (accept_number(p, minus ? "1" : "0") || (r->depth && accept_number(p, "1")))
            return bcat__refuse(p, at,
                                "the baseline is the intercept, which cannot be taken out; the "
                                "only other use of 1 is (1 | g)");
        if (!accept_number(p, "1"))
            BCAT_TRY(read_product(r, &operand, true));
        if (minus)
            remove_terms(set, &operand);
        else
            BCAT_TRY(add_terms(r, set, &operand));
        minus = bcat__accept(p, "-");
    } while (minus || bcat__accept(p, "+"));
    if (bcat__accept(p, "|") || bcat__accept(p, "||"))
        return bcat__refuse(p, p->next - 1, "only an intercept can be pooled: write (1 | g)");
    return BCAT_OK;
}
// NOLINTEND(misc-no-recursion)

bcat_status bcat__read_terms(bcat__parser *p, const bcat__formula_variable **variables,
                             bcat__term_set *set)
{
    term_reader r = {.p = p, .variables = bcat__take(&p->arena, MOST_TERMS, sizeof *r.variables)};
    if (!r.variables)
        return bcat__out_of_memory(p->err);
    *variables = r.variables;
    *set = (bcat__term_set){};
    BCAT_TRY(read_sum(&r, set));
    return p->next->kind == BCAT_TOKEN_END ? BCAT_OK : bcat__unexpected(p, "+, -, *, : or the end");
}
