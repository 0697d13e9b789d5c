#include "preview.h"

#include "platform.h"

#include "outputs.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PREVIEWS = 16,
    MOST_CHANNELS = 8,
    FEWEST_FRAMES = 64,
    WAVE_COLUMNS = 600,
    MOST_PLAYED_SAMPLES = 1 << 20
};

static char *data_url(const char *kind, const unsigned char *bytes, size_t count)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *url = allocate_zeros(strlen(kind) + sizeof "data:;base64," + (count + 2) / 3 * 4, 1);
    char *end = copy_text(copy_text(copy_text(url, "data:"), kind), ";base64,");
    for (size_t i = 0; i < count; i += 3) {
        unsigned group = 0;
        for (size_t j = 0; j < 3; j++) {
            group = group << 8 | (i + j < count ? bytes[i + j] : 0);
        }
        for (size_t j = 0; j < 4; j++) {
            *end++ = digits[i + j <= count ? group >> (18 - 6 * j) & 63 : 64];
        }
    }
    return url;
}

/* The encoders write only to files. */
void print_media(neap_context *context, const neap_tensor *tensor, const char *kind,
                 const neap_media_options *options, json *out)
{
    char *folder = NULL;
    if (!make_temporary_folder(&folder)) {
        say("neap: warning: a preview is left out, since '%s' cannot be created\n", folder);
        free(folder);
        return;
    }
    char *path = new_text("%s/preview.%s", folder, strchr(kind, '/') + 1);
    neap_error error;
    void *bytes = NULL;
    size_t count = 0;
    if (neap_media_write(context, path, tensor, options, &error) == NEAP_OK &&
        neap_file_read(context, path, &bytes, &count, &error) == NEAP_OK) {
        char *url = data_url(kind, bytes, count);
        json_text(out, "url", url);
        free(url);
        neap_free(bytes);
    } else {
        say("neap: warning: a preview is left out: %s\n", error.message);
    }
    remove_path(path);
    remove_path(folder);
    free(path);
    free(folder);
}

/* The lowest and the highest sample of each column, one after the other. */
static void print_wave(const neap_tensor *tensor, int64_t channel, int64_t channels, json *out)
{
    int64_t frames = neap_tensor_spec(tensor)->shape[0];
    int64_t columns = least(frames, WAVE_COLUMNS);
    json_open(out, NULL, '[');
    for (int64_t column = 0, frame = 0; column < columns; column++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (; frame * columns < (column + 1) * frames; frame++) {
            double sample = neap_tensor_get_float(tensor, frame * channels + channel);
            low = isfinite(sample) ? fmin(low, sample) : low;
            high = isfinite(sample) ? fmax(high, sample) : high;
        }
        json_rounded(out, NULL, low <= high ? low : 0);
        json_rounded(out, NULL, low <= high ? high : 0);
    }
    json_close(out, ']');
}

/* Without a rate it is only a curve. */
static bool print_sound(const session *source, const neap_tensor *tensor, json *out)
{
    const neap_spec *spec = neap_tensor_spec(tensor);
    int64_t channels = spec->rank == 1 ? 1 : spec->rank == 2 ? spec->shape[1] : 0;
    neap_media_options options;
    bool has_rate = choose_sound_options(source, NULL, &options, &(neap_error){NEAP_OK});
    if (channels < 1 || channels > (has_rate ? MOST_CHANNELS : 2) ||
        spec->shape[0] < FEWEST_FRAMES ||
        !(neap_type_is_float(spec->type) || spec->type == NEAP_I16)) {
        return false;
    }
    json_open(out, "waves", '[');
    for (int64_t channel = 0; channel < channels; channel++) {
        print_wave(tensor, channel, channels, out);
    }
    json_close(out, ']');
    if (has_rate) {
        json_integer(out, "rate", options.rate);
    }
    if (has_rate && neap_tensor_count(tensor) <= MOST_PLAYED_SAMPLES) {
        options.encoding = "i16";
        print_media(source->context, tensor, "audio/flac", &options, out);
    }
    return true;
}

/* What comes of made-up data alone is not worth seeing. */
static bool has_real_data(const report *found)
{
    bool any = found->source->inputs.count == 0;
    for (size_t i = 0; i < found->source->inputs.count; i++) {
        any = any || !found->made_up[i];
    }
    return any;
}

void print_previews(const report *found, json *out)
{
    const session *source = found->source;
    json_open(out, "previews", '[');
    size_t shown = 0;
    for (size_t i = 0; i < source->outputs.count && has_real_data(found); i++) {
        const neap_tensor *tensor = found->first_outputs[i];
        json_open(out, NULL, '{');
        json_text(out, "name", session_port(source, NEAP_OUTPUTS, i)->name);
        json_spec(out, neap_tensor_spec(tensor));
        if (shown < MOST_PREVIEWS &&
            (print_sound(source, tensor, out) || print_picture(source->context, tensor, out))) {
            shown++;
        } else {
            char text[NEAP_TENSOR_TEXT];
            json_text(out, "text", neap_tensor_format(tensor, text, sizeof text));
        }
        json_close(out, '}');
    }
    json_close(out, ']');
}
