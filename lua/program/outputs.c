#include "outputs.h"

#include "folders.h"
#include "platform.h"
#include "staging.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where one -o goes, for one file of the batch. */
typedef struct target {
    const binding *given;
    size_t index;
    char *path;
    char *resolved;
    char *staged; /* holds the contents until every output is written */
} target;

/* Sorted, so those that share a file are neighbours. */
typedef struct targets {
    target *items, *end;
} targets;

static bool is_bundle(const char *path)
{
    return has_extension(path, ".safetensors");
}

static int compare_targets(const void *first, const void *second)
{
    const target *a = first;
    const target *b = second;
    int order = compare_paths(a->resolved, b->resolved);
    order = order ? order : (a->index > b->index) - (a->index < b->index);
    return order ? order : (a->given > b->given) - (a->given < b->given);
}

static targets list_targets(const session *self, const batch *files, size_t first, size_t count)
{
    const ports *outputs = &self->outputs;
    size_t total = count * outputs->binding_count;
    target *items = allocate_zeros(total, sizeof *items);
    for (size_t i = 0; i < total; i++) {
        items[i] = (target){&outputs->bindings[i / count], first + i % count};
        items[i].path = batch_path(files, items[i].index, items[i].given);
        items[i].resolved = resolve_path(items[i].path);
    }
    qsort(items, total, sizeof *items, compare_targets);
    return (targets){items, items + total};
}

static void free_targets(targets list)
{
    for (target *item = list.items; item < list.end; item++) {
        if (item->staged) {
            remove_path(item->staged);
        }
        free(item->staged);
        free(item->resolved);
        free(item->path);
    }
    free(list.items);
}

static bool check_format(const char *path, const neap_spec *spec, neap_error *error)
{
    return is_bundle(path) || neap_media_check(path, spec, error) == NEAP_OK;
}

static bool check_neighbours(const batch *files, const target *a, const target *b,
                             neap_error *error)
{
    if (compare_paths(a->resolved, b->resolved) != 0) {
        return true;
    }
    if (a->index != b->index) {
        return fail(error, b->path, "both '%s' and '%s' would be written here%s",
                    files->files[a->index], files->files[b->index],
                    batch_varies(files, b->given) ? "" : "; put {stem} in the path");
    }
    return is_bundle(b->path) ||
           fail(error, b->path,
                "two outputs would be written here; only .safetensors holds several");
}

bool check_outputs(const session *self, const batch *files, neap_error *error)
{

    targets list = list_targets(self, files, 0, files->lead ? files->count : 1);
    bool valid = true;
    for (const target *item = list.items; valid && item < list.end; item++) {
        neap_spec fitting = {neap_media_is_sound(item->path) ? NEAP_F32 : NEAP_U8, 2, {1, 1}};
        valid = check_format(item->path, &fitting, error) &&
                (files->lead || check_place(item->path, error)) &&
                (item == list.items || check_neighbours(files, item - 1, item, error));
    }
    free_targets(list);
    return valid;
}

static bool write_bundle(const session *self, targets group, const char *path, neap_error *error)
{
    neap_named_tensor *named = allocate_zeros(self->outputs.count, sizeof *named);
    size_t count = 0;
    for (size_t port = 0; port < self->outputs.count; port++) {
        const target *item = group.items;
        while (item < group.end && !takes_port(item->given, port)) {
            item++;
        }
        if (item < group.end) {
            named[count].name = session_port(self, NEAP_OUTPUTS, port)->name;
            named[count++].tensor = self->outputs.tensors[port];
        }
    }
    neap_status status = neap_safetensors_write(self->context, path, named, count, error);
    free(named);
    return status == NEAP_OK;
}

bool choose_sound_options(const session *self, const char *path, neap_media_options *options,
                          neap_error *error)
{
    *options = (neap_media_options){sizeof *options, .encoding = self->args->encoding,
                                    .rate = self->args->rate};
    for (size_t i = 0; !self->args->rate && i < self->inputs.count; i++) {
        int rate = self->inputs.rates[i];
        if (rate && options->rate && rate != options->rate) {
            return fail(error, path, "the inputs have the rates %d and %d; choose one with --rate",
                        options->rate, rate);
        }
        options->rate = rate ? rate : options->rate;
    }
    return options->rate || fail(error, path, "no input is sound, so give the rate with --rate");
}

static bool write_file(const session *self, targets group, const char *path, neap_error *error)
{
    if (is_bundle(path)) {
        return write_bundle(self, group, path, error);
    }
    const neap_tensor *tensor = self->outputs.tensors[group.items->given->port];
    neap_media_options options = {sizeof options};
    return (!neap_media_is_sound(path) ||
            choose_sound_options(self, group.items->path, &options, error)) &&
           neap_media_write(self->context, path, tensor, &options, error) == NEAP_OK;
}

static bool stage_file(const session *self, targets group, neap_error *error)
{
    target *item = group.items;
    item->staged = staged_path(self, item->given, item->path);
    return item->given->writer
               ? neap_sound_finish(item->given->writer, error) == NEAP_OK
               : write_file(self, group, item->staged ? item->staged : item->path, error);
}

/* The last file needs no staging, unless it is streamed: once it is written, only renames are left.
 */
static bool write_all(const session *self, targets list, neap_error *error)
{
    for (targets group = {list.items, list.items}; group.end < list.end; group.items = group.end) {
        while (group.end < list.end &&
               compare_paths(group.end->resolved, group.items->resolved) == 0) {
            group.end++;
        }
        if (!(group.end < list.end || group.items->given->writer
                  ? stage_file(self, group, error)
                  : write_file(self, group, group.items->path, error))) {
            return false;
        }
    }
    for (target *item = list.items; item < list.end; item++) {
        const char *reason = item->staged ? replace_file(item->resolved, item->staged) : NULL;
        if (reason) {
            return fail(error, item->path, "cannot replace the file: %s", reason);
        }
    }
    return true;
}

bool write_outputs(const session *self, const batch *files, size_t index, neap_error *error)
{
    targets list = list_targets(self, files, index, 1);
    bool succeeded = true;
    for (const target *item = list.items; succeeded && item < list.end; item++) {
        size_t port = item->given->port;
        succeeded = port == EVERY_PORT ||
                    check_format(item->path, neap_tensor_spec(self->outputs.tensors[port]), error);
    }
    for (const target *item = list.items; succeeded && files->lead && item < list.end; item++) {
        succeeded = create_folders(item->path, error) && check_place(item->path, error);
    }
    /* An interrupt waits, so that it leaves no temporary file and no half of a set. */
    defer_interrupts(writes_to_pipe(self, files, index));
    succeeded =
        succeeded && (write_all(self, list, error) || name_real_paths(self, files, index, error));
    free_targets(list);
    end_deferral();
    return succeeded;
}

static void print_json(json *out, const char *name, const neap_tensor *tensor, const binding *given,
                       const char *path)
{
    neap_spec spec = *neap_tensor_spec(tensor);
    spec.shape[0] = given && given->frames ? given->frames : spec.shape[0];
    json_open(out, name, '{');
    json_spec(out, &spec);
    if (path) {
        json_text(out, "file", path);
    } else {
        json_values(out, "values", tensor);
    }
    json_close(out, '}');
}

static const binding *find_binding(const session *self, size_t port)
{
    for (size_t i = 0; i < self->outputs.binding_count; i++) {
        if (takes_port(&self->outputs.bindings[i], port)) {
            return &self->outputs.bindings[i];
        }
    }
    return NULL;
}

void print_outputs(const session *self, const batch *files, size_t index, json *out)
{
    if (out) {
        json_open(out, "outputs", '{');
    }
    for (size_t port = 0; port < self->outputs.count; port++) {
        const char *name = session_port(self, NEAP_OUTPUTS, port)->name;
        const binding *given = find_binding(self, port);
        char *path = given ? batch_path(files, index, given) : NULL;
        if (out) {
            print_json(out, name, self->outputs.tensors[port], given, path);
        } else if (!path) {
            char text[NEAP_TENSOR_TEXT];
            printf("%s%s%s = %s\n", files->lead ? files->files[index] : "", files->lead ? ": " : "",
                   name, neap_tensor_format(self->outputs.tensors[port], text, sizeof text));
        }
        free(path);
    }
    if (out) {
        json_close(out, '}');
    }
}
