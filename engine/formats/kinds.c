/* Names what a file is, for the error of a reader that was given something else. */
#include "formats/kinds.h"

#include "base/checked.h"
#include <neap/files.h>

#include <string.h>

const char *neap_file_kind(const void *contents, size_t bytes)
{
    /* Each row is a signature, in which '?' is any byte and '_' a zero, then '|' and the words. */
    static const char rows[][48] = {
        "?????___{\"|a .safetensors file",
        "\x89PNG|a PNG image",
        "\xff\xd8\xff|a JPEG image",
        "GIF8|a GIF image",
        "RIFF????WEBP|a WebP image",
        "___?ftypavi|an AVIF image",
        "___?ftyphei|a HEIC image",
        "___?ftyp|an MP4 file",
        "II*_|a TIFF image",
        "MM_*|a TIFF image",
        "BM????____|a BMP image",
        "DDS |a DDS image",
        "v/1\1|an OpenEXR image",
        "RIFF????WAVE|a WAV file",
        "fLaC|a FLAC file",
        "OggS|an Ogg file",
        "FORM????AIF|an AIFF file",
        "ID3|an MP3 file",
        "\xff\xfb|an MP3 file",
        "\x93NUMPY|a .npy file",
        "\x08|an ONNX model",
        "PK\3\4|a zip archive, such as .npz or .pt",
        "\x1f\x8b|a gzip archive",
        "version https://git-lfs|a Git LFS pointer",
        "<!DOCTYPE html|a web page",
        "<!doctype html|a web page",
        "<html|a web page",
    };
    const char *start = contents;
    for (size_t i = 0; start && i < NP_COUNT(rows); i++) {
        const char *row = rows[i];
        size_t at = 0;
        while (row[at] != '|' && at < bytes &&
               (row[at] == '?' || (row[at] == '_' ? 0 : row[at]) == start[at])) {
            at++;
        }
        if (row[at] == '|') {
            return row + at + 1;
        }
    }
    return NULL;
}

void np_refuse_kind(np_trap *trap, const char *wanted, const void *contents, size_t bytes)
{
    const char *kind = neap_file_kind(contents, bytes);
    if (bytes == 0 || (kind && strcmp(kind, wanted) == 0)) {
        np_raise(trap, NEAP_ERROR_FORMAT, "the file is %s", bytes ? "cut off" : "empty");
    }
    np_raise(trap, NEAP_ERROR_FORMAT, "this is not %s%s%s", wanted, kind ? " but " : "",
             kind ? kind : "");
}
