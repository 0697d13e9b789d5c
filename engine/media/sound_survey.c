/* libsndfile reads a cut-off WAV or a damaged Ogg file as a shorter one, and leaks if Ogg headers
 * are damaged. So their framing is checked here first. */
#include "sound.h"

#include "bytes.h"
#include <string.h>

enum {
    ID3_HEADER = 10,
    ID3_HAS_FOOTER = 0x10, /* a flag */
    MOST_TAGS = 16,
    HEAD_BYTES = 32,
    OGG_HEADER = 27,
    OGG_CHECKSUM_AT = 22,
    OGG_LAST_PAGE = 4 /* a flag */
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

/* Whether the rest of a file begins with a chunk or a tag, and not with samples. */
static bool is_chunk(const unsigned char *rest, int64_t bytes, bool big_endian)
{
    for (int i = 0; i < 4; i++) {
        if (rest[i] < ' ' || rest[i] > '~') {
            return memcmp(rest, "ID3", 3) == 0;
        }
    }
    return (int64_t)np_number_at(rest + 4, 4, big_endian) <= bytes - 8 ||
           memcmp(rest, "TAG", 3) == 0;
}

static void survey_wav(np_sound_source *source, np_sound_survey *survey, bool big_endian)
{
    uint64_t long_size = 0;
    unsigned char chunk[24] = {0};
    for (int64_t at = survey->start + 12; np_sound_fetch(source, at, chunk, sizeof chunk) >= 4;) {
        uint64_t size = np_number_at(chunk + 4, 4, big_endian);
        at += 8;
        if (memcmp(chunk, "ds64", 4) == 0) {
            long_size = np_number_at(chunk + 16, 8, false) & INT64_MAX;
        } else if (memcmp(chunk, "fmt ", 4) == 0) {
            uint64_t channels = np_number_at(chunk + 10, 2, big_endian);
            uint64_t block = np_number_at(chunk + 20, 2, big_endian);
            uint64_t bits = np_number_at(chunk + 22, 2, big_endian);
            survey->encoding = (int)np_number_at(chunk + 8, 2, big_endian);
            survey->frame_bytes = block == channels * ((bits + 7) / 8) ? (int64_t)block : 0;
        } else if (memcmp(chunk, "data", 4) == 0) {
            survey->claimed = (int64_t)(stands_for_unknown(size) ? long_size : size);
            survey->breaks_off = at > source->bytes;
            survey->present = survey->breaks_off ? 0 : source->bytes - at;
            if (survey->claimed == 0 && survey->present > 0 &&
                !is_chunk(chunk + 8, survey->present, big_endian)) {
                survey->unset_size_at = at - 4;
            }
            return;
        }
        at += (int64_t)(size + size % 2);
    }
}

typedef struct page_walk {
    np_sound_source *source;
    uint32_t remainders[256];
    int64_t at;
    unsigned char header[OGG_HEADER];
} page_walk;

static uint32_t add_to_checksum(const page_walk *walk, uint32_t sum, const unsigned char *bytes,
                                int count)
{
    for (int i = 0; i < count; i++) {
        sum = sum << 8 ^ walk->remainders[sum >> 24 ^ bytes[i]];
    }
    return sum;
}

static bool take(page_walk *walk, unsigned char *bytes, int count)
{
    walk->at += count;
    return np_sound_fetch(walk->source, walk->at - count, bytes, count) == count;
}

/* Moves past a page, if it is whole and its checksum is right. */
static bool take_page(page_walk *walk)
{
    unsigned char *header = walk->header, lengths[255] = {0}, body[4096];
    if (!take(walk, header, OGG_HEADER) || memcmp(header, "OggS", 4) != 0 ||
        !take(walk, lengths, header[OGG_HEADER - 1])) {
        return false;
    }
    const uint64_t expected = np_number_at(header + OGG_CHECKSUM_AT, 4, false);
    memset(header + OGG_CHECKSUM_AT, 0, 4);
    uint32_t sum = add_to_checksum(walk, 0, header, OGG_HEADER);
    sum = add_to_checksum(walk, sum, lengths, header[OGG_HEADER - 1]);
    int left = 0;
    for (int i = 0; i < header[OGG_HEADER - 1]; i++) {
        left += lengths[i];
    }
    for (; left > 0; left -= (int)sizeof body) {
        const int count = left < (int)sizeof body ? left : (int)sizeof body;
        if (!take(walk, body, count)) {
            return false;
        }
        sum = add_to_checksum(walk, sum, body, count);
    }
    return sum == expected;
}

static void survey_ogg(np_sound_source *source, np_sound_survey *survey)
{
    page_walk walk = {source, .at = survey->start};
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte << 24;
        for (int bit = 0; bit < 8; bit++) {
            remainder = remainder << 1 ^ (remainder >> 31 ? 0x04c11db7 : 0);
        }
        walk.remainders[byte] = remainder;
    }
    survey->breaks_off = true;
    while (survey->breaks_off && take_page(&walk)) {
        const uint64_t position = np_number_at(walk.header + 6, 8, false); /* all ones for none */
        survey->whole_frames = position <= INT64_MAX ? (int64_t)position : survey->whole_frames;
        survey->breaks_off = !(walk.header[5] & OGG_LAST_PAGE);
    }
    survey->has_more_streams = !survey->breaks_off && take_page(&walk);
}

static np_sound_survey identify(np_sound_source *source, unsigned char head[HEAD_BYTES])
{
    np_sound_survey survey = {0};
    for (int tags = 0;; tags++) {
        memset(head, 0, HEAD_BYTES);
        const size_t got = (size_t)np_sound_fetch(source, survey.start, head, HEAD_BYTES);
        survey.kind = tags ? survey.kind : neap_file_kind(head, got);
        if (tags == MOST_TAGS || got < ID3_HEADER || memcmp(head, "ID3", 3) != 0) {
            break;
        }
        int64_t size = 0;
        for (int i = 6; i < ID3_HEADER; i++) {
            size = size << 7 | (head[i] & 0x7f);
        }
        survey.start += ID3_HEADER + size + (head[5] & ID3_HAS_FOOTER ? ID3_HEADER : 0);
    }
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
    unsigned char head[HEAD_BYTES];
    return identify(&(np_sound_source){NULL, contents, (int64_t)bytes}, head).format != NULL;
}

np_sound_survey np_sound_inspect(np_sound_source *source)
{
    unsigned char head[HEAD_BYTES];
    np_sound_survey survey = identify(source, head);
    if (survey.format && head[0] == 'R') {
        survey_wav(source, &survey, head[3] == 'X');
    } else if (survey.format && head[0] == 'O') {
        survey_ogg(source, &survey);
    }
    return survey;
}
