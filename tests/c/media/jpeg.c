#include "support/scratch.h"
#include <neap/media.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum { WIDTH = 96, HEIGHT = 16 };

/* A picture with one colour on the left, and zeros on the right. */
typedef struct recipe {
    J_COLOR_SPACE given, stored;
    int channels;
    unsigned char colour[4];
    bool progressive;
    bool without_adobe_marker;
    unsigned exif_bytes;
    const char *exif;
} recipe;

static const recipe orange = {JCS_RGB, JCS_YCbCr, 3, {200, 100, 50}};

static void save(const recipe *how)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct out = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&out);
    FILE *file = fopen("in.jpg", "wb");
    assert_non_null(file);
    jpeg_stdio_dest(&out, file);
    out.image_width = WIDTH;
    out.image_height = HEIGHT;
    out.input_components = how->channels;
    out.in_color_space = how->given;
    jpeg_set_defaults(&out);
    jpeg_set_colorspace(&out, how->stored);
    jpeg_set_quality(&out, 100, TRUE);
    out.write_Adobe_marker &= !how->without_adobe_marker;
    if (how->progressive) {
        jpeg_simple_progression(&out);
    }
    jpeg_start_compress(&out, TRUE);
    if (how->exif) {
        jpeg_write_marker(&out, JPEG_APP0 + 1, (const JOCTET *)"other data", 10);
        jpeg_write_marker(&out, JPEG_APP0 + 1, (const JOCTET *)how->exif, how->exif_bytes);
    }
    JSAMPLE row[WIDTH * 4] = {0};
    for (int i = 0; i < WIDTH / 2 * how->channels; i++) {
        row[i] = how->colour[i % how->channels];
    }
    for (int y = 0; y < HEIGHT; y++) {
        jpeg_write_scanlines(&out, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&out);
    jpeg_destroy_compress(&out);
    assert_int_equal(fclose(file), 0);
}

static void assert_corner(neap_context *context, int64_t height, int channels, const int *colour)
{
    neap_error error;
    neap_tensor *image = NULL;
    assert_ok(neap_media_read(context, "in.jpg", &image, NULL, &error));
    int64_t shape[] = {height, WIDTH * HEIGHT / height, channels};
    assert_memory_equal(neap_tensor_spec(image)->shape, shape, sizeof shape);
    for (int c = 0; c < channels; c++) {
        assert_true(llabs(neap_tensor_get_int(image, c) - colour[c]) <= 2);
    }
    neap_tensor_release(image);
}

static void reads_every_colour_space(void **state)
{
    const recipe recipes[] = {
        orange,
        {JCS_RGB, JCS_YCbCr, 3, {200, 100, 50}, .progressive = true},
        {JCS_RGB, JCS_RGB, 3, {200, 100, 50}},
        {JCS_CMYK, JCS_CMYK, 4, {250, 125, 63, 204}},
        {JCS_CMYK, JCS_YCCK, 4, {250, 125, 63, 204}},
        {JCS_CMYK, JCS_CMYK, 4, {5, 130, 192, 51}, .without_adobe_marker = true},
    };
    for (size_t i = 0; i < sizeof recipes / sizeof *recipes; i++) {
        save(&recipes[i]);
        assert_corner(*state, HEIGHT, 3, (int[]){200, 100, 50});
    }
    save(&(recipe){JCS_GRAYSCALE, JCS_GRAYSCALE, 1, {77}});
    assert_corner(*state, HEIGHT, 1, (int[]){77});
}

static void follows_exif_and_ignores_it_when_damaged(void **state)
{
    char exif[] = "Exif\0\0MM\0*\0\0\0\10\0\2"
                  "\1\0\0\4\0\0\0\1\0\0\0\7"
                  "\1\x12\0\3\0\0\0\1\0\6\0\0";
    recipe turned = orange;
    turned.exif = exif;
    for (turned.exif_bytes = 1; turned.exif_bytes < sizeof exif; turned.exif_bytes++) {
        save(&turned);
        assert_corner(*state, turned.exif_bytes == sizeof exif - 1 ? WIDTH : HEIGHT, 3,
                      (int[]){200, 100, 50});
    }
    exif[sizeof exif - 4] = 8;
    save(&turned);
    assert_corner(*state, WIDTH, 3, (int[]){0, 0, 0});
    memset(exif + 10, 0xff, 4);
    save(&turned);
    assert_corner(*state, HEIGHT, 3, (int[]){200, 100, 50});
}

/* This picture is its own mirror image one way; png.c has one that is not. */
static void follows_every_orientation_in_both_byte_orders(void **state)
{
    static const bool begins_orange[] = {
        [1] = true, [4] = true, [5] = true, [6] = true, [8] = false};
    char exif[2][29] = {"Exif\0\0II*\0\10\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0",
                        "Exif\0\0MM\0*\0\0\0\10\0\1\1\x12\0\3\0\0\0\1\0?\0\0"};
    recipe turned = orange;
    turned.exif_bytes = sizeof *exif;
    for (int form = 2; form < 18; form++) {
        const int orientation = form / 2;
        exif[0][24] = exif[1][25] = (char)orientation;
        turned.exif = exif[form % 2];
        save(&turned);
        assert_corner(*state, orientation < 5 ? HEIGHT : WIDTH, 3,
                      begins_orange[orientation] ? (int[]){200, 100, 50} : (int[]){0, 0, 0});
    }
}

static void finds_exif_after_a_million_markers(void **state)
{
    enum { MARKER = 4, ADDED = 1000000 * MARKER, MOST = 4096 };
    static const char exif[] = "Exif\0\0MM\0*\0\0\0\10\0\1\1\x12\0\3\0\0\0\1\0\6\0\0";
    static unsigned char bytes[ADDED + MOST] = {0xff, 0xd8};
    recipe turned = orange;
    turned.exif = exif;
    turned.exif_bytes = sizeof exif;
    save(&turned);
    const size_t count = ADDED + scratch_load("in.jpg", bytes + ADDED, MOST);
    for (size_t at = 2; at < ADDED; at += MARKER) {
        memcpy(bytes + at, (unsigned char[]){0xff, 0xe1, 0, 2}, MARKER);
    }
    scratch_save("in.jpg", bytes, count);
    assert_corner(*state, WIDTH, 3, (int[]){200, 100, 50});

    bytes[5] = 20;
    for (size_t cut = 4; cut < 24; cut++) {
        neap_error error;
        neap_tensor *image = NULL;
        scratch_save("in.jpg", bytes, cut);
        assert_fails(neap_media_read(*state, "in.jpg", &image, NULL, &error), NEAP_ERROR_FORMAT,
                     "cut off");
    }
}

static void refuses_missing_pixels_but_not_trailing_bytes(void **state)
{
    unsigned char bytes[4096] = {0};
    save(&orange);
    size_t count = scratch_load("in.jpg", bytes, sizeof bytes);
    scratch_save("in.jpg", bytes, count + 100);
    assert_corner(*state, HEIGHT, 3, (int[]){200, 100, 50});

    memmove(bytes + count - 12, bytes + count - 2, 2);
    scratch_save("in.jpg", bytes, count - 10);
    neap_error error;
    neap_tensor *image = NULL;
    assert_fails(neap_media_read(*state, "in.jpg", &image, NULL, &error), NEAP_ERROR_FORMAT,
                 "in.jpg: the JPEG file is damaged");
}

static double mean_error(neap_context *context, const neap_tensor *image, int quality)
{
    neap_error error;
    neap_tensor *back = NULL;
    neap_media_options options = {sizeof options, quality};
    assert_ok(neap_media_write(context, "out.jpg", image, &options, &error));
    assert_ok(neap_media_read(context, "out.jpg", &back, NULL, &error));
    assert_int_equal(neap_tensor_count(back), neap_tensor_count(image));
    int64_t sum = 0;
    for (int64_t i = 0; i < neap_tensor_count(image); i++) {
        sum += llabs(neap_tensor_get_int(image, i) - neap_tensor_get_int(back, i));
    }
    neap_tensor_release(back);
    return (double)sum / (double)neap_tensor_count(image);
}

static void writes_at_the_quality_asked_for(void **state)
{
    for (int channels = 1; channels <= 3; channels += 2) {
        neap_tensor *image =
            scratch_noise(*state, (neap_spec){NEAP_U8, 3, {201, 203, channels}}, 1);
        assert_true(mean_error(*state, image, 100) < 1);
        assert_true(mean_error(*state, image, 0) == mean_error(*state, image, 92));
        assert_true(mean_error(*state, image, 20) > 10);
        neap_error error;
        neap_media_options options = {sizeof options, 101};
        assert_fails(neap_media_write(*state, "out.jpg", image, &options, &error),
                     NEAP_ERROR_ARGUMENT, "1 to 100");
        neap_tensor_release(image);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_colour_space),
        cmocka_unit_test(follows_exif_and_ignores_it_when_damaged),
        cmocka_unit_test(follows_every_orientation_in_both_byte_orders),
        cmocka_unit_test(finds_exif_after_a_million_markers),
        cmocka_unit_test(refuses_missing_pixels_but_not_trailing_bytes),
        cmocka_unit_test(writes_at_the_quality_asked_for),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
