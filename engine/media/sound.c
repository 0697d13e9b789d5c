/* Whole sound files, by way of the streams, and what each format can hold. */
#include "sound.h"

#include "deadline.h"
#include <inttypes.h>
#include <string.h>

enum { FIRST_SAMPLES = 1 << 16 };

neap_status neap_sound_open(neap_context *context, const char *path, neap_sound_reader **reader,
                            neap_media_facts *facts, neap_error *error)
{
    if (!reader) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the place for the reader is NULL");
    }
    *reader = NULL;
    np_sound_source source = {.error = error};
    uint64_t bytes = 0;
    neap_status status = neap_file_open(context, path, &source.file, &bytes, error);
    source.bytes = (int64_t)bytes;
    return status ? status : np_sound_begin(context, path, source, reader, facts);
}

/* Decoded frames. They are kept in pieces, since only the end of a file tells their number. */
typedef struct piece {
    struct piece *previous;
    int64_t frames;
    float samples[];
} piece;

static neap_status read_pieces(neap_context *context, const char *path, neap_sound_reader *reader,
                               neap_media_facts *facts, piece **last, neap_error *error)
{
    facts->frames = 0;
    const double deadline = np_media_deadline(context);
    for (;;) {
        int64_t capacity = FIRST_SAMPLES / facts->channels + facts->frames / 8;
        size_t bytes = sizeof(piece) + (size_t)(capacity * facts->channels) * sizeof(float);
        void *memory = NULL;
        neap_status status = np_media_check_time(deadline, path, error);
        status = status ? status : neap_allocate(context, bytes, &memory, error);
        if (status != NEAP_OK) {
            return status;
        }
        piece *next = memory;
        next->previous = *last;
        *last = next;
        status = neap_sound_read(reader, next->samples, capacity, &next->frames, error);
        if (status != NEAP_OK) {
            return status;
        }
        facts->frames += next->frames;
        if (next->frames < capacity) {
            return NEAP_OK;
        }
    }
}

neap_status np_sound_decode(neap_context *context, const char *path, neap_bytes contents,
                            neap_tensor **tensor, neap_media_facts *facts, neap_error *error)
{
    neap_sound_reader *reader = NULL;
    neap_media_facts found = {sizeof found};
    np_sound_source source = {NULL, contents.data, (int64_t)contents.count, error};
    piece *last = NULL;
    neap_status status = np_sound_begin(context, path, source, &reader, &found);
    status = status ? status : read_pieces(context, path, reader, &found, &last, error);
    neap_sound_reader_release(reader);
    neap_spec spec = {NEAP_F32, 2, {found.frames, found.channels}};
    status = status ? status : neap_tensor_create(context, &spec, tensor, error);
    for (int64_t start = found.frames; last;) {
        if (status == NEAP_OK && last->frames > 0) {
            start -= last->frames;
            memcpy((float *)neap_tensor_edit(*tensor) + start * found.channels, last->samples,
                   (size_t)(last->frames * found.channels) * sizeof(float));
        }
        piece *previous = last->previous;
        neap_free(last);
        last = previous;
    }
    np_media_tell(facts, &found);
    return status;
}

neap_status np_sound_check_channels(const char *path, int64_t channels, neap_error *error)
{
    const char *format = np_sound_format_of(path);
    if (!format) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, &(neap_site){path},
                              "the extension names no format for sound; use .wav, .flac or .ogg");
    }
    int most = strcmp(format, "flac") == 0 ? 8 : strcmp(format, "ogg") == 0 ? 255 : 1024;
    if (channels < 1 || channels > most) {
        return neap_error_set(error, NEAP_ERROR_SHAPE, &(neap_site){path},
                              "sound is [frames, channels], and this format holds 1 to %d "
                              "channels, not %" PRId64,
                              most, channels);
    }
    return NEAP_OK;
}

neap_status np_sound_check(const char *path, const neap_spec *spec, neap_error *error)
{
    char text[NEAP_SPEC_TEXT];
    if (!spec) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, &(neap_site){path},
                              "the tensor to write is NULL");
    }
    if (!neap_type_is_float(spec->type) && spec->type != NEAP_I16) {
        return neap_error_set(error, NEAP_ERROR_TYPE, &(neap_site){path},
                              "cannot write %s as sound, which is floats from -1 to 1, or i16",
                              neap_type_name(spec->type));
    }
    if (spec->rank != 1 && spec->rank != 2) {
        return neap_error_set(error, NEAP_ERROR_SHAPE, &(neap_site){path},
                              "cannot write %s as sound, which is [frames, channels] or [frames]",
                              neap_spec_format(spec, text, sizeof text));
    }
    return np_sound_check_channels(path, spec->rank == 2 ? spec->shape[1] : 1, error);
}

neap_status np_sound_encode(neap_context *context, const char *path, const neap_tensor *tensor,
                            const neap_media_options *options, neap_error *error)
{
    const neap_spec *spec = tensor ? neap_tensor_spec(tensor) : NULL;
    neap_status status = np_sound_check(path, spec, error);
    if (status != NEAP_OK || !spec) {
        return status;
    }
    neap_media_options chosen = {sizeof chosen};
    if (NP_HAS_FIELD(options, neap_media_options, rate)) {
        chosen =
            (neap_media_options){sizeof chosen, options->quality, options->encoding, options->rate};
    }
    if (!chosen.encoding && spec->type == NEAP_I16 &&
        strcmp(np_sound_format_of(path), "ogg") != 0) {
        chosen.encoding = "i16";
    }
    neap_sound_writer *writer = NULL;
    int channels = spec->rank == 2 ? (int)spec->shape[1] : 1;
    status = neap_sound_create(context, path, channels, &chosen, &writer, error);
    status = status ? status : neap_sound_write(writer, tensor, error);
    status = status ? status : neap_sound_finish(writer, error);
    neap_sound_writer_release(writer);
    return status;
}
