/* neap run GRAPH */
#include "advice.h"
#include "commands.h"
#include "cutting.h"
#include "inputs.h"
#include "outputs.h"
#include "stream.h"
#include "watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool run_one(session *self, const batch *files, size_t index, neap_error *error)
{
    session_drop_outputs(self);
    /* The files of a batch know nothing of one another. */
    if ((files->lead && neap_pipeline_reset(self->pipeline, error) != NEAP_OK) ||
        !read_varying_inputs(self, files, index, error)) {
        return false;
    }
    if (self->args->block) {
        return stream_files(self, files, index, error);
    }
    if (!require_inputs(self, error) || !session_run(self, error) ||
        !write_outputs(self, files, index, error)) {
        return false;
    }
    warn_of_resampling(self, self->inputs.tensors);
    return true;
}

static bool run_single(session *self, const batch *files, json *out, neap_error *error)
{
    if (!run_one(self, files, 0, error)) {
        return false;
    }
    if (out) {
        json_open(out, NULL, '{');
    }
    print_outputs(self, files, 0, out);
    return true;
}

static void show_progress(const batch *files, size_t index, bool as_bar)
{
    static const char full[] = "##############################";
    if (as_bar) {
        int width = (int)strlen(full);
        int done = (int)(index * (size_t)width / files->count);
        say("[%-*.*s] %zu/%zu", width, done, full, index, files->count);
    } else {
        say("[%zu/%zu] %s\n", index + 1, files->count, files->files[index]);
    }
}

/* `error` is NULL if the file succeeded. */
static void report_file(const session *self, const batch *files, size_t index,
                        const neap_error *error, json *out)
{
    const char *file = files->files[index];
    if (error) {
        bool names_it = strstr(error->message, file);
        say("%s%s%s\n", names_it ? "" : file, names_it ? "" : ": ", error->message);
    }
    if (out) {
        json_open(out, NULL, '{');
        json_text(out, "input", file);
    }
    if (!error) {
        print_outputs(self, files, index, out);
    } else if (out) {
        json_text(out, "error", error->message);
    }
    if (out) {
        json_close(out, '}');
    }
}

/* Returns how many files failed. */
static size_t run_batch(session *self, const batch *files, json *out)
{
    /* A bar would erase unfinished JSON on the same terminal. */
    bool as_bar = isatty(STDERR_FILENO) && !(out && isatty(STDOUT_FILENO));
    if (out) {
        json_open(out, NULL, '{');
        json_open(out, "files", '[');
    }
    size_t failed = 0;
    for (size_t i = 0; i < files->count; i++) {
        neap_error error;
        show_progress(files, i, as_bar);
        bool succeeded = run_one(self, files, i, &error);
        failed += !succeeded;
        say("%s", as_bar ? ERASE_LINE : "");
        report_file(self, files, i, succeeded ? NULL : &error, out);
    }
    if (out) {
        json_close(out, ']');
        json_integer(out, "failed", (int64_t)failed);
    }
    say("%zu done, %zu failed\n", files->count - failed, failed);
    return failed;
}

static bool run_files(session *self, const batch *files, neap_error *error)
{
    json *out = self->args->json ? &(json){stdout} : NULL;
    size_t failed = 0;
    if (files->lead) {
        failed = run_batch(self, files, out);
    } else if (!run_single(self, files, out, error)) {
        return false;
    }
    int64_t latency = self->args->flags & FLAG_ALIGN ? 0 : session_latency(self);
    if (latency > 0 && out) {
        json_integer(out, "latency", latency);
    } else if (latency > 0) {
        say("the outputs lag by %" PRId64 " frames; --block with --align removes that\n", latency);
    }
    session_advise(self, out);
    if (out) {
        json_close(out, '}');
    }
    error->message[0] = '\0';
    return failed == 0;
}

static bool run_session(session *self, neap_error *error)
{
    batch files;
    bool succeeded = batch_find(&files, self, error) && check_outputs(self, &files, error) &&
                     read_fixed_inputs(self, &files, error) && run_files(self, &files, error);
    batch_free(&files);
    return succeeded;
}

bool run_graph(neap_context *context, const arguments *args, neap_error *error)
{
    return (args->flags & FLAG_WATCH ? watch_session : with_session)(context, args, run_session,
                                                                     error);
}
