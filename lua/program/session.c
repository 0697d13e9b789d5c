#include "session.h"

#include "advice.h"
#include "folders.h"
#include "params.h"
#include "taps.h"

#include <stdlib.h>
#include <string.h>

static const char *const nouns[] = {"input", "param", "output"};

const neap_port *session_port(const session *self, neap_port_kind kind, size_t index)
{
    return neap_pipeline_port(self->pipeline, kind, index);
}

/* Names may hold '=' themselves, so the longest that fits wins. */
static bool match_name(const session *self, neap_port_kind kind, const char *word, binding *found)
{
    *found = (binding){EVERY_PORT, word};
    const neap_port *port = NULL;
    for (size_t i = 0; (port = session_port(self, kind, i)); i++) {
        size_t length = strlen(port->name);
        if (strncmp(word, port->name, length) == 0 && word[length] == '=' &&
            word + length >= found->value) {
            *found = (binding){i, word + length + 1};
        }
    }
    return found->port != EVERY_PORT;
}

static bool bind(const session *self, neap_port_kind kind, const char *word, binding *found,
                 neap_error *error)
{
    const char *graph = self->args->subject;
    if (match_name(self, kind, word, found)) {
        return *found->value || fail(error, NULL, "nothing follows '%s'", word);
    }
    if (seems_named(word)) {
        char *name = new_text("%.*s", (int)strcspn(word, "="), word);
        neap_pipeline_find(self->pipeline, kind, name, &found->port, error);
        free(name);
        return !error->file[0] && fail(error, graph, "%s", error->message);
    }
    size_t count = neap_graph_port_count(self->graph, kind); /* a tap always goes by its name */
    if (count == 0) {
        return fail(error, graph, "the graph has no %ss, so '%s' has no use", nouns[kind], word);
    }
    if (count == 1) {
        found->port = 0;
    } else if (kind == NEAP_PARAMS || !has_extension(word, ".safetensors")) {
        return fail(error, graph, "the graph has %zu %ss, so name one, as in -%c %s=%s", count,
                    nouns[kind], nouns[kind][0], session_port(self, kind, 0)->name, word);
    }
    return true;
}

static bool bind_all(session *self, neap_port_kind kind, ports *side, neap_error *error)
{
    const words *given = &self->args->ports[kind];
    side->count = neap_pipeline_port_count(self->pipeline, kind);
    side->tensors = allocate_zeros(side->count, sizeof *side->tensors);
    side->rates = allocate_zeros(side->count, sizeof *side->rates);
    side->bindings = allocate_zeros(given->count, sizeof *side->bindings);
    for (size_t i = 0; i < given->count; i++) {
        binding *next = &side->bindings[side->binding_count++];
        if (!bind(self, kind, given->items[i], next, error)) {
            return false;
        }
        for (const binding *earlier = side->bindings; earlier < next; earlier++) {
            if (kind == NEAP_INPUTS && earlier->port == next->port && next->port != EVERY_PORT) {
                return fail(error, NULL, "input '%s' is given twice",
                            session_port(self, kind, next->port)->name);
            }
        }
    }
    return true;
}

static void dump_pass(void *user, const char *pass, const char *text)
{
    (void)user;
    say("== after %s\n%s\n", pass, text);
}

static void drop_tensors(ports *side)
{
    for (size_t i = 0; i < side->count; i++) {
        neap_tensor_release(side->tensors[i]);
        side->tensors[i] = NULL;
    }
}

static void free_ports(ports *side)
{
    drop_tensors(side);
    free(side->tensors);
    free(side->rates);
    free(side->bindings);
    *side = (ports){0};
}

static void unbind(session *self)
{
    free(self->is_fixed);
    self->is_fixed = NULL;
    free_ports(&self->inputs);
    free_ports(&self->params);
    free_ports(&self->outputs);
}

/* A reload keeps the params, but here they are only ever what the file and -p say. */
static bool reload(session *self, neap_error *error)
{
    bool succeeded = neap_pipeline_reload(self->pipeline, self->graph, error) == NEAP_OK;
    const neap_port *param = NULL;
    for (size_t i = 0; succeeded && (param = session_port(self, NEAP_PARAMS, i)); i++) {
        neap_arg initial = neap_arg_tensor((neap_tensor *)param->initial);
        succeeded = neap_pipeline_set_at(self->pipeline, i, &initial, error) == NEAP_OK;
    }
    return succeeded;
}

static bool compile(session *self, neap_error *error)
{
    neap_compile_options options = {sizeof options};
    options.dump = self->args->flags & FLAG_DUMP_PASSES ? dump_pass : NULL;
    options.fallback = self->args->fallback;
    options.budget_ms = self->args->budget_ms;
    options.check_finite = self->args->flags & FLAG_CHECK_FINITE;
    return create_with_taps(self, options, &self->pipeline, error) &&
           silence_advisories(self, error);
}

bool session_load(session *self, neap_error *error)
{
    unbind(self);
    self->began = clock_seconds();
    neap_graph *graph = NULL;
    if (neap_graph_load(self->context, self->args->subject, &graph, error) != NEAP_OK) {
        return false;
    }
    neap_graph_release(self->graph);
    self->graph = graph;
    bool succeeded = (self->pipeline ? reload : compile)(self, error) &&
                     bind_all(self, NEAP_INPUTS, &self->inputs, error) &&
                     bind_all(self, NEAP_PARAMS, &self->params, error) &&
                     bind_all(self, NEAP_OUTPUTS, &self->outputs, error) && set_params(self, error);
    self->is_fixed = allocate_zeros(self->inputs.count, sizeof *self->is_fixed);
    return succeeded;
}

void session_close(session *self)
{
    unbind(self);
    neap_advisories_release(self->advisories);
    neap_pipeline_release(self->pipeline);
    neap_graph_release(self->graph);
}

bool with_session(neap_context *context, const arguments *args,
                  bool (*work)(session *self, neap_error *error), neap_error *error)
{
    session self = {context, args};
    bool succeeded =
        session_load(&self, error) && work(&self, error) && pass_strictly(&self, error);
    session_close(&self);
    return succeeded;
}

bool session_run(session *self, neap_error *error)
{
    return neap_pipeline_run(self->pipeline, self->inputs.tensors, self->outputs.tensors, error) ==
           NEAP_OK;
}

void session_drop_outputs(session *self)
{
    drop_tensors(&self->outputs);
}

int64_t session_latency(const session *self)
{
    neap_stats stats = {sizeof stats};
    return neap_pipeline_stats(self->pipeline, &stats, NULL) == NEAP_OK ? stats.latency : 0;
}
