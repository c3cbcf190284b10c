#include "core/error.h"

#include "core/text.h"

const char *bcat_version(void)
{
    return BCAT_VERSION;
}

void bcat__describe(bcat_error *err, bcat_status status, const char *format, ...)
{
    if (!err)
        return;
    /* A draft, because callers may add context to the message that `err` already holds. */
    bcat_error draft = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    bcat__vformat(draft.message, sizeof draft.message, format, arguments);
    va_end(arguments);
    /* Quoted cells may hold line ends or terminal escapes. */
    for (char *c = draft.message; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    *err = draft;
}
