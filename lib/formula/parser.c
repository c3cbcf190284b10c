#include "formula/parser.h"

#include "core/text.h"
#include "table/unicode.h"
#include "table/words.h"

#define DIGITS "0123456789"

void bcat__describe_at(const bcat__parser *p, const bcat__token *at, bcat_status status,
                       const char *format, ...)
{
    char cause[sizeof p->err->message];
    va_list arguments;
    va_start(arguments, format);
    bcat__vformat(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bcat__describe(p->err, status, "formula, position %zu: %s", at->position, cause);
}

static size_t name_length(const char *text)
{
    for (size_t length = 0;; length++) {
        char c = text[length];
        bool letter =
            bcat__is_letter(c) || ((unsigned char)c >= 0x80 && !bcat__space_length(text + length));
        if (!letter && !bcat__is_digit(c) && c != '.' && c != '_')
            return length;
    }
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS);
    if (text[length] == '.')
        length += 1 + strspn(text + length + 1, DIGITS);
    if (text[length] == 'e' || text[length] == 'E') {
        size_t power = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
        length = bcat__is_digit(text[power]) ? power + strspn(text + power, DIGITS) : length;
    }
    return length;
}

static size_t symbol_length(const char *text)
{
    static const char *const long_ones[] = {"==", "!=", "<=", ">=", "<-", "::", "||", "%in%"};
    for (size_t i = 0; i < sizeof long_ones / sizeof *long_ones; i++)
        if (strncmp(text, long_ones[i], strlen(long_ones[i])) == 0)
            return strlen(long_ones[i]);
    return 1;
}

/* These two move `from` past a token, and write its text. */
static bcat_status read_quoted(const bcat__parser *p, bcat__token *token, const char **from,
                               char *text)
{
    char quote = *(*from)++;
    token->kind = quote == '`' ? BCAT_TOKEN_NAME : BCAT_TOKEN_STRING;
    for (; **from != quote; *text++ = *(*from)++) {
        bool escaped = **from == '\\';
        *from += escaped;
        if (!**from)
            return bcat__refuse(p, token, "this %c is never closed", quote);
        if (escaped && !strchr("\\`'\"", **from))
            return bcat__refuse(p, token, "only a quote or a backslash can follow a backslash");
    }
    ++*from;
    return BCAT_OK;
}

static bcat_status read_token(const bcat__parser *p, bcat__token *token, const char **from,
                              char *text)
{
    const char *start = *from;
    if (strchr("`'\"", *start))
        return read_quoted(p, token, from, text);
    size_t length = name_length(start);
    bool number = bcat__is_digit(start[*start == '.']), dot = length == 1 && *start == '.';
    token->kind = number ? BCAT_TOKEN_NUMBER : length && !dot ? BCAT_TOKEN_NAME : BCAT_TOKEN_SYMBOL;
    length = number ? number_length(start) : length ? length : symbol_length(start);
    memcpy(text, start, length);
    *from += length + (number && start[length] == 'L');
    return number && name_length(*from)
               ? bcat__refuse(p, token, "a name that starts with a digit goes between backticks")
               : BCAT_OK;
}

bcat_status bcat__tokenise(bcat__parser *p, const char *formula)
{
    size_t size = strlen(formula) + 1, position = 1;
    bcat__token *token = bcat__take(&p->arena, size, sizeof *token);
    char *text = bcat__take(&p->arena, size, 2);
    if (!token || !text)
        return bcat__out_of_memory(p->err);
    p->next = token;
    for (const char *from = formula, *counted = formula;; token++) {
        for (from = bcat__skip_spaces(from); counted < from; counted++)
            position += ((unsigned char)*counted & 0xC0U) != 0x80;
        *token = (bcat__token){BCAT_TOKEN_END, text, position};
        if (!*from)
            return BCAT_OK;
        BCAT_TRY(read_token(p, token, &from, text));
        for (size_t length; *text; text += length)
            if (!(length = bcat__character_length(text)))
                return bcat__refuse(p, token, "this is not UTF-8 text");
        text++;
    }
}

bool bcat__accept(bcat__parser *p, const char *symbol)
{
    bool found = bcat__is_token(p->next, BCAT_TOKEN_SYMBOL, symbol);
    p->next += found;
    return found;
}

static bool accept_name_before(bcat__parser *p, const char *name, const char *symbol)
{
    bool found = bcat__name_before(p, symbol) && strcmp(p->next->text, name) == 0;
    p->next += found ? 2 : 0;
    return found;
}

bool bcat__accept_call(bcat__parser *p, const char *function)
{
    const bcat__token *start = p->next;
    accept_name_before(p, "survival", "::");
    if (accept_name_before(p, function, "("))
        return true;
    p->next = start;
    return false;
}

bool bcat__accept_argument(bcat__parser *p, const char *argument)
{
    return accept_name_before(p, argument, "=");
}

void bcat__describe_unexpected(const bcat__parser *p, const char *wanted)
{
    if (p->next->kind == BCAT_TOKEN_END)
        bcat__describe_at(p, p->next, BCAT_ERR_ARGUMENT, "expected %s, but the formula ends",
                          wanted);
    else
        bcat__describe_at(p, p->next, BCAT_ERR_ARGUMENT, "found \"%s\", but expected %s",
                          p->next->text, wanted);
}

bcat_status bcat__expect(bcat__parser *p, const char *symbol, const char *wanted)
{
    return bcat__accept(p, symbol) ? BCAT_OK : bcat__unexpected(p, wanted);
}

bcat_status bcat__expect_column(bcat__parser *p, size_t *column)
{
    const bcat__token *name = p->next;
    if (bcat__name_before(p, "("))
        return bcat__refuse(p, name,
                            "%s() is not supported here; put its values in a column of the table",
                            name->text);
    if (name->kind != BCAT_TOKEN_NAME)
        return bcat__unexpected(p, name->kind == BCAT_TOKEN_STRING
                                       ? "a column's name, bare or between backticks"
                                       : "a column's name");
    p->next++;
    return bcat__locate(p, name, bcat_table_find(p->table, name->text, column, p->err));
}

bcat_status bcat__expect_value(bcat__parser *p, const char **value)
{
    bool negative = bcat__accept(p, "-");
    const bcat__token *token = p->next;
    bool truth = bcat__is_token(token, BCAT_TOKEN_NAME, "TRUE") ||
                 bcat__is_token(token, BCAT_TOKEN_NAME, "FALSE");
    if (token->kind != BCAT_TOKEN_NUMBER &&
        (negative || !(truth || token->kind == BCAT_TOKEN_STRING)))
        return bcat__unexpected(p, "a number, TRUE, FALSE or text in quotes");
    p->next++;
    *value = negative ? bcat__arena_format(&p->arena, "-%s", token->text) : token->text;
    return *value ? BCAT_OK : bcat__out_of_memory(p->err);
}

bcat_status bcat__require_value(const bcat__parser *p, const bcat__token *at, size_t column,
                                const char *value)
{
    bcat_table *categories;
    uint32_t level;
    BCAT_TRY(bcat__categories_at(p, at, column, &categories));
    bcat_status status = bcat__table_require_level(categories, 0, value, &level, p->err);
    bcat_table_free(categories);
    return bcat__locate(p, at, status);
}
