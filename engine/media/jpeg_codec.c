/* JPEG through libjpeg-turbo, which keeps its working memory outside the context. */
#include "image.h"

#include "bytes.h"

#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#define EXIF_PREFIX "Exif\0"
enum {
    EXIF_MARKER = JPEG_APP0 + 1,
    MOST_SCANS = 500, /* each costs a pass over the image, and can be a few bytes long */
    WRITE_BUFFER_BYTES = 1 << 16,
    FULL_CHROMA_QUALITY = 90
};

typedef struct codec {
    np_image *image;
    const char *failure; /* what an error of libjpeg's means */
    jmp_buf exit;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    struct jpeg_destination_mgr destination;
    struct jpeg_decompress_struct in;
    struct jpeg_compress_struct out;
} codec;

static _Noreturn void on_error(j_common_ptr jpeg)
{
    codec *self = jpeg->client_data;
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    switch (jpeg->err->msg_code) {
    case JWRN_JPEG_EOF:
        np_image_fail(self->image, NEAP_ERROR_FORMAT, "the JPEG file is cut off after %zu bytes",
                      self->image->file_bytes);
        break;
    case JERR_NO_BACKING_STORE:
        np_image_fail(self->image, NEAP_ERROR_LIMIT, "decoding would pass the memory limit");
        break;
    case JERR_OUT_OF_MEMORY:
        np_image_fail(self->image, NEAP_ERROR_MEMORY, "libjpeg is out of memory");
        break;
    case JERR_BAD_PRECISION:
    case JERR_SOF_UNSUPPORTED:
        np_image_fail(self->image, NEAP_ERROR_UNSUPPORTED, "%s", message);
        break;
    default:
        np_image_fail(self->image, NEAP_ERROR_FORMAT, "%s: %s", self->failure, message);
    }
    longjmp(self->exit, 1);
}

/* After any other warning, libjpeg would go on with pixels that it made up. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                    code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !harmless) {
        on_error(jpeg);
    }
}

static void on_progress(j_common_ptr jpeg)
{
    codec *self = jpeg->client_data;
    if (self->in.input_scan_number > MOST_SCANS) {
        np_image_fail(self->image, NEAP_ERROR_LIMIT,
                      "the JPEG file has more scans than the limit of %d", MOST_SCANS);
    }
    if (!np_image_has_time(self->image)) {
        longjmp(self->exit, 1);
    }
}

static void protect(codec *self, void (*body)(codec *self))
{
    self->in.err = self->out.err = jpeg_std_error(&self->errors);
    self->in.client_data = self->out.client_data = self;
    self->errors.error_exit = on_error;
    self->errors.emit_message = on_message;
    if (setjmp(self->exit) == 0) {
        body(self);
    }
}

/* libjpeg would keep copies of these markers, in a list that it walks for each new one. */
static boolean on_exif_marker(j_decompress_ptr in)
{
    enum { LENGTH_BYTES = 2, HEAD_BYTES = LENGTH_BYTES + sizeof EXIF_PREFIX };
    np_image *image = ((codec *)in->client_data)->image;
    const unsigned char *marker = in->src->next_input_byte;
    const size_t left = in->src->bytes_in_buffer;
    size_t bytes = left < LENGTH_BYTES ? 0 : np_number_at(marker, LENGTH_BYTES, true);
    bytes = bytes < LENGTH_BYTES ? LENGTH_BYTES : bytes;
    if (bytes <= left && bytes > HEAD_BYTES && !image->orientation && in->input_scan_number == 0 &&
        memcmp(marker + LENGTH_BYTES, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0) {
        image->orientation = np_exif_orientation(marker + HEAD_BYTES, bytes - HEAD_BYTES);
    }
    in->src->skip_input_data(in, (long)bytes);
    return TRUE;
}

/* Files with Adobe's marker store what is left of the paper's white, and others the ink. */
static void cmyk_to_rgb(unsigned char *rgb, const unsigned char *cmyk, size_t count, bool adobe)
{
    int flip = adobe ? 0 : 255;
    for (size_t i = 0; i < count; i++, cmyk += 4) {
        for (int c = 0; c < 3; c++) {
            *rgb++ = (unsigned char)(((cmyk[c] ^ flip) * (cmyk[3] ^ flip) + 127) / 255);
        }
    }
}

static void read_rows(codec *self, unsigned char *pixels)
{
    struct jpeg_decompress_struct *in = &self->in;
    np_image *image = self->image;
    if (in->out_color_space == JCS_CMYK &&
        !np_image_check(image, neap_allocate(image->context, (size_t)in->output_width * 4,
                                             &image->scratch, image->error))) {
        return;
    }
    while (in->output_scanline < in->output_height) {
        unsigned char *row = pixels + in->output_scanline * np_image_row_bytes(image);
        JSAMPROW target = image->scratch ? image->scratch : row;
        jpeg_read_scanlines(in, &target, 1);
        if (image->scratch) {
            cmyk_to_rgb(row, target, in->output_width, in->saw_Adobe_marker);
        }
    }
    jpeg_finish_decompress(in);
}

static long memory_left(const neap_context *context)
{
    size_t limit = neap_context_describe(context)->memory_limit;
    size_t used = neap_context_memory_used(context);
    size_t left = used < limit ? limit - used : 1; /* 0 would mean no limit */
    return left < LONG_MAX ? (long)left : LONG_MAX;
}

static void read_image(codec *self)
{
    struct jpeg_decompress_struct *in = &self->in;
    np_image *image = self->image;
    jpeg_create_decompress(in);
    self->progress.progress_monitor = on_progress;
    in->progress = &self->progress;
    in->mem->max_memory_to_use = memory_left(image->context);
    jpeg_mem_src(in, image->file, 1);
    in->src->bytes_in_buffer = image->file_bytes; /* which may not fit that call's long */
    jpeg_set_marker_processor(in, EXIF_MARKER, on_exif_marker);
    jpeg_read_header(in, TRUE);
    if (in->out_color_space == JCS_UNKNOWN) {
        np_image_fail(image, NEAP_ERROR_UNSUPPORTED, "a JPEG file of %d channels is not supported",
                      in->num_components);
        return;
    }
    int channels = in->out_color_space == JCS_GRAYSCALE ? 1 : 3;
    if (!np_image_measure(image, NEAP_U8, in->image_height, in->image_width, channels)) {
        return;
    }
    jpeg_start_decompress(in);
    unsigned char *pixels = np_image_create(image);
    if (pixels) {
        read_rows(self, pixels);
    }
}

void np_jpeg_decode(np_image *image)
{
    codec self = {.image = image, .failure = "the JPEG file is damaged"};
    protect(&self, read_image);
    jpeg_destroy_decompress(&self.in);
}

static void offer_room(j_compress_ptr out)
{
    codec *self = out->client_data;
    np_image *image = self->image;
    if (!np_image_reserve(image, WRITE_BUFFER_BYTES)) {
        longjmp(self->exit, 1);
    }
    out->dest->next_output_byte = image->file + image->file_bytes;
    out->dest->free_in_buffer = image->file_capacity - image->file_bytes;
}

static boolean on_full(j_compress_ptr out)
{
    codec *self = out->client_data;
    self->image->file_bytes = self->image->file_capacity;
    offer_room(out);
    return TRUE;
}

static void on_finish(j_compress_ptr out)
{
    codec *self = out->client_data;
    self->image->file_bytes = self->image->file_capacity - out->dest->free_in_buffer;
}

static void write_image(codec *self)
{
    struct jpeg_compress_struct *out = &self->out;
    const np_image *image = self->image;
    jpeg_create_compress(out);
    self->destination.init_destination = offer_room;
    self->destination.empty_output_buffer = on_full;
    self->destination.term_destination = on_finish;
    out->dest = &self->destination;
    out->image_height = (JDIMENSION)image->spec.shape[0];
    out->image_width = (JDIMENSION)image->spec.shape[1];
    out->input_components = (int)image->spec.shape[2];
    out->in_color_space = out->input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(out);
    jpeg_set_quality(out, image->quality, TRUE);
    if (image->quality >= FULL_CHROMA_QUALITY) {
        out->comp_info[0].h_samp_factor = out->comp_info[0].v_samp_factor = 1;
    }
    jpeg_start_compress(out, TRUE);
    while (out->next_scanline < out->image_height) {
        JSAMPROW row = (JSAMPROW)image->pixels + out->next_scanline * np_image_row_bytes(image);
        jpeg_write_scanlines(out, &row, 1);
    }
    jpeg_finish_compress(out);
}

void np_jpeg_encode(np_image *image)
{
    codec self = {.image = image, .failure = "cannot encode the JPEG file"};
    protect(&self, write_image);
    jpeg_destroy_compress(&self.out);
}
