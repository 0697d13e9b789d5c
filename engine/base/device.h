/* A device, and the pool in front of its memory. Any thread may use it. */
#ifndef NP_BASE_DEVICE_H
#define NP_BASE_DEVICE_H

#include <neap/device.h>
#include <pthread.h>
#include <stdatomic.h>

/* What a driver does for one device. It has one queue, whose work is done in order. All but `open`
 * and `close` may be called from several threads at once. */
typedef struct np_device_calls {
    /* Before the first use, and again at the next if it fails. It may be NULL. */
    neap_status (*open)(void *user, neap_error *error);

    /* Never for 0 bytes. NEAP_ERROR_MEMORY makes the pool free what it keeps, and try again. */
    neap_status (*allocate)(void *user, size_t bytes, void **handle, neap_error *error);

    /* The queue is idle. */
    void (*release)(void *user, void *handle);

    /* Queues a copy of at least one byte: to the device, from it or within it. A buffer of the
     * CPU's is in use until the next wait. NULL for pinned memory, as is `wait`. */
    neap_status (*copy)(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error);

    /* Sleeps until the queue's work so far is done; or, given `is_done`, only says whether it is.
     */
    neap_status (*wait)(void *user, bool *is_done, neap_error *error);

    /* With the context's end, opened or not, after all memory is released. Devices close in the
     * opposite order of their adding. It may be NULL. */
    void (*close)(void *user);
} np_device_calls;

enum { NP_MOST_POOLED = 64 };

typedef struct np_pooled {
    void *handle;
    size_t bytes;
} np_pooled;

typedef struct np_device {
    neap_device about;
    const np_device_calls *calls;
    void *user;
    const struct np_backend *backend; /* NULL for the CPU and for pinned memory */
    struct np_device *host;           /* of pinned memory: the device whose queue may be using it */
    struct np_device *staging;        /* pinned memory that copies should pass through, or NULL */
    size_t most_allocation;           /* 0 for no limit but `memory_bytes` */
    _Atomic uint64_t builds;

    /* The rest is for base/ alone. */
    const neap_context *context;
    pthread_mutex_t lock;    /* guards the pool */
    pthread_mutex_t copying; /* held while a mirror is levelled or a constant is shared */
    bool is_open;
    np_pooled pooled[NP_MOST_POOLED]; /* the oldest first */
    size_t pooled_count;
    struct np_shared_block *shared;
    size_t used_bytes, pooled_bytes;
    uint64_t allocations;
    struct np_route *_Atomic routes;
    struct np_device *_Atomic next;
} np_device;

/* Adds a copy of the draft, and of its texts, to the context's devices. If this fails it does not
 * call `close`. */
neap_status np_device_add(neap_context *context, const np_device *draft, np_device **added,
                          neap_error *error);

/* Memory on a device. Begin with {device}. */
typedef struct np_block {
    np_device *device;
    void *handle;
    size_t bytes;
} np_block;

/* Makes sure of that much room, and may lose the contents. A failure leaves the block as it was. */
neap_status np_block_reserve(np_block *block, size_t bytes, neap_error *error);

/* Back to the pool. Work in the queue may still be using it, since the next user queues behind. */
void np_block_release(np_block *block);

/* Has the block released when the region is cleared. */
struct np_region;
void np_block_hold(np_block *block, struct np_region *region);

static inline neap_buffer np_block_at(const np_block *block, size_t offset)
{
    return (neap_buffer){&block->device->about, block->handle, offset};
}

/* Whether the buffer's handle is an address. */
static inline bool np_is_addressable(const neap_buffer *buffer)
{
    return buffer->device->kind == NEAP_DEVICE_CPU;
}

/* A host's callback for a device gets an error of its own to fill, which begins empty. */
static inline neap_error *np_blank(neap_error *said)
{
    said->message[0] = '\0';
    return said;
}

/* Turns what it `said` into an error that names the device and the work. */
neap_status np_callback_outcome(const char *device, const char *what, neap_status status,
                                const neap_error *said, neap_error *error);

neap_status np_device_open(np_device *device, neap_error *error);

/* The driver's `wait`. It returns at once for the CPU. */
neap_status np_device_wait(np_device *device, bool *is_done, neap_error *error);

/* Frees pooled memory down to that much. The caller holds the lock, or is alone. */
void np_device_trim(np_device *device, size_t kept_bytes);

#endif
