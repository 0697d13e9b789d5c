/* Changing a pipeline's params. */
#include "api/pipeline.h"

#include "base/float_mode.h"
#include "graph/literal.h"

#include <math.h>

typedef struct setter {
    const neap_port *port;
    char *next;
    neap_status status;
    neap_error *error;
} setter;

static const char *kind_of(const neap_port *port)
{
    return port->value->node->origin.operation;
}

static void set_number(void *user, const neap_arg *arg)
{
    setter *s = user;
    neap_type type = s->port->initial->spec.type;
    bool is_float = arg->kind == NEAP_ARG_FLOAT;
    int64_t integer = is_float ? 0 : arg->kind == NEAP_ARG_INT ? arg->as.integer : arg->as.boolean;
    double number = is_float ? arg->as.number : (double)integer;
    if (is_float) {
        np_element_set_float(s->next, type, number);
    } else {
        np_element_set_int(s->next, type, integer);
    }
    bool fits = neap_type_is_float(type) || (is_float ? np_element_float(s->next, type) == number
                                                      : np_element_int(s->next, type) == integer);
    if (s->status == NEAP_OK && !fits) {
        char text[NP_NUMBER_TEXT];
        s->status = neap_error_set(s->error, NEAP_ERROR_RANGE, &s->port->site,
                                   "the %s '%s' is %s, which cannot hold %s", kind_of(s->port),
                                   s->port->name, neap_type_name(type),
                                   np_format_float(number, NEAP_F64, text));
    }
    s->status = s->status ? s->status : np_param_check(s->port, number, s->error);
    s->next += neap_type_size(type);
}

static neap_arg element_of(const neap_tensor *tensor, int64_t position)
{
    return neap_type_is_float(tensor->spec.type)
               ? neap_arg_float(neap_tensor_get_float(tensor, position))
               : neap_arg_int(neap_tensor_get_int(tensor, position));
}

neap_status np_port_store(const neap_port *port, const neap_spec *wanted, char *elements,
                          const neap_arg *arg, neap_error *error)
{
    const neap_tensor *tensor = arg->kind == NEAP_ARG_TENSOR ? arg->as.tensor : NULL;
    neap_spec spec = tensor ? tensor->spec : (neap_spec){0};
    const char *problem = tensor ? NULL : np_literal_spec(arg, &spec);
    if (problem) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, &port->site,
                              "the %s '%s' cannot be set to %s: %s", kind_of(port), port->name,
                              np_arg_text(arg), problem);
    }
    spec.type = wanted->type;
    if (spec.rank > 0 && !np_spec_equal(&spec, wanted)) {
        char texts[2][NEAP_SPEC_TEXT];
        return neap_error_set(error, NEAP_ERROR_SHAPE, &port->site, "the %s '%s' is %s, but got %s",
                              kind_of(port), port->name,
                              neap_spec_format(wanted, texts[0], sizeof texts[0]),
                              neap_spec_format(&spec, texts[1], sizeof texts[1]));
    }
    const neap_status fetched = tensor ? neap_tensor_fetch(tensor, error) : NEAP_OK;
    if (fetched != NEAP_OK) {
        return fetched;
    }
    if (tensor && np_spec_equal(&tensor->spec, wanted) && isinf(port->min) && isinf(port->max)) {
        neap_tensor_copy_out(tensor, elements);
        return NEAP_OK;
    }
    setter s = {port, elements, NEAP_OK, error};
    if (!tensor && spec.rank > 0) {
        np_literal_visit(arg, set_number, &s);
        return s.status;
    }
    for (int64_t i = 0, count = np_product(wanted->shape, wanted->rank); i < count; i++) {
        neap_arg number = tensor ? element_of(tensor, spec.rank ? i : 0) : *arg;
        set_number(&s, &number);
    }
    return s.status;
}

static neap_status set_one(neap_pipeline *p, char *block, const neap_arg *arg, const size_t *index,
                           neap_error *error)
{
    const np_port_list *ports = &p->recipe.ports[NEAP_PARAMS];
    size_t at = index ? *index : 0;
    if (!index && !arg->name) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a param needs its name");
    }
    if (index && at >= ports->count) {
        return neap_error_set(error, NEAP_ERROR_RANGE, NULL, "there is no param %zu", at);
    }
    neap_status status = index ? NEAP_OK : np_port_find(ports, NEAP_PARAMS, arg->name, &at, error);
    return status ? status
                  : np_port_store(ports->items[at], &ports->items[at]->initial->spec,
                                  block + p->params.offsets[at], arg, error);
}

/* Sets the params that `args` name, or else the one at `index`. */
static neap_status set(neap_pipeline *p, const neap_arg *args, size_t count, const size_t *index,
                       neap_error *error)
{
    np_float_mode mode = np_float_mode_enter(false);
    np_pipeline_visit(p);
    char *block = np_params_begin(&p->params);
    neap_status status = NEAP_OK;
    for (size_t i = 0; status == NEAP_OK && i < count; i++) {
        status = set_one(p, block, &args[i], index, error);
    }
    np_params_end(&p->params, status == NEAP_OK);
    np_pipeline_end_visit(p);
    np_float_mode_leave(mode);
    return status;
}

neap_status neap_pipeline_set(neap_pipeline *pipeline, const neap_arg *args, size_t count,
                              neap_error *error)
{
    return set(pipeline, args, count, NULL, error);
}

neap_status neap_pipeline_set_at(neap_pipeline *pipeline, size_t index, const neap_arg *arg,
                                 neap_error *error)
{
    return set(pipeline, arg, 1, &index, error);
}
