/* A context's tuning, and the file that keeps it. */
#ifndef NP_BASE_TUNING_H
#define NP_BASE_TUNING_H

#include "base/cpu.h"
#include <neap/tuning.h>

#define NP_TUNING_FILE_BYTES 1024

/* Where a context's tuning came from. */
typedef struct np_tuning_source {
    neap_tuning_info info;
    neap_tuning defaults;
    char path[1024];
} np_tuning_source;

/* Fills in the tuning of a context that is otherwise complete, and at its final address. Only a bad
 * option fails: a bad file is a warning in the log. */
neap_status np_tuning_choose(neap_context *context, const neap_context_options *options,
                             neap_error *error);

/* The file's text for this machine. Returns its length. */
size_t np_tuning_format(const np_cpu *cpu, nk_isa isa, const neap_tuning *tuning,
                        char text[NP_TUNING_FILE_BYTES]);

/* Returns NULL, or why the text is of no use on this machine. Then `tuning` is untouched. */
const char *np_tuning_parse(const np_cpu *cpu, nk_isa isa, const char *text, size_t length,
                            neap_tuning *tuning);

typedef struct np_tuning_field {
    const char *name;
    size_t offset;
} np_tuning_field;

#define NP_TUNING_FIELDS 3
extern const np_tuning_field np_tuning_fields[NP_TUNING_FIELDS];

static inline size_t *np_tuning_value(const neap_tuning *tuning, int field)
{
    return (size_t *)(void *)((char *)tuning + np_tuning_fields[field].offset);
}

#endif
