/* Block sizes and thread splits. They change the speed, and never a bit of any result. */
#ifndef NEAP_TUNING_H
#define NEAP_TUNING_H

#include <neap/context.h>

#define NEAP_TUNING_MOST ((size_t)1 << 30)

/* A field left at zero takes the value in the tuning file, and then the default. Any value up to
 * NEAP_TUNING_MOST works. */
typedef struct neap_tuning {
    size_t size;
    size_t depth_bytes;   /* of one packed panel in a pass over K; half of the second cache */
    size_t block_bytes;   /* of a factor that stays in the second cache; half of that */
    size_t thread_cycles; /* the least work that repays one more thread; 65,536 */
} neap_tuning;

typedef struct neap_tuning_info {
    const neap_tuning *values;   /* those in force */
    const neap_tuning *defaults; /* for this CPU */
    const char *path;            /* of the tuning file, which need not exist; NULL if it is off */
    bool loaded;                 /* the file was read and accepted */
} neap_tuning_info;

/* Valid as long as the context. */
NEAP_API const neap_tuning_info *neap_context_tuning(const neap_context *context);

/* Writes the context's tuning file, and its folders, for later contexts on this CPU and instruction
 * set. Fields at zero are left out. */
NEAP_API neap_status neap_tuning_save(neap_context *context, const neap_tuning *tuning,
                                      neap_error *error);

#endif
