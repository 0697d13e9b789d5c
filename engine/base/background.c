#define _POSIX_C_SOURCE 200809L
#include "base/background.h"

#include "base/platform.h"
#include <unistd.h>

struct np_background {
    neap_scheduler scheduler;
    pid_t process;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    np_errand *first, **last;
    int waiting; /* errands */
    int idle, running, most;
    bool stopping;
    bool orphaned; /* destroyed by an errand, whose thread frees it */
    pthread_t threads[];
};

neap_status np_background_create(np_heap *heap, const neap_scheduler *scheduler, int threads,
                                 np_background **background, neap_error *error)
{
    void *memory;
    size_t bytes = sizeof(np_background) + (size_t)threads * sizeof(pthread_t);
    neap_status status = np_heap_allocate(heap, bytes, &memory, error);
    np_background *made = *background = memory;
    if (status == NEAP_OK) {
        *made = (np_background){*scheduler, getpid(), .last = &made->first, .most = threads};
        pthread_mutex_init(&made->lock, NULL);
        pthread_cond_init(&made->changed, NULL);
    }
    return status;
}

static void free_background(np_background *b)
{
    pthread_cond_destroy(&b->changed);
    pthread_mutex_destroy(&b->lock);
    neap_free(b);
}

static void unlink_errand(np_background *b, np_errand **link)
{
    *link = (*link)->next;
    b->last = *link ? b->last : link;
    b->waiting--;
}

static void run_first(np_background *b)
{
    const np_errand errand = *b->first;
    unlink_errand(b, &b->first);
    b->idle--;
    pthread_mutex_unlock(&b->lock);
    errand.run(errand.argument);
    pthread_mutex_lock(&b->lock);
    b->idle++;
}

static void *serve(void *argument)
{
    np_background *b = argument;
    pthread_mutex_lock(&b->lock);
    while (b->first || !b->stopping) {
        if (b->first) {
            run_first(b);
        } else {
            pthread_cond_wait(&b->changed, &b->lock);
        }
    }
    bool is_last = b->orphaned;
    pthread_mutex_unlock(&b->lock);
    if (is_last) {
        free_background(b);
    }
    return NULL;
}

static void stop_threads(np_background *b)
{
    pthread_mutex_lock(&b->lock);
    b->stopping = true;
    pthread_cond_broadcast(&b->changed);
    pthread_mutex_unlock(&b->lock);
    bool is_own_thread = false;
    for (int i = 0; i < b->running; i++) {
        if (pthread_equal(b->threads[i], pthread_self())) {
            is_own_thread = true;
            pthread_detach(b->threads[i]);
        } else {
            pthread_join(b->threads[i], NULL);
        }
    }
    b->orphaned = is_own_thread;
}

void np_background_destroy(np_background *background)
{
    /* A child of fork has none of the threads, and its copy of the lock may be held for good. */
    if (!background || background->process != getpid()) {
        neap_free(background);
        return;
    }
    stop_threads(background);
    if (!background->orphaned) {
        free_background(background);
    }
}

static void add_thread(np_background *b)
{
    if (b->running < b->most && np_thread_start(&b->threads[b->running], serve, b)) {
        b->running++;
        b->idle++;
    }
}

neap_status np_background_start(np_background *background, neap_error *error)
{
    if (background->scheduler.submit) {
        return NEAP_OK;
    }
    if (background->process != getpid()) {
        return neap_error_set(error, NEAP_ERROR_SYSTEM, NULL,
                              "the context's threads stayed in the parent process; after a fork, "
                              "create a new context");
    }
    pthread_mutex_lock(&background->lock);
    if (background->running == 0) {
        add_thread(background);
    }
    bool started = background->running > 0;
    pthread_mutex_unlock(&background->lock);
    return started ? NEAP_OK
                   : neap_error_set(error, NEAP_ERROR_SYSTEM, NULL,
                                    "the system refused to start a thread for the background");
}

void np_background_send(np_background *background, np_errand *errand)
{
    np_background *b = background;
    if (b->scheduler.submit) {
        b->scheduler.submit(b->scheduler.user, errand->run, errand->argument);
        return;
    }
    pthread_mutex_lock(&b->lock);
    errand->next = NULL;
    *b->last = errand;
    b->last = &errand->next;
    if (++b->waiting > b->idle) {
        add_thread(b);
    }
    pthread_cond_signal(&b->changed);
    pthread_mutex_unlock(&b->lock);
}

bool np_background_recall(np_background *background, const np_errand *errand)
{
    pthread_mutex_lock(&background->lock);
    np_errand **link = &background->first;
    while (*link && *link != errand) {
        link = &(*link)->next;
    }
    bool waits = *link != NULL;
    if (waits) {
        unlink_errand(background, link);
    }
    pthread_mutex_unlock(&background->lock);
    return waits;
}

bool np_background_is_hosted(const np_background *background)
{
    return background->scheduler.submit != NULL;
}

bool np_background_is_crowded(np_background *background)
{
    pthread_mutex_lock(&background->lock);
    bool is_crowded = background->waiting > background->idle;
    pthread_mutex_unlock(&background->lock);
    return is_crowded;
}
