/* Runs an effect chain inside an audio callback. A loop stands in for the sound card, and asks for
 * blocks of changing size. Without an INPUT it plucks a few notes.
 *
 *     audio_callback examples/effects.yaml OUTPUT.wav [INPUT.wav] */
#include <neap/media.h>
#include <stdio.h>

enum { MOST_FRAMES = 512, MOST_CHANNELS = 8 };

typedef struct effect {
    neap_pipeline *pipeline;
    neap_tensor *block; /* is aimed at the card's buffer, and is both input and output */
    int channels;
    neap_status status;
    neap_error error;
} effect;

/* The audio thread's part. It allocates nothing, takes no lock and makes no system call. */
static void callback(void *user, float *samples, int frames)
{
    effect *e = user;
    const neap_spec spec = {NEAP_F32, 2, {frames, e->channels}};
    e->status = neap_tensor_rewrap(e->block, &spec, samples, NULL, &e->error);
    if (e->status == NEAP_OK) {
        e->status = neap_pipeline_run(e->pipeline, &e->block, &e->block, &e->error);
    }
}

/* Any thread may do this at any time. */
static bool turn_knob(effect *e, const char *name, double value, neap_error *error)
{
    const neap_arg knob = neap_arg_named(name, neap_arg_float(value));
    return neap_pipeline_set(e->pipeline, &knob, 1, error) == NEAP_OK;
}

/* All that is slow happens here: one plan serves every size of block. */
static bool open_effect(effect *e, neap_context *context, const char *path, int rate)
{
    const neap_compile_options options = {sizeof options, .threads = 1, .replan = NEAP_OFF};
    const neap_spec none = {NEAP_F32, 2, {0, e->channels}};
    const neap_spec most = {NEAP_F32, 2, {MOST_FRAMES, e->channels}};
    neap_graph *graph = NULL;
    bool failed = neap_graph_load(context, path, &graph, &e->error) ||
                  neap_pipeline_create(graph, &options, &e->pipeline, &e->error) ||
                  !turn_knob(e, "rate", rate, &e->error) ||
                  neap_pipeline_prepare_range(e->pipeline, &none, &most, NULL, &e->error) ||
                  neap_tensor_wrap(context, &none, NULL, NULL, &e->block, &e->error);
    neap_graph_release(graph);
    return !failed;
}

/* Four fading sawtooth notes in two seconds, on the left and the right in turn. */
static int64_t pluck(float *stereo, int64_t start, int64_t wanted, int rate)
{
    static const int pitches[] = {220, 277, 330, 440};
    int64_t count = 0;
    for (int64_t at = start; count < wanted && at < 2 * rate; count++, at++) {
        const int64_t note = 2 * at / rate;
        const float fade = 1 - (float)(2 * at % rate) / (float)rate;
        const float saw = (float)(at * pitches[note] % rate) / (float)rate - 0.5F;
        stereo[2 * count + note % 2] = saw * fade * fade * fade;
        stereo[2 * count + 1 - note % 2] = 0;
    }
    return count;
}

static bool play(effect *e, neap_sound_reader *input, neap_sound_writer *output, int rate)
{
    static float buffer[MOST_FRAMES * MOST_CHANNELS];
    for (int64_t played = 0, turn = 0;; turn++) {
        int64_t frames = 1 + turn * 137 % MOST_FRAMES;
        if (!input) {
            frames = pluck(buffer, played, frames, rate);
        } else if (neap_sound_read(input, buffer, frames, &frames, &e->error)) {
            return false;
        }
        if (frames == 0) {
            return neap_sound_finish(output, &e->error) == NEAP_OK;
        }
        const double sweep = (double)(played % rate) / rate;
        if (!turn_knob(e, "cutoff", 300 + 3000 * sweep, &e->error)) {
            return false;
        }
        callback(e, buffer, (int)frames);
        if (e->status || neap_sound_write(output, e->block, &e->error)) {
            return false;
        }
        played += frames;
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        (void)fprintf(stderr, "usage: audio_callback CHAIN.yaml OUTPUT [INPUT]\n");
        return 2;
    }
    static effect e;
    neap_context *context = NULL;
    neap_sound_reader *input = NULL;
    neap_sound_writer *output = NULL;
    neap_media_facts facts = {sizeof facts, .rate = 48000, .channels = 2};
    bool failed = neap_context_create(NULL, &context, &e.error) ||
                  (argc == 4 && neap_sound_open(context, argv[3], &input, &facts, &e.error));
    if (facts.channels > MOST_CHANNELS) {
        failed = neap_error_set(&e.error, NEAP_ERROR_SHAPE, &(neap_site){argv[3]},
                                "this example takes at most %d channels", MOST_CHANNELS);
    }
    e.channels = facts.channels;
    const neap_media_options options = {sizeof options, .rate = facts.rate};
    failed = failed || !open_effect(&e, context, argv[1], facts.rate) ||
             neap_sound_create(context, argv[2], e.channels, &options, &output, &e.error) ||
             !play(&e, input, output, facts.rate);

    neap_stats stats = {sizeof stats};
    if (failed || neap_pipeline_stats(e.pipeline, &stats, &e.error)) {
        (void)fprintf(stderr, "%s\n", e.error.message);
    } else {
        printf("%llu blocks into %s, with %llu allocations in the last\n",
               (unsigned long long)stats.runs, argv[2], (unsigned long long)stats.allocations);
    }
    neap_sound_writer_release(output);
    neap_sound_reader_release(input);
    neap_tensor_release(e.block);
    neap_pipeline_release(e.pipeline);
    neap_context_release(context);
    return failed;
}
