#include "formats/yaml/declarations.h"

#include "formats/yaml/commas.h"
#include "formats/yaml/fields.h"
#include "formats/yaml/lexer.h"
#include "formats/yaml/terms.h"
#include <string.h>

static const char *const role_names[] = {"an input",   "a dimension", "a param",
                                         "a constant", "a state",     "a node"};

np_yaml_entry *np_yaml_declare(np_yaml_file *file, const char *name, np_yaml_role role,
                               np_yaml_place place, const np_yaml *definition)
{
    np_yaml_entry *entry = NP_NEW(file->region, np_yaml_entry, 1);
    *entry = (np_yaml_entry){file, name, role, .place = place, .definition = definition};
    NP_PUSH(file->region, &file->entries, entry);
    if (role >= NP_ROLE_OUTPUT) {
        return entry;
    }
    void **slot = np_table_place_text(&file->names, file->region, name);
    const np_yaml_entry *other = *slot;
    if (other) {
        np_yaml_report(file, place, NEAP_ERROR_NAME, "'%.200s' is already %s, on line %d", name,
                       role_names[other->role], other->place.line);
        entry->definition = NULL;
    } else {
        *slot = entry;
    }
    return entry;
}

static void finish(np_yaml_entry *entry, const neap_value *value)
{
    entry->result.arg = neap_arg_value(value);
    entry->state = NP_ENTRY_BUILT;
}

static const char *read_dimension_name(np_yaml_file *file, const np_yaml *item)
{
    np_lexer lexer = np_lexer_open(file, item);
    if ((lexer.token.kind != NP_TOKEN_WORD && lexer.token.kind != NP_TOKEN_NAME) ||
        *np_lexer_rest(&lexer)) {
        np_yaml_unexpected(file, item, "a size or the name of a dimension");
    }
    return lexer.token.text;
}

static bool is_any_size(const np_yaml *item)
{
    return np_yaml_is_null(item) || np_word_index("?|-1", item->as.text) >= 0;
}

static neap_dimension read_dimension(np_yaml_file *file, const np_yaml *item)
{
    neap_dimension dimension = {NEAP_ANY_SIZE, NULL};
    if (is_any_size(item)) {
        return dimension;
    }
    dimension.name = read_dimension_name(file, item);
    const np_yaml_entry *known = np_table_get_text(&file->names, dimension.name);
    if (!known) {
        np_yaml_declare(file, dimension.name, NP_ROLE_DIMENSION, item->start.place, NULL);
    } else if (known->role != NP_ROLE_DIMENSION) {
        np_yaml_fail(file, item->start.place, NEAP_ERROR_NAME,
                     "'%.200s' is %s, on line %d, so it cannot name a dimension", dimension.name,
                     role_names[known->role], known->place.line);
    }
    return dimension;
}

static unsigned read_types(np_yaml_file *file, const np_yaml *types)
{
    if (types->kind != NP_YAML_LIST) {
        return NEAP_TYPE_BIT(np_yaml_type(file, types));
    }
    if (types->count == 0) {
        np_yaml_fail(file, types->start.place, NEAP_ERROR_TYPE,
                     "the list of types is empty; leave it out to accept any type");
    }
    unsigned bits = 0;
    for (size_t i = 0; i < types->count; i++) {
        bits |= NEAP_TYPE_BIT(np_yaml_type(file, types->as.items[i]));
    }
    return bits;
}

typedef struct input_reading {
    np_yaml_file *file;
    const np_yaml *shape;
    neap_pattern pattern;
} input_reading;

static void read_input_shape(void *argument)
{
    input_reading *input = argument;
    input->pattern = np_yaml_shape(input->file, input->shape, read_dimension);
}

void np_yaml_read_input(void *argument)
{
    enum { TYPE, SHAPE, COUNT };
    np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    const np_yaml *fields[COUNT] = {entry->definition};
    if (entry->definition->kind == NP_YAML_MAPPING) {
        np_yaml_fields(file, entry->definition, (const char *const[]){"type", "shape", NULL},
                       fields);
    }
    /* The shape comes first, so that a bad type does not hide the names of its dimensions. */
    input_reading input = {file, fields[SHAPE], {.rank = NEAP_ANY_RANK}};
    bool has_shape = np_yaml_is_null(input.shape) ||
                     np_yaml_attempt(file, entry->place, read_input_shape, &input);
    input.pattern.types = np_yaml_is_null(fields[TYPE]) ? 0 : read_types(file, fields[TYPE]);
    if (!has_shape) {
        return;
    }
    neap_site site = np_yaml_site(file, entry->place);
    site.node = NULL; /* its dimensions have names of their own */
    const neap_value *value = NULL;
    np_yaml_check(file, entry->place,
                  neap_graph_input(file->graph, entry->name, &input.pattern, &site, &value,
                                   &file->load->error));
    finish(entry, value);
    for (int axis = 0; axis < input.pattern.rank; axis++) {
        const char *name = input.pattern.shape[axis].name;
        if (name) {
            np_yaml_check(
                file, entry->place,
                neap_graph_dimension(file->graph, name, &site, &value, &file->load->error));
            finish(np_table_get_text(&file->names, name), value);
        }
    }
}

/* NULL if there is no limit. */
static const double *read_limit(np_yaml_file *file, const np_yaml *limit, double *number)
{
    if (np_yaml_is_null(limit)) {
        return NULL;
    }
    neap_arg arg = np_yaml_number(file, limit);
    *number = arg.kind == NEAP_ARG_INT ? (double)arg.as.integer : arg.as.number;
    return number;
}

/* Params, constants and state begin with the same keys, apart from the name of the first. */
enum {
    NUMBERS,
    PATH,
    KEY,
    TYPE,
    SHAPE,
    MIN,
    MAX,
    DESCRIPTION,
    FIELD_COUNT,
    LITERAL = MIN,
    NEXT = MIN
};

static np_yaml_tensor_fields check_fields(const np_yaml_entry *entry, const char *const *keys,
                                          const np_yaml **fields)
{
    if (!fields[NUMBERS] == !fields[PATH]) {
        np_yaml_fail(entry->file, entry->place, NEAP_ERROR_ARGUMENT,
                     "%s needs either '%s' or 'file'", role_names[entry->role], keys[NUMBERS]);
    }
    if (fields[KEY] && !fields[PATH]) {
        np_yaml_fail(entry->file, fields[KEY]->start.place, NEAP_ERROR_ARGUMENT,
                     "'key' names a tensor in a 'file', but there is none");
    }
    return (np_yaml_tensor_fields){fields[NUMBERS], fields[PATH], fields[KEY], fields[TYPE],
                                   fields[SHAPE]};
}

static np_yaml_tensor_fields read_fields(const np_yaml_entry *entry, const char *const *keys,
                                         const np_yaml **fields)
{
    fields[NUMBERS] = entry->definition;
    if (entry->definition->kind == NP_YAML_MAPPING) {
        np_yaml_fields(entry->file, entry->definition, keys, fields);
    }
    return check_fields(entry, keys, fields);
}

void np_yaml_read_param(void *argument)
{
    static const char *const keys[] = {"default", "file", "key",         "type", "shape",
                                       "min",     "max",  "description", NULL};
    np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    const np_yaml *fields[FIELD_COUNT] = {0};
    np_yaml_tensor_fields initial = read_fields(entry, keys, fields);
    double min = 0;
    double max = 0;
    neap_param_options options = {.size = sizeof options,
                                  .min = read_limit(file, fields[MIN], &min),
                                  .max = read_limit(file, fields[MAX], &max)};
    if (!np_yaml_is_null(fields[DESCRIPTION])) {
        options.description = np_yaml_text(file, fields[DESCRIPTION], "text");
    }
    neap_site site = np_yaml_site(file, entry->place);
    const neap_value *value = NULL;
    np_yaml_check(file, entry->place,
                  neap_graph_param(file->graph, entry->name, np_yaml_tensor(file, &initial),
                                   &options, &site, &value, &file->load->error));
    finish(entry, value);
}

static neap_dimension read_known_dimension(np_yaml_file *file, const np_yaml *item)
{
    if (is_any_size(item)) {
        np_yaml_fail(file, item->start.place, NEAP_ERROR_SHAPE,
                     "a state cannot take any size; give a number, or the name of an input's "
                     "dimension");
    }
    const char *name = read_dimension_name(file, item);
    neap_site site = np_yaml_site(file, item->start.place);
    np_yaml_check(file, item->start.place,
                  neap_graph_dimension(file->graph, name, &site, NULL, &file->load->error));
    return (neap_dimension){NEAP_ANY_SIZE, name};
}

static bool has_names(const neap_pattern *pattern)
{
    for (int axis = 0; axis < pattern->rank; axis++) {
        if (pattern->shape[axis].name) {
            return true;
        }
    }
    return false;
}

void np_yaml_read_state(void *argument)
{
    static const char *const keys[] = {"init", "file", "key", "type", "shape", "next", NULL};
    np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    if (entry->definition->kind != NP_YAML_MAPPING) {
        np_yaml_unexpected(file, entry->definition, "a mapping such as {init: 0, next: NODE}");
    }
    const np_yaml *fields[FIELD_COUNT] = {0};
    np_yaml_fields(file, entry->definition, keys, fields);
    if (np_yaml_is_null(fields[NEXT])) {
        np_yaml_report(file, entry->place, NEAP_ERROR_ARGUMENT,
                       "a state needs 'next', the node that replaces it after each run");
    } else {
        np_yaml_declare(file, entry->name, NP_ROLE_UPDATE, fields[NEXT]->start.place, fields[NEXT]);
    }
    neap_pattern pattern = {0};
    if (fields[SHAPE]) {
        pattern = np_yaml_shape(file, fields[SHAPE], read_known_dimension);
    }
    const bool is_named = has_names(&pattern);
    fields[SHAPE] = is_named ? NULL : fields[SHAPE];
    const np_yaml zero = {NP_YAML_SCALAR, .start = entry->definition->start, .as.text = "0"};
    fields[NUMBERS] = fields[NUMBERS] || fields[PATH] ? fields[NUMBERS] : &zero;
    np_yaml_tensor_fields initial = check_fields(entry, keys, fields);
    neap_site site = np_yaml_site(file, entry->place);
    const neap_value *value = NULL;
    const neap_tensor *tensor = np_yaml_tensor(file, &initial);
    neap_error *error = &file->load->error;
    np_yaml_check(file, entry->place,
                  is_named
                      ? neap_graph_shaped_state(file->graph, entry->name, tensor, pattern.rank,
                                                pattern.shape, &site, &value, error)
                      : neap_graph_state(file->graph, entry->name, tensor, &site, &value, error));
    finish(entry, value);
}

bool np_yaml_is_constant(const np_yaml *definition)
{
    return definition->kind == NP_YAML_MAPPING && !np_yaml_field(definition, "op") &&
           (np_yaml_field(definition, "value") || np_yaml_field(definition, "file"));
}

static bool read_literal_flag(np_yaml_file *file, const np_yaml *flag, neap_type type)
{
    neap_arg truth;
    if (!np_boolean_word(np_yaml_text(file, flag, "true or false"), &truth)) {
        np_yaml_unexpected(file, flag, "true or false");
    }
    if (truth.as.boolean && type != NEAP_F64 && type != NEAP_I64 && type != NEAP_BOOL) {
        np_yaml_fail(file, flag->start.place, NEAP_ERROR_TYPE,
                     "a literal is held as f64, i64 or bool, not as %s", neap_type_name(type));
    }
    return truth.as.boolean;
}

void np_yaml_read_constant(void *argument)
{
    static const char *const keys[] = {"value", "file", "key", "type", "shape", "literal", NULL};
    np_yaml_entry *entry = argument;
    np_yaml_file *file = entry->file;
    const np_yaml *fields[FIELD_COUNT] = {0};
    np_yaml_tensor_fields contents = read_fields(entry, keys, fields);
    if (!contents.path && !contents.type && !contents.shape && !fields[LITERAL]) {
        np_yaml_warn_of_commas(file, contents.numbers);
        entry->first_term = file->terms.count;
        np_yaml_parse_numbers(file, contents.numbers, NEAP_OPERAND);
        entry->end_term = file->terms.count;
        entry->state = NP_ENTRY_PARSED;
        return;
    }
    neap_tensor *tensor = np_yaml_tensor(file, &contents);
    bool is_literal =
        fields[LITERAL] && read_literal_flag(file, fields[LITERAL], tensor->spec.type);
    neap_site site = np_yaml_site(file, entry->place);
    const neap_value *value = NULL;
    np_yaml_check(
        file, entry->place,
        np_graph_share(file->graph, tensor, is_literal, &site, &value, &file->load->error));
    finish(entry, value);
}
