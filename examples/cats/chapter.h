/* The steps of the chapter, in its order. */
#ifndef EXAMPLES_CATS_CHAPTER_H
#define EXAMPLES_CATS_CHAPTER_H

#include "../common/findings.h"

/* Adoption as the event, and black cats against the others. */
bcat_roles *cat_roles(void);

/* Returns the geometric analysis of `cats`, complete, for the caller to release. */
analysis walk_the_chapter(report *r, const bcat_table *cats, double horizon);

#endif
