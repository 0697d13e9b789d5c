#include "support/scratch.h"
#include <neap/media.h>

#include <string.h>
#include <zlib.h>

enum { GREY = 0, PALETTE = 3 };

typedef struct file {
    unsigned char bytes[512];
    size_t count;
} file;

static void add_bytes(file *png, const void *bytes, size_t count)
{
    memcpy(png->bytes + png->count, bytes, count);
    png->count += count;
}

static void add_number(file *png, uint32_t number)
{
    add_bytes(png, (unsigned char[]){number >> 24, number >> 16, number >> 8, number}, 4);
}

static void add_chunk(file *png, const char *name, const void *data, size_t count)
{
    add_number(png, (uint32_t)count);
    const unsigned char *checked = png->bytes + png->count;
    add_bytes(png, name, 4);
    add_bytes(png, data, count);
    add_number(png, (uint32_t)crc32(0, checked, (uInt)count + 4));
}

static file begin(uint32_t width, uint32_t height, unsigned char depth, unsigned char colour)
{
    file header = {0};
    add_number(&header, width);
    add_number(&header, height);
    add_bytes(&header, (unsigned char[]){depth, colour, 0, 0, 0}, 5);
    file png = {"\x89PNG\r\n\x1a\n", 8};
    add_chunk(&png, "IHDR", header.bytes, header.count);
    return png;
}

/* Each of the rows begins with its filter. */
static void finish(file *png, const char *rows, size_t count)
{
    unsigned char packed[128];
    uLongf packed_count = sizeof packed;
    assert_int_equal(compress(packed, &packed_count, (const Bytef *)rows, count), Z_OK);
    add_chunk(png, "IDAT", packed, packed_count);
    add_chunk(png, "IEND", "", 0);
    scratch_save("in.png", png->bytes, png->count);
}

static void assert_reads_as(neap_context *context, const char *path, neap_spec spec,
                            const void *pixels)
{
    neap_error error;
    neap_tensor *image = NULL;
    assert_ok(neap_media_read(context, path, &image, NULL, &error));
    assert_tensor_is(image, spec, pixels);
    neap_tensor_release(image);
}

static void expands_palettes_and_transparency(void **state)
{
    file png = begin(2, 1, 1, PALETTE);
    add_chunk(&png, "PLTE", "\1\2\3\4\5\6", 6);
    add_chunk(&png, "tRNS", "\7", 1);
    finish(&png, "\0\x80", 2);
    assert_reads_as(*state, "in.png", (neap_spec){NEAP_U8, 3, {1, 2, 4}}, "\4\5\6\xff\1\2\3\7");
}

static void keeps_samples_whatever_the_gamma(void **state)
{
    file png = begin(2, 1, 16, GREY);
    add_chunk(&png, "gAMA", "\0\1\x86\xa0", 4);
    add_chunk(&png, "iCCP", "damaged", 7);
    finish(&png, "\0\1\2\x80\0", 5);
    assert_reads_as(*state, "in.png", (neap_spec){NEAP_U16, 3, {1, 2, 1}},
                    (uint16_t[]){0x102, 0x8000});
}

static void follows_every_orientation(void **state)
{
    static const char *const upright[] = {"abcdef", "abcdef", "cbafed", "fedcba", "defabc",
                                          "adbecf", "daebfc", "fcebda", "cfbead", "abcdef"};
    for (int form = 0; form < 20; form++) {
        const int orientation = form / 2;
        char exif[2][23] = {"II*\0\10\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0",
                            "MM\0*\0\0\0\10\0\1\1\x12\0\3\0\0\0\1\0?\0\0"};
        exif[0][18] = exif[1][19] = (char)orientation;
        file png = begin(3, 2, 8, GREY);
        add_chunk(&png, "eXIf", exif[form % 2], sizeof *exif);
        finish(&png, "\0abc\0def", 8);
        int64_t height = orientation >= 5 && orientation <= 8 ? 3 : 2;
        assert_reads_as(*state, "in.png", (neap_spec){NEAP_U8, 3, {height, 6 / height, 1}},
                        upright[orientation]);
    }
}

static void refuses_damaged_files(void **state)
{
    neap_error error;
    neap_tensor *image = NULL;
    file png = begin(3, 3, 8, GREY);
    finish(&png, "\0abc\0def", 8);
    assert_fails(neap_media_read(*state, "in.png", &image, NULL, &error), NEAP_ERROR_FORMAT,
                 "in.png: the PNG file is damaged");

    png = begin(3, 2, 8, GREY);
    finish(&png, "\0abc\0def", 8);
    png.bytes[png.count - 13] ^= 1;
    scratch_save("in.png", png.bytes, png.count);
    assert_fails(neap_media_read(*state, "in.png", &image, NULL, &error), NEAP_ERROR_FORMAT, "CRC");

    png = begin(3, 2, 8, GREY);
    add_chunk(&png, "tRNS", "\0a", 2);
    png.bytes[png.count - 1] ^= 1;
    finish(&png, "\0abc\0def", 8);
    assert_fails(neap_media_read(*state, "in.png", &image, NULL, &error), NEAP_ERROR_FORMAT,
                 "tRNS");

    png = begin(16384, 16384, 8, GREY);
    finish(&png, "\0abc", 4);
    assert_fails(neap_media_read(*state, "in.png", &image, NULL, &error), NEAP_ERROR_FORMAT,
                 "cannot hold 16384 x 16384 pixels");

    png = begin(INT32_MAX, INT32_MAX, 16, GREY);
    finish(&png, "\0abc", 4);
    assert_fails(neap_media_read(*state, "in.png", &image, NULL, &error), NEAP_ERROR_LIMIT,
                 "image_pixels");
}

static void writes_without_loss(void **state)
{
    neap_error error;
    for (int i = 0; i < 8; i++) {
        neap_spec spec = {i < 4 ? NEAP_U8 : NEAP_U16, 3, {131, 127, i % 4 + 1}};
        neap_tensor *image = scratch_noise(*state, spec, i);
        assert_ok(neap_media_write(*state, "out.png", image, NULL, &error));
        assert_reads_as(*state, "out.png", spec, neap_tensor_data(image));
        neap_tensor_release(image);
    }
    char pixels[] = "abcdef";
    neap_wrap_options transposed = {sizeof transposed, (int64_t[]){1, 3}};
    neap_tensor *view = NULL;
    assert_ok(neap_tensor_wrap(*state, &(neap_spec){NEAP_U8, 2, {3, 2}}, pixels, &transposed, &view,
                               &error));
    assert_ok(neap_media_write(*state, "out.png", view, NULL, &error));
    assert_reads_as(*state, "out.png", (neap_spec){NEAP_U8, 3, {3, 2, 1}}, "adbecf");
    neap_tensor_release(view);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expands_palettes_and_transparency),
        cmocka_unit_test(keeps_samples_whatever_the_gamma),
        cmocka_unit_test(follows_every_orientation),
        cmocka_unit_test(refuses_damaged_files),
        cmocka_unit_test(writes_without_loss),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
