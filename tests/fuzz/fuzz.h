/* What the fuzz targets share. A target that finds a fault ends the program. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <neap/neap.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct fuzz_input {
    const uint8_t *data;
    size_t size;
} fuzz_input;

typedef struct fuzz_target {
    const char *name;
    void (*check)(fuzz_input input);
} fuzz_target;

void fuzz_yaml(fuzz_input input);
void fuzz_expression(fuzz_input input);
void fuzz_onnx(fuzz_input input);
void fuzz_npy(fuzz_input input);
void fuzz_safetensors(fuzz_input input);
void fuzz_exif(fuzz_input input);
void fuzz_media(fuzz_input input);
void fuzz_snapshot(fuzz_input input);
void fuzz_tuning(fuzz_input input);
void fuzz_run(fuzz_input input);

/* A seed for fuzz_snapshot(). */
void fuzz_write_snapshot(const char *path);

/* NULL past the last, or for an unknown name. */
const fuzz_target *fuzz_target_at(size_t index);
const fuzz_target *fuzz_target_named(const char *name);

/* Runs the target, and checks that it gave all memory back. */
void fuzz_one(const fuzz_target *target, fuzz_input input);

/* All have little memory and time, and read only the files of fuzz_path(). */
typedef enum fuzz_machine {
    FUZZ_CHECKED, /* no arena and no JIT, so that sanitizers see every access */
    FUZZ_USUAL,
    FUZZ_SCALAR,
    FUZZ_SPLIT, /* three threads' shares, and tiny blocks */
    FUZZ_MACHINES
} fuzz_machine;

/* Makes the contexts and a folder with files for graphs to name, which last until the exit. The
 * limit is on each call; 0 is none. */
void fuzz_start(double limit_ms);
neap_context *fuzz_context(fuzz_machine machine);

/* One more of that kind, to be released. */
neap_context *fuzz_make_context(neap_context_options options);

/* A path in that folder, valid until the next call. */
const char *fuzz_path(const char *name);

/* The same, after making every file there whose name begins with "input" hold these bytes. */
const char *fuzz_lend(const char *name, fuzz_input contents);

/* The last error of any call that was given it. */
extern neap_error fuzz_error;

_Noreturn void fuzz_fail(const char *format, ...) NEAP_PRINTF(1, 2);

#define REQUIRE(condition) \
    ((condition) ? (void)0 : fuzz_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))
#define REQUIRE_OK(call) \
    ((call) == NEAP_OK ? (void)0 : fuzz_fail("%s:%d: %s", __FILE__, __LINE__, fuzz_error.message))

/* Whether a call succeeded. If not, it must have explained why in fuzz_error. */
bool fuzz_accepted(neap_status status);

/* The same for a call that may fail only for lack of memory or time, or at another limit. */
bool fuzz_within_limits(neap_status status);

bool fuzz_is_same_spec(const neap_tensor *a, const neap_tensor *b);

/* Fails unless the two have one spec and the same bits, NaN payloads aside. */
void fuzz_compare(const neap_tensor *a, const neap_tensor *b, const char *what);

uint64_t fuzz_hash(uint64_t seed, const void *bytes, size_t count);

/* A number below `count`, which advances the seed. */
size_t fuzz_pick(uint64_t *seed, size_t count);
#define PICK(seed, array) ((array)[fuzz_pick(seed, COUNT(array))])

#endif
