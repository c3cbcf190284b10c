#include "embedding/trial.h"

#include <unistd.h>

static const char earlier_output[] = "an earlier output\n";

void *own(trial *t, handle_kind kind)
{
    if (t->handle_count == COUNT(t->handles))
        abort();
    t->handles[t->handle_count].kind = kind;
    return &t->handles[t->handle_count++].pointer;
}

static void free_handle(handle_kind kind, void *pointer)
{
#define FREE(type)                                                                                 \
    case HANDLE_##type:                                                                            \
        bcat_##type##_free(pointer);                                                               \
        break;
    switch (kind) {
        FOR_EACH_HANDLE(FREE)
    }
}

/* FNV-1a. */
static void record_bytes(trial *t, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        t->digest = (t->digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
}

static void record_text(trial *t, const char *text)
{
    if (text)
        record_bytes(t, text, strlen(text) + 1);
}

void record_numbers(trial *t, size_t count, const double *numbers)
{
    for (size_t i = 0; numbers && i < count; i++)
        record_bytes(t, &(double){isnan(numbers[i]) ? NAN : numbers[i]}, sizeof(double));
}

void record_table(trial *t, const bcat_table *table)
{
    for (size_t column = 0; column < bcat_table_columns(table); column++) {
        record_text(t, bcat_table_name(table, column));
        record_numbers(t, bcat_table_rows(table), bcat_table_numbers(table, column));
        for (size_t row = 0; row < bcat_table_rows(table); row++)
            record_text(t, bcat_table_text(table, column, row));
    }
}

void record_draws(trial *t, const bcat_draws *draws)
{
    for (size_t variable = 0; variable < bcat_draws_variables(draws); variable++) {
        record_text(t, bcat_draws_name(draws, variable));
        record_numbers(t, bcat_draws_chains(draws) * bcat_draws_length(draws),
                       bcat_draws_values(draws, variable));
    }
}

void begin_trial(trial *t, size_t threads)
{
    *t = (trial){.folder = P_tmpdir "/bayescat-XXXXXX"};
    ASSERT_OK(bcat_control_new(&t->control, &error));
    ASSERT_OK(bcat_control_set_threads(t->control, threads, &error));
    ck_assert_ptr_nonnull(mkdtemp(t->folder));
    snprintf(t->path, sizeof t->path, "%s/output.csv", t->folder);
    FILE *file = fopen(t->path, "w");
    ck_assert(file && fputs(earlier_output, file) >= 0 && fclose(file) == 0);
}

void run_trial(trial *t, const scenario *s)
{
    t->status = s->run(t);
    /* Oldest first, so that each handle outlives those that it was made from. */
    for (size_t i = 0; i < t->handle_count; i++) {
        void *handle = t->handles[i].pointer;
        if (handle && t->handles[i].kind == HANDLE_table)
            record_table(t, handle);
        if (handle && t->handles[i].kind == HANDLE_draws)
            record_draws(t, handle);
        free_handle(t->handles[i].kind, handle);
    }
}

void end_trial(trial *t, const scenario *s)
{
    bcat_control_free(t->control);
    FILE *file = fopen(t->path, "r");
    bool replaced = false;
    char *part = nullptr;
    ck_assert_msg(file, "%s lost the file", s->name);
    for (size_t room = 0; getdelim(&part, &room, '\0', file) > 0;) {
        record_text(t, part);
        replaced |= strcmp(part, earlier_output) != 0;
    }
    t->written = (size_t)ftell(file);
    fclose(file);
    free(part);
    ck_assert_msg(t->written > 0, "%s emptied the file", s->name);

    ck_assert_msg(remove(t->path) == 0 && rmdir(t->folder) == 0, "%s left a file behind", s->name);
    ck_assert_msg(replaced == ((s->traits & WRITES) && t->status == BCAT_OK),
                  "%s: status %d does not match what became of the file", s->name, t->status);
    ck_assert_msg(t->status == BCAT_OK || (t->err.status == t->status && t->err.message[0]),
                  "%s: status %d came without its message", s->name, t->status);
}

trial undisturbed(const scenario *s, size_t threads)
{
    trial t;
    begin_trial(&t, threads);
    run_trial(&t, s);
    end_trial(&t, s);
    ck_assert_msg(t.status == BCAT_OK, "%s: %s", s->name, t.err.message);
    return t;
}

void assert_same_result(const trial *t, const trial *expected, const scenario *s)
{
    ck_assert_msg(t->status == BCAT_OK, "%s: %s", s->name, t->err.message);
    ck_assert_msg(t->digest == expected->digest, "%s: the result changed", s->name);
}
