#include "csv_text.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/tmp/bayescat-test-XXXXXX";

static void enter_folder(void)
{
    strcpy(folder + strlen(folder) - 6, "XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

/* Fails if a temporary file was left behind. */
static void leave_folder(void)
{
    ck_assert(unlink("out.csv") == 0 && chdir("/") == 0 && rmdir(folder) == 0);
}

static const char *contents(void)
{
    static char text[1024];
    FILE *file = fopen("out.csv", "r");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

START_TEST(text_stays_text_and_everything_reads_back)
{
    enter_folder();
    const char *labels[] = {"=1+1", "@x,\"y\"", "-2", nullptr, "'+a", "two\nlines"};
    bcat_table *table, *again;
    ASSERT_OK(bcat_table_new(COUNT(labels), &table, &error));
    ASSERT_OK(bcat_table_add_text(table, "=name", labels, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "x",
                                     (double[]){0.1, -2, INFINITY, NAN, 1e-300, 1.0 / 3}, &error));
    ASSERT_OK(bcat_table_add_dates(table, "day", (double[]){0, 0.5, -1, NAN, 365, 59}, &error));
    ASSERT_OK(bcat_table_write_csv(table, "out.csv", &error));
    ck_assert_str_eq(contents(), "'=name,x,day\n"
                                 "'=1+1,0.1,1970-01-01\n"
                                 "\"'@x,\"\"y\"\"\",-2,1970-01-01 12:00:00\n"
                                 "-2,Inf,1969-12-31\n"
                                 "NA,NaN,\n"
                                 "''+a,1e-300,1971-01-01\n"
                                 "\"two\nlines\",0.3333333333333333,1970-03-01\n");
    ASSERT_OK(bcat_table_read_csv("out.csv", &again, &error));
    assert_same_table(again, table);
    bcat_table_free(again);
    bcat_table_free(table);
    leave_folder();
}
END_TEST

START_TEST(a_full_disk_leaves_the_earlier_file_whole)
{
    enter_folder();
    static double zeros[100000];
    bcat_table *small = parse("x\n1\n"), *large;
    ASSERT_OK(bcat_table_new(COUNT(zeros), &large, &error));
    ASSERT_OK(bcat_table_add_numbers(large, "x", zeros, &error));
    ASSERT_OK(bcat_table_write_csv(small, "out.csv", &error));

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, usual.rlim_max});
    ASSERT_REFUSED(bcat_table_write_csv(large, "out.csv", &error), BCAT_ERR_IO, "out.csv");
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_str_eq(contents(), "x\n1\n");
    ASSERT_REFUSED(bcat_table_write_csv(small, "no/out.csv", &error), BCAT_ERR_IO, "no/out.csv");
    bcat_table_free(small);
    bcat_table_free(large);
    leave_folder();
}
END_TEST

START_TEST(replacing_keeps_a_link_and_the_permissions)
{
    enter_folder();
    bcat_table *first = parse("x\n1\n"), *second = parse("x\n2\n");
    ASSERT_OK(bcat_table_write_csv(first, "out.csv", &error));
    ck_assert(chmod("out.csv", 0600) == 0 && symlink("out.csv", "link") == 0);
    ASSERT_OK(bcat_table_write_csv(second, "link", &error));
    struct stat facts;
    ck_assert(stat("out.csv", &facts) == 0 && (facts.st_mode & 0777) == 0600);
    ck_assert_str_eq(contents(), "x\n2\n");
    unlink("link");
    bcat_table_free(first);
    bcat_table_free(second);
    leave_folder();
}
END_TEST

START_TEST(tables_in_sequence_make_one_file_or_none)
{
    enter_folder();
    bcat_table *first = parse("id,c\n007,a\n"), *second = parse("id,c\n3.10,b\n4,c\n");
    bcat_table *renamed = parse("id,d\n1,a\n"), *retyped = parse("id,c\n1,2\n");
    bcat_csv_writer *writer;
    ASSERT_OK(bcat_csv_writer_new("out.csv", &writer, &error));
    ASSERT_REFUSED(bcat_csv_writer_finish(writer, &error), BCAT_ERR_ARGUMENT, "no table");
    ASSERT_OK(bcat_csv_writer_add(writer, first, &error));
    ASSERT_REFUSED(bcat_csv_writer_add(writer, renamed, &error), BCAT_ERR_ARGUMENT, "\"d\"");
    ASSERT_REFUSED(bcat_csv_writer_add(writer, retyped, &error), BCAT_ERR_ARGUMENT, "\"c\"");
    ASSERT_OK(bcat_csv_writer_add(writer, second, &error));
    ck_assert(access("out.csv", F_OK) != 0 && chdir("/") == 0);
    ASSERT_OK(bcat_csv_writer_finish(writer, &error));
    ASSERT_REFUSED(bcat_csv_writer_add(writer, first, &error), BCAT_ERR_ARGUMENT, "finished");
    bcat_csv_writer_free(writer);
    ck_assert_int_eq(chdir(folder), 0);

    ASSERT_OK(bcat_csv_writer_new("out.csv", &writer, &error));
    ASSERT_OK(bcat_csv_writer_add(writer, first, &error));
    bcat_csv_writer_free(writer);
    ck_assert_str_eq(contents(), "id,c\n007,a\n3.10,b\n4,c\n");
    bcat_table_free(first);
    bcat_table_free(second);
    bcat_table_free(renamed);
    bcat_table_free(retyped);
    leave_folder();
}
END_TEST

START_TEST(a_pipe_gets_each_table_as_it_comes)
{
    int ends[2];
    char path[32], text[16] = "";
    ck_assert_int_eq(pipe2(ends, O_NONBLOCK), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    bcat_table *table = parse("x\n1\n");
    bcat_csv_writer *writer;
    ASSERT_OK(bcat_csv_writer_new(path, &writer, &error));
    ASSERT_OK(bcat_csv_writer_add(writer, table, &error));
    ASSERT_OK(bcat_csv_writer_add(writer, table, &error));
    ck_assert_int_gt(read(ends[0], text, sizeof text - 1), 0);
    ck_assert_str_eq(text, "x\n1\n1\n");
    bcat_csv_writer_free(writer);
    bcat_table_free(table);
    ck_assert(close(ends[0]) == 0 && close(ends[1]) == 0);
}
END_TEST

START_TEST(standard_streams_keep_their_position)
{
    enter_folder();
    bcat_table *table = parse("x\n1\n"), *again;
    int out = dup(STDOUT_FILENO), in = dup(STDIN_FILENO);
    int file = open("out.csv", O_RDWR | O_CREAT, 0666);
    dup2(file, STDOUT_FILENO);
    ck_assert(write(file, "above\n", 6) == 6);
    bcat_status status = bcat_table_write_csv(table, "/dev/stdout", &error);
    dup2(out, STDOUT_FILENO);
    ASSERT_OK(status);
    ck_assert(write(file, "\n", 1) == 1);
    ck_assert_str_eq(contents(), "above\nx\n1\n\n");

    lseek(file, 6, SEEK_SET);
    dup2(file, STDIN_FILENO);
    ASSERT_OK(bcat_table_read_csv("/dev/stdin", &again, &error));
    dup2(in, STDIN_FILENO);
    assert_same_table(again, table);
    ck_assert(close(file) == 0 && close(in) == 0 && close(out) == 0);
    bcat_table_free(again);
    bcat_table_free(table);
    leave_folder();
}
END_TEST

static void *read_standard_input(void *table)
{
    bcat_table_read_csv("/dev/stdin", table, nullptr);
    return nullptr;
}

/* The table is larger than a socket holds, so each end has to wait for the other. */
START_TEST(a_table_passes_through_a_socket_that_does_not_block)
{
    static double zeros[1000000];
    bcat_table *table, *again;
    ASSERT_OK(bcat_table_new(COUNT(zeros), &table, &error));
    ASSERT_OK(bcat_table_add_numbers(table, "x", zeros, &error));
    int ends[2], in = dup(STDIN_FILENO);
    ck_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    dup2(ends[0], STDIN_FILENO);
    pthread_t reader;
    ck_assert(pthread_create(&reader, nullptr, read_standard_input, &again) == 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    ASSERT_OK(bcat_table_write_csv(table, path, &error));
    ck_assert(close(ends[1]) == 0 && pthread_join(reader, nullptr) == 0);
    dup2(in, STDIN_FILENO);
    ck_assert(close(ends[0]) == 0 && close(in) == 0);
    assert_same_table(again, table);
    bcat_table_free(again);
    bcat_table_free(table);
}
END_TEST

RUN_TESTS({text_stays_text_and_everything_reads_back}, {a_full_disk_leaves_the_earlier_file_whole},
          {replacing_keeps_a_link_and_the_permissions}, {tables_in_sequence_make_one_file_or_none},
          {a_pipe_gets_each_table_as_it_comes}, {standard_streams_keep_their_position},
          {a_table_passes_through_a_socket_that_does_not_block})
