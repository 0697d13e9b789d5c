/* PNG through libpng. Samples are taken as they are stored: no gamma or colour profile applies. */
#include "image.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

enum { MOST_DEFLATE_RATIO = 1032, WRITE_BUFFER_BYTES = 1 << 16 };

typedef struct codec {
    np_image *image;
    png_structp png;
    png_infop info;
    size_t position;
    const char *failure; /* what an error of libpng's means */
} codec;

static void on_error(png_structp png, png_const_charp message)
{
    codec *self = png_get_error_ptr(png);
    np_image_fail(self->image, NEAP_ERROR_FORMAT, "%s: %s", self->failure, message);
    png_longjmp(png, 1);
}

/* libpng drops a damaged chunk that it deems optional, but these two change the pixels. */
static void on_warning(png_structp png, png_const_charp message)
{
    if (strcmp(message, "tRNS: CRC error") == 0 || strcmp(message, "eXIf: CRC error") == 0) {
        on_error(png, message);
    }
}

static png_voidp allocate(png_structp png, png_alloc_size_t bytes)
{
    np_image *image = png_get_mem_ptr(png);
    void *memory = NULL;
    if (image->status == NEAP_OK) {
        np_image_check(image, neap_allocate(image->context, bytes, &memory, image->error));
    }
    return memory;
}

static void release(png_structp png, png_voidp memory)
{
    (void)png;
    neap_free(memory);
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count)
{
    codec *self = png_get_io_ptr(png);
    if (count > self->image->file_bytes - self->position) {
        np_image_fail(self->image, NEAP_ERROR_FORMAT, "the PNG file is cut off after %zu bytes",
                      self->image->file_bytes);
        png_longjmp(png, 1);
    }
    memcpy(bytes, self->image->file + self->position, count);
    self->position += count;
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count)
{
    np_image *image = png_get_io_ptr(png);
    if (!np_image_reserve(image, count)) {
        png_longjmp(png, 1);
    }
    memcpy(image->file + image->file_bytes, bytes, count);
    image->file_bytes += count;
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void protect(codec *self, void (*body)(codec *self))
{
    self->info = self->png ? png_create_info_struct(self->png) : NULL;
    if (!self->info) {
        np_image_fail(self->image, NEAP_ERROR_SYSTEM, "libpng did not start");
    } else if (setjmp(png_jmpbuf(self->png)) == 0) {
        png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        body(self);
    }
}

/* Comes before libpng sizes its row buffers by the header. */
static bool check_header(const codec *self)
{
    np_image *image = self->image;
    uint32_t height = png_get_image_height(self->png, self->info);
    uint32_t width = png_get_image_width(self->png, self->info);
    bool wide = png_get_bit_depth(self->png, self->info) == 16;
    if (!np_image_measure(image, wide ? NEAP_U16 : NEAP_U8, height, width, 1)) {
        return false;
    }
    if (png_get_rowbytes(self->png, self->info) > image->file_bytes * MOST_DEFLATE_RATIO / height) {
        np_image_fail(image, NEAP_ERROR_FORMAT,
                      "the PNG file is cut off: %zu bytes cannot hold %u x %u pixels",
                      image->file_bytes, (unsigned)width, (unsigned)height);
        return false;
    }
    return true;
}

static void read_image(codec *self)
{
    np_image *image = self->image;
    png_structp png = self->png;
    png_set_read_fn(png, self, read_bytes);
    /* Text and profiles are of no use here, and may inflate without bound. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, self->info);
    if (!check_header(self)) {
        return;
    }
    png_set_expand(png);
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, self->info);
    image->spec.shape[2] = png_get_channels(png, self->info);
    unsigned char *pixels = np_image_create(image);
    if (!pixels) {
        return;
    }
    for (int pass = 0; pass < passes; pass++) {
        for (int64_t y = 0; y < image->spec.shape[0]; y++) {
            if (!np_image_has_time(image)) {
                return;
            }
            png_read_row(png, pixels + (size_t)y * np_image_row_bytes(image), NULL);
        }
    }
    png_read_end(png, self->info);
    png_bytep exif = NULL;
    png_uint_32 exif_bytes = 0;
    if (png_get_eXIf_1(png, self->info, &exif_bytes, &exif)) {
        image->orientation = np_exif_orientation(exif, exif_bytes);
    }
}

void np_png_decode(np_image *image)
{
    codec self = {.image = image, .failure = "the PNG file is damaged"};
    self.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &self, on_error, on_warning, image,
                                        allocate, release);
    protect(&self, read_image);
    png_destroy_read_struct(&self.png, &self.info, NULL);
}

static void write_image(codec *self)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    np_image *image = self->image;
    png_structp png = self->png;
    const int64_t *shape = image->spec.shape;
    png_set_write_fn(png, image, write_bytes, flush_nothing);
    png_set_IHDR(png, self->info, (png_uint_32)shape[1], (png_uint_32)shape[0],
                 image->spec.type == NEAP_U16 ? 16 : 8, colour_types[shape[2] - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* On photos, trying every filter and searching for matches cost much and gain little. */
    png_set_filter(png, 0, PNG_FILTER_PAETH);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);
    png_set_compression_buffer_size(png, WRITE_BUFFER_BYTES);
    png_write_info(png, self->info);
    png_set_swap(png);
    for (int64_t y = 0; y < shape[0]; y++) {
        png_write_row(png, image->pixels + (size_t)y * np_image_row_bytes(image));
    }
    png_write_end(png, NULL);
}

void np_png_encode(np_image *image)
{
    codec self = {.image = image, .failure = "cannot encode the PNG file"};
    self.png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, &self, on_error, on_warning, image,
                                         allocate, release);
    protect(&self, write_image);
    png_destroy_write_struct(&self.png, &self.info);
}
