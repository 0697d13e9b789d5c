/* Files are polled by path, which also follows an editor that saves by renaming. */
#include "watch.h"

#include "folders.h"
#include "platform.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { POLL_NANOSECONDS = 40000000, POLLS_FOR_A_MISSING_FILE = 10 };

/* All zeros for a file that is not there. */
typedef struct stamp {
    int64_t exists, serial, bytes, changed;
} stamp;

typedef struct watched {
    struct watched *next;
    char *path;
    stamp seen;
} watched;

typedef struct watcher {
    session session;
    watched *files;
    char *load_error; /* the message that is on show, or NULL if the graph loaded */
    double retry_at;
} watcher;

static stamp stamp_of(const char *path)
{
    path_facts facts = inspect_path(path);
    return facts.is_regular ? (stamp){true, facts.serial, facts.bytes, (int64_t)facts.changed}
                            : (stamp){0};
}

static watched *find(watched *files, const char *path)
{
    while (files && strcmp(files->path, path) != 0) {
        files = files->next;
    }
    return files;
}

static void free_files(watched *files)
{
    for (watched *next; files; files = next) {
        next = files->next;
        free(files->path);
        free(files);
    }
}

/* A file that was watched `before` keeps its stamp, so a change during the load is not missed. */
static void add_file(watcher *w, watched *before, const char *path)
{
    if (!find(w->files, path)) {
        const watched *old = find(before, path);
        watched *added = allocate_zeros(1, sizeof *added);
        *added = (watched){w->files, new_text("%s", path), old ? old->seen : stamp_of(path)};
        w->files = added;
    }
}

static bool is_output(const session *self, const char *path)
{
    char *resolved = resolve_path(path);
    bool found = false;
    for (size_t i = 0; !found && i < self->outputs.binding_count; i++) {
        char *output = resolve_path(self->outputs.bindings[i].value);
        found = compare_paths(output, resolved) == 0;
        free(output);
    }
    free(resolved);
    return found;
}

/* A value of -p that is no file does no harm. A file that the run writes would start it forever. */
static void add_given_files(watcher *w, watched *before, const ports *side)
{
    for (size_t i = 0; i < side->binding_count; i++) {
        if (!is_output(&w->session, side->bindings[i].value)) {
            add_file(w, before, side->bindings[i].value);
        }
    }
}

static void list_files(watcher *w)
{
    const session *self = &w->session;
    watched *before = w->files;
    w->files = NULL;
    add_file(w, before, self->args->subject);
    for (size_t i = 0; self->graph && neap_graph_file(self->graph, i); i++) {
        add_file(w, before, neap_graph_file(self->graph, i));
    }
    add_given_files(w, before, &self->inputs);
    add_given_files(w, before, &self->params);
    free_files(before);
}

/* Returns the path of a file that has changed since the last look, or NULL. */
static const char *look(watcher *w, int *polls_to_wait)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    const char *changed = NULL;
    for (watched *file = w->files; file; file = file->next) {
        stamp now = stamp_of(file->path);
        if (memcmp(&now, &file->seen, sizeof now) != 0) {
            changed = file->path;
            *polls_to_wait = now.exists ? 1 : POLLS_FOR_A_MISSING_FILE;
            file->seen = now;
        }
    }
    return changed;
}

/* Returns the file that changed, once all have come to rest; or NULL when it is time to retry. */
static const char *wait_for_change(watcher *w)
{
    const char *first = NULL;
    int polls_to_wait = 0;
    while (!first && !(w->load_error && clock_seconds() >= w->retry_at)) {
        first = look(w, &polls_to_wait);
    }
    while (polls_to_wait-- > 0) {
        look(w, &polls_to_wait);
    }
    return first;
}

static void show_failure(const watcher *w, const neap_error *error)
{
    if (!error->message[0]) {
        return;
    }
    say_error(error);
    if (w->session.args->json) {
        json out = {stdout};
        json_open(&out, NULL, '{');
        json_text(&out, "error", error->message);
        json_close(&out, '}');
    }
}

/* A load that fails does not tell which files it wanted, so it is also tried again by the clock. */
static void load_and_work(watcher *w, bool (*work)(session *self, neap_error *error), bool is_retry,
                          neap_error *error)
{
    bool loaded = session_load(&w->session, error);
    w->retry_at = clock_seconds() + fmax(0.5, 20 * (clock_seconds() - w->session.began));
    list_files(w);
    if (is_retry && !loaded && strcmp(error->message, w->load_error) == 0) {
        return;
    }
    free(w->load_error);
    w->load_error = loaded ? NULL : new_text("%s", error->message);
    if (!loaded || !work(&w->session, error)) {
        show_failure(w, error);
    }
    (void)fflush(stdout);
    say("waiting for a change\n");
}

bool watch_session(neap_context *context, const arguments *args,
                   bool (*work)(session *self, neap_error *error), neap_error *error)
{
    if (!stamp_of(args->subject).exists) {
        return fail(error, args->subject, "there is no such regular file to watch");
    }
    watcher w = {{context, args}};
    list_files(&w);
    load_and_work(&w, work, false, error);
    for (;;) {
        const char *changed = wait_for_change(&w);
        if (changed) {
            say("%s changed\n", changed);
        }
        load_and_work(&w, work, !changed, error);
    }
}
