/* A record in the folder gives the checksum and name of each file of the last run. A file that
 * it does not list, or whose checksum is another, is the user's. */
#include "folder.h"

#include "program.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define RECORD ".bayescat-files"
#define DRAFTS ".bayescat-drafts-"
#define ADVICE "choose another --out"
enum { CHECKSUM_DIGITS = 16 };
static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

typedef struct entry {
    struct entry *next;
    const char *name, *draft;
    uint64_t checksum;
} entry;

static const char *folder, *input_path, *drafts_path;
static DIR *drafts; /* Locked for as long as this run lives. */
static entry *outputs;

static _Noreturn void cannot(const char *action, const char *path)
{
    die("cannot %s %s: %s", action, path, strerror(errno));
}

static const char *in_folder(const char *name)
{
    return format("%s/%s", folder, name);
}

static entry *add_entry(entry **list, const char *name)
{
    entry *added = take(1, sizeof *added);
    *added = (entry){.next = *list, .name = format("%s", name)};
    return *list = added;
}

static entry *find_entry(entry *list, const char *name)
{
    while (list && strcmp(list->name, name) != 0)
        list = list->next;
    return list;
}

/* Tells an edited file from the one written; it is no defence against forgery. */
static uint64_t checksum_of(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        cannot("read", path);
    uLong sum = 0;
    for (unsigned char bytes[1 << 15]; !feof(file) && !ferror(file);)
        sum = crc32_z(sum, bytes, fread(bytes, 1, sizeof bytes, file));
    if (ferror(file))
        cannot("read", path);
    fclose(file);
    return sum;
}

/* Keeps other runs out until the descriptor is closed. -1 if there is no folder yet. */
static int lock_folder(void)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 && errno != ENOENT)
        cannot("write to", folder);
    (void)flock(lock, LOCK_EX); /* Some file systems have no locks. */
    return lock;
}

/* The files of the earlier run that are still there. */
static entry *read_record(void)
{
    const char *path = in_folder(RECORD);
    FILE *file = fopen(path, "r");
    if (!file && errno != ENOENT)
        cannot("read", path);
    entry *earlier = nullptr;
    for (char line[FILENAME_MAX], *name; file && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\r\n")] = '\0';
        uint64_t checksum = strtoull(line, &name, 16);
        if (name != line + CHECKSUM_DIGITS || *name++ != ' ' || strstr(name, "../"))
            die("%s is damaged; remove it with the earlier results, or " ADVICE, path);
        if (lstat(in_folder(name), &(struct stat){}) == 0)
            add_entry(&earlier, name)->checksum = checksum;
    }
    if (file)
        fclose(file);
    return earlier;
}

static void refuse_the_input(const char *path)
{
    struct stat input, output;
    if (input_path && stat(input_path, &input) == 0 && stat(path, &output) == 0 &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        die("%s is the input, and would be overwritten; " ADVICE, path);
}

static void check_unchanged(const entry *earlier)
{
    for (; earlier; earlier = earlier->next) {
        const char *path = in_folder(earlier->name);
        struct stat facts;
        refuse_the_input(path);
        if (lstat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
            checksum_of(path) != earlier->checksum)
            die("%s has changed since a run wrote it; move it away, or " ADVICE, path);
        if (!(facts.st_mode & S_IWUSR))
            die("%s is read-only; move it away, or " ADVICE, path);
    }
}

static void check_vacant(entry *earlier, const char *name)
{
    const char *path = in_folder(name);
    if (find_entry(earlier, name))
        return;
    refuse_the_input(path);
    if (lstat(path, &(struct stat){}) == 0)
        die("%s would be overwritten, and no run is on record as its writer; move it away, "
            "or " ADVICE "%s",
            path, earlier ? "" : " (version 0.1 kept no record: move all its results away)");
    if (errno != ENOENT)
        cannot("write", path);
}

void open_folder(const char *path, const char *input)
{
    folder = path;
    input_path = input;
    char *nearest = format("%s/.", path);
    while (access(*nearest ? nearest : ".", W_OK | X_OK) != 0) {
        if (errno != ENOENT || !*nearest)
            cannot("write to", path);
        char *slash = strrchr(nearest + 1, '/');
        *(slash ? slash : nearest + (*nearest == '/')) = '\0';
    }
    int lock = lock_folder();
    check_unchanged(lock < 0 ? nullptr : read_record());
    close(lock);

    /* A reader such as `head` that leaves early ends the run only once its files are in place. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    sigprocmask(SIG_BLOCK, &broken_pipe, nullptr);
    signal(SIGXFSZ, SIG_IGN);
}

void expect_output(const char *name)
{
    int lock = lock_folder();
    if (lock < 0)
        return;
    check_vacant(read_record(), name);
    close(lock);
}

/* Safe in a signal handler: it allocates nothing, and `drafts` is only read with interrupts held.
 * NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,*StdCLibraryFunctions) */
static void remove_drafts(DIR *files, const char *path)
{
    rewinddir(files);
    for (const struct dirent *file; (file = readdir(files)) != nullptr;)
        unlinkat(dirfd(files), file->d_name, 0);
    rmdir(path);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c,*StdCLibraryFunctions) */

/* Removes the drafts of runs that were killed, which nobody holds the lock of. */
static void remove_abandoned_drafts(void)
{
    DIR *files = opendir(folder);
    for (const struct dirent *file; files && (file = readdir(files)) != nullptr;) {
        if (strncmp(file->d_name, DRAFTS, strlen(DRAFTS)) != 0 || file->d_type == DT_LNK)
            continue;
        const char *path = in_folder(file->d_name);
        DIR *left = opendir(path);
        if (left && flock(dirfd(left), LOCK_EX | LOCK_NB) == 0)
            remove_drafts(left, path);
        if (left)
            closedir(left);
    }
    if (files)
        closedir(files);
}

static sigset_t hold_interrupts(void)
{
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT(INTERRUPTS); i++)
        sigaddset(&held, INTERRUPTS[i]);
    sigprocmask(SIG_BLOCK, &held, &before);
    return before;
}

static void discard_drafts(void)
{
    hold_interrupts();
    if (drafts)
        remove_drafts(drafts, drafts_path);
}

static void on_interrupt(int number)
{
    discard_drafts();
    signal(number, SIG_DFL);
    raise(number);
}

/* Makes the folders that lead to a file. */
static bool make_parents(const char *file)
{
    char *path = format("%s", file);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != nullptr; *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}

const char *scratch_folder(void)
{
    if (drafts)
        return drafts_path;
    char *path = format("%s/" DRAFTS "XXXXXX", folder);
    if (!make_parents(path))
        cannot("make the folder", folder);
    int lock = lock_folder();
    remove_abandoned_drafts();
    sigset_t before = hold_interrupts();
    drafts_path = mkdtemp(path);
    drafts = drafts_path ? opendir(path) : nullptr;
    if (!drafts)
        cannot("write to", folder);
    (void)flock(dirfd(drafts), LOCK_EX);
    close(lock);
    at_quick_exit(discard_drafts);
    for (size_t i = 0; i < COUNT(INTERRUPTS); i++)
        if (signal(INTERRUPTS[i], on_interrupt) == SIG_IGN) /* As under nohup. */
            signal(INTERRUPTS[i], SIG_IGN);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return drafts_path;
}

/* A path among the drafts that is not yet in use. */
static const char *new_draft(const char *name)
{
    static unsigned count;
    return format("%s/%u-%s", scratch_folder(), ++count, file_name(name));
}

const char *output_path(const char *name)
{
    entry *output = find_entry(outputs, name);
    if (!output) {
        expect_output(name);
        output = add_entry(&outputs, name);
        output->draft = new_draft(name);
    }
    return output->draft;
}

void write_table(const char *name, const bcat_table *table)
{
    if (table)
        must(bcat_table_write_csv(table, output_path(format("%s.csv", name)), &err));
}

static FILE *open_draft(const char *draft, const char *name)
{
    FILE *file = fopen(draft, "w");
    if (!file)
        cannot("write", in_folder(name));
    return file;
}

FILE *open_output(const char *name)
{
    return open_draft(output_path(name), name);
}

void close_output(FILE *file, const char *name)
{
    const char *path = in_folder(name);
    if (fflush(file) != 0 || ferror(file) || (fdatasync(fileno(file)) != 0 && errno != EINVAL) ||
        fclose(file) != 0)
        cannot("write", path);
}

/* The outputs that were written, oldest first, after their record. */
static entry *record_outputs(void)
{
    entry *written = nullptr;
    const char *draft = new_draft(RECORD);
    FILE *record = open_draft(draft, RECORD);
    for (const entry *output = outputs; output; output = output->next)
        if (access(output->draft, F_OK) == 0) {
            add_entry(&written, output->name)->draft = output->draft;
            fprintf(record, "%0*" PRIx64 " %s\n", CHECKSUM_DIGITS, checksum_of(output->draft),
                    output->name);
        }
    close_output(record, RECORD);
    add_entry(&written, RECORD)->draft = draft;
    return written;
}

/* Renames a file. If that fails, takes back every move in `done` and ends the program. */
static void move(entry **done, const char *from, const char *to, const char *name)
{
    add_entry(done, to)->draft = from;
    if (make_parents(to) && rename(from, to) == 0)
        return;
    int cause = errno;
    for (const entry *undone = (*done)->next; undone; undone = undone->next)
        rename(undone->name, undone->draft);
    die("cannot write %s: %s", in_folder(name), strerror(cause));
}

/* The earlier files all go before any new one comes, and a record outlasts the files that it
 * lists. So even a run that is killed here leaves no mixture, and none that the next one refuses.
 */
static void exchange(entry *earlier, entry *written)
{
    entry *done = nullptr;
    for (const entry *old = earlier; old; old = old->next) {
        const entry *successor = find_entry(written, old->name);
        struct stat facts;
        if (successor && stat(in_folder(old->name), &facts) == 0)
            chmod(successor->draft, facts.st_mode & 0777);
        move(&done, in_folder(old->name), new_draft(old->name), old->name);
    }
    if (access(in_folder(RECORD), F_OK) == 0)
        move(&done, in_folder(RECORD), new_draft(RECORD), RECORD);
    for (; written; written = written->next)
        move(&done, written->draft, in_folder(written->name), written->name);

    for (; earlier; earlier = earlier->next) /* Subfolders that are now empty. */
        for (char *name = format("%s", earlier->name), *slash; (slash = strrchr(name, '/'));) {
            *slash = '\0';
            rmdir(in_folder(name));
        }
}

void commit_folder(void)
{
    entry *written = record_outputs();
    /* The user, or another run, may have been at the folder since the work began. */
    int lock = lock_folder();
    entry *earlier = read_record();
    check_unchanged(earlier);
    for (const entry *output = written->next; output; output = output->next)
        check_vacant(earlier, output->name);

    sigset_t after = hold_interrupts();
    exchange(earlier, written);
    discard_drafts();
    closedir(drafts);
    drafts = nullptr;
    outputs = nullptr;
    if (lock >= 0)
        fsync(lock);
    close(lock);
    sigdelset(&after, SIGPIPE);
    sigprocmask(SIG_SETMASK, &after, nullptr);
}
