/* A graph from the command line: compiled, with its params set and its files assigned. */
#ifndef PROGRAM_SESSION_H
#define PROGRAM_SESSION_H

#include "arguments.h"
#include "json.h"
#include <neap/media.h>

/* The port of a .safetensors file that was given without a name. */
#define EVERY_PORT SIZE_MAX

/* One -i, -p or -o. */
typedef struct binding {
    size_t port;
    const char *value;
    neap_sound_writer *writer; /* of an -o, while --block streams to it */
    int64_t frames;            /* written to that */
} binding;

static inline bool takes_port(const binding *given, size_t port)
{
    return given->port == port || given->port == EVERY_PORT;
}

typedef struct ports {
    size_t count;
    neap_tensor **tensors; /* one per port, or NULL for what it lacks; unused for params */
    int *rates;            /* one per port: that of an input's sound file, or 0 */
    binding *bindings;
    size_t binding_count;
} ports;

typedef struct session {
    neap_context *context;
    const arguments *args;
    neap_graph *graph;
    neap_pipeline *pipeline;
    ports inputs, params, outputs;
    bool *is_fixed;              /* whether each input keeps its tensor through a batch */
    neap_advisories *advisories; /* as last found */
    double began;                /* by clock_seconds(), before loading */
} session;

/* Loads the graph that `args` name, calls `work`, and frees everything. */
bool with_session(neap_context *context, const arguments *args,
                  bool (*work)(session *self, neap_error *error), neap_error *error);

/* The parts of with_session(), from {context, args}. Loading again keeps the pipeline's state.
 * After a failure, the session can only be loaded again or closed. */
bool session_load(session *self, neap_error *error);
void session_close(session *self);

const neap_port *session_port(const session *self, neap_port_kind kind, size_t index);

/* Runs on the inputs' tensors, which must all be there. It fills the outputs' or makes them. */
bool session_run(session *self, neap_error *error);
void session_drop_outputs(session *self);

/* In frames, as far as the latest plan tells. */
int64_t session_latency(const session *self);

#endif
