/* Lays out rows for the general likelihood: alike ones become one, with their weights added. */
#ifndef BCAT_MODELS_ARRANGE_H
#define BCAT_MODELS_ARRANGE_H

#include "models/design.h"

bcat_status bcat__arrange_rows(bcat__designer *d, bcat_error *err);

#endif
