/* EXIF data, and whole image and sound files. */
#include "fuzz/fuzz.h"
#include "media/image.h"

#include <stdlib.h>
#include <string.h>

enum { HEIGHT = 2, WIDTH = 3 };

/* A JPEG file, made once. */
static fuzz_input small_jpeg(void)
{
    static uint8_t bytes[2048];
    static size_t size;
    if (size == 0) {
        neap_context *context = fuzz_context(FUZZ_CHECKED);
        neap_spec spec = {NEAP_U8, 3, {HEIGHT, WIDTH, 1}};
        uint8_t pixels[] = {0, 50, 100, 150, 200, 250};
        neap_tensor *image;
        void *contents;
        REQUIRE_OK(neap_tensor_wrap(context, &spec, pixels, NULL, &image, &fuzz_error));
        REQUIRE_OK(neap_media_write(context, fuzz_path("small.jpg"), image, NULL, &fuzz_error));
        REQUIRE_OK(neap_file_read(context, fuzz_path("small.jpg"), &contents, &size, &fuzz_error));
        REQUIRE(size <= sizeof bytes);
        memcpy(bytes, contents, size);
        neap_free(contents);
        neap_tensor_release(image);
    }
    return (fuzz_input){bytes, size};
}

/* The data is parsed alone, and then inside a JPEG file, which must come out turned by it. */
void fuzz_exif(fuzz_input input)
{
    int orientation = np_exif_orientation(input.data, input.size);
    REQUIRE(orientation >= 0 && orientation <= 8);
    fuzz_input plain = small_jpeg();
    size_t length = input.size + 8;
    if (length > UINT16_MAX) {
        return;
    }
    const uint8_t start[] = {
        0xFF, 0xD8, 0xFF, 0xE1, (uint8_t)(length >> 8), (uint8_t)length, 'E', 'x', 'i', 'f', 0, 0};
    size_t size = sizeof start + input.size + plain.size - 2;
    uint8_t *file = malloc(size);
    memcpy(file, start, sizeof start);
    memcpy(file + sizeof start, input.data, input.size);
    memcpy(file + sizeof start + input.size, plain.data + 2, plain.size - 2);
    neap_tensor *image;
    REQUIRE_OK(neap_media_read(fuzz_context(FUZZ_CHECKED),
                               fuzz_lend("input.jpg", (fuzz_input){file, size}), &image, NULL,
                               &fuzz_error));
    REQUIRE(neap_tensor_spec(image)->shape[0] == (orientation >= 5 ? WIDTH : HEIGHT));
    REQUIRE(neap_tensor_count(image) == (int64_t)HEIGHT * WIDTH);
    neap_tensor_release(image);
    free(file);
}

/* What is read can be written without loss, and then reads the same. */
void fuzz_media(fuzz_input input)
{
    neap_context *context = fuzz_context(FUZZ_CHECKED);
    neap_media_facts facts = {sizeof facts};
    neap_tensor *tensor;
    neap_tensor *again;
    if (!fuzz_accepted(
            neap_media_read(context, fuzz_lend("input", input), &tensor, &facts, &fuzz_error))) {
        return;
    }
    neap_media_options options = {sizeof options, .rate = facts.rate};
    const char *path = fuzz_path(facts.rate ? "saved.wav" : "saved.png");
    if (strcmp(facts.format, "npy") != 0 &&
        fuzz_accepted(neap_media_write(context, path, tensor, &options, &fuzz_error)) &&
        fuzz_within_limits(neap_media_read(context, path, &again, NULL, &fuzz_error))) {
        REQUIRE(neap_tensor_count(tensor) == neap_tensor_count(again));
        if (!facts.rate) { /* sound is clipped on the way */
            fuzz_compare(tensor, again, "written and read");
        }
        neap_tensor_release(again);
    }
    neap_tensor_release(tensor);
}
