/* libneap-media: image and sound files. Any thread may call these, one at a time for each stream.
 */
#ifndef NEAP_MEDIA_H
#define NEAP_MEDIA_H

#include <neap/neap.h>

typedef struct neap_media_facts {
    size_t size;        /* set by the caller */
    const char *format; /* "png", "jpeg", "npy", "wav", "flac" or "ogg" */

    /* Of sound. Otherwise they are 0. */
    int rate; /* frames per second */
    int channels;
    int64_t frames; /* of a stream: what its header claims, or -1. Never allocate by it. */
} neap_media_facts;

typedef struct neap_media_options {
    size_t size;
    int quality; /* 1 to 100; 92 for JPEG, 60 for Ogg */

    /* How samples are stored. WAV: "f32", "i16", "i24" or "i32". FLAC: "i24" or "i16". The first is
     * the default, except that a tensor of i16 stays that. */
    const char *encoding;
    int rate; /* frames per second; sound has no default */
} neap_media_options;

/* Reads PNG, JPEG, WAV, FLAC, Ogg or .npy, told apart by their contents. An image comes upright, as
 * [H, W, C] of u8 or u16, and sound as [frames, channels] of f32. `facts` may be NULL. */
NEAP_API neap_status neap_media_read(neap_context *context, const char *path, neap_tensor **tensor,
                                     neap_media_facts *facts, neap_error *error);

/* Writes the format that the extension names. The file is complete or untouched. Sound is
 * [frames, channels] or [frames], of i16 or floats. Those are clipped to [-1, 1], with 0 for NaN.
 */
NEAP_API neap_status neap_media_write(neap_context *context, const char *path,
                                      const neap_tensor *tensor, const neap_media_options *options,
                                      neap_error *error);

/* Whether neap_media_write() takes a tensor like this for this path, without writing anything. */
NEAP_API neap_status neap_media_check(const char *path, const neap_spec *spec, neap_error *error);

/* Whether the extension names a format for sound. */
NEAP_API bool neap_media_is_sound(const char *path);

/* Sound in blocks of any size, in constant memory. After a failure a stream only fails again. */
typedef struct neap_sound_reader neap_sound_reader;
typedef struct neap_sound_writer neap_sound_writer;

/* A pipe, or a file from the host's reader, is held in memory, though not decoded. */
NEAP_API neap_status neap_sound_open(neap_context *context, const char *path,
                                     neap_sound_reader **reader, neap_media_facts *facts,
                                     neap_error *error);

/* Fills `samples` with up to `capacity` frames of interleaved channels. It gives fewer only at the
 * end. A file that is cut off fails here, unless it did when it was opened. */
NEAP_API neap_status neap_sound_read(neap_sound_reader *reader, float *samples, int64_t capacity,
                                     int64_t *frames, neap_error *error);
NEAP_API void neap_sound_reader_release(neap_sound_reader *reader);

/* Nothing is at `path` until neap_sound_finish() succeeds. */
NEAP_API neap_status neap_sound_create(neap_context *context, const char *path, int channels,
                                       const neap_media_options *options,
                                       neap_sound_writer **writer, neap_error *error);

/* Appends a block, which is a tensor as for neap_media_write(). */
NEAP_API neap_status neap_sound_write(neap_sound_writer *writer, const neap_tensor *block,
                                      neap_error *error);
NEAP_API neap_status neap_sound_finish(neap_sound_writer *writer, neap_error *error);

/* Discards a file that is not finished. */
NEAP_API void neap_sound_writer_release(neap_sound_writer *writer);

#endif
