/* libsndfile reads a cut-off WAV or Ogg file as a shorter one, so their framing is checked here. */
#include "sound.h"

#include <string.h>

enum {
    ID3_HEADER = 10,
    OGG_HEADER = 27,
    OGG_LONGEST_PAGE = OGG_HEADER + 255 + 255 * 255,
    OGG_LAST_PAGE = 4,
    WAV_MP3 = 0x55
};

/* A program that writes to a pipe cannot know the size, and puts one of these. */
static bool stands_for_unknown(uint64_t size)
{
    return size == 0xffffffff || (size >= 0x7fff0000 && size <= 0x80000000);
}

int64_t np_sound_fetch(np_sound_source *source, int64_t offset, void *bytes, int64_t count)
{
    if (offset < 0 || offset >= source->bytes || count <= 0 || source->status != NEAP_OK) {
        return 0;
    }
    size_t got = (size_t)(count < source->bytes - offset ? count : source->bytes - offset);
    if (source->file) {
        source->status =
            neap_file_read_at(source->file, (uint64_t)offset, bytes, got, &got, source->error);
    } else {
        memcpy(bytes, source->contents + offset, got);
    }
    return (int64_t)got;
}

static uint64_t number_at(const unsigned char *bytes, int count, bool big_endian)
{
    uint64_t number = 0;
    for (int i = 0; i < count; i++) {
        number = number << 8 | bytes[big_endian ? i : count - 1 - i];
    }
    return number;
}

static void survey_wav(np_sound_source *source, np_sound_survey *survey, bool big_endian)
{
    uint64_t long_size = 0;
    unsigned char chunk[24] = {0};
    for (int64_t at = survey->start + 12; np_sound_fetch(source, at, chunk, sizeof chunk) >= 4;) {
        uint64_t size = number_at(chunk + 4, 4, big_endian);
        at += 8;
        if (memcmp(chunk, "ds64", 4) == 0) {
            long_size = number_at(chunk + 16, 8, false) & INT64_MAX;
        } else if (memcmp(chunk, "fmt ", 4) == 0) {
            uint64_t channels = number_at(chunk + 10, 2, big_endian);
            uint64_t block = number_at(chunk + 20, 2, big_endian);
            uint64_t bits = number_at(chunk + 22, 2, big_endian);
            survey->is_mp3 = number_at(chunk + 8, 2, big_endian) == WAV_MP3;
            survey->frame_bytes = block == channels * ((bits + 7) / 8) ? (int64_t)block : 0;
        } else if (memcmp(chunk, "data", 4) == 0) {
            survey->claimed = (int64_t)(stands_for_unknown(size) ? long_size : size);
            survey->lacks_end = at > source->bytes;
            survey->present = survey->lacks_end ? 0 : source->bytes - at;
            return;
        }
        at += (int64_t)(size + size % 2);
    }
}

static bool is_whole_last_page(np_sound_source *source, int64_t at)
{
    unsigned char header[OGG_HEADER + 255] = {0};
    np_sound_fetch(source, at, header, sizeof header);
    int64_t end = at + OGG_HEADER + header[OGG_HEADER - 1];
    for (int i = 0; i < header[OGG_HEADER - 1]; i++) {
        end += header[OGG_HEADER + i];
    }
    return (header[5] & OGG_LAST_PAGE) && end <= source->bytes;
}

/* A tag may follow the last page, so the search goes back further than a page is long. */
static bool has_last_page(np_sound_source *source)
{
    enum { STRIDE = 4096, MARK = sizeof "OggS" }; /* the zero is the version */
    unsigned char window[STRIDE + MARK - 1];
    int64_t earliest = source->bytes - 4 * OGG_LONGEST_PAGE;
    for (int64_t end = source->bytes; end > 0 && end > earliest; end -= STRIDE) {
        int64_t start = end > STRIDE ? end - STRIDE : 0;
        for (int64_t i = np_sound_fetch(source, start, window, sizeof window) - MARK; i >= 0; i--) {
            if (memcmp(window + i, "OggS", MARK) == 0 && is_whole_last_page(source, start + i)) {
                return true;
            }
        }
    }
    return false;
}

static np_sound_survey identify(np_sound_source *source, unsigned char head[12])
{
    np_sound_survey survey = {0};
    if (np_sound_fetch(source, 0, head, ID3_HEADER) == ID3_HEADER && memcmp(head, "ID3", 3) == 0) {
        for (int i = 6; i < ID3_HEADER; i++) {
            survey.start = survey.start << 7 | (head[i] & 0x7f);
        }
        survey.start += ID3_HEADER;
    }
    memset(head, 0, 12);
    np_sound_fetch(source, survey.start, head, 12);
    bool is_riff = memcmp(head, "RIFF", 4) == 0 || memcmp(head, "RIFX", 4) == 0 ||
                   memcmp(head, "RF64", 4) == 0;
    survey.format = is_riff && memcmp(head + 8, "WAVE", 4) == 0 ? "wav"
                    : memcmp(head, "fLaC", 4) == 0              ? "flac"
                    : memcmp(head, "OggS", 4) == 0              ? "ogg"
                                                                : NULL;
    return survey;
}

bool np_sound_recognise(const void *contents, size_t bytes)
{
    unsigned char head[12];
    return identify(&(np_sound_source){NULL, contents, (int64_t)bytes}, head).format != NULL;
}

np_sound_survey np_sound_inspect(np_sound_source *source)
{
    unsigned char head[12];
    np_sound_survey survey = identify(source, head);
    if (survey.format && head[0] == 'R') {
        survey_wav(source, &survey, head[3] == 'X');
    } else if (survey.format && head[0] == 'O') {
        survey.lacks_end = !has_last_page(source);
    }
    return survey;
}
