/* neap report GRAPH */
#include "report.h"

#include "advice.h"
#include "commands.h"
#include "folders.h"
#include "inputs.h"
#include "platform.h"
#include "stand_ins.h"

#include <stdlib.h>
#include <string.h>

enum { DOCUMENTS = 3, WARM_RUNS = 2 };

typedef struct document {
    const char *path; /* NULL if it is not wanted */
    report_writer *write;
    neap_file_writer *writer;
} document;

static bool is_same_file(const char *first, const char *second)
{
    char *a = resolve_path(first);
    char *b = resolve_path(second);
    bool same = compare_paths(a, b) == 0;
    free(a);
    free(b);
    return same;
}

static bool is_read(const session *self, const char *path)
{
    bool found = false;
    for (size_t i = 0; !found && neap_graph_file(self->graph, i); i++) {
        found = is_same_file(path, neap_graph_file(self->graph, i));
    }
    for (size_t i = 0; !found && i < self->inputs.binding_count; i++) {
        found = is_same_file(path, self->inputs.bindings[i].value);
    }
    return found;
}

static bool check_documents(const session *self, const document *all, neap_error *error)
{
    for (const document *one = all; one < all + DOCUMENTS; one++) {
        if (!one->path) {
            continue;
        }
        if (is_read(self, one->path)) {
            return fail(error, one->path, "the report would replace a file that it reads");
        }
        for (const document *earlier = all; earlier < one; earlier++) {
            if (earlier->path && is_same_file(earlier->path, one->path)) {
                return fail(error, one->path, "two forms of the report would be written here");
            }
        }
        if (!check_place(one->path, error)) {
            return false;
        }
    }
    return true;
}

typedef struct writing {
    const report *found;
    const document *one;
} writing;

static void write_document(const void *subject, FILE *out)
{
    const writing *task = subject;
    task->one->write(task->found, out);
}

static bool stage(const report *found, document *one, neap_error *error)
{
    size_t bytes = 0;
    char *text = capture(write_document, &(writing){found, one}, &bytes);
    bool succeeded =
        (text || fail(error, one->path, "out of memory")) &&
        neap_file_create(found->source->context, one->path, &one->writer, error) == NEAP_OK &&
        neap_file_write_at(one->writer, 0, text, bytes, error) == NEAP_OK;
    free(text);
    return succeeded;
}

/* No file takes its place before all are written. */
static bool write_documents(const report *found, document *all, neap_error *error)
{
    bool succeeded = true;
    for (document *one = all; succeeded && one < all + DOCUMENTS; one++) {
        succeeded = !one->path || stage(found, one, error);
    }
    for (document *one = all; one < all + DOCUMENTS; one++) {
        succeeded = succeeded && (!one->writer || neap_file_finish(one->writer, error) == NEAP_OK);
        neap_file_writer_release(one->writer);
    }
    return succeeded;
}

static bool complete_inputs(session *self, report *found, neap_error *error)
{
    bool lacks_any = false;
    for (size_t i = 0; i < self->inputs.count; i++) {
        found->made_up[i] = !self->inputs.tensors[i];
        lacks_any = lacks_any || found->made_up[i];
    }
    if (!lacks_any) {
        return true;
    }
    planning plan = {.outputs = allocate_zeros(self->outputs.count, sizeof *plan.outputs)};
    bool succeeded = make_plan(self, &plan, error);
    if (succeeded && !plan.made) {
        say_error(&plan.obstacle);
    }
    succeeded =
        succeeded && (plan.made ? make_up_inputs(self, &plan, error) : require_inputs(self, error));
    found->stand_in = plan.stand_in;
    free(plan.outputs);
    return succeeded;
}

/* Some advisories come only from runs, and only from warm ones. */
static bool measure(session *self, report *found, neap_error *error)
{
    if (!session_run(self, error)) {
        return false;
    }
    for (size_t i = 0; i < self->outputs.count; i++) {
        found->first_outputs[i] = self->outputs.tensors[i];
        self->outputs.tensors[i] = NULL;
    }
    double end = clock_seconds() + (self->args->seconds > 0 ? self->args->seconds : 0.1);
    for (size_t runs = 0; runs < WARM_RUNS || clock_seconds() < end; runs++) {
        if (!session_run(self, error)) {
            return false;
        }
    }
    find_advisories(self);
    neap_profile_options options = {sizeof options, self->inputs.tensors};
    if (neap_pipeline_profile(self->pipeline, &options, &found->profile, error) != NEAP_OK) {
        return false;
    }
    found->links = find_links(found->profile);
    return true;
}

static void print_result(const report *found)
{
    const arguments *args = found->source->args;
    if (args->json) {
        json out = {stdout};
        json_open(&out, NULL, '{');
        print_profile(found, &out);
        json_close(&out, '}');
        return;
    }
    if (!args->html && !args->trace && !args->dot) {
        write_table(found, stdout);
        (void)fflush(stdout);
    }
    print_advisories(found->source->advisories, NULL);
}

static bool report_session(session *self, neap_error *error)
{
    document documents[DOCUMENTS] = {{self->args->html, write_page},
                                     {self->args->trace, write_trace},
                                     {self->args->dot, write_drawing}};
    report found = {self};
    found.made_up = allocate_zeros(self->inputs.count, sizeof *found.made_up);
    found.first_outputs = allocate_zeros(self->outputs.count, sizeof *found.first_outputs);
    bool succeeded = check_documents(self, documents, error) && read_first_inputs(self, error) &&
                     complete_inputs(self, &found, error) && measure(self, &found, error) &&
                     write_documents(&found, documents, error);
    if (succeeded) {
        print_result(&found);
    }
    for (size_t i = 0; i < self->outputs.count; i++) {
        neap_tensor_release(found.first_outputs[i]);
    }
    free(found.first_outputs);
    free(found.made_up);
    free(found.links.items);
    neap_profile_release(found.profile);
    return succeeded;
}

bool report_graph(neap_context *context, const arguments *args, neap_error *error)
{
    return with_session(context, args, report_session, error);
}
