#include "formats/onnx/external.h"

#include "base/error.h"
#include "base/platform.h"
#include "base/tensor.h"
#include "graph/graph.h"
#include <errno.h>
#include <string.h>

static _Noreturn void fail_to_read(np_trap *trap, const char *path, int cause)
{
    neap_status status = np_file_error(trap->error, "read the external data", path, cause);
    np_error_place(trap->error, trap->site);
    np_propagate(trap, status);
}

static _Noreturn void refuse_outside(np_trap *trap, const char *location)
{
    np_raise(trap, NEAP_ERROR_FORMAT, "the external data '%s' lies outside the model's folder",
             location);
}

/* Decided from the text alone, so that no error tells which files exist elsewhere. */
static bool climbs_out(const char *location)
{
    size_t depth = 0;
    for (const char *part = location; *part; part += strspn(part, np_platform.separators)) {
        size_t length = strcspn(part, np_platform.separators);
        bool up = length == 2 && strncmp(part, "..", 2) == 0;
        if (up && depth == 0) {
            return true;
        }
        depth = up ? depth - 1 : depth + (length != 1 || *part != '.');
        part += length;
    }
    return np_path_root(location) > 0;
}

/* Gives the path as the user would write it, and fills `real`, unless NULL, with where that leads.
 */
static const char *locate(np_region *region, const char *location, const char *model_path,
                          char *real)
{
    np_trap *trap = region->trap;
    if (!location[0]) {
        np_raise(trap, NEAP_ERROR_FORMAT, "the external data has no location");
    }
    if (!model_path) {
        np_raise(trap, NEAP_ERROR_FILE,
                 "the external data '%s' cannot be found without the model's path", location);
    }
    if (climbs_out(location)) {
        refuse_outside(trap, location);
    }
    const char *folder = np_region_substring(region, model_path, np_path_folder(model_path));
    const char *path = np_region_print(region, "%s%s", folder, location);
    if (!real) {
        return path;
    }
    char real_folder[NP_PATH_BYTES];
    int cause = np_path_resolve(folder[0] ? folder : ".", real_folder);
    cause = cause ? cause : np_path_resolve(path, real);
    if (cause != 0) {
        fail_to_read(trap, path, cause);
    }
    size_t length = strlen(real_folder);
    length -= np_path_is_separator(real_folder[length - 1]);
    if (strncmp(real, real_folder, length) != 0 ||
        (real[length] && !np_path_is_separator(real[length]))) {
        refuse_outside(trap, location);
    }
    return path;
}

static int64_t read_count(np_trap *trap, const char *what, const char *text, int64_t fallback)
{
    int64_t count = fallback;
    if (text &&
        (!text[0] || np_parse_int(text, strlen(text), &count) != strlen(text) || count < 0)) {
        np_raise(trap, NEAP_ERROR_FORMAT, "the external data's %s is '%s', not a count of bytes",
                 what, text);
    }
    return count;
}

/* Returns the cause of a failure, or 0. */
static int read_range(const char *path, int64_t offset, char *data, size_t bytes)
{
    int file;
    size_t length = 0;
    int cause = np_file_open(path, true, &file);
    if (cause == 0) {
        cause = np_file_fill(file, offset, data, bytes, &length);
        np_file_close(file);
    }
    return cause == 0 && length < bytes ? EIO : cause;
}

static const np_file_loan *borrow(np_region *region, np_table *loans, const neap_context *context,
                                  const char *path)
{
    np_file_loan *loan = np_table_get_text(loans, path);
    if (!loan) {
        loan = NP_NEW(region, np_file_loan, 1);
        np_region_defer(region, np_file_return, loan);
        np_check(region->trap, np_file_borrow(context, path, loan, region->trap->error));
        *np_table_place_text(loans, region, path) = loan;
    }
    return loan;
}

static int64_t measure(np_trap *trap, const char *path, const char *real)
{
    np_file_facts facts;
    int cause = np_path_inspect(real, &facts);
    if (cause != 0) {
        fail_to_read(trap, path, cause);
    }
    if (!facts.is_regular) {
        np_raise(trap, NEAP_ERROR_FILE, "the external data '%s' is not a regular file", path);
    }
    return (int64_t)facts.bytes;
}

neap_tensor *np_onnx_load_external(np_region *region, const np_onnx_external *external,
                                   const neap_spec *spec, int64_t bytes, const char *model_path,
                                   np_table *loans, neap_graph *graph)
{
    np_trap *trap = region->trap;
    char real[NP_PATH_BYTES];
    const bool is_hosted = np_file_is_hosted(graph->context);
    const char *path = locate(region, external->location, model_path, is_hosted ? NULL : real);
    int64_t offset = read_count(trap, "offset", external->offset, 0);
    int64_t length = read_count(trap, "length", external->length, bytes);
    if (length != bytes) {
        np_raise(trap, NEAP_ERROR_FORMAT,
                 "the external data's length is %lld, but the tensor needs %lld bytes",
                 (long long)length, (long long)bytes);
    }
    const np_file_loan *loan = is_hosted ? borrow(region, loans, graph->context, path) : NULL;
    int64_t size = loan ? (int64_t)loan->bytes : measure(trap, path, real);
    if (bytes > size - offset) {
        np_raise(trap, NEAP_ERROR_FORMAT,
                 "the external data '%s' has %lld bytes, too few for %lld at offset %lld", path,
                 (long long)size, (long long)bytes, (long long)offset);
    }
    neap_tensor *tensor = np_tensor_in(region, spec);
    if (loan && bytes > 0) {
        memcpy(tensor->data, (const char *)loan->contents + offset, tensor->bytes);
    }
    int cause = loan ? 0 : read_range(real, offset, tensor->data, tensor->bytes);
    if (cause != 0) {
        fail_to_read(trap, path, cause);
    }
    np_check(trap, np_graph_note_file(graph, path, trap->error));
    return tensor;
}
