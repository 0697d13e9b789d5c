#include "graph/literal.h"

#include "base/element.h"

static const char *check_level(const neap_arg *arg, neap_spec *spec, int axis)
{
    if (axis < spec->rank) {
        if (arg->kind != NEAP_ARG_LIST || arg->as.list.count != (size_t)spec->shape[axis]) {
            return "its rows differ in length";
        }
        const char *problem = NULL;
        for (size_t i = 0; !problem && i < arg->as.list.count; i++) {
            problem = check_level(&arg->as.list.items[i], spec, axis + 1);
        }
        return problem;
    }
    switch (arg->kind) {
    case NEAP_ARG_FLOAT:
        spec->type = NEAP_F64;
        return NULL;
    case NEAP_ARG_INT:
        spec->type = spec->type == NEAP_F64 ? NEAP_F64 : NEAP_I64;
        return NULL;
    case NEAP_ARG_BOOL:
        spec->type = spec->type ? spec->type : NEAP_BOOL;
        return NULL;
    case NEAP_ARG_LIST:
        return "its rows differ in depth";
    case NEAP_ARG_VALUE:
    case NEAP_ARG_TENSOR:
        return "it holds tensors, which stack or concat would join";
    default:
        return "it holds something other than numbers";
    }
}

const char *np_literal_spec(const neap_arg *literal, neap_spec *spec)
{
    *spec = (neap_spec){0};
    for (const neap_arg *arg = literal; arg->kind == NEAP_ARG_LIST; arg = arg->as.list.items) {
        if (spec->rank == NEAP_MAX_RANK) {
            return "it nests past the rank limit of 8";
        }
        spec->shape[spec->rank++] = (int64_t)arg->as.list.count;
        if (arg->as.list.count == 0) {
            break;
        }
    }
    const char *problem = check_level(literal, spec, 0);
    spec->type = spec->type ? spec->type : NEAP_I64;
    return problem;
}

void np_literal_visit(const neap_arg *literal, void (*visit)(void *user, const neap_arg *number),
                      void *user)
{
    if (literal->kind != NEAP_ARG_LIST) {
        visit(user, literal);
        return;
    }
    for (size_t i = 0; i < literal->as.list.count; i++) {
        np_literal_visit(&literal->as.list.items[i], visit, user);
    }
}

typedef struct writer {
    neap_type type;
    char *next;
} writer;

static void store_number(void *user, const neap_arg *number)
{
    writer *w = user;
    if (number->kind == NEAP_ARG_FLOAT) {
        np_element_set_float(w->next, w->type, number->as.number);
    } else {
        np_element_set_int(w->next, w->type,
                           number->kind == NEAP_ARG_INT ? number->as.integer : number->as.boolean);
    }
    w->next += neap_type_size(w->type);
}

void np_literal_store(const neap_arg *literal, neap_type type, void *elements)
{
    np_literal_visit(literal, store_number, &(writer){type, elements});
}

const char *np_arg_text(const neap_arg *arg)
{
    static const char *const texts[] = {"nothing",   "a graph value", "a tensor",
                                        "a boolean", "an integer",    "a fraction",
                                        "text",      "a list",        "a graph"};
    return (unsigned)arg->kind <= NEAP_ARG_GRAPH ? texts[arg->kind] : "an unknown kind of argument";
}
