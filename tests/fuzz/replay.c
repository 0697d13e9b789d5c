/* Runs each input in regressions/TARGET/, or those given after a target's name. */
#define _XOPEN_SOURCE 700
#include "fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Long enough that a busy machine cuts no input short. */
enum { TIME_LIMIT_MS = 5000 };

static void replay(const fuzz_target *target, const char *path)
{
    (void)printf("%s\n", path);
    (void)fflush(stdout);
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    long size = ftell(file);
    REQUIRE(size >= 0 && fseek(file, 0, SEEK_SET) == 0);
    uint8_t *data = malloc(size ? (size_t)size : 1);
    REQUIRE(data && fread(data, 1, (size_t)size, file) == (size_t)size && fclose(file) == 0);
    fuzz_one(target, (fuzz_input){data, (size_t)size});
    free(data);
}

static size_t replay_regressions(const fuzz_target *target)
{
    char pattern[4096];
    glob_t found = {0};
    (void)snprintf(pattern, sizeof pattern, "tests/fuzz/regressions/%s/*", target->name);
    (void)glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        replay(target, found.gl_pathv[i]);
    }
    globfree(&found);
    return count;
}

int main(int count, char **arguments)
{
    fuzz_start(TIME_LIMIT_MS);
    if (count > 1) {
        const fuzz_target *target = fuzz_target_named(arguments[1]);
        REQUIRE(target);
        for (int i = 2; i < count; i++) {
            replay(target, arguments[i]);
        }
        return 0;
    }
    size_t replayed = 0;
    REQUIRE(chdir(NEAP_SOURCE_DIR) == 0);
    for (size_t i = 0; fuzz_target_at(i); i++) {
        replayed += replay_regressions(fuzz_target_at(i));
    }
    REQUIRE(replayed > 0);
    return 0;
}
