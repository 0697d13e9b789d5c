/* Scenarios that write each kind of file over an older one, and read it back. */
#include "scenarios.h"

#include "support/layers.h"
#include <glob.h>
#include <stdio.h>
#include <string.h>

static void write_and_read(neap_context *context, const char *path, neap_spec spec)
{
    neap_error error;
    neap_tensor *tensor = sample(context, spec);
    const neap_media_options options = {sizeof options, .rate = 8000};
    save_text(path, "old");
    TRY_WRITING(neap_media_write(context, path, tensor, &options, &error));
    neap_tensor_release(tensor);
    TRY(neap_media_read(context, path, &tensor, NULL, &error));
    note_tensor(&tensor);
}

/* No temporary file may be left. */
static void finish(neap_context *context)
{
    glob_t found;
    assert_int_equal(glob(".[!.]*", 0, NULL, &found), GLOB_NOMATCH);
    assert_int_equal(glob("out.*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        assert_int_equal(remove(found.gl_pathv[i]), 0);
    }
    globfree(&found);
    neap_context_release(context);
}

void images(void)
{
    neap_context *context = open_context((neap_context_options){0});
    write_and_read(context, "out.png", SPEC(NEAP_U16, 9, 7, 4));
    write_and_read(context, "out.jpg", SPEC(NEAP_U8, 20, 24, 3));
    finish(context);
}

static neap_status copy_in_blocks(neap_context *context, neap_tensor *block, neap_error *error)
{
    neap_sound_reader *reader = NULL;
    neap_sound_writer *writer = NULL;
    const neap_media_options options = {sizeof options, .rate = 8000};
    const int64_t capacity = neap_tensor_count(block);
    neap_status status = neap_sound_open(context, "out.flac", &reader, NULL, error);
    status = status ? status : neap_sound_create(context, "out.wav", 1, &options, &writer, error);
    for (int64_t frames = capacity; status == NEAP_OK && frames == capacity;) {
        status = neap_sound_read(reader, neap_tensor_edit(block), capacity, &frames, error);
        status = status ? status : neap_sound_write(writer, block, error);
    }
    status = status ? status : neap_sound_finish(writer, error);
    neap_sound_writer_release(writer);
    neap_sound_reader_release(reader);
    return status;
}

void sounds(void)
{
    neap_error error;
    neap_context *context = open_context((neap_context_options){0});
    write_and_read(context, "out.wav", SPEC(NEAP_F32, 50, 2));
    write_and_read(context, "out.ogg", SPEC(NEAP_F32, 300));
    write_and_read(context, "out.flac", SPEC(NEAP_F32, 9000));
    neap_tensor *tensor = sample(context, SPEC(NEAP_F32, 4096));
    TRY_WRITING(copy_in_blocks(context, tensor, &error));
    neap_tensor_release(tensor);
    TRY(neap_media_read(context, "out.wav", &tensor, NULL, &error));
    note_tensor(&tensor);
    finish(context);
}

void tensor_files(void)
{
    neap_error error;
    neap_context *context = open_context((neap_context_options){0});
    write_and_read(context, "out.npy", SPEC(NEAP_I16, 5, 3));
    neap_named_tensor named[] = {{"a", sample(context, SPEC(NEAP_F32, 9000))},
                                 {"b", sample(context, SPEC(NEAP_U8, 3))}};
    TRY_WRITING(neap_safetensors_write(context, "out.safetensors", named, 2, &error));
    neap_bundle *bundle = NULL;
    TRY(neap_safetensors_read(context, "out.safetensors", &bundle, &error));
    for (size_t i = 0; i < 2; i++) {
        note_tensor(&(neap_tensor *){neap_tensor_retain(neap_bundle_at(bundle, i)->tensor)});
        neap_tensor_release(named[i].tensor);
    }
    neap_bundle_release(bundle);
    finish(context);
}

#define WEIGHTED(value)                                                                 \
    "inputs: {x: {type: f32, shape: [N]}}\nparams: {a: 2}\nstate: {n: {next: n + 1}}\n" \
    "constants: {w: {value: " value ", shape: [20]}}\nsilence: slow_path\n"             \
    "outputs: {y: 'clip(x[::-1] * w + n, null, a)'}\n"

/* The second save replaces the first one's file of tensors too. */
void saved_graphs(void)
{
    neap_error error;
    neap_context *context = open_context((neap_context_options){0});
    neap_graph *graphs[] = {parse_graph(context, WEIGHTED("1")),
                            parse_graph(context, WEIGHTED("3"))};
    for (int i = 0; i < 2; i++) {
        TRY_WRITING(neap_graph_save(graphs[i], "out.yaml", &error));
        neap_graph_release(graphs[i]);
    }
    TRY(neap_graph_load(context, "out.yaml", &graphs[0], &error));
    compile_and_note(graphs[0], SPEC(NEAP_F32, 20));
    finish(context);
}

void tuning_files(void)
{
    neap_error error;
    const neap_context_options options = {.tuning_file = save_text("out.tuning", "old")};
    neap_context *context = open_context(options);
    const neap_tuning tuning = {sizeof tuning, .depth_bytes = 12345};
    TRY_WRITING(neap_tuning_save(context, &tuning, &error));
    char text[4096];
    text[scratch_load("out.tuning", text, sizeof text)] = '\0';
    assert_non_null(strstr(text, "12345"));
    neap_context_release(open_context(options));
    finish(context);
}
