/* NVRTC, which here has the C++ compiler make a shared library for the CPU. */
#define _GNU_SOURCE
#include "backends/cuda/device.h"
#include "machine.h"

#include <dlfcn.h>
#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROTOTYPE(result, name, ...) result name(__VA_ARGS__);
NP_NVRTC_FUNCTIONS(PROTOTYPE)

enum { COMPILATION_ERROR = 6 };

static const int architectures[] = {50, 52, 60, 61, 70, 75, 80, 86, 89, 90};

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = 12;
    *minor = 4;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult code)
{
    return code == NVRTC_ERROR_OUT_OF_MEMORY ? "NVRTC_ERROR_OUT_OF_MEMORY" : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    *count = sizeof architectures / sizeof *architectures;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list)
{
    memcpy(list, architectures, sizeof architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int count, const char *const *headers, const char *const *names)
{
    LOCKED;
    REQUIRE(name && count == 0 && !headers && !names);
    if (FAILS()) {
        return NVRTC_ERROR_OUT_OF_MEMORY;
    }
    *program = make(PROGRAM, NULL, source, strlen(source));
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    LOCKED;
    destroy(known(*program, PROGRAM));
    *program = NULL;
    return NVRTC_SUCCESS;
}

static void write_source(const char *path, const char *source)
{
    static const char start[] = "#define neap_kernel ";
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    (void)fprintf(file, "#include \"%s\"\n%s", EMULATOR, source);
    for (const char *at = source; (at = strstr(at, start)) != NULL;) {
        at += sizeof start - 1;
        (void)fprintf(file, "ENTRY(%.*s)\n", (int)strcspn(at, "\n"), at);
    }
    REQUIRE(fclose(file) == 0);
}

/* A misaligned vector would fault on a GPU, so it does here. */
static void *library_of(const char *source)
{
    char folder[] = "/tmp/neap-kernels-XXXXXX", path[64], result[64];
    REQUIRE(mkdtemp(folder));
    (void)snprintf(path, sizeof path, "%s/kernels.cpp", folder);
    (void)snprintf(result, sizeof result, "%s/kernels.so", folder);
    write_source(path, source);
    char *command[] = {CXX,
                       "-std=c++17",
                       "-shared",
                       "-fPIC",
                       "-w",
                       "-ffp-contract=off",
                       "-fsanitize=alignment,bounds",
                       "-fsanitize-undefined-trap-on-error",
                       "-nodefaultlibs",
                       path,
                       "-o",
                       result,
                       "-lm",
                       "-lc",
                       "-lgcc",
                       NULL};
    pid_t child;
    int status = -1;
    REQUIRE(posix_spawn(&child, CXX, NULL, NULL, command, environ) == 0);
    waitpid(child, &status, 0);
    void *library = status == 0 ? dlopen(result, RTLD_NOW) : NULL;
    unlink(path);
    unlink(result);
    rmdir(folder);
    REQUIRE(library);
    return library;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int count, const char *const *options)
{
    LOCKED;
    object *program = known(handle, PROGRAM);
    note_options(options, count);
    if (stand_in.resets_locale) {
        (void)setlocale(LC_ALL, "C");
    }
    if (FAILS() || stand_in.log) {
        return COMPILATION_ERROR;
    }
    program->library = stand_in.emulates ? library_of(program->data) : NULL;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *bytes)
{
    (void)program;
    *bytes = 1 + (stand_in.log ? strlen(stand_in.log) : 0);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
    size_t bytes;
    nvrtcGetProgramLogSize(program, &bytes);
    memcpy(log, stand_in.log ? stand_in.log : "", bytes);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *bytes)
{
    LOCKED;
    *bytes = sizeof(emulated_image) + known(program, PROGRAM)->bytes + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char *image)
{
    LOCKED;
    const object *program = known(handle, PROGRAM);
    memcpy(image, &(emulated_image){"own", program->library}, sizeof(emulated_image));
    memcpy(image + sizeof(emulated_image), program->data, program->bytes + 1);
    return FAILS() ? NVRTC_ERROR_OUT_OF_MEMORY : NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes)
{
    REQUIRE(!strstr(stand_in.options, "=compute_"));
    return nvrtcGetPTXSize(program, bytes);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *image)
{
    return nvrtcGetPTX(program, image);
}
