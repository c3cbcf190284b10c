/* What the user says about a file. */
#ifndef BCAT_TABLE_CSV_OPTIONS_H
#define BCAT_TABLE_CSV_OPTIONS_H

#include "core/control.h"

#include <bayescat/table.h>

typedef struct bcat__label_option {
    struct bcat__label_option *next; /* Set earlier. */
    bcat_labels labels;
    char column[];
} bcat__label_option;

/* {0} is the default, and finds everything out from the file. */
struct bcat_csv {
    char separator, decimal_mark;
    bcat_date_order date_order;
    bool keep_case;
    bcat__label_option *labels;
    char encoding[32];
    bcat_control control;
};

#endif
