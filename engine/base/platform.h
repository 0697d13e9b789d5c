/* What each operating system supplies, in posix/ or windows/. That also covers np_clock(), and the
 * part of pthreads that windows/include declares.
 *
 * Paths are UTF-8. A function that returns an int, and says no more, gives 0 or a cause of failure:
 * an errno value, or a negative one of the system's own. */
#ifndef NP_BASE_PLATFORM_H
#define NP_BASE_PLATFORM_H

#include "base/cpu.h"
#include "base/file.h"
#include <neap/files.h>
#include <pthread.h>

typedef struct np_platform_facts {
    char separators[3];   /* of the parts of a path */
    bool has_win64_calls; /* rather than System V's convention, on x86-64 */
    const char *opencl;   /* the file of each library */
    const char *cuda;
    const char *nvrtc;      /* several, the best first, each ending in "\0" */
    const char *get_opencl; /* what to tell someone who lacks one */
    const char *get_nvrtc;

    /* The user's caches lie in the first variable's folder, or else below the second's. */
    const char *caches_variable, *home_variable, *caches_below_home;
} np_platform_facts;

extern const np_platform_facts np_platform;

/* Fills in the caches, the cores and the memory. What is unknown stays 0. */
void np_machine_describe(np_cpu *cpu);

/* A variable that holds a path, or NULL. The result may lie in `room`. */
const char *np_path_variable(const char *name, char room[NP_PATH_BYTES]);

void np_cause_describe(int cause, char *text, size_t capacity);

/* ---- Threads ---- */

/* The new thread blocks every signal, so that those stay with the host's threads. */
bool np_thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument);

/* Sleeps for less than a millisecond, or as little more as the system can. */
void np_nap(int nanoseconds);

/* ---- Memory and code ---- */

/* Asks the system to back a large block with huge pages, which saves most of its page faults. It
 * does nothing for a small block, or where there are none. */
void np_prefer_huge_pages(void *memory, size_t bytes);

/* Pages that are writable at first, and only executable once sealed. NULL if there are none. */
void *np_code_map(size_t bytes);
bool np_code_seal(void *pages, size_t bytes);
void np_code_unmap(void *pages, size_t bytes);

/* Writes code to a new file, and adds a line to the map for the system's profiler, if it has one.
 */
void np_code_dump(const char *path, neap_bytes code, const char *line);

/* NULL on failure, with the reason in `why`. */
void *np_library_open(const char *file, char *why, size_t capacity);
void *np_library_find(void *library, const char *function);

/* ---- Paths ---- */

/* The length of "/", "C:\" or "\\server\share\". It is 0 for a path that may follow a folder's. */
size_t np_path_root(const char *path);

/* Where a path to something that exists leads, past all links. */
int np_path_resolve(const char *path, char real[NP_PATH_BYTES]);

typedef struct np_file_facts {
    bool is_regular;
    uint64_t bytes;
    uint64_t identity[2]; /* the same for every path to one file */
} np_file_facts;

int np_path_inspect(const char *path, np_file_facts *facts);
void np_path_remove(const char *path);

/* Succeeds if it is there already. */
int np_folder_create(const char *path);

/* ---- Reading ---- */

/* No child process inherits the file. A path that `is_resolved` must not have become a link or a
 * pipe since. */
int np_file_open(const char *path, bool is_resolved, int *file);
int np_file_inspect(int file, np_file_facts *facts);
void np_file_close(int file);

#define NP_ONWARD (-1)

/* Reads at least one byte, unless the file ends, from `offset` or NP_ONWARD. */
int np_file_read_some(int file, int64_t offset, void *buffer, size_t capacity, size_t *count);

/* ---- Writing ---- */

/* A file that takes the place of another once it is complete. */
typedef struct np_draft {
    int file;                      /* -1 once closed */
    bool is_straight;              /* to a pipe or a device, which is not replaced */
    char target[NP_PATH_BYTES];    /* after links */
    char temporary[NP_PATH_BYTES]; /* empty while the draft has no name */
} np_draft;

/* Call np_draft_end() afterwards, even if this fails. */
int np_draft_begin(np_draft *draft, const char *path);

/* Puts the file in place, or removes it if there is a `cause` of failure, which it returns. */
int np_draft_end(np_draft *draft, int cause);

/* Goes on after short and interrupted writes, and raises no signal. */
int np_write_parts(int file, const neap_bytes *parts, size_t count);
int np_file_seek(int file, uint64_t offset);

#endif
