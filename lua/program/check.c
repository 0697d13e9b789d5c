/* neap check GRAPH */
#include "advice.h"
#include "commands.h"
#include "inputs.h"
#include "partitions.h"
#include "stand_ins.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const headings[] = {"inputs", "params", "outputs", "state"};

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

static void print_text(session *self, const planning *plan)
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
    print_partitions(self, NULL);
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

static void print_json(session *self, const planning *plan)
{
    json out = {stdout};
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
    print_partitions(self, &out);
    session_advise(self, &out);
    json_close(&out, '}');
}

static bool check_session(session *self, neap_error *error)
{
    planning plan = {.outputs = allocate_zeros(self->outputs.count, sizeof *plan.outputs)};
    bool valid = read_first_inputs(self, error) && make_plan(self, &plan, error);
    if (valid && !plan.made && self->args->fallback == NEAP_OFF) {
        *error = plan.obstacle;
        valid = false;
    } else if (valid && !plan.made && self->args->flags & FLAG_STRICT) {
        say_error(&plan.obstacle);
        valid = fail(error, NULL, "--strict needs a plan; give the inputs with -i");
    }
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
