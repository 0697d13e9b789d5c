/* Files as taggers, recorders and browsers leave them. */
#include "support/scratch.h"
#include <neap/media.h>

#include <fenv.h>
#include <string.h>

#define BYTES(text) ((neap_bytes){text, sizeof(text) - 1})
enum { FRAMES = 9000, CAPACITY = 1 << 16, SIZE_AT = 40 };

static neap_error error;
static const neap_media_options at_8000 = {sizeof at_8000, .rate = 8000};
static const char *const paths[] = {"a.wav", "a.flac", "a.ogg"};
static char file[CAPACITY];

static neap_tensor *read_sound(neap_context *context, const char *path)
{
    neap_tensor *sound = NULL;
    assert_ok(neap_media_read(context, path, &sound, NULL, &error));
    return sound;
}

/* Leaves the bytes in `file`. */
static size_t write_noise(neap_context *context, const char *path)
{
    neap_tensor *noise = scratch_noise(context, (neap_spec){NEAP_I16, 1, {FRAMES}}, 1);
    assert_ok(neap_media_write(context, path, noise, &at_8000, &error));
    neap_tensor_release(noise);
    return scratch_load(path, file, sizeof file);
}

static void assert_same_sound(neap_context *context, const char *path, const neap_tensor *clean)
{
    neap_tensor *sound = read_sound(context, path);
    assert_tensor_is(sound, (neap_spec){NEAP_F32, 2, {FRAMES, 1}}, neap_tensor_data(clean));
    neap_tensor_release(sound);
}

static void tags_around_a_sound_change_nothing(void **state)
{
    static const char last[128] = "TAGA title";
    const neap_bytes first[] = {BYTES(""), BYTES("ID3\3\0\0\0\0\0\2ab"),
                                BYTES("ID3\3\0\0\0\0\0\1aID3\4\0\0\0\0\0\1b"),
                                BYTES("ID3\4\0\x10\0\0\0\1a3DI\4\0\x10\0\0\0\1")};
    for (int i = 0; i < 3; i++) {
        const size_t size = write_noise(*state, paths[i]);
        neap_tensor *clean = read_sound(*state, paths[i]);
        for (size_t k = 0; k < sizeof first / sizeof *first; k++) {
            const neap_bytes parts[] = {first[k], {file, size}, {last, sizeof last}};
            assert_ok(neap_file_write(*state, "tagged", parts, 3, &error));
            assert_same_sound(*state, "tagged", clean);
        }
        neap_tensor_release(clean);
    }
}

static void a_recording_without_its_sizes_reads_to_the_end(void **state)
{
    const size_t size = write_noise(*state, "a.wav");
    neap_tensor *clean = read_sound(*state, "a.wav");
    assert_memory_equal(file + SIZE_AT - 4, "data", 4);
    memset(file + SIZE_AT, 0, 4);
    static const char riff_sizes[][4] = {{0}, {8}, {36}};
    for (int i = 0; i < 3; i++) {
        memcpy(file + 4, riff_sizes[i], 4);
        assert_same_sound(*state, scratch_save("open.wav", file, size), clean);
    }
    neap_tensor_release(clean);

    const neap_bytes parts[] = {{file, SIZE_AT + 4}, BYTES("LIST\4\0\0\0INFO")};
    assert_ok(neap_file_write(*state, "empty.wav", parts, 2, &error));
    neap_tensor *empty = read_sound(*state, "empty.wav");
    assert_int_equal(neap_tensor_count(empty), 0);
    neap_tensor_release(empty);
}

static void an_encoding_that_is_not_read_is_named(void **state)
{
    neap_tensor *sound = NULL;
    const size_t size = write_noise(*state, "a.wav");
    file[20] = 0x61;
    assert_fails(neap_media_read(*state, scratch_save("a.wav", file, size), &sound, NULL, &error),
                 NEAP_ERROR_UNSUPPORTED, "encoding 0x61");
    file[20] = 0x55;
    assert_fails(neap_media_read(*state, scratch_save("a.wav", file, size), &sound, NULL, &error),
                 NEAP_ERROR_UNSUPPORTED, "MP3");
}

static void the_callers_rounding_neither_counts_nor_changes(void **state)
{
    write_noise(*state, "a.ogg");
    neap_tensor *usual = read_sound(*state, "a.ogg");
    assert_int_equal(fesetround(FE_UPWARD), 0);
    assert_same_sound(*state, "a.ogg", usual);
    write_noise(*state, "b.ogg");
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
    assert_same_sound(*state, "b.ogg", usual);
    neap_tensor_release(usual);
}

static void every_reader_says_what_a_file_is_instead(void **state)
{
    const struct {
        neap_bytes start;
        const char *words;
    } files[] = {
        {BYTES("RIFF\x1a\0\0\0WEBPVP8L"), "but a WebP image"},
        {BYTES("\0\0\0\x18"
               "ftypheic"),
         "but a HEIC image"},
        {BYTES("MM\0*\0\0\0\10"), "but a TIFF image"},
        {BYTES("ID3\3\0\0\0\0\0\1a\xff\xfb\x90\0"), "but an MP3 file"},
        {BYTES("<!DOCTYPE html>\n<html>"), "but a web page"},
        {BYTES("version https://git-lfs.github.com/spec/v1\n"), "but a Git LFS pointer"},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        const char *path = scratch_save("a.onnx", files[i].start.data, files[i].start.count);
        const char *words = files[i].words;
        neap_tensor *tensor = NULL;
        neap_sound_reader *reader = NULL;
        neap_bundle *bundle = NULL;
        neap_graph *graph = NULL;
        assert_fails(neap_media_read(*state, path, &tensor, NULL, &error), NEAP_ERROR_FORMAT,
                     words);
        assert_fails(neap_sound_open(*state, path, &reader, NULL, &error), NEAP_ERROR_FORMAT,
                     words);
        assert_fails(neap_npy_read(*state, path, &tensor, &error), NEAP_ERROR_FORMAT, words);
        assert_fails(neap_safetensors_read(*state, path, &bundle, &error), NEAP_ERROR_FORMAT,
                     words);
        assert_fails(neap_graph_load(*state, path, &graph, &error), NEAP_ERROR_FORMAT, words);
        assert_string_equal(error.file, path);
    }
    assert_null(neap_file_kind("x-name: {\"a\": 1}", 16));
    assert_null(neap_file_kind("\x89PNG", 3));
    assert_null(neap_file_kind(NULL, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tags_around_a_sound_change_nothing),
        cmocka_unit_test(a_recording_without_its_sizes_reads_to_the_end),
        cmocka_unit_test(an_encoding_that_is_not_read_is_named),
        cmocka_unit_test(the_callers_rounding_neither_counts_nor_changes),
        cmocka_unit_test(every_reader_says_what_a_file_is_instead),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
