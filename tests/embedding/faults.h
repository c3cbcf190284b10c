/* Makes allocations and thread starts fail on the calling thread, in whichever library they
 * happen: bayescat, GSL, libcsv or the C library. */
#ifndef TESTS_EMBEDDING_FAULTS_H
#define TESTS_EMBEDDING_FAULTS_H

#include <stddef.h>

typedef enum fault_kind {
    FAULT_NONE,
    FAULT_ALLOCATION,
    FAULT_NEW_ALLOCATION, /* One unlike any before it, in its size or its depth in the stack. */
    FAULT_THREAD_START,
} fault_kind;

/* Lets `spared` calls of this kind succeed and fails the next: only that, or all that follow. */
void arm_fault(fault_kind kind, size_t spared, bool lasting);

/* Returns whether a call failed. */
bool disarm_fault(void);

#endif
