/* Loads a model and runs it once on zeros, in a process that has done nothing else. Prints the
 * seconds that this took, the peak of resident memory in KiB, and how much of that is new.
 *
 * usage: first_result LIBRARY ENGINE MODEL THREADS INPUT_COUNT [NAME TYPE RANK SIZE...]... */
#include "runners.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(bool condition, const char *problem)
{
    if (!condition) {
        (void)fprintf(stderr, "first_result: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

static const char *next_word(char ***words)
{
    require(**words, "too few arguments");
    return *(*words)++;
}

static int next_number(char ***words)
{
    return (int)strtol(next_word(words), NULL, 10);
}

static bench_array next_array(char ***words)
{
    bench_array array = {next_word(words)};
    array.spec.type = (neap_type)next_number(words);
    array.spec.rank = next_number(words);
    require(array.spec.rank <= NEAP_MAX_RANK, "too many axes");
    for (int axis = 0; axis < array.spec.rank; axis++) {
        array.spec.shape[axis] = next_number(words);
    }
    size_t bytes = (array_bytes(&array) + 63) / 64 * 64;
    array.data = aligned_alloc(64, bytes);
    require(array.data, "out of memory");
    memset(array.data, 0, bytes);
    return array;
}

/* Not getrusage, whose peak carries over from the process that started this one. */
static long peak_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    require(status, "cannot read /proc/self/status");
    char line[256];
    long peak = 0;
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", 6) == 0) {
            peak = strtol(line + 6, NULL, 10);
        }
    }
    (void)fclose(status);
    return peak;
}

static double now(void)
{
    struct timespec time;
    (void)timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void find(void *library, const char *engine, const char *action, void *function)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%s_runner_%s", engine, action);
    void *address = dlsym(library, name);
    require(address, "no such engine in the library");
    memcpy(function, (const void *)&address, sizeof address);
}

int main(int argc, char **argv)
{
    char **words = argv + (argc > 0);
    void *library = dlopen(next_word(&words), RTLD_NOW);
    require(library, dlerror());
    const char *engine = next_word(&words);
    void *(*create)(const bench_job *job);
    void (*repeat)(void *runner, int64_t count);
    find(library, engine, "create", (void *)&create);
    find(library, engine, "repeat", (void *)&repeat);

    static bench_job job = {.jit = true};
    job.path = next_word(&words);
    job.threads = next_number(&words);
    job.inputs = next_number(&words);
    int arrays = 0;
    while (*words && arrays < MOST_ARRAYS) {
        job.arrays[arrays++] = next_array(&words);
    }
    job.outputs = arrays - job.inputs;

    long before = peak_kib();
    double start = now();
    repeat(create(&job), 1);
    double seconds = now() - start;
    long peak = peak_kib();
    return printf("%g %ld %ld\n", seconds, peak, peak - before) < 0;
}
