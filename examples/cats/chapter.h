/* The steps of the chapter on black cats. */
#ifndef CATS_CHAPTER_H
#define CATS_CHAPTER_H

#include "../common/report.h"

enum { HORIZON = 90 };

/* Adoption is the event, and black cats are set against the others. */
bcat_roles *cat_roles(void);

/* Releases the roles and the options. */
bcat_analysis *analyse_cats(const settings *run, const bcat_table *cats, bcat_roles *roles,
                            bcat_coding coding, bcat_model_options *options);

/* The name of group 0, the black cats, or of group 1. */
const char *group_name(bcat_analysis *a, size_t group);

/* A group's row of a table of waits, or the row of its difference; NULL if there is none. */
const bcat_table *answer(bcat_analysis *a, const char *table, size_t group, const char *quantity,
                         double at, bool difference);

/* Tells steps 1 to 6, and returns the chapter's own model of the cats. */
bcat_analysis *walk_the_chapter(report *r, const bcat_table *cats);

#endif
