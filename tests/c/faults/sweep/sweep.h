/* Plays a scenario while one kind of request fails at each place in turn.
 *
 * A call under TRY() is made again and again. Each time it meets a fault at the first place that
 * has not had one, and must then either fail with that fault's error or succeed. The scenario is
 * played until it meets no new place. Every time, what it notes must equal what it noted without
 * faults, and no memory, mapping or descriptor may be left. */
#ifndef TESTS_FAULTS_SWEEP_H
#define TESTS_FAULTS_SWEEP_H

#include "support/test.h"

typedef enum fault_kind {
    HOST_MEMORY,
    REGION_MEMORY,  /* any request to a region, as if it had needed a new block */
    LIBRARY_MEMORY, /* malloc within the libraries that parse and encode */
    THREADS,
    EXECUTABLE_MEMORY,
    DISK,
    FILE_SIZE_LIMIT,
    INTERRUPTS /* EINTR, and short reads and writes */
} fault_kind;

typedef struct fault_plan {
    fault_kind kind;
    neap_status error; /* NEAP_OK if no call may fail */
    bool lasts;        /* until the call returns */

    /* Takes the requests from one line of code, at one depth of the stack, as one place. */
    bool samples;
} fault_plan;

typedef void scenario(void);

/* `all` ends with NULL. Returns the number of faults. */
long sweep(fault_plan given, scenario *const *all);

/* Both expect a neap_error named `error` in scope, which the call was given. The second also checks
 * that a failure changes nothing in the working folder. */
#define TRY(call) TRY_WATCHING(call, false)
#define TRY_WRITING(call) TRY_WATCHING(call, true)
#define TRY_WATCHING(call, folder) \
    do {                           \
        attempt_begin(folder);     \
    } while (attempt_failed(call, &error, __FILE__, __LINE__))

void attempt_begin(bool watches_folder);
bool attempt_failed(neap_status status, const neap_error *error, const char *file, int line);

void note(const void *bytes, size_t count);
void note_text(const char *text);

/* Also releases the tensor, and empties its place. */
void note_tensor(neap_tensor **tensor);

/* A hash of the names and contents of the files in the working folder. */
uint64_t folder_digest(void);

/* For the wrappers, from any thread. `place` tells the requests of a call apart. */
bool fault_is_armed(fault_kind kind);
bool fault_strikes(fault_kind kind, uintptr_t place);
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* Counts a block, a mapping or the like as taken (1) or given back (-1). */
void count_resource(int change);

extern const neap_allocator failing_allocator;

/* Makes each look at the clock cost a millisecond, so that the trials of advisories are soon over.
 */
void hasten_clock(bool on);

/* What the file system refuses, and a signal to raise when a file gets a name. */
extern struct file_system {
    bool lacks_nameless_files, lacks_links;
    int signal_at_link;
} file_system;

#endif
