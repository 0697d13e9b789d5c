/* What the files about sound share. Only sound_reader.c and sound_writer.c need libsndfile. */
#ifndef NP_MEDIA_SOUND_H
#define NP_MEDIA_SOUND_H

#include <fenv.h>
#include <neap/media.h>

/* Whether the caller's struct is recent enough to have a field. */
#define NP_HAS_FIELD(given, type, field) \
    ((given) && (given)->size >= offsetof(type, field) + sizeof(given)->field)

/* Copies the fields that the caller's struct has. */
void np_media_tell(neap_media_facts *to, const neap_media_facts *facts);

/* The codecs for sound compute in floats, and must not see the caller's mode. */
static inline void np_sound_enter_floats(fenv_t *saved)
{
    (void)fegetenv(saved);
    (void)fesetenv(FE_DFL_ENV);
}

/* Whether the contents begin as those of a sound file do. */
bool np_sound_recognise(const void *contents, size_t bytes);

/* "wav", "flac" or "ogg" by the extension, or NULL. */
const char *np_sound_format_of(const char *path);

/* A file's bytes, on disk or else in memory. */
typedef struct np_sound_source {
    neap_file_reader *file;
    const unsigned char *contents;
    int64_t bytes;
    neap_error *error;  /* of the call in progress */
    neap_status status; /* of the first failure */
} np_sound_source;

/* Returns how many bytes it got. */
int64_t np_sound_fetch(np_sound_source *source, int64_t offset, void *bytes, int64_t count);

/* What a file says of itself, and libsndfile does not pass on. */
typedef struct np_sound_survey {
    const char *format;    /* NULL if it is not sound */
    int64_t start;         /* past the tags in front */
    const char *kind;      /* what it is instead, if that is known */
    int encoding;          /* of a WAV */
    bool has_more_streams; /* of Ogg, where libsndfile would read only the first */

    /* An Ogg file has a bad page before its last, or a WAV ends within its header. */
    bool breaks_off;
    int64_t whole_frames; /* before that */

    /* A WAV's samples in bytes, as claimed and as present, and those of one frame or else 0. */
    int64_t claimed, present, frame_bytes;

    /* Where a WAV claims no samples although some follow, as when a recorder was stopped; or 0. */
    int64_t unset_size_at;
} np_sound_survey;

np_sound_survey np_sound_inspect(np_sound_source *source);

/* Takes over the source's file, even if it fails. */
neap_status np_sound_begin(neap_context *context, const char *path, np_sound_source source,
                           neap_sound_reader **reader, neap_media_facts *facts);

/* The whole of a file, in either direction. */
neap_status np_sound_decode(neap_context *context, const char *path, neap_bytes contents,
                            neap_tensor **tensor, neap_media_facts *facts, neap_error *error);
neap_status np_sound_encode(neap_context *context, const char *path, const neap_tensor *tensor,
                            const neap_media_options *options, neap_error *error);

/* Whether the format of `path` takes such a tensor. */
neap_status np_sound_check(const char *path, const neap_spec *spec, neap_error *error);
neap_status np_sound_check_channels(const char *path, int64_t channels, neap_error *error);

#endif
