/* Reads a formula token by token, and says where it is wrong. */
#ifndef BCAT_FORMULA_PARSER_H
#define BCAT_FORMULA_PARSER_H

#include "core/error.h"
#include "schema/roles.h"
#include "table/table.h"

typedef enum bcat__token_kind {
    BCAT_TOKEN_END,
    BCAT_TOKEN_NAME,
    BCAT_TOKEN_NUMBER,
    BCAT_TOKEN_STRING,
    BCAT_TOKEN_SYMBOL
} bcat__token_kind;

typedef struct bcat__token {
    bcat__token_kind kind;
    const char *text; /* Without quotes or escapes. */
    size_t position;  /* In characters, from 1. */
} bcat__token;

typedef struct bcat__parser {
    const bcat_table *table;
    bcat__arena arena;
    const bcat__token *next; /* The last is the end, and is never passed. */
    bcat_roles *roles;
    bool *in_response; /* Per column. */
    bcat_error *err;
} bcat__parser;

bcat_status bcat__tokenise(bcat__parser *p, const char *formula);

[[gnu::format(printf, 4, 5), gnu::cold]] void bcat__describe_at(const bcat__parser *p,
                                                                const bcat__token *at,
                                                                bcat_status status,
                                                                const char *format, ...);

/* As bcat__fail, with the position of a token. */
#define bcat__fail_at(p, at, status, ...)                                                          \
    (bcat__describe_at(p, at, status, __VA_ARGS__), (bcat_status)(status))
#define bcat__refuse(p, at, ...) bcat__fail_at(p, at, BCAT_ERR_ARGUMENT, __VA_ARGS__)

/* Passes on the status of a call that was given `p->err`, adding the position to a failure. */
static inline bcat_status bcat__locate(const bcat__parser *p, const bcat__token *at,
                                       bcat_status status)
{
    if (status != BCAT_OK && status != BCAT_ERR_MEMORY && p->err)
        bcat__describe_at(p, at, status, "%s", p->err->message);
    return status;
}

static inline bool bcat__is_token(const bcat__token *token, bcat__token_kind kind, const char *text)
{
    return token->kind == kind && strcmp(token->text, text) == 0;
}

/* Whether a name comes next, and then this symbol. */
static inline bool bcat__name_before(const bcat__parser *p, const char *symbol)
{
    return p->next->kind == BCAT_TOKEN_NAME &&
           bcat__is_token(p->next + 1, BCAT_TOKEN_SYMBOL, symbol);
}

/* Each passes what it names if that comes next: a symbol, `function(`, and `argument =`. */
bool bcat__accept(bcat__parser *p, const char *symbol);
bool bcat__accept_call(bcat__parser *p, const char *function);
bool bcat__accept_argument(bcat__parser *p, const char *argument);

/* Refuses the next token, saying what was `wanted` in its place. */
void bcat__describe_unexpected(const bcat__parser *p, const char *wanted);
#define bcat__unexpected(p, wanted) (bcat__describe_unexpected(p, wanted), BCAT_ERR_ARGUMENT)

bcat_status bcat__expect(bcat__parser *p, const char *symbol, const char *wanted);

/* Reads the name of one of the table's columns. */
bcat_status bcat__expect_column(bcat__parser *p, size_t *column);

/* Reads a string, a number, TRUE or FALSE, which the arena owns. */
bcat_status bcat__expect_value(bcat__parser *p, const char **value);

/* A column as categories, which the caller frees. A failure is placed `at` this token. */
static inline bcat_status bcat__categories_at(const bcat__parser *p, const bcat__token *at,
                                              size_t column, bcat_table **out)
{
    return bcat__locate(p, at, bcat__table_categories(p->table, column, out, p->err));
}

/* Fails unless some row of the column holds this value. */
bcat_status bcat__require_value(const bcat__parser *p, const bcat__token *at, size_t column,
                                const char *value);

#endif
