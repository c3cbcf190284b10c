/* Gives each term of a formula its role, or says why it can have none. */
#include "formula/response.h"
#include "formula/terms.h"

#include <bayescat/formula.h>

typedef struct expanded_formula {
    bcat__parser *p;
    const bcat__formula_variable *variables;
    bcat__term_set set;
} expanded_formula;

static const bcat__formula_variable *factor_of(const expanded_formula *f,
                                               const bcat__formula_term *term, size_t factor)
{
    return &f->variables[term->factors[factor] - 1];
}

static const char *column_of(const expanded_formula *f, const bcat__formula_variable *v)
{
    return bcat_table_name(f->p->table, v->column);
}

/* Whether `v` adds nothing to another use of its column, so that R would leave it unestimated. */
static bool is_covered(const bcat__formula_variable *v, const bcat__formula_variable *other)
{
    return v->role == BCAT_ROLE_COVARIATE &&
           (other->role == BCAT_ROLE_SMOOTH || (!v->written && (other->role == BCAT_ROLE_CATEGORY ||
                                                                other->role == BCAT_ROLE_STRATA)));
}

/* Sets `covered` if the main effect is to be left out. */
static bcat_status check_other_uses(const expanded_formula *f, const bcat__formula_term *term,
                                    bool *covered)
{
    const bcat__formula_variable *v = factor_of(f, term, 0);
    for (const bcat__formula_term *t = f->set.terms; t < f->set.terms + f->set.count; t++) {
        const bcat__formula_variable *other = factor_of(f, t, 0);
        if (t == term || t->factors[1])
            continue;
        if (t < term && other->role == v->role &&
            (v->role == BCAT_ROLE_STRATA || v->role == BCAT_ROLE_SUBJECT))
            return bcat__refuse(f->p, term->at,
                                "this can be used only once; join the two columns into one");
        if (other->column != v->column || is_covered(other, v))
            continue;
        *covered |= is_covered(v, other);
        bool subject = (v->role == BCAT_ROLE_SUBJECT && other->role != BCAT_ROLE_COVARIATE) ||
                       (other->role == BCAT_ROLE_SUBJECT && v->role != BCAT_ROLE_COVARIATE);
        if (t < term && !*covered && !subject)
            return bcat__refuse(f->p, term->at,
                                "column \"%s\" is used in two ways; after a dot, take it out "
                                "with a minus",
                                column_of(f, v));
    }
    return BCAT_OK;
}

static bcat_status add_main_effect(const expanded_formula *f, const bcat__formula_term *term)
{
    const bcat__parser *p = f->p;
    const bcat__formula_variable *v = factor_of(f, term, 0);
    const char *column = column_of(f, v);
    for (bcat__role_kind kind = BCAT_ROLE_TIME; kind <= BCAT_ROLE_EVENT; kind++) {
        const bcat__role *role = bcat__role_of(p->roles, kind);
        if (role && strcmp(role->column, column) == 0)
            return bcat__refuse(p, term->at, "column \"%s\" is the outcome, so cannot predict it",
                                column);
    }
    if (v->role == BCAT_ROLE_SMOOTH && bcat_table_type(p->table, v->column) == BCAT_COLUMN_TEXT)
        return bcat__locate(p, term->at,
                            bcat__table_require(p->table, v->column, BCAT_COLUMN_NUMBER, p->err));
    bool covered = false;
    BCAT_TRY(check_other_uses(f, term, &covered));
    return covered ? BCAT_OK : bcat__roles_assign(p->roles, v->role, column, v->reference, p->err);
}

static bcat_status add_interaction(const expanded_formula *f, const bcat__formula_term *term)
{
    if (term->factors[2])
        return bcat__refuse(f->p, term->at,
                            "an interaction can have only two columns; (a + b + c)^2 has every "
                            "pair");
    const char *columns[] = {column_of(f, factor_of(f, term, 0)),
                             column_of(f, factor_of(f, term, 1))};
    for (size_t i = 0; i < 2; i++) {
        bcat__role_kind role = factor_of(f, term, i)->role;
        const bcat__formula_term *alone =
            bcat__find_term(&f->set, (bcat__formula_term){.factors = {term->factors[i]}});
        bool covered = false;
        if (alone)
            BCAT_TRY(check_other_uses(f, alone, &covered));
        if (covered || (role != BCAT_ROLE_COVARIATE && role != BCAT_ROLE_CATEGORY))
            return bcat__refuse(f->p, term->at,
                                "column \"%s\" can interact only as a plain number or a factor",
                                columns[i]);
        if (!alone) /* R would then give the other column an effect in each level. */
            return bcat__refuse(f->p, term->at,
                                "an interaction needs both its terms by themselves too, as in "
                                "%s * %s",
                                columns[0], columns[1]);
    }
    return bcat_roles_add_interaction(f->p->roles, columns[0], columns[1], f->p->err);
}

static bcat_status read_formula(bcat__parser *p, const char *formula)
{
    expanded_formula f = {.p = p};
    p->in_response = bcat__take(&p->arena, bcat_table_columns(p->table), sizeof *p->in_response);
    if (!p->in_response)
        return bcat__out_of_memory(p->err);
    BCAT_TRY(bcat__tokenise(p, formula));
    BCAT_TRY(bcat__read_response(p));
    p->roles->follows_r = true;
    BCAT_TRY(bcat__expect(p, "~", "~ and the terms, or ~ 1 for none"));
    BCAT_TRY(bcat__read_terms(p, &f.variables, &f.set));
    for (size_t i = 0; i < f.set.count; i++) {
        const bcat__formula_term *term = &f.set.terms[i];
        BCAT_TRY((term->factors[1] ? add_interaction : add_main_effect)(&f, term));
    }
    return BCAT_OK;
}

bcat_status bcat_roles_from_formula(const bcat_table *table, const char *formula, bcat_roles **out,
                                    bcat_error *err)
{
    BCAT_REQUIRE_OUT(out);
    BCAT_REQUIRE(table);
    BCAT_REQUIRE(formula);
    bcat__parser p = {.table = table, .err = err};
    bcat_status status = read_formula(&p, formula);
    bcat__arena_release(&p.arena);
    if (status == BCAT_OK)
        *out = p.roles;
    else
        bcat_roles_free(p.roles);
    return status;
}
