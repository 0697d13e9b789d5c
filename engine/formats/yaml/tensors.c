/* The contents of params and constants, from lists of numbers or from files. */
#include "formats/yaml/declarations.h"

#include "base/tensor.h"
#include "formats/paths.h"
#include "formats/yaml/commas.h"
#include "formats/yaml/fields.h"
#include "formats/yaml/terms.h"
#include "ir/state.h"
#include <neap/files.h>
#include <string.h>

neap_arg np_yaml_number(np_yaml_file *file, const np_yaml *scalar)
{
    size_t first = file->terms.count;
    np_yaml_text(file, scalar, "a number");
    np_yaml_parse_numbers(file, scalar, NEAP_OPERAND);
    const np_yaml_term *last = &file->terms.items[file->terms.count - 1];
    file->terms.count = first;
    if (last->kind != NP_TERM_LITERAL || last->as.literal.kind == NEAP_ARG_BOOL) {
        np_yaml_unexpected(file, scalar, "a number");
    }
    return last->as.literal;
}

static int64_t read_size(np_yaml_file *file, const np_yaml *item)
{
    neap_arg size = np_yaml_number(file, item);
    if (size.kind == NEAP_ARG_FLOAT && size.as.number >= 0 && size.as.number < 0x1p53 &&
        size.as.number == (double)(int64_t)size.as.number) {
        return (int64_t)size.as.number;
    }
    if (size.kind != NEAP_ARG_INT || size.as.integer < 0) {
        np_yaml_fail(file, item->start.place, NEAP_ERROR_SHAPE,
                     "a size is a whole number from 0 up, not %.80s", item->as.text);
    }
    return size.as.integer;
}

neap_pattern np_yaml_shape(np_yaml_file *file, const np_yaml *list, np_yaml_name_reader *read_name)
{
    if (list->kind != NP_YAML_LIST) {
        np_yaml_unexpected(file, list, "a shape in brackets, such as [2, 3]");
    }
    if (list->count > NEAP_MAX_RANK) {
        np_yaml_fail(file, list->start.place, NEAP_ERROR_LIMIT,
                     "the shape has %zu axes, and the limit of rank is %d", list->count,
                     NEAP_MAX_RANK);
    }
    neap_pattern pattern = {.rank = (int)list->count};
    for (size_t axis = 0; axis < list->count; axis++) {
        const np_yaml *item = list->as.items[axis];
        const char *text = np_yaml_text(file, item, "a size");
        if (read_name &&
            (!text[0] || !strchr("0123456789+-.", text[0]) || strcmp(text, "-1") == 0)) {
            pattern.shape[axis] = read_name(file, item);
        } else {
            pattern.shape[axis].size = read_size(file, item);
        }
    }
    return pattern;
}

static neap_spec read_spec(np_yaml_file *file, const np_yaml_tensor_fields *fields, neap_spec spec)
{
    if (fields->type) {
        spec.type = np_yaml_type(file, fields->type);
    }
    if (fields->shape) {
        neap_pattern pattern = np_yaml_shape(file, fields->shape, NULL);
        spec = (neap_spec){spec.type, pattern.rank};
        for (int axis = 0; axis < pattern.rank; axis++) {
            spec.shape[axis] = pattern.shape[axis].size;
        }
    }
    return spec;
}

/* In postfix order a list follows its items, so this walks backwards, and returns the term before
 * the value. The first list or number that it meets on an axis settles that axis. */
static const np_yaml_term *measure(np_yaml_file *file, const np_yaml_term *term, int axis,
                                   neap_spec *spec, bool *is_settled)
{
    bool is_list = term->kind == NP_TERM_LIST;
    if (is_list && axis == NEAP_MAX_RANK) {
        np_yaml_fail(file, term->place, NEAP_ERROR_LIMIT,
                     "lists nest deeper than the limit of rank, %d", NEAP_MAX_RANK);
    }
    if (!*is_settled && is_list) {
        spec->shape[spec->rank++] = (int64_t)term->count;
    }
    *is_settled |= term->count == 0;
    if (is_list != (axis < spec->rank) || (is_list && spec->shape[axis] != (int64_t)term->count)) {
        np_yaml_fail(file, term->place, NEAP_ERROR_SHAPE,
                     "the items of a list must have one shape, but this differs from a later one");
    }
    const np_yaml_term *next = term;
    for (size_t i = 0; i < term->count; i++) {
        next = measure(file, next - 1, axis + 1, spec, is_settled);
    }
    return next;
}

static void set_element(np_yaml_file *file, neap_tensor *tensor, int64_t position,
                        const np_yaml_term *term)
{
    const neap_arg *number = &term->as.literal;
    neap_error *error = &file->load->error;
    np_yaml_check(file, term->place,
                  number->kind == NEAP_ARG_FLOAT
                      ? neap_tensor_set_float(tensor, position, number->as.number, error)
                      : neap_tensor_set_int(tensor, position,
                                            number->kind == NEAP_ARG_INT ? number->as.integer
                                                                         : number->as.boolean,
                                            error));
}

static neap_tensor *from_numbers(np_yaml_file *file, const np_yaml_tensor_fields *fields)
{
    const neap_type type = fields->type ? np_yaml_type(file, fields->type) : NEAP_F32;
    if (!fields->shape && neap_type_is_float(type)) {
        np_yaml_warn_of_commas(file, fields->numbers);
    }
    bool is_bool = type == NEAP_BOOL;
    size_t first = file->terms.count;
    np_yaml_parse_numbers(file, fields->numbers, is_bool ? NEAP_ATTRIBUTE_BOOL : NEAP_OPERAND);
    const np_yaml_term *terms = file->terms.items + first;
    size_t count = file->terms.count - first;
    is_bool = terms->kind == NP_TERM_LITERAL && terms->as.literal.kind == NEAP_ARG_BOOL;

    neap_spec listed = {is_bool ? NEAP_BOOL : NEAP_F32};
    bool is_settled = false;
    measure(file, &terms[count - 1], 0, &listed, &is_settled);
    int64_t listed_count = 0;
    np_yaml_check(file, terms->place, np_spec_measure(&listed, &listed_count, &file->load->error));
    neap_spec spec = read_spec(file, fields, listed);
    neap_tensor *tensor = np_tensor_in(file->region, &spec);
    if (listed.rank > 0 && listed_count != tensor->count) {
        np_yaml_fail(file, fields->numbers->start.place, NEAP_ERROR_SHAPE,
                     "the shape has %lld elements, but the list has %lld", (long long)tensor->count,
                     (long long)listed_count);
    }
    int64_t given = np_least(listed_count, tensor->count);
    for (int64_t position = 0; position < given; terms++) {
        if (terms->kind != NP_TERM_LIST) {
            set_element(file, tensor, position++, terms);
        }
    }
    if (given < tensor->count) {
        size_t size = neap_type_size(spec.type);
        np_repeat_bytes(tensor->data + size, tensor->bytes - size, tensor->data, size);
    }
    file->terms.count = first;
    return tensor;
}

/* The tensors of a file. The one in a .npy file has the key "". */
typedef struct tensor_file {
    NP_LIST(neap_named_tensor) tensors;
    np_table by_key;
} tensor_file;

static void release_bundle(void *bundle)
{
    neap_bundle_release(bundle);
}

static void add_tensor(np_region *region, tensor_file *source, neap_named_tensor tensor)
{
    NP_PUSH(region, &source->tensors, tensor);
    *np_table_place_text(&source->by_key, region, tensor.name) = tensor.tensor;
}

/* A file that is not what its extension says may be the other kind. */
static neap_status read_either(np_yaml_load *load, const char *path, neap_tensor **tensor,
                               neap_bundle **bundle)
{
    const bool is_npy = np_path_has_extension(path, "npy");
    neap_status status = is_npy ? neap_npy_read(load->context, path, tensor, &load->error)
                                : neap_safetensors_read(load->context, path, bundle, &load->error);
    if (status == NEAP_ERROR_FORMAT) {
        neap_status other = is_npy ? neap_safetensors_read(load->context, path, bundle, NULL)
                                   : neap_npy_read(load->context, path, tensor, NULL);
        return other == NEAP_OK ? NEAP_OK : status;
    }
    return status;
}

static const tensor_file *open_file(np_yaml_file *file, np_yaml_place place, const char *path)
{
    np_yaml_load *load = file->load;
    tensor_file *source = np_table_get_text(&load->tensor_files, path);
    if (source) {
        return source;
    }
    source = NP_NEW(file->region, tensor_file, 1);
    neap_tensor *tensor = NULL;
    neap_bundle *bundle = NULL;
    np_yaml_check(file, place, read_either(load, path, &tensor, &bundle));
    if (tensor) {
        np_tensor_adopt(file->region, tensor);
        add_tensor(file->region, source, (neap_named_tensor){"", tensor});
    } else {
        np_region_defer(file->region, release_bundle, bundle);
        for (size_t i = 0; neap_bundle_at(bundle, i); i++) {
            add_tensor(file->region, source, *neap_bundle_at(bundle, i));
        }
    }
    *np_table_place_text(&load->tensor_files, file->region, path) = source;
    return source;
}

static neap_tensor *find_tensor(np_yaml_file *file, const np_yaml_tensor_fields *fields,
                                const char *path)
{
    const tensor_file *source = open_file(file, fields->path->start.place, path);
    if (!fields->key && source->tensors.count == 1) {
        return source->tensors.items[0].tensor;
    }
    const char *key = fields->key ? np_yaml_text(file, fields->key, "a key") : file->node;
    neap_tensor *tensor = np_table_get_text(&source->by_key, key);
    if (!tensor) {
        np_suggestion suggestion = {.word = key};
        for (size_t i = 0; i < source->tensors.count; i++) {
            if (!np_yaml_suggest(file, &suggestion, source->tensors.items[i].name)) {
                break;
            }
        }
        np_yaml_fail(file, (fields->key ? fields->key : fields->path)->start.place, NEAP_ERROR_NAME,
                     "%s has no tensor with the key '%.200s'%s", path, key, suggestion.text);
    }
    return tensor;
}

static neap_tensor *from_file(np_yaml_file *file, const np_yaml_tensor_fields *fields)
{
    np_yaml_place place = fields->path->start.place;
    const char *path = np_yaml_path(file, np_yaml_text(file, fields->path, "a path"));
    neap_tensor *tensor = find_tensor(file, fields, path);
    neap_spec declared = read_spec(file, fields, tensor->spec);
    if (!np_spec_equal(&declared, &tensor->spec)) {
        char expected[NEAP_SPEC_TEXT];
        char found[NEAP_SPEC_TEXT];
        np_yaml_fail(
            file, place, declared.type != tensor->spec.type ? NEAP_ERROR_TYPE : NEAP_ERROR_SHAPE,
            "expected %s, but %s holds %s", neap_spec_format(&declared, expected, sizeof expected),
            path, neap_spec_format(&tensor->spec, found, sizeof found));
    }
    np_yaml_check(file, place, np_graph_note_file(file->graph, path, &file->load->error));
    if (tensor->direct) {
        return tensor;
    }
    neap_tensor *copy = np_tensor_in(file->region, &tensor->spec);
    neap_tensor_copy_out(tensor, copy->data);
    return copy;
}

neap_tensor *np_yaml_tensor(np_yaml_file *file, const np_yaml_tensor_fields *fields)
{
    return fields->path ? from_file(file, fields) : from_numbers(file, fields);
}
