/* The output folder. A run's files are drafted out of sight, and take the place of the earlier
 * run's together, or not at all. Nothing else in the folder is ever replaced or removed: where
 * that would be needed, these calls end the program.
 *
 * Names are the program's own, never a user's text. They may start with subfolders. */
#ifndef EXAMPLES_FOLDER_H
#define EXAMPLES_FOLDER_H

#include <bayescat/bayescat.h>
#include <stdio.h>

/* Comes before the work, and writes nothing. `input` is the file being analysed, or NULL. */
void open_folder(const char *path, const char *input);

/* Optional: refuses now, and not after the work, if a user's file has this name. */
void expect_output(const char *name);

/* The path at which to write an output. One that is left unwritten is no part of the run. */
const char *output_path(const char *name);

/* Writes NAME.csv, unless the table is NULL. */
void write_table(const char *name, const bcat_table *table);

/* For an output that is written with stdio. Closing checks every write. */
FILE *open_output(const char *name);
void close_output(FILE *file, const char *name);

/* A folder for working files, though not for subfolders, that goes however the run ends. */
const char *scratch_folder(void);

/* Puts the run's files in place, and removes what is left of the earlier run's. */
void commit_folder(void);

#endif
