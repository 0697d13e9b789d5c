/* What holds for every format. */
#include "support/scratch.h"
#include <neap/media.h>

#include <zlib.h>

/* The checksums are of the pixels that Pillow gives, or OpenCV for 16 bits. */
static void reads_published_files(void **state)
{
    static const struct {
        const char *name;
        neap_spec spec;
        uint32_t checksum;
    } files[] = {
        {"media/forms/basn0g01.png", {NEAP_U8, 3, {32, 32, 1}}, 0x7238c005},
        {"media/forms/basn0g04.png", {NEAP_U8, 3, {32, 32, 1}}, 0x03735de8},
        {"media/forms/basn0g16.png", {NEAP_U16, 3, {32, 32, 1}}, 0x2ab15133},
        {"media/forms/basn2c16.png", {NEAP_U16, 3, {32, 32, 3}}, 0x8ec6de79},
        {"media/forms/basn3p04.png", {NEAP_U8, 3, {32, 32, 3}}, 0x3a9e038e},
        {"media/forms/basn4a08.png", {NEAP_U8, 3, {32, 32, 2}}, 0xb076606c},
        {"media/forms/basn6a16.png", {NEAP_U16, 3, {32, 32, 4}}, 0x087be531},
        {"media/forms/ftbbn3p08.png", {NEAP_U8, 3, {32, 32, 4}}, 0x9d56cd67},
        {"media/forms/ibasn2c08.png", {NEAP_U8, 3, {32, 32, 3}}, 0x7855b9bf},
        {"media/coffee.png", {NEAP_U8, 3, {400, 600, 3}}, 0xacf41373},
        {"media/forms/orientation-1.jpg", {NEAP_U8, 3, {1200, 1800, 3}}, 0x7dca04fa},
        {"media/forms/orientation-5.jpg", {NEAP_U8, 3, {1200, 1800, 3}}, 0xe7dcbe60},
        {"media/forms/orientation-6.jpg", {NEAP_U8, 3, {1200, 1800, 3}}, 0xd64a79e0},
        {"media/rocket.jpg", {NEAP_U8, 3, {427, 640, 3}}, 0x49cf24ab},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        neap_error error;
        neap_tensor *image = NULL;
        assert_ok(neap_media_read(*state, test_data(files[i].name), &image, NULL, &error));
        assert_int_equal(neap_tensor_spec(image)->type, files[i].spec.type);
        assert_memory_equal(neap_tensor_spec(image)->shape, files[i].spec.shape,
                            3 * sizeof(int64_t));
        assert_int_equal(crc32(0, neap_tensor_data(image), (uInt)neap_tensor_bytes(image)),
                         files[i].checksum);
        neap_tensor_release(image);
    }
}

static const char *const paths[] = {"\xc3\xa9t\xc3\xa9 1.PNG", "b.JpEg", "c.Npy"};
static const char *const formats[] = {"png", "jpeg", "npy"};

static void write_noise(neap_context *context, const char *path, int64_t height, int64_t width)
{
    neap_error error;
    neap_tensor *image = scratch_noise(context, (neap_spec){NEAP_U8, 3, {height, width, 3}}, 1);
    assert_ok(neap_media_write(context, path, image, NULL, &error));
    neap_tensor_release(image);
}

static void writes_by_extension_and_reads_by_contents(void **state)
{
    neap_error error;
    neap_tensor *image = NULL;
    for (int i = 0; i < 3; i++) {
        char bytes[2048];
        write_noise(*state, paths[i], 5, 7);
        scratch_save("misnamed.jpg", bytes, scratch_load(paths[i], bytes, sizeof bytes));
        neap_media_facts facts = {sizeof facts};
        assert_ok(neap_media_read(*state, "misnamed.jpg", &image, &facts, &error));
        assert_string_equal(facts.format, formats[i]);
        assert_int_equal(neap_tensor_count(image), 5 * 7 * 3);
        neap_tensor_release(image);
    }
    assert_fails(neap_media_read(*state, scratch_save("a.png", "GIF89a", 6), &image, NULL, &error),
                 NEAP_ERROR_FORMAT, "a.png: this is not a PNG, JPEG or .npy file");
    assert_fails(neap_media_read(*state, scratch_save("a.png", "", 0), &image, NULL, &error),
                 NEAP_ERROR_FORMAT, "empty");
    assert_fails(neap_media_read(*state, "absent.png", &image, NULL, &error), NEAP_ERROR_FILE,
                 "absent.png");
}

static void refuses_every_cut(void **state)
{
    for (int i = 0; i < 2; i++) {
        char bytes[2048];
        write_noise(*state, paths[i], 9, 9);
        for (size_t count = scratch_load(paths[i], bytes, sizeof bytes) - 1; count >= 8; count--) {
            neap_error error;
            neap_tensor *image = NULL;
            assert_fails(
                neap_media_read(*state, scratch_save("cut", bytes, count), &image, NULL, &error),
                NEAP_ERROR_FORMAT, "file is cut off");
            assert_null(image);
        }
    }
}

static void obeys_the_limits(void **state)
{
    neap_error error;
    neap_limits limits = {sizeof limits, .image_pixels = 1000 * 700};
    neap_context_options options = {sizeof options, .memory_limit = 4 << 20, .limits = &limits};
    neap_context *limited = NULL;
    assert_ok(neap_context_create(&options, &limited, &error));
    for (int i = 0; i < 2; i++) {
        neap_tensor *image = NULL;
        void *ballast = NULL;
        write_noise(*state, paths[i], 701, 1000);
        assert_fails(neap_media_read(limited, paths[i], &image, NULL, &error), NEAP_ERROR_LIMIT,
                     "1000 x 701 pixels, above the limit of 700000");
        write_noise(*state, paths[i], 600, 600);
        assert_ok(neap_media_read(limited, paths[i], &image, NULL, &error));
        assert_ok(neap_allocate(limited, (4 << 20) - neap_context_memory_used(limited) - 400000,
                                &ballast, &error));
        assert_fails(neap_media_write(limited, paths[i], image, NULL, &error), NEAP_ERROR_LIMIT,
                     paths[i]);
        neap_free(ballast);
        neap_tensor_release(image);
    }
    neap_context_release(limited);
}

static void says_what_cannot_be_written(void **state)
{
    static const struct {
        const char *path;
        neap_spec spec;
        neap_status code;
        const char *words;
    } cases[] = {
        {"a.png", {NEAP_F32, 3, {2, 2, 3}}, NEAP_ERROR_TYPE, "from_float"},
        {"a.jpg", {NEAP_F16, 2, {2, 2}}, NEAP_ERROR_TYPE, "from_float"},
        {"a.jpg", {NEAP_U16, 2, {2, 2}}, NEAP_ERROR_TYPE, "write PNG"},
        {"a.png", {NEAP_BOOL, 2, {2, 2}}, NEAP_ERROR_TYPE, "cast"},
        {"a.jpg", {NEAP_U8, 3, {2, 2, 4}}, NEAP_ERROR_SHAPE, "to_channels(x, 3)"},
        {"a.png", {NEAP_U8, 3, {2, 2, 5}}, NEAP_ERROR_SHAPE, "1 to 4 channels"},
        {"a.png", {NEAP_U8, 1, {2}}, NEAP_ERROR_SHAPE, "[H, W]"},
        {"a.png", {NEAP_U8, 2, {0, 2}}, NEAP_ERROR_SHAPE, "sides"},
        {"a.jpg", {NEAP_U8, 2, {1, 65501}}, NEAP_ERROR_SHAPE, "65500"},
        {"a.gif", {NEAP_U8, 2, {2, 2}}, NEAP_ERROR_UNSUPPORTED, "a.gif: the extension"},
        {"png", {NEAP_U8, 2, {2, 2}}, NEAP_ERROR_UNSUPPORTED, "extension"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_error error;
        char kept[8];
        const char *path = scratch_save(cases[i].path, "old", 3);
        neap_tensor *tensor = scratch_noise(*state, cases[i].spec, i);
        assert_fails(neap_media_check(path, &cases[i].spec, &error), cases[i].code, cases[i].words);
        assert_fails(neap_media_write(*state, path, tensor, NULL, &error), cases[i].code,
                     cases[i].words);
        assert_int_equal(scratch_load(path, kept, sizeof kept), 3);
        assert_int_equal(neap_media_check("a.npy", &cases[i].spec, NULL), NEAP_OK);
        neap_tensor_release(tensor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_published_files),
        cmocka_unit_test(writes_by_extension_and_reads_by_contents),
        cmocka_unit_test(refuses_every_cut),
        cmocka_unit_test(obeys_the_limits),
        cmocka_unit_test(says_what_cannot_be_written),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
