/* What the benchmark programs share. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <neap/core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A command line that names nothing chooses everything. */
static inline bool is_chosen(const char *name, int argc, char **argv)
{
    bool chosen = argc == 1;
    for (int i = 1; i < argc; i++) {
        chosen = chosen || strcmp(argv[i], name) == 0;
    }
    return chosen;
}

static inline void check(neap_status status, const neap_error *error)
{
    if (status != NEAP_OK) {
        (void)fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static inline int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void sort_times(double *times, size_t count)
{
    qsort(times, count, sizeof *times, ascending);
}

#endif
