/* Loads a graph file and the graphs that it uses, each of them once. */
#include "base/platform.h"
#include "formats/kinds.h"
#include "formats/onnx/in_place.h"
#include "formats/paths.h"
#include "formats/yaml/loader.h"

#include <neap/files.h>
#include <string.h>

#define YAML_EXTENSIONS "yaml|yml|json"

typedef struct contents {
    np_yaml_file *file;
    const void *data;
    size_t bytes;
    neap_tensor *model; /* the same bytes, if they are ONNX */
} contents;

/* A model begins with field numbers, which are control characters in any text. */
static bool looks_like_onnx(const unsigned char *data, size_t bytes)
{
    bool is_wide =
        bytes >= 2 && (data[0] >= 0xFE || data[0] == 0 || (data[0] >= ' ' && data[1] == 0));
    for (size_t i = 0; !is_wide && i < bytes; i++) {
        if (data[i] != 0 && data[i] < ' ' && !np_yaml_is_blank((char)data[i])) {
            return true;
        }
    }
    return false;
}

/* The extension settles only what the contents leave open, as those of a damaged file do. */
static bool is_onnx(const char *path, const void *data, size_t bytes)
{
    const char *kind = neap_file_kind(data, bytes);
    if (kind) {
        return strstr(kind, "ONNX");
    }
    if (np_path_has_extension(path, "onnx")) {
        return looks_like_onnx(data, bytes) || !strstr(data, "outputs");
    }
    return !np_path_has_extension(path, YAML_EXTENSIONS) &&
           looks_like_onnx(data, bytes < 16 ? bytes : 16);
}

static void release_graph(void *file)
{
    neap_graph_release(((np_yaml_file *)file)->graph);
}

static np_yaml_file *new_file(np_yaml_load *load, np_yaml_file *user, const char *path)
{
    np_yaml_file *file = NP_NEW(&load->region, np_yaml_file, 1);
    *file = (np_yaml_file){.load = load,
                           .region = &load->region,
                           .path = path,
                           .label = path ? path : "<yaml>",
                           .index = load->file_count++,
                           .user = user,
                           .depth = user ? user->depth + 1 : 0};
    np_region_defer(&load->region, release_graph, file);
    return file;
}

/* The place of the file at `path` among those of this load, or NULL if there is no such file. */
static void **find_file(np_yaml_load *load, const char *path)
{
    if (path && np_file_is_hosted(load->context)) {
        char tidy[NP_PATH_BYTES];
        return np_path_tidy(path, tidy) ? np_table_place_text(&load->files, &load->region, tidy)
                                        : NULL;
    }
    np_file_facts facts;
    if (!path || np_path_inspect(path, &facts) != 0) {
        return NULL;
    }
    return np_table_place(&load->files, &load->region, facts.identity, sizeof facts.identity);
}

static void parse(void *argument)
{
    const contents *source = argument;
    np_yaml_file *file = source->file;
    np_yaml_load *load = file->load;
    if (source->model) {
        np_check(&load->trap, np_onnx_parse_in_place(load->context, source->model, file->path,
                                                     &file->graph, &load->error));
        file->size = file->graph->nodes.count;
        return;
    }
    if (neap_file_kind(source->data, source->bytes)) {
        np_refuse_kind(&load->trap, "a graph", source->data, source->bytes);
    }
    np_check(&load->trap, neap_graph_create(load->context, &file->graph, &load->error));
    if (file->path) {
        np_check(&load->trap, np_graph_note_file(file->graph, file->path, &load->error));
    }
    np_yaml_read(file, source->data, source->bytes);
}

static void read_contents(contents *source)
{
    void **place = find_file(source->file->load, source->file->path);
    if (place) {
        *place = source->file;
    }
    np_yaml_attempt(source->file, (np_yaml_place){0}, parse, source);
    source->file->is_read = true;
}

/* A file that cannot be opened is reported where `user` names it. */
static void read_file(np_yaml_file *file, np_yaml_place place)
{
    np_yaml_load *load = file->load;
    bool is_yaml = np_path_has_extension(file->path, YAML_EXTENSIONS);
    np_file_facts facts;
    if (is_yaml && !np_file_is_hosted(load->context) && np_path_inspect(file->path, &facts) == 0) {
        np_yaml_check_size(file, facts.bytes);
    }
    void *data = NULL;
    size_t bytes = 0;
    neap_status opened = neap_file_read(load->context, file->path, &data, &bytes, &load->error);
    if (file->user) {
        np_yaml_check(file->user, place, opened);
    }
    np_check(&load->trap, opened);
    contents source = {file, data, bytes};
    if (is_onnx(file->path, data, bytes)) {
        source.model = np_onnx_own_file(&load->region, load->context, data, bytes);
    } else {
        np_region_defer(&load->region, neap_free, data);
    }
    read_contents(&source);
}

const char *np_yaml_path(np_yaml_file *file, const char *path)
{
    if (!file->path || np_path_root(path) > 0) {
        return path;
    }
    int folder = (int)np_path_folder(file->path);
    return np_region_print(file->region, "%.*s%s", folder, file->path, path);
}

static _Noreturn void fail_cycle(np_yaml_file *file, np_yaml_place place, const np_yaml_file *again)
{
    const char *members = again->label;
    for (const np_yaml_file *member = file; member != again->user; member = member->user) {
        members = np_region_print(file->region, "%s -> %s", member->label, members);
    }
    np_yaml_fail(file, place, NEAP_ERROR_CYCLE, "a cycle of graphs: %s", members);
}

static void check_nesting(np_yaml_file *file, np_yaml_place place, size_t height)
{
    size_t limit = file->load->context->limits.graph_nesting;
    if (file->depth + height > limit) {
        np_yaml_fail(file, place, NEAP_ERROR_LIMIT, NP_TOO_DEEP_GRAPHS, limit);
    }
    file->height = height > file->height ? height : file->height;
}

np_yaml_file *np_yaml_include(np_yaml_file *file, np_yaml_place place, const char *path)
{
    path = np_yaml_path(file, path);
    void **known = find_file(file->load, path);
    np_yaml_file *included = known ? *known : NULL;
    if (included && !included->is_read) {
        fail_cycle(file, place, included);
    }
    if (!included) {
        check_nesting(file, place, 1);
        included = new_file(file->load, file, path);
        read_file(included, place);
    }
    check_nesting(file, place, included->height + 1);
    return included;
}

typedef struct inline_graph {
    np_yaml_file *file;
    const struct np_yaml *root;
} inline_graph;

static void read_inline(void *argument)
{
    const inline_graph *source = argument;
    np_yaml_load *load = source->file->load;
    np_check(&load->trap, neap_graph_create(load->context, &source->file->graph, &load->error));
    np_yaml_read_graph(source->file, source->root);
}

np_yaml_file *np_yaml_include_inline(np_yaml_file *file, np_yaml_place place,
                                     const struct np_yaml *root)
{
    np_yaml_load *load = file->load;
    np_yaml_file *included = np_table_get(&load->inline_graphs, &root, sizeof root);
    if (!included) {
        check_nesting(file, place, 1);
        included = new_file(load, file, file->path);
        included->index = file->index;
        included->source = file->source;
        np_yaml_attempt(included, place, read_inline, &(inline_graph){included, root});
        included->is_read = true;
        *np_table_place(&load->inline_graphs, &load->region, &root, sizeof root) = included;
    }
    check_nesting(file, place, included->height + 1);
    return included;
}

typedef struct request {
    np_yaml_load *load;
    const char *path;
    contents source; /* without data, the file is read */
} request;

static void load_all(void *argument)
{
    request *job = argument;
    job->source.file = new_file(job->load, NULL, job->path);
    if (job->source.data) {
        read_contents(&job->source);
    } else {
        read_file(job->source.file, (np_yaml_place){0});
    }
    np_yaml_build(job->source.file);
}

static neap_status run(neap_context *context, request *job, neap_graph **graph, neap_error *error)
{
    void *memory = NULL;
    neap_status status = np_heap_allocate(context->heap, sizeof(np_yaml_load), &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_yaml_load *load = job->load = memset(memory, 0, sizeof *load);
    load->context = context;
    load->trap = (np_trap){.error = &load->error, .deadline = np_context_deadline(context)};
    load->region = load->scratch = (np_region){.heap = context->heap, .trap = &load->trap};
    status = np_protect(&load->trap, load_all, job);
    if (status == NEAP_OK) {
        status = np_yaml_summarize(load, error);
    } else if (error) {
        *error = load->error;
    }
    if (status == NEAP_OK) {
        *graph = neap_graph_retain(job->source.file->graph);
    }
    np_region_free(&load->scratch);
    np_region_free(&load->region);
    neap_free(load);
    return status;
}

neap_status neap_graph_load(neap_context *context, const char *path, neap_graph **graph,
                            neap_error *error)
{
    if (!context || !path || !graph) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "loading needs a context, a path and a place for the graph");
    }
    *graph = NULL;
    return run(context, &(request){.path = path}, graph, error);
}

neap_status neap_graph_parse_yaml(neap_context *context, const char *text, size_t bytes,
                                  const char *path, neap_graph **graph, neap_error *error)
{
    if (!context || (!text && bytes > 0) || !graph) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "parsing needs a context, text and a place for the graph");
    }
    *graph = NULL;
    request job = {.path = path, .source = {.data = text ? text : "", .bytes = bytes}};
    return run(context, &job, graph, error);
}
