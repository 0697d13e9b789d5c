#include "support/scratch.h"
#include <neap/media.h>

#include <dirent.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static neap_error error;
static const neap_media_options at_8000 = {sizeof at_8000, .rate = 8000};
static const char *const paths[] = {"a.WAV", "b.flac", "c.ogg"};
static const char *const formats[] = {"wav", "flac", "ogg"};

static neap_tensor *tones(neap_context *context, int64_t frames, int channels)
{
    neap_tensor *sound = NULL;
    neap_spec spec = {NEAP_F32, 2, {frames, channels}};
    assert_ok(neap_tensor_create(context, &spec, &sound, &error));
    float *samples = neap_tensor_edit(sound);
    for (int64_t i = 0; i < frames * channels; i++) {
        int64_t frame = i / channels;
        samples[i] = (float)(0.5 * sin((double)frame * (0.2 + 0.1 * (double)(i % channels))));
    }
    return sound;
}

static void write_tones(neap_context *context, const char *path, int64_t frames, int channels)
{
    neap_tensor *sound = tones(context, frames, channels);
    assert_ok(neap_media_write(context, path, sound, &at_8000, &error));
    neap_tensor_release(sound);
}

/* The samples are those that the files' bytes spell. */
static void reads_published_files(void **state)
{
    static const struct {
        const char *name;
        int rate, channels;
        int64_t frames, position;
        float sample;
    } files[] = {
        {"media/forms/44100Hz-2ch-32bit-float-be.wav", 44100, 2, 441, 3, 0x1.9a928p-5F},
        {"media/forms/44100Hz-le-1ch-4bytes-rf64.wav", 44100, 1, 4410, 1, 0x0c999e3bp-31F},
        {"media/forms/48000Hz-2ch-64bit-float-le-wavex.wav", 48000, 2, 480, 0, 0},
        {"media/forms/8000Hz-le-2ch-1byteu.wav", 8000, 2, 800, 5, (0xda - 128) / 128.0F},
        {"media/forms/8000Hz-le-3ch-5S-24bit.wav", 8000, 3, 5, 1, -0x7fffffp-23F},
        {"media/speech-noisy.wav", 16000, 1, 156302, 0, 0x176p-15F},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        neap_tensor *sound = NULL;
        neap_media_facts facts = {sizeof facts};
        assert_ok(neap_media_read(*state, test_data(files[i].name), &sound, &facts, &error));
        assert_int_equal(facts.rate, files[i].rate);
        assert_int_equal(neap_tensor_spec(sound)->shape[0], files[i].frames);
        assert_int_equal(neap_tensor_spec(sound)->shape[1], files[i].channels);
        assert_true(neap_tensor_get_float(sound, files[i].position) == files[i].sample);
        neap_tensor_release(sound);
    }
    neap_tensor *sound = NULL;
    const char *path = test_data("media/forms/44100Hz-le-1ch-4bytes-early-eof.wav");
    assert_fails(neap_media_read(*state, path, &sound, NULL, &error), NEAP_ERROR_FORMAT,
                 "236 of the 4410 frames");
    path = test_data("media/forms/44100Hz-le-1ch-4bytes-incomplete-chunk.wav");
    assert_fails(neap_media_read(*state, path, &sound, NULL, &error), NEAP_ERROR_FORMAT, "cut off");
}

static void reads_every_header_of_24_bits(void **state)
{
#define FORMAT(size, tag) \
    "RIFF\0\0\0\0WAVEfmt " size "\0\0\0" tag "\1\0\x40\x1f\0\0\xc0\x5d\0\0\3\0\x18\0"
#define SAMPLES "\0\0\x80\1\0\x40"
    static const char plain[] = FORMAT("\x10", "\1\0") "data\6\0\0\0" SAMPLES;
    static const char piped[] = FORMAT("\x10", "\1\0") "data\xff\xff\xff\xff" SAMPLES;
    static const char extensible[] = FORMAT(
        "\x28", "\xfe\xff") "\x16\0\x18\0\4\0\0\0\1\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71"
                            "odd \1\0\0\0?\0data\6\0\0\0" SAMPLES;
    const neap_bytes files[] = {
        {plain, sizeof plain}, {piped, sizeof piped}, {extensible, sizeof extensible}};
    for (int i = 0; i < 3; i++) {
        neap_tensor *sound = NULL;
        scratch_save("24.wav", files[i].data, files[i].count - 1);
        assert_ok(neap_media_read(*state, "24.wav", &sound, NULL, &error));
        assert_tensor_is(sound, (neap_spec){NEAP_F32, 2, {2, 1}}, (float[]){-1, 0x400001p-23F});
        neap_tensor_release(sound);
    }
}

static void reads_back_what_it_wrote(void **state)
{
    static const double tolerances[] = {0, 0x1p-24, 0.05};
    static const int64_t lengths[] = {0, 1, 70001};
    for (int i = 0; i < 9; i++) {
        neap_tensor *sound = tones(*state, lengths[i / 3], 2), *back = NULL;
        neap_media_facts facts = {sizeof facts};
        assert_ok(neap_media_write(*state, paths[i % 3], sound, &at_8000, &error));
        assert_ok(neap_media_read(*state, paths[i % 3], &back, &facts, &error));
        assert_string_equal(facts.format, formats[i % 3]);
        assert_true(facts.rate == 8000 && facts.channels == 2 && facts.frames == lengths[i / 3]);
        for (int64_t at = 0; at < neap_tensor_count(sound); at++) {
            double wrong = neap_tensor_get_float(back, at) - neap_tensor_get_float(sound, at);
            assert_true(fabs(wrong) <= tolerances[i % 3]);
        }
        neap_tensor_release(sound);
        neap_tensor_release(back);
    }
}

static void clips_and_silences_nan(void **state)
{
    static const struct {
        const char *path, *encoding;
        float top;
    } cases[] = {{"a.wav", "f32", 1},
                 {"a.wav", "i16", 1 - 0x1p-15F},
                 {"a.wav", "i24", 1 - 0x1p-23F},
                 {"a.wav", "i32", 1},
                 {"a.flac", "i16", 1 - 0x1p-15F}};
    double samples[] = {1.01, -1.01, NAN, INFINITY, 0x7fffp-15, -0x1p-15};
    neap_tensor *sound = NULL, *back = NULL;
    assert_ok(
        neap_tensor_wrap(*state, &(neap_spec){NEAP_F64, 1, {6}}, samples, NULL, &sound, &error));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_media_options options = {sizeof options, .encoding = cases[i].encoding, .rate = 8000};
        assert_ok(neap_media_write(*state, cases[i].path, sound, &options, &error));
        assert_ok(neap_media_read(*state, cases[i].path, &back, NULL, &error));
        assert_tensor_is(back, (neap_spec){NEAP_F32, 2, {6, 1}},
                         (float[]){cases[i].top, -1, 0, cases[i].top, 0x7fffp-15F, -0x1p-15F});
        neap_tensor_release(back);
    }
    neap_tensor_release(sound);
}

static void writes_millions_of_frames_as_ogg(void **state)
{
    neap_tensor *silence = NULL;
    neap_sound_reader *reader = NULL;
    neap_media_facts facts = {sizeof facts};
    assert_ok(neap_tensor_create(*state, &(neap_spec){NEAP_F32, 1, {2200000}}, &silence, &error));
    assert_ok(neap_media_write(*state, "long.ogg", silence, &at_8000, &error));
    assert_ok(neap_sound_open(*state, "long.ogg", &reader, &facts, &error));
    assert_int_equal(facts.frames, 2200000);
    neap_sound_reader_release(reader);
    neap_tensor_release(silence);
}

static void streams_in_constant_memory(void **state)
{
    enum { BLOCK = 777, FRAMES = 100000 };
    for (int i = 0; i < 2; i++) {
        write_tones(*state, paths[i], FRAMES, 2);
        const size_t before = neap_context_memory_used(*state);
        const char *copy = i == 0 ? "copy.wav" : "copy.flac";
        neap_sound_reader *reader = NULL;
        neap_sound_writer *writer = NULL;
        assert_ok(neap_sound_open(*state, paths[i], &reader, NULL, &error));
        assert_ok(neap_sound_create(*state, copy, 2, &at_8000, &writer, &error));
        for (int64_t frames = BLOCK; frames == BLOCK;) {
            float samples[2 * BLOCK];
            neap_tensor *block = NULL;
            assert_ok(neap_sound_read(reader, samples, BLOCK, &frames, &error));
            neap_spec spec = {NEAP_F32, 2, {frames, 2}};
            assert_ok(neap_tensor_wrap(*state, &spec, samples, NULL, &block, &error));
            assert_ok(neap_sound_write(writer, block, &error));
            neap_tensor_release(block);
            assert_true(neap_context_memory_used(*state) - before < 64 * 1024);
        }
        assert_int_not_equal(access(copy, F_OK), 0);
        assert_ok(neap_sound_finish(writer, &error));
        assert_fails(neap_sound_finish(writer, &error), NEAP_ERROR_ARGUMENT, "finished");
        neap_sound_reader_release(reader);
        neap_sound_writer_release(writer);

        static char files[2][9 * FRAMES];
        size_t bytes = scratch_load(paths[i], files[0], sizeof files[0]);
        assert_int_equal(scratch_load(copy, files[1], sizeof files[1]), bytes);
        assert_memory_equal(files[0], files[1], bytes);
    }
}

static void ogg_does_not_depend_on_the_blocks(void **state)
{
    enum { FRAMES = 20000, BLOCK = 100 };
    neap_tensor *sound = tones(*state, FRAMES, 1), *block = NULL, *whole = NULL, *cut = NULL;
    neap_sound_writer *writer = NULL;
    assert_ok(neap_sound_create(*state, "cut.ogg", 1, &at_8000, &writer, &error));
    for (int at = 0; at < FRAMES; at += BLOCK) {
        assert_ok(neap_tensor_wrap(*state, &(neap_spec){NEAP_F32, 1, {BLOCK}},
                                   (float *)neap_tensor_edit(sound) + at, NULL, &block, &error));
        assert_ok(neap_sound_write(writer, block, &error));
        neap_tensor_release(block);
    }
    assert_ok(neap_sound_finish(writer, &error));
    write_tones(*state, "whole.ogg", FRAMES, 1);
    assert_ok(neap_media_read(*state, "whole.ogg", &whole, NULL, &error));
    assert_ok(neap_media_read(*state, "cut.ogg", &cut, NULL, &error));
    assert_tensor_is(cut, *neap_tensor_spec(whole), neap_tensor_data(whole));
    neap_sound_writer_release(writer);
    neap_tensor_release(sound);
    neap_tensor_release(whole);
    neap_tensor_release(cut);
}

static void refuses_cut_files(void **state)
{
    static char bytes[200000];
    for (int i = 0; i < 3; i++) {
        write_tones(*state, paths[i], 40000, 1);
        size_t size = scratch_load(paths[i], bytes, sizeof bytes);
        for (size_t cut = 1; cut < size; cut++) {
            bool between_pages = memcmp(bytes + cut, "OggS", 4) == 0;
            if (cut < 90 || cut % (size / 16) == 0 || cut == size - 1 || between_pages) {
                neap_tensor *sound = NULL;
                assert_fails(
                    neap_media_read(*state, scratch_save("cut", bytes, cut), &sound, NULL, &error),
                    NEAP_ERROR_FORMAT,
                    cut < size / 2 ? "cut:"
                    : i < 2        ? "of the 40000 frames"
                                   : "cut off");
            }
        }
    }
}

static void refuses_ogg_that_would_lose_sound(void **state)
{
    static char bytes[100000];
    neap_tensor *sound = NULL;
    write_tones(*state, "a.ogg", 40000, 1);
    const size_t size = scratch_load("a.ogg", bytes, sizeof bytes / 2);
    memcpy(bytes + size, bytes, size);
    assert_fails(
        neap_media_read(*state, scratch_save("a.ogg", bytes, 2 * size), &sound, NULL, &error),
        NEAP_ERROR_UNSUPPORTED, "several streams");
    for (size_t at = 5; at < size; at += size / 20) {
        bytes[at] ^= 1;
        assert_fails(
            neap_media_read(*state, scratch_save("a.ogg", bytes, size), &sound, NULL, &error),
            NEAP_ERROR_FORMAT, "damaged after");
        bytes[at] ^= 1;
    }
}

static int count_files(void)
{
    int count = 0;
    DIR *folder = opendir(".");
    for (; readdir(folder); count++) {
    }
    closedir(folder);
    return count;
}

static void leaves_the_old_file_after_a_failure(void **state)
{
    scratch_save("old.flac", "old", 3);
    scratch_save("old.ogg", "old", 3);
    const int files = count_files();
    neap_tensor *stereo = tones(*state, 9000, 2), *wide = tones(*state, 2, 9);
    neap_tensor *bytes = scratch_noise(*state, (neap_spec){NEAP_U8, 1, {4}}, 1);
    assert_fails(neap_media_write(*state, "old.flac", stereo, NULL, &error), NEAP_ERROR_ARGUMENT,
                 "rate");
    assert_fails(neap_media_write(*state, "old.flac", wide, &at_8000, &error), NEAP_ERROR_SHAPE,
                 "1 to 8 channels");
    assert_fails(neap_media_write(*state, "old.flac", bytes, &at_8000, &error), NEAP_ERROR_TYPE,
                 "u8");
    neap_media_options options = {sizeof options, .encoding = "f32", .rate = 8000};
    assert_fails(neap_media_write(*state, "old.flac", stereo, &options, &error),
                 NEAP_ERROR_ARGUMENT, "has i24, i16");
    options = (neap_media_options){sizeof options, .rate = 2000000};
    assert_fails(neap_media_write(*state, "old.flac", stereo, &options, &error),
                 NEAP_ERROR_UNSUPPORTED, "rate");
    assert_fails(neap_media_write(*state, "old.ogg", stereo, &options, &error), NEAP_ERROR_ARGUMENT,
                 "rate");
    options.rate = 65537;
    assert_fails(neap_media_write(*state, "old.flac", stereo, &options, &error),
                 NEAP_ERROR_UNSUPPORTED, "rate only in steps of 10");
    options.rate = 1 << 29;
    assert_fails(neap_media_write(*state, "new.wav", stereo, &options, &error), NEAP_ERROR_ARGUMENT,
                 "at this rate");

    neap_sound_writer *writer = NULL;
    assert_ok(neap_sound_create(*state, "old.flac", 2, &at_8000, &writer, &error));
    assert_ok(neap_sound_write(writer, stereo, &error));
    assert_fails(neap_sound_write(writer, bytes, &error), NEAP_ERROR_TYPE, "u8");
    assert_fails(neap_sound_finish(writer, &error), NEAP_ERROR_TYPE, "failed before");
    neap_sound_writer_release(writer);

    char kept[8];
    assert_int_equal(scratch_load("old.flac", kept, sizeof kept), 3);
    assert_int_equal(count_files(), files);
    neap_tensor_release(stereo);
    neap_tensor_release(wide);
    neap_tensor_release(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_published_files),
        cmocka_unit_test(reads_every_header_of_24_bits),
        cmocka_unit_test(reads_back_what_it_wrote),
        cmocka_unit_test(clips_and_silences_nan),
        cmocka_unit_test(writes_millions_of_frames_as_ogg),
        cmocka_unit_test(streams_in_constant_memory),
        cmocka_unit_test(ogg_does_not_depend_on_the_blocks),
        cmocka_unit_test(refuses_cut_files),
        cmocka_unit_test(refuses_ogg_that_would_lose_sound),
        cmocka_unit_test(leaves_the_old_file_after_a_failure),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
