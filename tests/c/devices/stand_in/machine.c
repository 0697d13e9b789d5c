#include "machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

stand_in_state stand_in = STAND_IN_DEFAULTS;

typedef struct work {
    struct work *next;
    void *to;
    const void *from;
    size_t bytes;
    const object *kernel;
    unsigned groups, threads;
    uint64_t slots[256];
} work;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static object *objects;
static work *first, **end = &first;

void breach(const char *function, const char *condition)
{
    (void)fprintf(stderr, "the stand-in's %s requires %s\n", function, condition);
    abort();
}

int lock_machine(void)
{
    return pthread_mutex_lock(&lock);
}

void unlock_machine(const int *held)
{
    (void)held;
    pthread_mutex_unlock(&lock);
}

bool is_failing(const char *function)
{
    return ++stand_in.calls == stand_in.fails_at ||
           (stand_in.failing && strcmp(stand_in.failing, function) == 0);
}

object *make(object_kind kind, object *parent, const void *data, size_t bytes)
{
    object *made = malloc(sizeof *made);
    char *contents = aligned_alloc(256, (bytes / 256 + 1) * 256);
    REQUIRE(made && contents);
    *made = (object){objects, parent, kind, contents, bytes};
    data ? memcpy(contents, data, bytes) : memset(contents, 0xcd, bytes);
    contents[bytes] = '\0';
    stand_in.objects++;
    stand_in.queues += kind == QUEUE;
    stand_in.programs += kind == PROGRAM;
    return objects = made;
}

void destroy(object *victim)
{
    for (object **link = &objects; *link;) {
        object *each = *link;
        if (each != victim && each->parent != victim) {
            link = &each->next;
            continue;
        }
        REQUIRE(each == victim || each->kind == KERNEL);
        *link = each->next;
        stand_in.objects--;
        stand_in.programs -= each->kind == PROGRAM;
        stand_in.used -= each->is_charged ? each->bytes : 0;
        const bool is_last = each == victim; /* since the latest come first */
        free(each->data);
        free(each);
        if (is_last) {
            return;
        }
    }
}

object *known(const void *handle, object_kind kind)
{
    object *each = objects;
    while (each && each != handle) {
        each = each->next;
    }
    REQUIRE(each && each->kind == kind);
    return each;
}

static object *around(const void *address, object_kind kind)
{
    object *each = objects;
    while (each &&
           (each->kind != kind || (uintptr_t)address - (uintptr_t)each->data >= each->bytes)) {
        each = each->next;
    }
    return each;
}

object *holding(const void *address, size_t bytes, object_kind kind)
{
    object *found = around(address, kind);
    REQUIRE(found && (const char *)address + bytes <= found->data + found->bytes);
    return found;
}

bool is_pinned(const void *address)
{
    return around(address, PINNED) != NULL;
}

bool charge(object *memory)
{
    if (!memory->is_charged && stand_in.used + memory->bytes <= stand_in.memory) {
        memory->is_charged = true;
        stand_in.used += memory->bytes;
    }
    return memory->is_charged;
}

static work *queue(work item)
{
    work *added = *end = malloc(sizeof item);
    REQUIRE(added);
    *added = item;
    end = &added->next;
    return added;
}

void queue_copy(void *to, const void *from, size_t bytes, const void *host)
{
    REQUIRE(bytes > 0);
    if (host && is_pinned(host)) {
        holding(host, bytes, PINNED);
    } else if (host) {
        stand_in.pageable_copies++;
    }
    stand_in.copies++;
    queue((work){NULL, to, from, bytes});
}

void queue_launch(const object *kernel, void **arguments, unsigned groups, unsigned threads)
{
    REQUIRE(groups > 0 && groups <= INT32_MAX && threads > 0);
    REQUIRE(threads <= (unsigned)stand_in.kernel_threads);
    stand_in.launches++;
    work *added = queue((work){.kernel = kernel, .groups = groups, .threads = threads});
    if (kernel && kernel->entry) {
        kernel->entry(arguments, added->slots, 0, 0);
    }
}

bool is_idle(void)
{
    return first == NULL;
}

void drain(void)
{
    while (first) {
        work *done = first;
        if (done->bytes > 0) {
            memcpy(done->to, done->from, done->bytes);
        } else if (done->kernel && done->kernel->entry) {
            done->kernel->entry(NULL, done->slots, done->groups, done->threads);
        }
        first = done->next;
        free(done);
    }
    end = &first;
}

void note_options(const char *const *options, int count)
{
    stand_in.builds++;
    for (int i = 0, length = 0; i < count; i++) {
        length += snprintf(stand_in.options + length, sizeof stand_in.options - (size_t)length,
                           "%s ", options[i]);
        REQUIRE((size_t)length < sizeof stand_in.options);
    }
}
