/* Predictive comparisons on several machines. Every process holds the whole table and computes one
 * share of the start rows; the first gathers the shares and merges them. */
#include <bayescat/bayescat.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: mpirun -n PROCESSES apc_mpi [FILE]\n"
    "Explains the predictor tanh(sum of the inputs) on a CSV file, or on simulated inputs.\n";

static bcat_error err;

static _Noreturn void fail(const char *cause)
{
    fprintf(stderr, "apc_mpi: %s\n", cause);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void check(bcat_status status)
{
    if (status != BCAT_OK)
        fail(err.message);
}

static bcat_status predict(void *user, size_t, size_t rows, const double *const *inputs,
                           double *prediction)
{
    size_t width = bcat_table_columns(user);
    for (size_t r = 0; r < rows; r++) {
        double sum = 0;
        for (size_t c = 0; c < width; c++)
            sum += inputs[c][r];
        prediction[r] = tanh(sum);
    }
    return BCAT_OK;
}

/* The same on every process. Each column is the one before it plus noise. */
static bcat_table *simulate(void)
{
    enum { ROWS = 20000 };
    static const char *const names[] = {"x1", "x2", "x3"};
    static double values[ROWS];
    unsigned short random_state[3] = {1, 2, 3};
    bcat_table *table = nullptr;
    check(bcat_table_new(ROWS, &table, &err));
    for (size_t c = 0; c < 3; c++) {
        for (size_t r = 0; r < ROWS; r++)
            values[r] += erand48(random_state) - 0.5;
        check(bcat_table_add_numbers(table, names[c], values, &err));
    }
    return table;
}

static bcat_status show_progress(void *, double fraction)
{
    fprintf(stderr, fraction < 1 ? "%3.0f%%\r" : "    \r", 100 * fraction);
    return BCAT_OK;
}

static bcat_table *compute_share(bcat_apc *apc, size_t rank, size_t processes)
{
    bcat_control *control = nullptr;
    check(bcat_control_new(&control, &err));
    check(bcat_control_set_threads(control, 1, &err)); /* mpirun starts a process for each core. */
    if (rank == 0 && isatty(STDERR_FILENO))
        check(bcat_control_set_progress(control, show_progress, nullptr, &err));
    check(bcat_apc_set_control(apc, control, &err));
    bcat_control_free(control);
    bcat_table *share = nullptr;
    check(bcat_apc_run_share(apc, rank, processes, &share, &err));
    return share;
}

/* `numbers` holds each process's share in turn. */
static bcat_table *merge(const bcat_apc *apc, size_t processes, size_t size, const double *numbers)
{
    bcat_table **shares = calloc(processes, sizeof *shares), *result = nullptr;
    if (!shares)
        fail("out of memory");
    for (size_t p = 0; p < processes; p++) {
        check(bcat_table_new(size, &shares[p], &err));
        check(bcat_table_add_numbers(shares[p], "share", numbers + p * size, &err));
    }
    check(bcat_apc_merge(apc, processes, (const bcat_table *const *)shares, &result, &err));
    for (size_t p = 0; p < processes; p++)
        bcat_table_free(shares[p]);
    free(shares);
    return result;
}

/* The input and its four values are the first five columns. */
static void show(const bcat_table *result)
{
    for (size_t c = 0; c < 5; c++)
        printf(c ? " %18s" : "%-12s", bcat_table_name(result, c));
    for (size_t row = 0; row < bcat_table_rows(result); row++) {
        printf("\n%-12s", bcat_table_text(result, 0, row));
        for (size_t c = 1; c < 5; c++)
            printf(" %18.10g", bcat_table_numbers(result, c)[row]);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        bool help = strcmp(argv[1], "--help") == 0;
        fputs(usage, help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    int rank = 0, processes = 1;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);

    bcat_table *inputs = nullptr;
    if (argc == 2)
        check(bcat_table_read_csv(argv[1], &inputs, &err));
    else
        inputs = simulate();
    bcat_apc *apc = nullptr;
    check(bcat_apc_new(inputs, predict, inputs, &apc, &err));
    bcat_table *share = compute_share(apc, (size_t)rank, (size_t)processes);

    size_t size = bcat_table_rows(share);
    double *numbers = calloc((size_t)processes * size, sizeof *numbers);
    if (!numbers)
        fail("out of memory");
    MPI_Gather(bcat_table_numbers(share, 0), (int)size, MPI_DOUBLE, numbers, (int)size, MPI_DOUBLE,
               0, MPI_COMM_WORLD);
    if (rank == 0) {
        bcat_table *result = merge(apc, (size_t)processes, size, numbers);
        show(result);
        bcat_table_free(result);
    }
    free(numbers);
    bcat_table_free(share);
    bcat_apc_free(apc);
    bcat_table_free(inputs);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
