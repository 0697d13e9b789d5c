/* neap check GRAPH */
#include "commands.h"
#include "inputs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const headings[] = {"inputs", "params", "outputs", "state"};

/* The later ones suit sizes that count channels or a batch. */
static const int64_t stand_ins[] = {64, 3, 1};

typedef struct planning {
    bool made;
    int64_t stand_in;   /* for the sizes that nothing gives; 0 if there are none */
    neap_spec *outputs; /* in the plan */
    neap_error obstacle;
} planning;

static bool is_open(neap_dimension dimension)
{
    return dimension.name || dimension.size == NEAP_ANY_SIZE;
}

/* The size that a file gave to a named dimension, or NEAP_ANY_SIZE. */
static int64_t size_from_files(const session *self, const char *name)
{
    for (size_t i = 0; name && i < self->inputs.count; i++) {
        const neap_pattern *pattern = &session_port(self, NEAP_INPUTS, i)->pattern;
        const neap_tensor *tensor = self->inputs.tensors[i];
        for (int axis = 0; tensor && axis < pattern->rank; axis++) {
            if (pattern->shape[axis].name && strcmp(pattern->shape[axis].name, name) == 0) {
                return neap_tensor_spec(tensor)->shape[axis];
            }
        }
    }
    return NEAP_ANY_SIZE;
}

static neap_spec spec_for(const session *self, size_t input, int64_t stand_in, planning *plan)
{
    if (self->inputs.tensors[input]) {
        return *neap_tensor_spec(self->inputs.tensors[input]);
    }
    const neap_pattern *pattern = &session_port(self, NEAP_INPUTS, input)->pattern;
    neap_spec spec = {pattern->types ? NEAP_NO_TYPE : NEAP_F32, pattern->rank};
    for (int axis = 0; axis < pattern->rank; axis++) {
        neap_dimension dimension = pattern->shape[axis];
        spec.shape[axis] =
            is_open(dimension) ? size_from_files(self, dimension.name) : dimension.size;
        if (spec.shape[axis] == NEAP_ANY_SIZE) {
            spec.shape[axis] = plan->stand_in = stand_in;
        }
    }
    return spec;
}

static void try_plan(const session *self, int64_t stand_in, planning *plan)
{
    neap_spec *specs = allocate_zeros(self->inputs.count, sizeof *specs);
    for (size_t i = 0; i < self->inputs.count; i++) {
        specs[i] = spec_for(self, i, stand_in, plan);
    }
    plan->made =
        neap_pipeline_prepare(self->pipeline, specs, plan->outputs, &plan->obstacle) == NEAP_OK;
    free(specs);
}

/* Fails only where the fault is certainly the graph's or the files', and not a stand-in's. */
static bool make_plan(session *self, planning *plan, neap_error *error)
{
    for (size_t i = 0; i < self->inputs.count; i++) {
        const neap_port *port = session_port(self, NEAP_INPUTS, i);
        if (port->pattern.rank == NEAP_ANY_RANK && !self->inputs.tensors[i]) {
            fail(&plan->obstacle, NULL, "input '%s' has no declared shape", port->name);
            return true;
        }
    }
    try_plan(self, stand_ins[0], plan);
    for (size_t i = 1; !plan->made && plan->stand_in && i < sizeof stand_ins / sizeof *stand_ins;
         i++) {
        planning other = {.outputs = plan->outputs};
        try_plan(self, stand_ins[i], &other);
        if (other.made) {
            *plan = other;
        }
    }
    if (plan->made || plan->stand_in) {
        return true;
    }
    if (plan->obstacle.code != NEAP_ERROR_UNSUPPORTED) {
        *error = plan->obstacle;
        return false;
    }
    /* A shape depends on an input's contents, which only a run gives to the planner. */
    plan->made = require_inputs(self, error);
    if (plan->made && !session_run(self, error)) {
        return false;
    }
    for (size_t i = 0; plan->made && i < self->outputs.count; i++) {
        plan->outputs[i] = *neap_tensor_spec(self->outputs.tensors[i]);
    }
    return true;
}

/* A plan for real sizes knows more about an output than the graph does. */
static neap_port describe_port(const session *self, const planning *plan, neap_port_kind kind,
                               size_t index)
{
    neap_port port = *session_port(self, kind, index);
    if (kind == NEAP_OUTPUTS && plan->made && !plan->stand_in) {
        const neap_spec *spec = &plan->outputs[index];
        port.pattern = (neap_pattern){NEAP_TYPE_BIT(spec->type), spec->rank};
        for (int axis = 0; axis < spec->rank; axis++) {
            port.pattern.shape[axis].size = spec->shape[axis];
        }
    }
    port.initial = kind == NEAP_PARAMS ? port.initial : NULL; /* a state's can be long */
    return port;
}

static void print_port(const neap_port *port)
{
    char text[NEAP_TENSOR_TEXT];
    if (port->initial) {
        printf("  %s = %s", port->name, neap_tensor_format(port->initial, text, sizeof text));
        if (isfinite(port->min) || isfinite(port->max)) {
            printf(", from %g to %g", port->min, port->max);
        }
    } else {
        printf("  %s: %s", port->name, neap_pattern_format(&port->pattern, text, sizeof text));
    }
    bool described = port->description && *port->description;
    printf("%s%s\n", described ? "  " : "", described ? port->description : "");
}

static void print_text(const session *self, const planning *plan)
{
    const char *name = neap_graph_name(self->graph);
    const char *description = neap_graph_description(self->graph);
    printf("%s%s%s\n", *name ? name : self->args->subject, *description ? ": " : "", description);
    for (neap_port_kind kind = NEAP_INPUTS; kind <= NEAP_STATES; kind++) {
        for (size_t i = 0; session_port(self, kind, i); i++) {
            neap_port port = describe_port(self, plan, kind, i);
            printf("%s%s", i ? "" : headings[kind], i ? "" : ":\n");
            print_port(&port);
        }
    }
    int64_t latency = session_latency(self);
    if (latency > 0) {
        printf("latency: %" PRId64 " frames\n", latency);
    }
    if (!plan->made) {
        printf("not planned; give the inputs with -i for a full check\n");
        say_error(&plan->obstacle);
    } else if (plan->stand_in) {
        printf("planned with %" PRId64 " for every open size\n", plan->stand_in);
    } else {
        printf("planned\n");
    }
    (void)fflush(stdout);
    session_advise(self, NULL);
}

static void print_pattern_json(json *out, const neap_pattern *pattern)
{
    json_open(out, "types", '[');
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (!pattern->types || pattern->types & NEAP_TYPE_BIT(type)) {
            json_text(out, NULL, neap_type_name(type));
        }
    }
    json_close(out, ']');
    if (pattern->rank == NEAP_ANY_RANK) {
        json_text(out, "shape", NULL);
        return;
    }
    json_open(out, "shape", '[');
    for (int axis = 0; axis < pattern->rank; axis++) {
        if (is_open(pattern->shape[axis])) {
            json_text(out, NULL, pattern->shape[axis].name);
        } else {
            json_integer(out, NULL, pattern->shape[axis].size);
        }
    }
    json_close(out, ']');
}

static void print_port_json(json *out, const neap_port *port)
{
    json_open(out, NULL, '{');
    json_text(out, "name", port->name);
    print_pattern_json(out, &port->pattern);
    if (port->initial) {
        json_values(out, "default", port->initial);
        json_number(out, "min", port->min);
        json_number(out, "max", port->max);
        json_text(out, "description", port->description ? port->description : "");
    }
    json_close(out, '}');
}

static void print_json(const session *self, const planning *plan)
{
    json out = {0};
    json_open(&out, NULL, '{');
    json_text(&out, "name", neap_graph_name(self->graph));
    json_text(&out, "description", neap_graph_description(self->graph));
    for (neap_port_kind kind = NEAP_INPUTS; kind <= NEAP_STATES; kind++) {
        json_open(&out, headings[kind], '[');
        for (size_t i = 0; session_port(self, kind, i); i++) {
            neap_port port = describe_port(self, plan, kind, i);
            print_port_json(&out, &port);
        }
        json_close(&out, ']');
    }
    json_integer(&out, "latency", session_latency(self));
    json_bool(&out, "planned", plan->made);
    if (!plan->made) {
        json_text(&out, "obstacle", plan->obstacle.message);
    } else if (plan->stand_in) {
        json_integer(&out, "stand_in_size", plan->stand_in);
    }
    session_advise(self, &out);
    json_close(&out, '}');
}

static bool check_session(session *self, neap_error *error)
{
    planning plan = {.outputs = allocate_zeros(self->outputs.count, sizeof *plan.outputs)};
    bool valid = read_first_inputs(self, error) && make_plan(self, &plan, error);
    if (valid) {
        (self->args->json ? print_json : print_text)(self, &plan);
    }
    free(plan.outputs);
    return valid;
}

bool check_graph(neap_context *context, const arguments *args, neap_error *error)
{
    return with_session(context, args, check_session, error);
}
