/* A graph from the command line: compiled, with its params set and its files assigned. */
#ifndef PROGRAM_SESSION_H
#define PROGRAM_SESSION_H

#include "arguments.h"
#include "json.h"

/* The port of a .safetensors file that was given without a name. */
#define EVERY_PORT SIZE_MAX

/* One -i, -p or -o. */
typedef struct binding {
    size_t port;
    const char *value;
} binding;

typedef struct ports {
    size_t count;
    neap_tensor **tensors; /* one per port, or NULL for what it lacks; unused for params */
    binding *bindings;
    size_t binding_count;
} ports;

typedef struct session {
    neap_context *context;
    const arguments *args;
    neap_graph *graph;
    neap_pipeline *pipeline;
    ports inputs, params, outputs;
    bool *is_fixed; /* whether each input keeps its tensor through a batch */
    double began;   /* by clock_seconds(), before loading */
} session;

/* Loads the graph that `args` name, calls `work`, and frees everything. */
bool with_session(neap_context *context, const arguments *args,
                  bool (*work)(session *self, neap_error *error), neap_error *error);

const neap_port *session_port(const session *self, neap_port_kind kind, size_t index);

/* Runs on the inputs' tensors, which must all be there. It fills the outputs' or makes them. */
bool session_run(session *self, neap_error *error);
void session_drop_outputs(session *self);

/* To standard error, or as the member "advisories" if `out` is not NULL. */
void session_advise(const session *self, json *out);

#endif
