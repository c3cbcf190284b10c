#ifndef BCAT_FORMULA_RESPONSE_H
#define BCAT_FORMULA_RESPONSE_H

#include "formula/parser.h"

/* Reads `Surv(...)`, creates the roles, and marks the columns that it names. */
bcat_status bcat__read_response(bcat__parser *p);

#endif
