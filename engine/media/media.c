/* Chooses a format: by a file's contents for reading, and by its extension for writing. */
#include "deadline.h"
#include "image.h"
#include "sound.h"

#include <inttypes.h>
#include <string.h>

#ifdef NEAP_WITH_PNG
#define PNG_CODEC .decode = np_png_decode, .encode = np_png_encode
#else
#define PNG_CODEC .lacks = "libpng"
#endif

#ifdef NEAP_WITH_JPEG
#define JPEG_CODEC .decode = np_jpeg_decode, .encode = np_jpeg_encode
#else
#define JPEG_CODEC .lacks = "libjpeg"
#endif

enum { DEFAULT_QUALITY = 92 };

typedef struct file_format {
    const char *name;
    const char *title;
    const char *signature;
    const char *extensions[2];
    int64_t longest_side; /* 0 for what is not an image */
    bool has_alpha;
    bool has_u16;
    const char *lacks; /* the library that this build is without */
    void (*decode)(np_image *image);
    void (*encode)(np_image *image);
} file_format;

static void decode_npy(np_image *image)
{
    image->status = neap_npy_parse(image->context, image->file, image->file_bytes, image->path,
                                   &image->tensor, image->error);
}

static const file_format formats[] = {
    {"png", "PNG", "\x89PNG", {".png"}, INT32_MAX, true, true, PNG_CODEC},
    {"jpeg", "JPEG", "\xff\xd8\xff", {".jpg", ".jpeg"}, 65500, JPEG_CODEC},
    {"npy", ".npy", "\x93NUMPY", {".npy"}, .decode = decode_npy},
};
enum { FORMAT_COUNT = sizeof formats / sizeof *formats };

static const file_format *if_built_in(np_image *image, const file_format *format)
{
    if (format->lacks) {
        np_image_fail(image, NEAP_ERROR_UNSUPPORTED,
                      "this build has no %s support; build again with %s installed", format->title,
                      format->lacks);
        return NULL;
    }
    return format;
}

static const file_format *format_of_contents(np_image *image)
{
    for (const file_format *format = formats; format < formats + FORMAT_COUNT; format++) {
        size_t length = strlen(format->signature);
        if (image->file_bytes >= length && memcmp(image->file, format->signature, length) == 0) {
            return if_built_in(image, format);
        }
    }
    const char *kind = neap_file_kind(image->file, image->file_bytes);
    if (image->file_bytes == 0) {
        np_image_fail(image, NEAP_ERROR_FORMAT, "the file is empty");
    }
    np_image_fail(image, NEAP_ERROR_FORMAT,
                  "this is not a PNG, JPEG or .npy file, nor WAV, FLAC or Ogg%s%s%s",
                  kind ? ", but " : "", kind ? kind : "",
                  kind && strstr(kind, ".safetensors") ? ", which needs that extension" : "");
    return NULL;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    if (!dot || !extension || strlen(dot) != strlen(extension)) {
        return false;
    }
    while (*dot && (*dot >= 'A' && *dot <= 'Z' ? *dot - 'A' + 'a' : *dot) == *extension) {
        dot++;
        extension++;
    }
    return !*dot;
}

const char *np_sound_format_of(const char *path)
{
    return has_extension(path, ".wav")    ? "wav"
           : has_extension(path, ".flac") ? "flac"
           : has_extension(path, ".ogg")  ? "ogg"
                                          : NULL;
}

bool neap_media_is_sound(const char *path)
{
    return path && np_sound_format_of(path);
}

void np_media_tell(neap_media_facts *to, const neap_media_facts *facts)
{
    if (NP_HAS_FIELD(to, neap_media_facts, frames)) {
        *to = (neap_media_facts){to->size, facts->format, facts->rate, facts->channels,
                                 facts->frames};
    } else if (NP_HAS_FIELD(to, neap_media_facts, format)) {
        to->format = facts->format;
    }
}

static const file_format *format_of_path(np_image *image)
{
    for (const file_format *format = formats; format < formats + FORMAT_COUNT; format++) {
        if (has_extension(image->path, format->extensions[0]) ||
            has_extension(image->path, format->extensions[1])) {
            return if_built_in(image, format);
        }
    }
    np_image_fail(image, NEAP_ERROR_UNSUPPORTED,
                  "the extension names no format that can be written; use .png, .jpg, .wav, .flac, "
                  ".ogg or .npy");
    return NULL;
}

neap_status neap_media_read(neap_context *context, const char *path, neap_tensor **tensor,
                            neap_media_facts *facts, neap_error *error)
{
    if (!tensor) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the place for the tensor is NULL");
    }
    *tensor = NULL;
    np_image image = {.context = context, .path = path, .error = error};
    image.deadline = np_media_deadline(context);
    void *contents = NULL;
    image.status = neap_file_read(context, path, &contents, &image.file_bytes, error);
    if (image.status == NEAP_OK && np_sound_recognise(contents, image.file_bytes)) {
        neap_bytes file = {contents, image.file_bytes};
        neap_status status = np_sound_decode(context, path, file, tensor, facts, error);
        neap_free(contents);
        return status;
    }
    image.file = contents;
    const file_format *format = image.status == NEAP_OK ? format_of_contents(&image) : NULL;
    if (format) {
        format->decode(&image);
        np_media_tell(facts, &(neap_media_facts){.format = format->name});
    }
    if (image.status == NEAP_OK) {
        np_image_turn_upright(&image);
    }
    if (image.status == NEAP_OK) {
        *tensor = neap_tensor_retain(image.tensor);
    }
    np_image_free(&image);
    return image.status;
}

static void check_type(np_image *image, const file_format *format, neap_type type)
{
    if (type == NEAP_U8 || (type == NEAP_U16 && format->has_u16)) {
        return;
    }
    const char *remedy = neap_type_is_float(type) ? "from_float(x, u8) maps [0, 1] to it"
                         : type == NEAP_U16       ? "use from_float(to_float(x), u8), or write PNG"
                                                  : "scale the values and use cast(x, u8)";
    np_image_fail(image, NEAP_ERROR_TYPE, "cannot write %s as %s, which holds u8%s; %s",
                  neap_type_name(type), format->title, format->has_u16 ? " or u16" : "", remedy);
}

static void check_shape(np_image *image, const file_format *format, const neap_spec *spec)
{
    char text[NEAP_SPEC_TEXT];
    neap_spec_format(spec, text, sizeof text);
    int64_t channels = spec->rank == 3 ? spec->shape[2] : spec->rank == 2;
    if (channels < 1 || channels > 4) {
        np_image_fail(image, NEAP_ERROR_SHAPE,
                      "cannot write %s as an image, which is [H, W] or [H, W, C] with 1 to 4 "
                      "channels",
                      text);
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        if (spec->shape[axis] < 1 || spec->shape[axis] > format->longest_side) {
            np_image_fail(image, NEAP_ERROR_SHAPE,
                          "cannot write %s as %s, whose sides have 1 to %" PRId64 " pixels", text,
                          format->title, format->longest_side);
        }
    }
    if (channels % 2 == 0 && !format->has_alpha) {
        np_image_fail(image, NEAP_ERROR_SHAPE,
                      "cannot write %s as %s, which has no alpha; use to_channels(x, %d), or write "
                      "PNG",
                      text, format->title, (int)channels - 1);
    }
    image->spec = (neap_spec){spec->type, 3, {spec->shape[0], spec->shape[1], channels}};
}

/* NULL after a failure. */
static const file_format *format_to_write(np_image *image, const neap_spec *spec)
{
    if (!image->path || !spec) {
        np_image_fail(image, NEAP_ERROR_ARGUMENT, "the path or the tensor to write is NULL");
        return NULL;
    }
    const file_format *format = format_of_path(image);
    if (format && format->encode) {
        check_type(image, format, spec->type);
        check_shape(image, format, spec);
    }
    return image->status == NEAP_OK ? format : NULL;
}

neap_status neap_media_check(const char *path, const neap_spec *spec, neap_error *error)
{
    if (neap_media_is_sound(path)) {
        return np_sound_check(path, spec, error);
    }
    np_image image = {.path = path, .error = error};
    format_to_write(&image, spec);
    return image.status;
}

static void read_options(np_image *image, const neap_media_options *options)
{
    bool has_quality = NP_HAS_FIELD(options, neap_media_options, quality);
    image->quality = has_quality && options->quality ? options->quality : DEFAULT_QUALITY;
    if (image->quality < 1 || image->quality > 100) {
        np_image_fail(image, NEAP_ERROR_ARGUMENT, "the quality is %d, and must be 1 to 100",
                      image->quality);
    }
}

static void write_image(np_image *image, const file_format *format, const neap_tensor *tensor)
{
    if (!np_image_check(image, neap_tensor_fetch(tensor, image->error))) {
        return;
    }
    image->pixels = neap_tensor_data(tensor);
    if (!neap_tensor_is_contiguous(tensor)) {
        if (!np_image_check(image, neap_allocate(image->context, neap_tensor_bytes(tensor),
                                                 &image->scratch, image->error))) {
            return;
        }
        neap_tensor_copy_out(tensor, image->scratch);
        image->pixels = image->scratch;
    }
    format->encode(image);
    if (image->status == NEAP_OK) {
        neap_bytes contents = {image->file, image->file_bytes};
        image->status = neap_file_write(image->context, image->path, &contents, 1, image->error);
    }
}

neap_status neap_media_write(neap_context *context, const char *path, const neap_tensor *tensor,
                             const neap_media_options *options, neap_error *error)
{
    if (neap_media_is_sound(path)) {
        return np_sound_encode(context, path, tensor, options, error);
    }
    np_image image = {.context = context, .path = path, .error = error};
    read_options(&image, options);
    const file_format *format = format_to_write(&image, tensor ? neap_tensor_spec(tensor) : NULL);
    if (format && format->encode) {
        write_image(&image, format, tensor);
    } else if (format) {
        image.status = neap_npy_write(context, path, tensor, error);
    }
    np_image_free(&image);
    return image.status;
}
