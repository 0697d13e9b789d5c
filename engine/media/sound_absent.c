/* Stands in for sound_reader.c and sound_writer.c in a build without libsndfile. */
#include "sound.h"

// NOLINTBEGIN(misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

static neap_status refuse(const char *path, neap_error *error)
{
    return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, &(neap_site){path},
                          "this build has no sound support; build again with libsndfile installed");
}

neap_status np_sound_begin(neap_context *context, const char *path, np_sound_source source,
                           neap_sound_reader **reader, neap_media_facts *facts)
{
    neap_file_reader_release(source.file);
    return refuse(path, source.error);
}

neap_status neap_sound_read(neap_sound_reader *reader, float *samples, int64_t capacity,
                            int64_t *frames, neap_error *error)
{
    return refuse(NULL, error);
}

void neap_sound_reader_release(neap_sound_reader *reader)
{
}

neap_status neap_sound_create(neap_context *context, const char *path, int channels,
                              const neap_media_options *options, neap_sound_writer **writer,
                              neap_error *error)
{
    if (writer) {
        *writer = NULL;
    }
    return refuse(path, error);
}

neap_status neap_sound_write(neap_sound_writer *writer, const neap_tensor *block, neap_error *error)
{
    return refuse(NULL, error);
}

neap_status neap_sound_finish(neap_sound_writer *writer, neap_error *error)
{
    return refuse(NULL, error);
}

void neap_sound_writer_release(neap_sound_writer *writer)
{
}
// NOLINTEND(misc-unused-parameters)
