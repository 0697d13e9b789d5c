/* What the stand-ins share. All of it is used under one lock. */
#ifndef TESTS_DEVICES_STAND_IN_MACHINE_H
#define TESTS_DEVICES_STAND_IN_MACHINE_H

#include "stand_in.h"
#include <stdint.h>

extern stand_in_state stand_in;

#define REQUIRE(condition) ((condition) ? (void)0 : breach(__func__, #condition))
_Noreturn void breach(const char *function, const char *condition);

/* Holds the lock until the function returns. */
#define LOCKED const int held __attribute__((cleanup(unlock_machine), unused)) = lock_machine()
int lock_machine(void);
void unlock_machine(const int *held);

/* Whether this call is to fail. */
#define FAILS() is_failing(__func__)
bool is_failing(const char *function);

typedef enum object_kind { CONTEXT, QUEUE, EVENT, MEMORY, PINNED, PROGRAM, KERNEL } object_kind;

/* Given `arguments`, it copies them to `slots`. Otherwise it runs. */
typedef void emulated_kernel(void **arguments, uint64_t *slots, unsigned groups, unsigned threads);

typedef struct object {
    struct object *next, *parent;
    object_kind kind;
    char *data;
    size_t bytes;
    bool is_charged, is_mapped;
    int polls;
    const void *setter; /* the thread that is giving a kernel its arguments */
    void *library;
    emulated_kernel *entry;
} object;

/* With a copy of the data, or with rubbish. A kernel goes with its program. */
object *make(object_kind kind, object *parent, const void *data, size_t bytes);
void destroy(object *victim);

/* The first two require that there is one. */
object *known(const void *handle, object_kind kind);
object *holding(const void *address, size_t bytes, object_kind kind);
bool is_pinned(const void *address);

/* Takes its bytes from the device's memory, if it has not and there is room. */
bool charge(object *memory);

/* `host` is the end of the copy that is in the CPU's memory, or NULL. */
void queue_copy(void *to, const void *from, size_t bytes, const void *host);
void queue_launch(const object *kernel, void **arguments, unsigned groups, unsigned threads);
bool is_idle(void);
void drain(void);

/* Notes a build. */
void note_options(const char *const *options, int count);

/* What the stand-in NVRTC gives as machine code: this, and then the source. */
typedef struct emulated_image {
    char mark[8];
    void *library; /* or NULL */
} emulated_image;

#endif
