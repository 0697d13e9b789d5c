#include "stream.h"

#include "cutting.h"
#include "drain.h"
#include "feed.h"
#include "outputs.h"
#include "platform.h"
#include "staging.h"

typedef struct stream {
    session *session;
    const batch *files;
    size_t index;
    feed in;
    drain out;
    int64_t fed;    /* frames so far, with any zeros after the end */
    int64_t lag;    /* frames to drop at the start, and to make up at the end */
    int64_t frames; /* of the latest block, or -1 */
} stream;

/* A graph that takes only one length gets its last block filled up with zeros. */
static bool run_block(stream *s, neap_error *error)
{
    session *self = s->session;
    bool is_first = s->frames < 0;
    int64_t frames = self->args->block;
    if (!has_fixed_length(session_port(self, NEAP_INPUTS, leading_input(self)))) {
        frames = least(frames, s->in.read + s->lag - s->fed);
    }
    if (frames != s->frames) {
        session_drop_outputs(self);
        s->frames = frames;
    }
    if (!feed_show(&s->in, frames, error) ||
        neap_pipeline_run(self->pipeline, s->in.blocks, self->outputs.tensors, error) != NEAP_OK ||
        (is_first && !drain_open(&s->out, self, s->files, s->index, error))) {
        return false;
    }
    if (is_first) {
        warn_of_resampling(self, s->in.blocks);
        s->lag = self->args->flags & FLAG_ALIGN ? session_latency(self) : 0;
    }
    excerpt part = {least(frames, s->fed < s->lag ? s->lag - s->fed : 0),
                    least(frames, s->in.read + s->lag - s->fed), frames};
    s->fed += frames;
    return drain_take(&s->out, part, error);
}

static bool run_blocks(stream *s, neap_error *error)
{
    while (!is_interrupted()) {
        if (!feed_read(&s->in, error)) {
            return false;
        }
        if (s->frames >= 0 && s->fed >= s->in.read + s->lag) {
            return drain_finish(&s->out, error);
        }
        if (!run_block(s, error)) {
            return false;
        }
    }
    return fail(error, NULL, "interrupted");
}

/* An interrupt waits for the end of the block, so that no unfinished file is left behind. */
bool stream_files(session *self, const batch *files, size_t index, neap_error *error)
{
    stream s = {self, files, index, .out = {self}, .frames = -1};
    bool succeeded = feed_open(&s.in, self, files, index, error);
    defer_interrupts(writes_to_pipe(self, files, index));
    succeeded = succeeded &&
                (run_blocks(&s, error) || name_real_paths(self, files, index, error)) &&
                write_outputs(self, files, index, error);
    drain_close(&s.out);
    feed_close(&s.in);
    end_deferral();
    return succeeded;
}
