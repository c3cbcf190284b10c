/* What the user says about a file. */
#ifndef BCAT_TABLE_CSV_OPTIONS_H
#define BCAT_TABLE_CSV_OPTIONS_H

#include "core/control.h"

#include <bayescat/table.h>

/* {0} is the default, and finds everything out from the file. */
struct bcat_csv {
    char separator, decimal_mark;
    bcat_date_order date_order;
    bool keep_case;
    char encoding[32];
    bcat_control control;
};

#endif
