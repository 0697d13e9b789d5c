#ifndef BENCH_CHOSEN_H
#define BENCH_CHOSEN_H

#include <stdbool.h>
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

#endif
