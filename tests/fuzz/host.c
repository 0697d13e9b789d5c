/* The host that the targets run in: its contexts and its files. */
#define _XOPEN_SOURCE 700
#include "fuzz/fuzz.h"

#include <dirent.h>
#include <neap/tuning.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATH_BYTES = 1024, MEMORY_LIMIT = 4 << 20 };

static char folder[PATH_BYTES / 2];
static double time_limit_ms;
static fuzz_input lent;
static neap_context *contexts[FUZZ_MACHINES];
static neap_context *plain; /* sees the real files */

neap_context *fuzz_context(fuzz_machine machine)
{
    return contexts[machine];
}

const char *fuzz_path(const char *name)
{
    static char path[PATH_BYTES];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

const char *fuzz_lend(const char *name, fuzz_input contents)
{
    lent = contents;
    return fuzz_path(name);
}

static neap_status read_file(void *user, const char *path, const void **contents, size_t *bytes,
                             neap_error *error)
{
    (void)user;
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0 || path[length] != '/') {
        return neap_error_set(error, NEAP_ERROR_FILE, NULL, "it is outside the folder");
    }
    if (strncmp(path + length, "/input", strlen("/input")) == 0) {
        *contents = lent.data;
        *bytes = lent.size;
        return NEAP_OK;
    }
    return neap_file_read(plain, path, (void **)contents, bytes, error);
}

static void release_file(void *user, const void *contents, size_t bytes)
{
    (void)user, (void)bytes;
    if (contents != lent.data) {
        neap_free((void *)contents);
    }
}

static void run_at_once(void *user, void (*task)(void *argument), void *argument)
{
    (void)user;
    task(argument);
}

neap_context *fuzz_make_context(neap_context_options options)
{
    static const neap_reader reader = {sizeof reader, NULL, read_file, release_file};
    static const neap_limits limits = {sizeof limits,           .nodes = 2000,
                                       .yaml_values = 20000,    .yaml_bytes = 1 << 18,
                                       .image_pixels = 1 << 16, .packed_bytes = 1};
    options.size = sizeof options;
    options.threads = options.threads ? options.threads : 1;
    options.memory_limit = MEMORY_LIMIT;
    options.ignore_environment = true;
    options.tuning_file = "off";
    options.limits = &limits;
    options.reader = &reader;
    neap_context *parent;
    neap_context *context;
    neap_derive_options derived = {sizeof derived, .time_limit_ms = time_limit_ms};
    REQUIRE_OK(neap_context_create(&options, &parent, &fuzz_error));
    REQUIRE_OK(neap_context_derive(parent, &derived, &context, &fuzz_error));
    neap_context_release(parent);
    return context;
}

static void write_files(void)
{
    static const char inner[] = "inputs: {x: {}}\nparams: {gain: 2}\n"
                                "state: {count: {next: count + 1}}\n"
                                "outputs: {y: x * gain + count}\n";
    float values[] = {1, -2, 0.5F, 4, 0, 6};
    neap_tensor *tensor;
    REQUIRE_OK(neap_tensor_wrap(plain, &(neap_spec){NEAP_F32, 2, {2, 3}}, values, NULL, &tensor,
                                &fuzz_error));
    neap_named_tensor named[] = {{"a", tensor}, {"b", tensor}};
    REQUIRE_OK(neap_npy_write(plain, fuzz_path("w.npy"), tensor, &fuzz_error));
    REQUIRE_OK(neap_safetensors_write(plain, fuzz_path("w.safetensors"), named, 2, &fuzz_error));
    REQUIRE_OK(neap_file_write(plain, fuzz_path("inner.yaml"),
                               &(neap_bytes){inner, sizeof inner - 1}, 1, &fuzz_error));
    neap_tensor_release(tensor);
}

static void finish(void)
{
    DIR *listing = opendir(folder);
    for (struct dirent *entry; listing && (entry = readdir(listing));) {
        (void)unlink(fuzz_path(entry->d_name));
    }
    if (listing) {
        (void)closedir(listing);
    }
    (void)rmdir(folder);
    for (int machine = 0; machine < FUZZ_MACHINES; machine++) {
        neap_context_release(contexts[machine]);
    }
    neap_context_release(plain);
}

void fuzz_start(double limit_ms)
{
    static const neap_scheduler scheduler = {sizeof scheduler, NULL, run_at_once};
    static const neap_tuning tiny = {sizeof tiny, 512, 512, 1};
    const char *temporary = getenv("TMPDIR");
    char *base = realpath(temporary ? temporary : "/tmp", NULL);
    REQUIRE(base);
    (void)snprintf(folder, sizeof folder, "%s/neap-fuzz-XXXXXX", base);
    free(base);
    REQUIRE(mkdtemp(folder) && atexit(finish) == 0);
    neap_context_options options = {sizeof options, 1, .ignore_environment = true,
                                    .tuning_file = "off"};
    REQUIRE_OK(neap_context_create(&options, &plain, &fuzz_error));
    write_files();
    time_limit_ms = limit_ms;
    contexts[FUZZ_CHECKED] =
        fuzz_make_context((neap_context_options){.jit = NEAP_OFF, .arena = NEAP_OFF});
    contexts[FUZZ_USUAL] = fuzz_make_context((neap_context_options){0});
    contexts[FUZZ_SCALAR] = fuzz_make_context((neap_context_options){.isa = "scalar"});
    contexts[FUZZ_SPLIT] = fuzz_make_context((neap_context_options){
        .threads = 3, .jit = NEAP_OFF, .scheduler = &scheduler, .tuning = &tiny});
}
