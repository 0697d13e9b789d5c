#include "drain.h"

#include "cutting.h"
#include "folders.h"
#include "outputs.h"
#include "staging.h"

#include <stdlib.h>
#include <string.h>

typedef struct joined {
    bool is_wanted;
    neap_spec spec; /* of all so far */
    void *data;
    size_t capacity;
} joined;

static bool open_writer(const session *self, binding *given, const char *path, neap_error *error)
{
    const neap_spec *spec = neap_tensor_spec(self->outputs.tensors[given->port]);
    neap_media_options options;
    char *staged = staged_path(self, given, path);
    bool opened = neap_media_check(path, spec, error) == NEAP_OK &&
                  choose_sound_options(self, path, &options, error) &&
                  neap_sound_create(self->context, staged ? staged : path,
                                    spec->rank == 2 ? (int)spec->shape[1] : 1, &options,
                                    &given->writer, error) == NEAP_OK;
    free(staged);
    return opened;
}

/* Whether an output has a row for each frame, and is not one figure about the block. */
static bool follows_frames(const session *self, size_t output)
{
    const neap_spec *spec = neap_tensor_spec(self->outputs.tensors[output]);
    const neap_port *leader = session_port(self, NEAP_INPUTS, leading_input(self));
    return spec->rank > 0 &&
           (has_fixed_length(leader) ? spec->shape[0] == self->args->block
                                     : !has_fixed_length(session_port(self, NEAP_OUTPUTS, output)));
}

/* An output that is only printed beside others' files must not make the memory grow. */
static bool is_needed_whole(const session *self, size_t output)
{
    bool needed = self->outputs.binding_count == 0;
    for (size_t i = 0; i < self->outputs.binding_count; i++) {
        const binding *given = &self->outputs.bindings[i];
        needed = needed || (takes_port(given, output) && !given->writer);
    }
    return needed;
}

bool drain_open(drain *out, session *self, const batch *files, size_t index, neap_error *error)
{
    *out = (drain){self, allocate_zeros(self->outputs.count, sizeof *out->joined)};
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < self->outputs.binding_count; i++) {
        binding *given = &self->outputs.bindings[i];
        char *path = batch_path(files, index, given);
        given->frames = 0;
        succeeded = !neap_media_is_sound(path) ||
                    ((!files->lead || create_folders(path, error)) && check_place(path, error) &&
                     open_writer(self, given, path, error));
        free(path);
    }
    for (size_t i = 0; i < self->outputs.count; i++) {
        out->joined[i] = (joined){follows_frames(self, i) && is_needed_whole(self, i),
                                  *neap_tensor_spec(self->outputs.tensors[i])};
        out->joined[i].spec.shape[0] = 0;
    }
    return succeeded;
}

void drain_close(drain *out)
{
    ports *outputs = &out->session->outputs;
    for (size_t i = 0; i < outputs->binding_count; i++) {
        neap_sound_writer_release(outputs->bindings[i].writer);
        outputs->bindings[i].writer = NULL;
    }
    for (size_t i = 0; out->joined && i < outputs->count; i++) {
        neap_free(out->joined[i].data);
    }
    free(out->joined);
}

/* An output with more or fewer frames than its block gives the same share of them. */
static bool view_part(const session *self, size_t output, excerpt part, neap_tensor **view,
                      neap_error *error)
{
    neap_tensor *block = self->outputs.tensors[output];
    neap_spec spec = *neap_tensor_spec(block);
    int64_t first = 0;
    if (part.end - part.first < part.frames) {
        first = part.first * spec.shape[0] / part.frames;
        spec.shape[0] = part.end * spec.shape[0] / part.frames - first;
    }
    char *data = (char *)neap_tensor_edit(block) + (size_t)first * frame_bytes(&spec);
    return neap_tensor_wrap(self->context, &spec, data, NULL, view, error) == NEAP_OK;
}

static bool append(const session *self, size_t output, joined *whole, const neap_tensor *part,
                   neap_error *error)
{
    const neap_spec *spec = neap_tensor_spec(part);
    if (spec->rank != whole->spec.rank ||
        memcmp(spec->shape + 1, whole->spec.shape + 1,
               (size_t)(spec->rank - 1) * sizeof *spec->shape) != 0) {
        return fail(
            error, self->args->subject,
            "the blocks of output '%s' cannot be joined: more than their first axis differs",
            session_port(self, NEAP_OUTPUTS, output)->name);
    }
    size_t used = (size_t)whole->spec.shape[0] * frame_bytes(spec);
    size_t needed = used + neap_tensor_bytes(part);
    if (!whole->data || needed > whole->capacity) {
        void *larger;
        if (neap_allocate(self->context, needed + used, &larger, error) != NEAP_OK) {
            return false;
        }
        if (whole->data) {
            memcpy(larger, whole->data, used);
        }
        neap_free(whole->data);
        whole->data = larger;
        whole->capacity = needed + used;
    }
    neap_tensor_copy_out(part, (char *)whole->data + used);
    whole->spec.shape[0] += spec->shape[0];
    return true;
}

bool drain_take(drain *out, excerpt part, neap_error *error)
{
    const session *self = out->session;
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < self->outputs.binding_count; i++) {
        binding *given = &self->outputs.bindings[i];
        neap_tensor *view = NULL;
        succeeded = !given->writer || (view_part(self, given->port, part, &view, error) &&
                                       neap_sound_write(given->writer, view, error) == NEAP_OK);
        given->frames += view ? neap_tensor_spec(view)->shape[0] : 0;
        neap_tensor_release(view);
    }
    for (size_t i = 0; succeeded && i < self->outputs.count; i++) {
        neap_tensor *view = NULL;
        succeeded = !out->joined[i].is_wanted || (view_part(self, i, part, &view, error) &&
                                                  append(self, i, &out->joined[i], view, error));
        neap_tensor_release(view);
    }
    return succeeded;
}

bool drain_finish(drain *out, neap_error *error)
{
    const session *self = out->session;
    for (size_t i = 0; i < self->outputs.count; i++) {
        joined *whole = &out->joined[i];
        if (!whole->is_wanted) {
            continue;
        }
        neap_tensor **place = &self->outputs.tensors[i];
        neap_tensor_release(*place);
        neap_wrap_options options = {sizeof options, .release = neap_free, .user = whole->data};
        if (neap_tensor_wrap(self->context, &whole->spec, whole->data, &options, place, error)) {
            return false;
        }
        whole->data = NULL;
    }
    return true;
}
