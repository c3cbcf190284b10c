/* What the benchmark programs share: clocks, peak memory, and figures that harness.py reads. */
#ifndef TESTS_BENCH_HARNESS_H
#define TESTS_BENCH_HARNESS_H

#include <bayescat/bayescat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Ends the program if the call fails. The call passes &error last. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        bcat_error error = {};                                                                     \
        if ((call) != BCAT_OK) {                                                                   \
            fprintf(stderr, "%s: %s\n", #call, error.message);                                     \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double wall_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* Summed over all threads. */
static inline double cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/* Peak resident memory. getrusage() would count what the parent held before exec. */
static inline double peak_megabytes(void)
{
    char line[256];
    double kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kibibytes = strtod(line + strlen("VmHWM:"), nullptr);
    if (status)
        fclose(status);
    return kibibytes * 1024 / 1e6;
}

static inline void print_figure(const char *name, double value)
{
    printf("%s %.9g\n", name, value);
}

#endif
