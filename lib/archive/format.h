/* The body of a saved fit, as docs/saved-fits.md describes it. Users keep these files: a change
 * here needs a new version, and code that reads every earlier one. */
#ifndef BCAT_ARCHIVE_FORMAT_H
#define BCAT_ARCHIVE_FORMAT_H

#include "archive/codec.h"
#include "fit/fit.h"

/* The keys that the body adds to the file's map. */
enum { BCAT_BODY_KEYS = 5 };

void bcat__write_fit(bcat__codec *codec, const bcat_fit *fit);

/* Takes no more than about `budget` bytes beside the draws. */
void bcat__read_fit(bcat__codec *codec, size_t budget, bcat_fit **out);

#endif
