/* Saves a graph. Its large tensors go into a file that is named after its contents, so writing that
 * replaces nothing, and the one rename of the YAML file switches from the old pair to the new. */
#include "formats/yaml/writer.h"

#include "base/platform.h"
#include "formats/paths.h"
#include "formats/yaml/spelling.h"

#define ANCHOR_LINE "x-" NP_YAML_TENSORS ": &" NP_YAML_TENSORS " "
#define SUFFIX ".safetensors"

enum { HASH_DIGITS = 16 };

typedef struct saving {
    np_yaml_writer writer;
    np_trap *trap;
    const char *path;
    const char *created; /* a file to take back if saving fails */
} saving;

static const char *tensors_path(const saving *s)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < s->writer.tensors.count; i++) {
        const neap_named_tensor *item = &s->writer.tensors.items[i];
        const neap_spec *spec = &item->tensor->spec;
        hash = np_hash(hash + spec->type, item->name, strlen(item->name));
        hash = np_hash(hash, spec->shape, (size_t)spec->rank * sizeof *spec->shape);
        hash = np_hash(hash, item->tensor->data, item->tensor->bytes);
    }
    return np_region_print(s->writer.region, "%s.%0*llx" SUFFIX, s->path, HASH_DIGITS,
                           (unsigned long long)hash);
}

/* The file that an earlier save to this path wrote beside it, or NULL. */
static const char *earlier_tensors_path(const saving *s)
{
    char start[2048];
    np_file_read_start(s->path, start, sizeof start);
    char *line = strstr(start, "\n" ANCHOR_LINE);
    if (!line) {
        return NULL;
    }
    line[1 + strcspn(line + 1, "\n")] = '\0';
    const char *suffix = strrchr(line, '.');
    if (!suffix || suffix - line < HASH_DIGITS ||
        strspn(suffix - HASH_DIGITS, "0123456789abcdef") != HASH_DIGITS) {
        return NULL;
    }
    return np_region_print(s->writer.region, "%s.%.*s" SUFFIX, s->path, HASH_DIGITS,
                           suffix - HASH_DIGITS);
}

static const char *write_tensors(saving *s, np_text *heading)
{
    const char *path = tensors_path(s);
    np_text_print(heading, ANCHOR_LINE);
    np_spell_scalar(heading, np_path_name(path), false);
    np_text_print(heading, "\n");
    np_file_facts facts;
    bool is_new = np_path_inspect(path, &facts) != 0;
    np_check(s->trap,
             neap_safetensors_write(s->writer.graph->context, path, s->writer.tensors.items,
                                    s->writer.tensors.count, s->trap->error));
    s->created = is_new ? path : NULL;
    return path;
}

static void save(void *argument)
{
    saving *s = argument;
    np_check(s->trap, np_file_may_write(s->writer.graph->context, s->path, s->trap->error));
    np_yaml_write(&s->writer);
    np_file_facts facts;
    bool exists = np_path_inspect(s->path, &facts) == 0;
    bool has_tensors = s->writer.tensors.count > 0;
    if (exists && !facts.is_regular && has_tensors) {
        np_raise(s->trap, NEAP_ERROR_FILE,
                 "cannot write '%s': a graph with large tensors needs an ordinary file", s->path);
    }
    const char *earlier = exists && facts.is_regular ? earlier_tensors_path(s) : NULL;
    np_text heading = {.region = s->writer.region};
    np_text_print(&heading, "neap: 1\n");
    const char *current = has_tensors ? write_tensors(s, &heading) : "";
    neap_bytes parts[] = {{heading.chars, heading.length},
                          {s->writer.text.chars, s->writer.text.length}};
    np_check(s->trap, neap_file_write(s->writer.graph->context, s->path, parts, 2, s->trap->error));
    if (earlier && strcmp(earlier, current) != 0) {
        np_path_remove(earlier);
    }
}

neap_status neap_graph_save(const neap_graph *graph, const char *path, neap_error *error)
{
    if (!graph || !path) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "saving needs a graph and a path");
    }
    if (np_path_has_extension(path, "onnx")) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                              "cannot write '%s': graphs are saved as YAML, not as ONNX", path);
    }
    np_trap trap = {.error = error};
    np_region region = {.heap = graph->context->heap, .trap = &trap};
    saving s = {{graph, &region, .text = {.region = &region}}, &trap, path};
    neap_status status = np_protect(&trap, save, &s);
    if (status != NEAP_OK && s.created) {
        np_path_remove(s.created);
    }
    np_region_free(&region);
    return status;
}
