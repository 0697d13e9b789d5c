#include "feed.h"

#include "cutting.h"
#include "inputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct source {
    neap_sound_reader *reader; /* NULL where the input is in memory */
    neap_spec spec;
    size_t frame_bytes;
    void *buffer; /* NULL unless the input is cut */
} source;

static bool open_sound(feed *in, size_t input, const char *path, neap_error *error)
{
    session *self = in->session;
    source *from = &in->sources[input];
    neap_media_facts facts = {sizeof facts};
    if (neap_sound_open(self->context, path, &from->reader, &facts, error) != NEAP_OK) {
        return false;
    }
    self->inputs.rates[input] = facts.rate;
    return fit_sound(path, facts.channels, session_port(self, NEAP_INPUTS, input), &from->spec,
                     error);
}

static bool open_source(feed *in, size_t input, neap_error *error)
{
    const session *self = in->session;
    source *from = &in->sources[input];
    if (!from->reader) {
        if (!require_input(self, input, error)) {
            return false;
        }
        if (!is_cut(self, input)) {
            in->blocks[input] = neap_tensor_retain(self->inputs.tensors[input]);
            return true;
        }
        from->spec = *neap_tensor_spec(self->inputs.tensors[input]);
    }
    from->frame_bytes = frame_bytes(&from->spec);
    if (from->spec.rank == 0 || from->frame_bytes > SIZE_MAX / 2 / (size_t)self->args->block) {
        return fail(error, self->args->subject, "input '%s' cannot be cut into blocks of %d",
                    session_port(self, NEAP_INPUTS, input)->name, self->args->block);
    }
    return neap_allocate(self->context, from->frame_bytes * (size_t)self->args->block,
                         &from->buffer, error) == NEAP_OK;
}

bool feed_open(feed *in, session *self, const batch *files, size_t index, neap_error *error)
{
    *in = (feed){self, allocate_zeros(self->inputs.count, sizeof *in->sources),
                 allocate_zeros(self->inputs.count, sizeof *in->blocks)};
    bool succeeded = self->inputs.count > 0 ||
                     fail(error, self->args->subject, "the graph has no input for --block to cut");
    for (size_t i = 0; succeeded && i < self->inputs.binding_count; i++) {
        const binding *given = &self->inputs.bindings[i];
        char *path = batch_path(files, index, given);
        succeeded = !is_streamed(self, given) || open_sound(in, given->port, path, error);
        free(path);
    }
    for (size_t input = 0; succeeded && input < self->inputs.count; input++) {
        succeeded = open_source(in, input, error);
    }
    return succeeded;
}

void feed_close(feed *in)
{
    for (size_t input = 0; input < in->session->inputs.count; input++) {
        neap_tensor_release(in->blocks[input]);
        neap_sound_reader_release(in->sources[input].reader);
        neap_free(in->sources[input].buffer);
    }
    free(in->blocks);
    free(in->sources);
}

static bool read_source(feed *in, size_t input, int64_t *frames, neap_error *error)
{
    const source *from = &in->sources[input];
    int64_t wanted = in->session->args->block;
    if (from->reader) {
        return neap_sound_read(from->reader, from->buffer, wanted, frames, error) == NEAP_OK;
    }
    const char *whole = neap_tensor_data(in->session->inputs.tensors[input]);
    *frames = least(wanted, from->spec.shape[0] - in->read);
    memcpy(from->buffer, whole + (size_t)in->read * from->frame_bytes,
           (size_t)*frames * from->frame_bytes);
    return true;
}

bool feed_read(feed *in, neap_error *error)
{
    const char *first = NULL;
    int64_t agreed = 0;
    for (size_t input = 0; input < in->session->inputs.count; input++) {
        const char *name = session_port(in->session, NEAP_INPUTS, input)->name;
        source *from = &in->sources[input];
        int64_t frames = agreed;
        if (from->buffer && !read_source(in, input, &frames, error)) {
            return false;
        }
        if (first && frames != agreed) {
            return fail(error, NULL, "input '%s' ends after %" PRId64 " frames, but '%s' goes on",
                        frames < agreed ? name : first, in->read + least(frames, agreed),
                        frames < agreed ? first : name);
        }
        first = first || !from->buffer ? first : name;
        agreed = frames;
    }
    in->read += agreed;
    in->filled = agreed;
    return true;
}

bool feed_show(feed *in, int64_t frames, neap_error *error)
{
    for (size_t input = 0; input < in->session->inputs.count; input++) {
        const source *from = &in->sources[input];
        neap_tensor **block = &in->blocks[input];
        if (!from->buffer) {
            continue;
        }
        memset((char *)from->buffer + (size_t)in->filled * from->frame_bytes, 0,
               (size_t)(frames - in->filled) * from->frame_bytes);
        if (*block && neap_tensor_spec(*block)->shape[0] == frames) {
            continue;
        }
        neap_tensor_release(*block);
        neap_spec spec = from->spec;
        spec.shape[0] = frames;
        if (neap_tensor_wrap(in->session->context, &spec, from->buffer, NULL, block, error)) {
            return false;
        }
    }
    return true;
}
