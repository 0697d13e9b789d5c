/* Changing a pipeline's params. */
#include "api/pipeline.h"

#include "base/float_mode.h"
#include "graph/literal.h"

typedef struct setter {
    const neap_port *port;
    char *next;
    neap_status status;
    neap_error *error;
} setter;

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
                                   "the param '%s' is %s, which cannot hold %s", s->port->name,
                                   neap_type_name(type), np_format_float(number, NEAP_F64, text));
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

static neap_status store(neap_pipeline *p, char *block, size_t index, const neap_arg *arg,
                         neap_error *error)
{
    const neap_port *port = p->recipe.ports[NEAP_PARAMS].items[index];
    const neap_tensor *tensor = arg->kind == NEAP_ARG_TENSOR ? arg->as.tensor : NULL;
    const neap_spec *wanted = &port->initial->spec;
    neap_spec spec = tensor ? tensor->spec : (neap_spec){0};
    const char *problem = tensor ? NULL : np_literal_spec(arg, &spec);
    if (problem) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, &port->site,
                              "the param '%s' cannot be set to %s: %s", port->name,
                              np_arg_text(arg), problem);
    }
    spec.type = wanted->type;
    if (spec.rank > 0 && !np_spec_equal(&spec, wanted)) {
        char texts[2][NEAP_SPEC_TEXT];
        return neap_error_set(error, NEAP_ERROR_SHAPE, &port->site,
                              "the param '%s' is %s, but got %s", port->name,
                              neap_spec_format(wanted, texts[0], sizeof texts[0]),
                              neap_spec_format(&spec, texts[1], sizeof texts[1]));
    }
    setter s = {port, block + p->params.offsets[index], NEAP_OK, error};
    if (!tensor && spec.rank > 0) {
        np_literal_visit(arg, set_number, &s);
        return s.status;
    }
    for (int64_t i = 0; i < port->initial->count; i++) {
        neap_arg number = tensor ? element_of(tensor, spec.rank ? i : 0) : *arg;
        set_number(&s, &number);
    }
    return s.status;
}

/* Sets the params that `args` name, or else the one at `index`. */
static neap_status set(neap_pipeline *p, const neap_arg *args, size_t count, const size_t *index,
                       neap_error *error)
{
    np_float_mode mode = np_float_mode_enter(false);
    char *block = np_params_begin(&p->params);
    neap_status status = NEAP_OK;
    for (size_t i = 0; status == NEAP_OK && i < count; i++) {
        size_t at = index ? *index : 0;
        status = index ? NEAP_OK : neap_pipeline_find(p, NEAP_PARAMS, args[i].name, &at, error);
        status = status ? status : store(p, block, at, &args[i], error);
    }
    np_params_end(&p->params, status == NEAP_OK);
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
    if (index >= pipeline->recipe.ports[NEAP_PARAMS].count) {
        return neap_error_set(error, NEAP_ERROR_RANGE, NULL, "there is no param %zu", index);
    }
    return set(pipeline, arg, 1, &index, error);
}
