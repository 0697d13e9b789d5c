#include "sound.h"

#include <errno.h>
#include <inttypes.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>

enum { WAV_FLOAT = 3, WAV_MP3 = 0x55, WAV_EXTENSIBLE = 0xfffe };

struct neap_sound_reader {
    np_sound_source source;
    np_sound_survey survey;
    int64_t position; /* libsndfile's, in bytes */
    SNDFILE *decoder;
    SF_INFO info;
    int64_t frames_read;
    char path[];
};

static sf_count_t length_of(void *user)
{
    const neap_sound_reader *r = user;
    return r->source.bytes - r->survey.start;
}

static sf_count_t tell(void *user)
{
    return ((neap_sound_reader *)user)->position;
}

static sf_count_t seek(sf_count_t offset, int whence, void *user)
{
    neap_sound_reader *r = user;
    int64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? r->position : length_of(r);
    if (offset < -from || offset > INT64_MAX / 2 - from) {
        return -1;
    }
    r->position = from + offset;
    return r->position;
}

static sf_count_t read_bytes(void *bytes, sf_count_t count, void *user)
{
    neap_sound_reader *r = user;
    const int64_t from = r->survey.start + r->position, unset = r->survey.unset_size_at;
    int64_t got = np_sound_fetch(&r->source, from, bytes, count);
    for (int64_t at = unset; unset && at < unset + 4; at++) {
        if (at >= from && at < from + got) {
            ((unsigned char *)bytes)[at - from] = 0xff; /* which means "up to the end" */
        }
    }
    r->position += got;
    return got;
}

/* A decoder without memory says that the file is damaged, but malloc leaves its mark. */
static void fail(neap_sound_reader *r, neap_status code, const char *what, const char *more)
{
    if (errno == ENOMEM) {
        code = NEAP_ERROR_MEMORY, what = "the decoder is out of memory", more = "";
    }
    if (r->source.status == NEAP_OK) {
        r->source.status =
            neap_error_set(r->source.error, code, &(neap_site){r->path}, "%s%s", what, more);
    }
}

static void fail_short(neap_sound_reader *r, int64_t present, int64_t claimed, const char *unit)
{
    char counts[128];
    (void)snprintf(counts, sizeof counts, "%" PRId64 " of the %" PRId64 " %s that it claims",
                   present, claimed, unit);
    fail(r, NEAP_ERROR_FORMAT, "the file is cut off or damaged: it has ", counts);
}

static void open_decoder(neap_sound_reader *r)
{
    SF_VIRTUAL_IO io = {length_of, seek, read_bytes, NULL, tell};
    fenv_t mode;
    np_sound_enter_floats(&mode);
    r->decoder = sf_open_virtual(&io, SFM_READ, &r->info, r);
    (void)fesetenv(&mode);
    const int encoding = r->survey.encoding;
    if (!r->decoder && encoding > WAV_FLOAT && encoding != WAV_EXTENSIBLE) {
        char number[64];
        (void)snprintf(number, sizeof number, "0x%x; convert it to PCM", (unsigned)encoding);
        fail(r, NEAP_ERROR_UNSUPPORTED, "cannot decode this WAV file, of the encoding ", number);
    } else if (!r->decoder) {
        fail(r, NEAP_ERROR_FORMAT, "the file is cut off or damaged: ", sf_strerror(NULL));
    } else if (r->survey.unset_size_at && r->info.frames == 0) {
        fail(r, NEAP_ERROR_FORMAT, "the file is unfinished: its header gives no length", "");
    }
}

static void start_decoder(neap_sound_reader *r)
{
    const np_sound_survey *survey = &r->survey;
    errno = 0;
    if (!survey->format && survey->kind) {
        fail(r, NEAP_ERROR_FORMAT, "this is not a WAV, FLAC or Ogg file but ", survey->kind);
    } else if (!survey->format) {
        fail(r, NEAP_ERROR_FORMAT,
             r->source.bytes ? "this is not a WAV, FLAC or Ogg file" : "the file is empty", "");
    } else if (survey->encoding == WAV_MP3) { /* its decoder prints */
        fail(r, NEAP_ERROR_UNSUPPORTED, "this WAV file holds MP3; convert it to PCM", "");
    } else if (survey->has_more_streams) {
        fail(r, NEAP_ERROR_UNSUPPORTED, "this Ogg file holds several streams; split it", "");
    } else if (survey->breaks_off) {
        char count[64];
        (void)snprintf(count, sizeof count, "%" PRId64 " frames", survey->whole_frames);
        fail(r, NEAP_ERROR_FORMAT, "the file is cut off or damaged after ", count);
    } else if (survey->present < survey->claimed) {
        int64_t unit = survey->frame_bytes ? survey->frame_bytes : 1;
        fail_short(r, survey->present / unit, survey->claimed / unit,
                   survey->frame_bytes ? "frames" : "bytes of sound");
    } else {
        open_decoder(r);
    }
}

static int64_t claimed_frames(const neap_sound_reader *r)
{
    return r->info.frames == SF_COUNT_MAX ? -1 : r->info.frames;
}

neap_status np_sound_begin(neap_context *context, const char *path, np_sound_source source,
                           neap_sound_reader **reader, neap_media_facts *facts)
{
    void *memory = NULL;
    size_t path_bytes = strlen(path) + 1;
    neap_status status =
        neap_allocate(context, sizeof **reader + path_bytes, &memory, source.error);
    if (status != NEAP_OK) {
        neap_file_reader_release(source.file);
        return status;
    }
    neap_sound_reader *r = memory;
    *r = (neap_sound_reader){source};
    memcpy(r->path, path, path_bytes);
    r->survey = np_sound_inspect(&r->source);
    start_decoder(r);
    status = r->source.status;
    if (status != NEAP_OK) {
        neap_sound_reader_release(r);
        return status;
    }
    np_media_tell(facts, &(neap_media_facts){0, r->survey.format, r->info.samplerate,
                                             r->info.channels, claimed_frames(r)});
    *reader = r;
    return NEAP_OK;
}

neap_status neap_sound_read(neap_sound_reader *reader, float *samples, int64_t capacity,
                            int64_t *frames, neap_error *error)
{
    neap_sound_reader *r = reader;
    if (!r || !frames || capacity < 0 || (!samples && capacity > 0)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "reading sound needs a reader and places for the results");
    }
    *frames = 0;
    if (r->source.status != NEAP_OK) {
        return neap_error_set(error, r->source.status, &(neap_site){r->path},
                              "reading has failed before");
    }
    r->source.error = error;
    errno = 0;
    /* Asked for more, the FLAC decoder would go on into a tag at the end, and call that damage. */
    const int64_t left = r->info.frames - r->frames_read;
    capacity = capacity < left ? capacity : left;
    fenv_t mode;
    np_sound_enter_floats(&mode);
    const int64_t most = (1 << 20) / r->info.channels; /* the codecs count in int */
    while (*frames < capacity && r->source.status == NEAP_OK) {
        int64_t wanted = capacity - *frames < most ? capacity - *frames : most;
        int64_t got = sf_readf_float(r->decoder, samples + *frames * r->info.channels, wanted);
        *frames += got;
        r->frames_read += got;
        if (got < wanted && r->frames_read < claimed_frames(r)) {
            fail_short(r, r->frames_read, claimed_frames(r), "frames");
        }
        if (sf_error(r->decoder) != SF_ERR_NO_ERROR) {
            fail(r, NEAP_ERROR_FORMAT, "the file is damaged: ", sf_strerror(r->decoder));
        }
        if (got < wanted) {
            break;
        }
    }
    (void)fesetenv(&mode);
    return r->source.status;
}

void neap_sound_reader_release(neap_sound_reader *reader)
{
    if (reader) {
        reader->source.error = NULL;
        if (reader->decoder) {
            sf_close(reader->decoder);
        }
        neap_file_reader_release(reader->source.file);
        neap_free(reader);
    }
}
