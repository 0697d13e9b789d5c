/* Checks a definition and copies it into its context. */
#include "ops/own.h"

#include <string.h>

_Static_assert(NEAP_MAX_PARAMETERS <= NP_MAX_PARAMETERS, "a descriptor must hold them all");

typedef struct defining {
    np_trap trap;
    np_builder b; /* for its errors, which name the operation */
    np_origin origin;
    np_own_op *own;
} defining;

static bool is_name(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool is_letter = np_lower(text[i]) >= 'a' && np_lower(text[i]) <= 'z';
        if (!is_letter && text[i] != '_' && !(i > 0 && np_is_digit(text[i]))) {
            return false;
        }
    }
    return length > 0 && length <= NP_MOST_NAME_BYTES;
}

static const char *keep_name(defining *d, const char *what, const char *text, size_t length)
{
    if (!is_name(text, length)) {
        np_fail(&d->b, NEAP_ERROR_NAME,
                "'%.*s' cannot name %s; use 1 to %d letters, digits and '_', and no digit first",
                (int)np_least((int64_t)length, 80), text, what, NP_MOST_NAME_BYTES);
    }
    return np_region_substring(d->b.region, text, length);
}

static const char *keep_whole_name(defining *d, const char *what, const char *text)
{
    return keep_name(d, what, text ? text : "", text ? strlen(text) : 0);
}

static void count_results(defining *d, const char *results)
{
    size_t *count = &d->own->result_count;
    for (const char *rest = results; rest; ++*count) {
        size_t length = strcspn(rest, "|");
        const char *name = keep_name(d, "a result", rest, length);
        if (np_word_index(results, name) != (int)*count) {
            np_fail(&d->b, NEAP_ERROR_NAME, "two results have the name '%s'", name);
        }
        if (*count == NEAP_MAX_RESULTS) {
            np_fail(&d->b, NEAP_ERROR_LIMIT, "it has more than %d results", NEAP_MAX_RESULTS);
        }
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    *count += !results;
}

static bool suits(const neap_parameter *parameter, const neap_arg *item)
{
    const bool is_text = item->kind == NEAP_ARG_TEXT;
    switch (parameter->kind) {
    case NEAP_OPERAND:
        return !is_text;
    case NEAP_ATTRIBUTE_BOOL:
        return item->kind == NEAP_ARG_BOOL;
    case NEAP_ATTRIBUTE_INT:
    case NEAP_ATTRIBUTE_INTS:
        return item->kind == NEAP_ARG_INT;
    case NEAP_ATTRIBUTE_FLOAT:
    case NEAP_ATTRIBUTE_FLOATS:
        return item->kind == NEAP_ARG_INT || item->kind == NEAP_ARG_FLOAT;
    case NEAP_ATTRIBUTE_TYPE:
        return is_text && neap_type_parse(item->as.text) != NEAP_NO_TYPE;
    case NEAP_ATTRIBUTE_CHOICE:
    case NEAP_ATTRIBUTE_CHOICES:
        return is_text && np_word_index(parameter->choices, item->as.text) >= 0;
    default:
        return parameter->kind == NEAP_ATTRIBUTE_TEXT;
    }
}

static void check_default(defining *d, const neap_parameter *parameter)
{
    const neap_arg none[NEAP_MAX_PARAMETERS] = {{0}};
    neap_arg fallback = np_argument(&(np_call){&d->b, &d->own->op, none}, parameter->name);
    bool fits = fallback.kind == NEAP_ARG_NONE;
    if (fallback.kind == NEAP_ARG_LIST) {
        fits = parameter->kind == NEAP_ATTRIBUTE_INTS || parameter->kind == NEAP_ATTRIBUTE_FLOATS ||
               parameter->kind == NEAP_ATTRIBUTE_CHOICES;
        for (size_t i = 0; i < fallback.as.list.count; i++) {
            fits = fits && suits(parameter, &fallback.as.list.items[i]);
        }
    } else {
        fits = fits || suits(parameter, &fallback);
    }
    if (!fits) {
        np_fail(&d->b, NEAP_ERROR_ARGUMENT, "'%.80s' is no default for '%s', whose kind is %s",
                parameter->fallback, parameter->name, neap_parameter_kind_name(parameter->kind));
    }
}

static void keep_parameter(defining *d, const neap_parameter *given, neap_parameter *kept)
{
    np_region *region = d->b.region;
    const char *name = keep_whole_name(d, "a parameter", given->name);
    for (const neap_parameter *other = d->own->op.parameters; other != kept; other++) {
        if (np_same_word(other->name, name)) {
            np_fail(&d->b, NEAP_ERROR_NAME, "two parameters have the name '%s'", name);
        }
    }
    if ((unsigned)given->kind > NEAP_ATTRIBUTE_TEXT) {
        np_fail(&d->b, NEAP_ERROR_ARGUMENT, "'%s' has a kind that own operations cannot take",
                name);
    }
    bool chooses = given->kind == NEAP_ATTRIBUTE_CHOICE || given->kind == NEAP_ATTRIBUTE_CHOICES;
    if (chooses && (!given->choices || !given->choices[0])) {
        np_fail(&d->b, NEAP_ERROR_ARGUMENT, "'%s' needs its choices", name);
    }
    *kept = (neap_parameter){name, given->kind, np_region_text(region, given->fallback),
                             np_region_text(region, chooses ? given->choices : NULL),
                             np_region_text(region, given->help ? given->help : "")};
    check_default(d, kept);
}

static void check_functions(defining *d, const neap_definition *given)
{
    if (!given->build == !given->run) {
        np_fail(&d->b, NEAP_ERROR_ARGUMENT, "it needs either 'build' or 'run'%s",
                given->build ? ", but not both" : "");
    }
    if (given->build && given->shape) {
        np_fail(&d->b, NEAP_ERROR_ARGUMENT, "a shape rule goes with 'run', not with 'build'");
    }
}

static void copy_definition(void *argument)
{
    defining *d = argument;
    np_region *region = d->b.region;
    neap_definition *given = &d->own->definition;
    np_op *op = &d->own->op;
    d->origin.operation = given->name = keep_whole_name(d, "an operation", given->name);
    d->b.origin = &d->origin;
    if (np_op_find(given->name)) {
        np_fail(&d->b, NEAP_ERROR_NAME, "a built-in operation has this name");
    }
    check_functions(d, given);
    count_results(d, given->results);
    given->help = np_region_text(region, given->help ? given->help : "");
    given->results = np_region_text(region, given->results);
    op->about = (neap_operation){given->name, given->help, given->results};
    if (given->parameter_count > (given->parameters ? NEAP_MAX_PARAMETERS : 0)) {
        np_fail(&d->b, NEAP_ERROR_ARGUMENT, "it needs a list of at most %d parameters",
                NEAP_MAX_PARAMETERS);
    }
    neap_parameter *parameters = NP_NEW(region, neap_parameter, given->parameter_count + 1);
    op->parameters = parameters;
    for (size_t i = 0; i < given->parameter_count; i++) {
        keep_parameter(d, &given->parameters[i], &parameters[i]);
    }
    given->parameters = parameters;
}

static void free_own(np_own_op *own)
{
    np_region_free(&own->region);
    neap_free(own);
}

static void release_user(np_own_op *own)
{
    if (own->definition.release) {
        own->definition.release(own->definition.user);
        own->definition.release = NULL;
    }
}

static void destroy(void *thing)
{
    release_user(thing);
    free_own(thing);
}

static neap_status enter(neap_context *context, np_own_op *own, neap_error *error)
{
    const char *name = own->op.about.name;
    neap_status status =
        np_catalogue_add(context->operations, (np_catalogue_entry){name, own, destroy},
                         own->definition.replaces, error);
    return status == NEAP_ERROR_NAME
               ? neap_error_set(error, status, NULL, "%s: it is already defined", name)
               : status;
}

neap_status neap_operation_define(neap_context *context, const neap_definition *definition,
                                  const neap_operation **operation, neap_error *error)
{
    if (!context || !definition) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "defining an operation needs a context and a definition");
    }
    void *memory;
    neap_status status = np_heap_allocate(context->heap, sizeof(np_own_op), &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_own_op *own = memory;
    defining d = {{.error = error}, {.trap = &d.trap, .region = &own->region}, .own = own};
    *own = (np_own_op){.op = {.lower = np_own_lower, .owner = context},
                       .region = {.heap = context->heap, .trap = &d.trap}};
    status = np_options_read(definition, &own->definition, sizeof own->definition,
                             "neap_definition", error);
    status = status ? status : np_protect(&d.trap, copy_definition, &d);
    own->region.trap = NULL;
    status = status ? status : enter(context, own, error);
    if (status != NEAP_OK) {
        free_own(own);
    } else if (operation) {
        *operation = &own->op.about;
    }
    return status;
}

/* Nodes have no more need of `build`, whose data may well hold their graph. */
static bool lets_go(void *thing)
{
    np_own_op *own = thing;
    if (own->definition.build) {
        release_user(own);
    }
    return own->counted.uses == 0;
}

void neap_operations_prune(neap_context *context)
{
    if (context) {
        np_catalogue_prune(context->operations, lets_go);
    }
}

neap_call np_own_call(const np_own_op *own, const neap_site *site)
{
    return (neap_call){.user = own->definition.user,
                       .operation = &own->op.about,
                       .site = site,
                       .count = own->definition.parameter_count,
                       .result_count = own->result_count};
}
