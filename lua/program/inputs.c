#include "inputs.h"

#include "cutting.h"

#include <stdlib.h>
#include <string.h>

static neap_tensor *find_in_bundle(const neap_bundle *bundle, const char *name)
{
    const neap_named_tensor *named = NULL;
    for (size_t i = 0; (named = neap_bundle_at(bundle, i)); i++) {
        if (strcmp(named->name, name) == 0) {
            return named->tensor;
        }
    }
    return NULL;
}

static bool read_from_bundle(neap_context *context, const char *path, const char *name,
                             neap_tensor **tensor, neap_error *error)
{
    neap_bundle *bundle = NULL;
    if (neap_safetensors_read(context, path, &bundle, error) != NEAP_OK) {
        return false;
    }
    bool has_one = neap_bundle_at(bundle, 0) && !neap_bundle_at(bundle, 1);
    neap_tensor *found = has_one ? neap_bundle_at(bundle, 0)->tensor : find_in_bundle(bundle, name);
    *tensor = found ? neap_tensor_retain(found) : NULL;
    neap_bundle_release(bundle);
    return found || fail(error, path, "the file has no tensor named '%s'", name);
}

/* What the graph could do to take this image, or NULL if it does. */
static const char *image_remedy(const neap_spec *image, const neap_pattern *wanted)
{
    static const char *const conversions[] = {
        "declare it as [H, W, C] and use to_channels(x, 1)",
        "declare it as [H, W, C] and use to_channels(x, 2)",
        "declare it as [H, W, C] and use to_channels(x, 3)",
        "declare it as [H, W, C] and use to_channels(x, 4)",
    };
    int64_t channels = wanted->rank == 2 ? 1 : wanted->rank == 3 ? wanted->shape[2].size : 0;
    bool is_named = wanted->rank == 3 && wanted->shape[2].name;
    if (!is_named && channels >= 1 && channels <= 4 && channels != image->shape[2]) {
        return conversions[channels - 1];
    }
    if (wanted->rank != NEAP_ANY_RANK && wanted->rank != 2 && wanted->rank != 3) {
        return "call this graph from one that takes [H, W, C] and converts it";
    }
    if (wanted->types && !(wanted->types & NEAP_TYPE_BIT(image->type))) {
        return "give it the types [u8, u16] and use to_float(x)";
    }
    return NULL;
}

static void release_owner(void *owner)
{
    neap_tensor_release(owner);
}

static bool drop_channel_axis(neap_context *context, neap_tensor **tensor, neap_error *error)
{
    neap_spec flat = *neap_tensor_spec(*tensor);
    flat.rank--;
    neap_wrap_options options = {sizeof options, .release = release_owner, .user = *tensor};
    neap_tensor *view = NULL;
    if (neap_tensor_wrap(context, &flat, neap_tensor_edit(*tensor), &options, &view, error)) {
        return false;
    }
    *tensor = view;
    return true;
}

bool fit_sound(const char *path, int channels, const neap_port *port, neap_spec *spec,
               neap_error *error)
{
    const neap_pattern *wanted = &port->pattern;
    *spec = (neap_spec){NEAP_F32, wanted->rank == 1 ? 1 : 2, {0, channels}};
    int64_t taken = wanted->rank == 1 ? 1 : wanted->rank == 2 ? wanted->shape[1].size : 0;
    if (wanted->rank == NEAP_ANY_RANK || taken == channels ||
        (wanted->rank == 2 && (taken == NEAP_ANY_SIZE || wanted->shape[1].name))) {
        return true;
    }
    char text[PATTERN_TEXT];
    return fail(
        error, path,
        "the sound has %d channel%s, but '%s' takes %s; to accept any, declare it as [N, C]",
        channels, channels == 1 ? "" : "s", port->name,
        neap_pattern_format(wanted, text, sizeof text));
}

static bool fit_image(neap_context *context, const char *path, const neap_port *port,
                      neap_tensor **image, neap_error *error)
{
    static const char *const kinds[] = {"grey, with 1 channel", "grey and alpha, with 2 channels",
                                        "RGB, with 3 channels", "RGBA, with 4 channels"};
    const neap_spec *spec = neap_tensor_spec(*image);
    const char *remedy = image_remedy(spec, &port->pattern);
    if (remedy) {
        char given[NEAP_SPEC_TEXT];
        char wanted[PATTERN_TEXT];
        return fail(error, path, "the image is %s (%s), but '%s' takes %s; to accept it, %s",
                    kinds[spec->shape[2] - 1], neap_spec_format(spec, given, sizeof given),
                    port->name, neap_pattern_format(&port->pattern, wanted, sizeof wanted), remedy);
    }
    return port->pattern.rank != 2 || drop_channel_axis(context, image, error);
}

static bool fit_media(neap_context *context, const char *path, const neap_port *port,
                      const neap_media_facts *facts, neap_tensor **tensor, neap_error *error)
{
    if (facts->rate == 0) {
        return strcmp(facts->format, "npy") == 0 || fit_image(context, path, port, tensor, error);
    }
    neap_spec spec;
    return fit_sound(path, facts->channels, port, &spec, error) &&
           (spec.rank == 2 || drop_channel_axis(context, tensor, error));
}

bool read_tensor(neap_context *context, const char *path, const neap_port *port,
                 neap_tensor **tensor, int *rate, neap_error *error)
{
    *rate = 0;
    if (has_extension(path, ".safetensors")) {
        return read_from_bundle(context, path, port->name, tensor, error);
    }
    neap_media_facts facts = {sizeof facts};
    if (neap_media_read(context, path, tensor, &facts, error) != NEAP_OK) {
        return false;
    }
    if (!fit_media(context, path, port, &facts, tensor, error)) {
        neap_tensor_release(*tensor);
        *tensor = NULL;
        return false;
    }
    *rate = facts.rate;
    return true;
}

static bool has_own_file(const session *self, size_t port)
{
    for (size_t i = 0; i < self->inputs.binding_count; i++) {
        if (self->inputs.bindings[i].port == port) {
            return true;
        }
    }
    return false;
}

static bool read_every_input(session *self, const char *path, neap_error *error)
{
    neap_bundle *bundle = NULL;
    if (neap_safetensors_read(self->context, path, &bundle, error) != NEAP_OK) {
        return false;
    }
    bool used = false;
    for (size_t i = 0; i < self->inputs.count; i++) {
        neap_tensor *found = find_in_bundle(bundle, session_port(self, NEAP_INPUTS, i)->name);
        used = used || found;
        if (found && !has_own_file(self, i) && !self->inputs.tensors[i]) {
            self->inputs.tensors[i] = neap_tensor_retain(found);
        }
    }
    neap_bundle_release(bundle);
    return used || fail(error, path, "no tensor in the file is named like an input");
}

static bool read_inputs(session *self, const batch *files, size_t index, bool varying,
                        neap_error *error)
{
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < self->inputs.binding_count; i++) {
        const binding *given = &self->inputs.bindings[i];
        if (batch_varies(files, given) != varying || is_streamed(self, given)) {
            continue;
        }
        char *path = batch_path(files, index, given);
        succeeded =
            given->port == EVERY_PORT
                ? read_every_input(self, path, error)
                : read_tensor(self->context, path, session_port(self, NEAP_INPUTS, given->port),
                              &self->inputs.tensors[given->port], &self->inputs.rates[given->port],
                              error);
        free(path);
    }
    return succeeded;
}

bool read_fixed_inputs(session *self, const batch *files, neap_error *error)
{
    bool succeeded = read_inputs(self, files, 0, false, error);
    for (size_t i = 0; i < self->inputs.count; i++) {
        self->is_fixed[i] = self->inputs.tensors[i];
    }
    return succeeded;
}

bool read_varying_inputs(session *self, const batch *files, size_t index, neap_error *error)
{
    for (size_t i = 0; i < self->inputs.count; i++) {
        if (!self->is_fixed[i]) {
            neap_tensor_release(self->inputs.tensors[i]);
            self->inputs.tensors[i] = NULL;
        }
    }
    return read_inputs(self, files, index, true, error);
}

bool read_first_inputs(session *self, neap_error *error)
{
    batch files;
    bool succeeded = batch_find(&files, self, error) && read_fixed_inputs(self, &files, error) &&
                     read_varying_inputs(self, &files, 0, error);
    batch_free(&files);
    return succeeded;
}

bool require_input(const session *self, size_t input, neap_error *error)
{
    const neap_port *port = session_port(self, NEAP_INPUTS, input);
    char wanted[PATTERN_TEXT];
    return self->inputs.tensors[input] ||
           fail(error, self->args->subject, "input '%s' is missing; give %s with -i %s=PATH",
                port->name, neap_pattern_format(&port->pattern, wanted, sizeof wanted), port->name);
}

bool require_inputs(const session *self, neap_error *error)
{
    bool complete = true;
    for (size_t i = 0; complete && i < self->inputs.count; i++) {
        complete = require_input(self, i, error);
    }
    return complete;
}
