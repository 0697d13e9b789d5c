/* A tensor file that is read can be written, and then reads the same. */
#include "fuzz/fuzz.h"

#include <string.h>

void fuzz_npy(fuzz_input input)
{
    neap_context *context = fuzz_context(FUZZ_CHECKED);
    neap_tensor *tensor;
    neap_tensor *again;
    if (!fuzz_accepted(
            neap_npy_parse(context, input.data, input.size, "a.npy", &tensor, &fuzz_error))) {
        return;
    }
    char text[NEAP_TENSOR_TEXT];
    REQUIRE(neap_tensor_is_contiguous(tensor) && neap_tensor_format(tensor, text, sizeof text)[0]);
    REQUIRE_OK(neap_npy_read(context, fuzz_lend("input.npy", input), &again, &fuzz_error));
    fuzz_compare(tensor, again, "read from a file");
    neap_tensor_release(again);
    REQUIRE_OK(neap_npy_write(context, fuzz_path("saved.npy"), tensor, &fuzz_error));
    REQUIRE_OK(neap_npy_read(context, fuzz_path("saved.npy"), &again, &fuzz_error));
    fuzz_compare(tensor, again, "written and read");
    neap_tensor_release(again);
    neap_tensor_release(tensor);
}

static const neap_tensor *find_tensor(const neap_bundle *bundle, const char *name)
{
    const neap_named_tensor *item;
    for (size_t i = 0; (item = neap_bundle_at(bundle, i)); i++) {
        if (strcmp(item->name, name) == 0) {
            return item->tensor;
        }
    }
    fuzz_fail("the tensor '%s' was lost", name);
}

void fuzz_safetensors(fuzz_input input)
{
    neap_context *context = fuzz_context(FUZZ_CHECKED);
    neap_bundle *bundle;
    neap_bundle *again;
    if (!fuzz_accepted(neap_safetensors_read(context, fuzz_lend("input.safetensors", input),
                                             &bundle, &fuzz_error))) {
        return;
    }
    neap_named_tensor items[256];
    size_t count = 0;
    for (; count < COUNT(items) && neap_bundle_at(bundle, count); count++) {
        items[count] = *neap_bundle_at(bundle, count);
    }
    const char *path = fuzz_path("saved.safetensors");
    REQUIRE_OK(neap_safetensors_write(context, path, items, count, &fuzz_error));
    REQUIRE_OK(neap_safetensors_read(context, path, &again, &fuzz_error));
    REQUIRE(!neap_bundle_at(again, count));
    for (size_t i = 0; i < count; i++) {
        fuzz_compare(items[i].tensor, find_tensor(again, items[i].name), "written and read");
    }
    neap_bundle_release(again);
    neap_bundle_release(bundle);
}
