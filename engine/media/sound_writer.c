#include "sound.h"

#include <errno.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>

/* The encoder gets whole chunks. Vorbis overflows the stack on millions of frames at once, and its
 * result depends on the sizes of the writes. */
enum { CHUNK_SAMPLES = 8192, DEFAULT_QUALITY = 60, FASTEST_VORBIS = 200000 };

/* The sizes in its header have 32 bits. */
#define LONGEST_WAV INT64_C(0xffffffff)

typedef struct encoding {
    const char *format, *name;
    int code;
    int bits; /* 0 for floats */
} encoding;

/* The first of each format is its default. */
static const encoding encodings[] = {
    {"wav", "f32", SF_FORMAT_WAV | SF_FORMAT_FLOAT},
    {"wav", "i16", SF_FORMAT_WAV | SF_FORMAT_PCM_16, 16},
    {"wav", "i24", SF_FORMAT_WAV | SF_FORMAT_PCM_24, 24},
    {"wav", "i32", SF_FORMAT_WAV | SF_FORMAT_PCM_32, 32},
    {"flac", "i24", SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 24},
    {"flac", "i16", SF_FORMAT_FLAC | SF_FORMAT_PCM_16, 16},
    {"ogg", "vorbis", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
};

struct neap_sound_writer {
    neap_file_writer *file;
    int64_t position, length; /* in bytes */
    SNDFILE *encoder;         /* NULL once finished */
    const encoding *encoding;
    int channels;
    neap_error *error;  /* of the call in progress */
    neap_status status; /* of the first failure */
    union {
        float floats[CHUNK_SAMPLES];
        int integers[CHUNK_SAMPLES];
    } chunk;
    int waiting; /* samples in the chunk */
    char path[];
};

static void fail(neap_sound_writer *w, neap_status code, const char *what, const char *more)
{
    if (w->status == NEAP_OK) {
        w->status = neap_error_set(w->error, code, &(neap_site){w->path}, "%s%s", what, more);
    }
}

/* The encoders have no error of their own for each allocation, but malloc leaves its mark. */
static void fail_in_encoder(neap_sound_writer *w, const char *what, const char *more)
{
    bool is_short = errno == ENOMEM;
    fail(w, is_short ? NEAP_ERROR_MEMORY : NEAP_ERROR_UNSUPPORTED,
         is_short ? "the encoder is out of memory" : what, is_short ? "" : more);
}

static bool is_format(const neap_sound_writer *w, const char *format)
{
    return strcmp(np_sound_format_of(w->path), format) == 0;
}

static sf_count_t written_length(void *user)
{
    return ((neap_sound_writer *)user)->length;
}

static sf_count_t written_position(void *user)
{
    return ((neap_sound_writer *)user)->position;
}

static sf_count_t move_to(sf_count_t offset, int whence, void *user)
{
    neap_sound_writer *w = user;
    w->position = offset + (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? w->position : w->length);
    return w->position;
}

static sf_count_t write_bytes(const void *bytes, sf_count_t count, void *user)
{
    neap_sound_writer *w = user;
    if (is_format(w, "wav") && w->position + count > LONGEST_WAV) {
        fail(w, NEAP_ERROR_LIMIT, "the sound passes the 4 GiB that WAV holds; write FLAC", "");
    }
    if (w->status == NEAP_OK) {
        w->status =
            neap_file_write_at(w->file, (uint64_t)w->position, bytes, (size_t)count, w->error);
    }
    w->position += count;
    w->length = w->position > w->length ? w->position : w->length;
    return count; /* the encoders do not all clean up after a short write */
}

static void choose_encoding(neap_sound_writer *w, const char *name)
{
    char others[64] = "";
    for (size_t i = 0; i < sizeof encodings / sizeof *encodings; i++) {
        if (!is_format(w, encodings[i].format)) {
            continue;
        }
        if (!name || strcmp(encodings[i].name, name) == 0) {
            w->encoding = &encodings[i];
            return;
        }
        size_t used = strlen(others);
        (void)snprintf(others + used, sizeof others - used, "%s%s", used ? ", " : "",
                       encodings[i].name);
    }
    w->status = neap_error_set(w->error, NEAP_ERROR_ARGUMENT, &(neap_site){w->path},
                               "the encoding is '%.80s', but this format has %s", name, others);
}

static void start_encoder(neap_sound_writer *w, int rate, int quality)
{
    SF_INFO info = {.samplerate = rate, .channels = w->channels, .format = w->encoding->code};
    SF_VIRTUAL_IO io = {written_length, move_to, NULL, write_bytes, written_position};
    errno = 0;
    w->encoder = sf_open_virtual(&io, SFM_WRITE, &info, w);
    if (!w->encoder) {
        fail_in_encoder(w, "the encoder refuses this sound: ", sf_strerror(NULL));
        return;
    }
    if (is_format(w, "ogg")) {
        double level = quality / 100.0;
        sf_command(w->encoder, SFC_SET_VBR_ENCODING_QUALITY, &level, sizeof level);
        return;
    }
    sf_command(w->encoder, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); /* it holds the time of day */
}

/* The encoders would crash, blame something else, or write a wrong header. */
static void check_rate(neap_sound_writer *w, int rate)
{
    const int sample_bytes = w->encoding->bits ? w->encoding->bits / 8 : (int)sizeof(float);
    if (is_format(w, "ogg") && rate > FASTEST_VORBIS) {
        fail(w, NEAP_ERROR_ARGUMENT, "Ogg Vorbis takes a rate of at most 200000", "");
    } else if (is_format(w, "flac") && rate > UINT16_MAX && rate % 10 != 0) {
        fail(w, NEAP_ERROR_UNSUPPORTED, "above 65535, FLAC takes a rate only in steps of 10", "");
    } else if (is_format(w, "wav") && (int64_t)rate * w->channels * sample_bytes > LONGEST_WAV) {
        fail(w, NEAP_ERROR_ARGUMENT, "at this rate, one second passes the 4 GiB that WAV holds",
             "");
    }
}

static void open_writer(neap_sound_writer *w, neap_context *context,
                        const neap_media_options *options)
{
    int rate = NP_HAS_FIELD(options, neap_media_options, rate) ? options->rate : 0;
    int quality = NP_HAS_FIELD(options, neap_media_options, quality) ? options->quality : 0;
    if (rate < 1) {
        fail(w, NEAP_ERROR_ARGUMENT, "writing sound needs its rate, in frames per second", "");
    } else if (quality < 0 || quality > 100) {
        fail(w, NEAP_ERROR_ARGUMENT, "the quality must be 1 to 100", "");
    } else {
        choose_encoding(w, options->encoding);
    }
    if (!w->encoding) {
        return;
    }
    check_rate(w, rate);
    w->status = w->status ? w->status : neap_file_create(context, w->path, &w->file, w->error);
    if (w->status == NEAP_OK) {
        fenv_t mode;
        np_sound_enter_floats(&mode);
        start_encoder(w, rate, quality ? quality : DEFAULT_QUALITY);
        (void)fesetenv(&mode);
    }
}

neap_status neap_sound_create(neap_context *context, const char *path, int channels,
                              const neap_media_options *options, neap_sound_writer **writer,
                              neap_error *error)
{
    if (!context || !path || !writer) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "writing sound needs a context, a path and a place for the writer");
    }
    *writer = NULL;
    void *memory = NULL;
    size_t path_bytes = strlen(path) + 1;
    neap_status status = np_sound_check_channels(path, channels, error);
    status = status ? status : neap_allocate(context, sizeof **writer + path_bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_sound_writer *w = memset(memory, 0, sizeof *w);
    memcpy(w->path, path, path_bytes);
    w->channels = channels;
    w->error = error;
    open_writer(w, context, options);
    status = w->status;
    if (status != NEAP_OK) {
        neap_sound_writer_release(w);
        return status;
    }
    *writer = w;
    return NEAP_OK;
}

static double clipped(double sample)
{
    return sample > 1 ? 1 : sample < -1 ? -1 : sample == sample ? sample : 0;
}

/* libsndfile would scale by one less than it divides by in reading. It takes the top bits of an
 * int.
 */
static int quantized(double sample, int bits)
{
    const int64_t scale = INT64_C(1) << (bits - 1);
    int64_t level = (int64_t)(sample * (double)scale + (sample < 0 ? -0.5 : 0.5));
    return (int)((level < scale ? level : scale - 1) * (INT64_C(1) << (32 - bits)));
}

static void encode_chunk(neap_sound_writer *w)
{
    sf_count_t wrote = w->encoding->bits ? sf_write_int(w->encoder, w->chunk.integers, w->waiting)
                                         : sf_write_float(w->encoder, w->chunk.floats, w->waiting);
    if (wrote != w->waiting) {
        fail_in_encoder(w, "the encoder failed: ", sf_strerror(w->encoder));
    }
    w->waiting = 0;
}

static void add_to_chunk(neap_sound_writer *w, const neap_tensor *block, int64_t first, int count)
{
    const neap_type type = neap_tensor_spec(block)->type;
    const float *plain =
        type == NEAP_F32 && neap_tensor_is_contiguous(block) ? neap_tensor_data(block) : NULL;
    const int bits = w->encoding->bits;
    for (int i = 0; i < count; i++) {
        float value = 0;
        if (plain) {
            memcpy(&value, plain + first + i, sizeof value); /* it may be misaligned */
        }
        double sample = plain ? value : neap_tensor_get_float(block, first + i);
        sample = clipped(type == NEAP_I16 ? sample / 32768 : sample);
        if (bits) {
            w->chunk.integers[w->waiting++] = quantized(sample, bits);
        } else {
            w->chunk.floats[w->waiting++] = (float)sample;
        }
    }
}

static neap_status resume(neap_sound_writer *w, neap_error *error)
{
    if (!w) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the writer is NULL");
    }
    w->error = error;
    errno = 0;
    if (w->status != NEAP_OK || !w->encoder) {
        return neap_error_set(error, w->status ? w->status : NEAP_ERROR_ARGUMENT,
                              &(neap_site){w->path}, "writing has %s before",
                              w->status ? "failed" : "finished");
    }
    return NEAP_OK;
}

neap_status neap_sound_write(neap_sound_writer *writer, const neap_tensor *block, neap_error *error)
{
    neap_sound_writer *w = writer;
    neap_status status = resume(w, error);
    if (status != NEAP_OK) {
        return status;
    }
    const neap_spec *spec = block ? neap_tensor_spec(block) : NULL;
    w->status = np_sound_check(w->path, spec, error);
    if (w->status == NEAP_OK && spec && (spec->rank == 2 ? spec->shape[1] : 1) != w->channels) {
        char text[NEAP_SPEC_TEXT];
        w->status = neap_error_set(error, NEAP_ERROR_SHAPE, &(neap_site){w->path},
                                   "the file has %d channels, but the block is %s", w->channels,
                                   neap_spec_format(spec, text, sizeof text));
    }
    w->status = w->status ? w->status : neap_tensor_fetch(block, error);
    fenv_t mode;
    np_sound_enter_floats(&mode);
    const int most = CHUNK_SAMPLES / w->channels * w->channels;
    for (int64_t at = 0; w->status == NEAP_OK && at < neap_tensor_count(block);) {
        const int64_t left = neap_tensor_count(block) - at;
        const int count = left < most - w->waiting ? (int)left : most - w->waiting;
        add_to_chunk(w, block, at, count);
        at += count;
        if (w->waiting == most) {
            encode_chunk(w);
        }
    }
    (void)fesetenv(&mode);
    return w->status;
}

neap_status neap_sound_finish(neap_sound_writer *writer, neap_error *error)
{
    neap_sound_writer *w = writer;
    neap_status status = resume(w, error);
    if (status != NEAP_OK) {
        return status;
    }
    fenv_t mode;
    np_sound_enter_floats(&mode);
    if (w->waiting > 0) {
        encode_chunk(w);
    }
    if (w->length == 0 && is_format(w, "flac")) { /* its header waits for the first samples */
        sf_command(w->encoder, SFC_UPDATE_HEADER_NOW, NULL, 0);
    }
    int code = sf_close(w->encoder);
    (void)fesetenv(&mode);
    w->encoder = NULL;
    if (code != SF_ERR_NO_ERROR || w->length == 0) {
        fail_in_encoder(w, "the encoder failed: ", sf_error_number(code));
    }
    w->status = w->status ? w->status : neap_file_finish(w->file, error);
    return w->status;
}

void neap_sound_writer_release(neap_sound_writer *writer)
{
    if (writer) {
        writer->status = NEAP_ERROR_FILE; /* so that closing writes no more */
        if (writer->encoder) {
            fenv_t mode;
            np_sound_enter_floats(&mode);
            sf_close(writer->encoder);
            (void)fesetenv(&mode);
        }
        neap_file_writer_release(writer->file);
        neap_free(writer);
    }
}
