#define _XOPEN_SOURCE 700
#include "support/scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static neap_status write_text(void **state, const char *path, const char *text, neap_error *error)
{
    neap_bytes parts[] = {{text, 1}, {NULL, 0}, {text + 1, strlen(text) - 1}};
    return neap_file_write(*state, path, parts, 3, error);
}

static void assert_holds(void **state, const char *path, const char *text)
{
    neap_error error;
    void *contents;
    size_t bytes;
    assert_ok(neap_file_read(*state, path, &contents, &bytes, &error));
    assert_int_equal(bytes, strlen(text));
    assert_string_equal(contents, text);
    neap_free(contents);
}

static const char *path_of(int descriptor)
{
    static char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    return path;
}

static void a_replaced_file_keeps_its_permissions(void **state)
{
    neap_error error;
    assert_holds(state, scratch_save("a b.txt", "", 0), "");
    chmod("a b.txt", 0751);
    assert_ok(write_text(state, "a b.txt", "new", &error));
    assert_holds(state, "a b.txt", "new");
    struct stat facts;
    assert_int_equal(stat("a b.txt", &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0751);
}

static void links_are_followed(void **state)
{
    neap_error error;
    mkdir("links", 0700);
    assert_int_equal(symlink("../target", "links/inner") + symlink("links/inner", "outer"), 0);
    assert_ok(write_text(state, "outer", "created", &error));
    assert_ok(write_text(state, "outer", "replaced", &error));
    assert_holds(state, "target", "replaced");
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(write_text(state, "loop", "x", &error), NEAP_ERROR_FILE, "'loop'");
}

static void failures_name_the_file(void **state)
{
    neap_error error;
    void *contents;
    size_t bytes;
    assert_fails(neap_file_read(*state, "absent", &contents, &bytes, &error), NEAP_ERROR_FILE,
                 "cannot read 'absent'");
    assert_fails(neap_file_read(*state, ".", &contents, &bytes, &error), NEAP_ERROR_FILE,
                 "directory");
    assert_fails(write_text(state, "absent/x", "x", &error), NEAP_ERROR_FILE,
                 "cannot write 'absent/x'");
    assert_fails(write_text(state, ".", "x", &error), NEAP_ERROR_FILE, "directory");
}

static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state)
{
    neap_error error;
    scratch_save("kept", "old", 3);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    neap_status status = write_text(state, "kept", "far too long", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_fails(status, NEAP_ERROR_FILE, "'kept'");
    assert_holds(state, "kept", "old");
    glob_t found;
    assert_int_equal(glob(".[!.]*", 0, NULL, &found), GLOB_NOMATCH);
}

static void pipes_are_written_straight_and_may_be_closed(void **state)
{
    neap_error error;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_ok(write_text(state, path_of(ends[1]), "through", &error));
    close(ends[1]);
    assert_holds(state, path_of(ends[0]), "through");
    close(ends[0]);

    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    assert_fails(write_text(state, path_of(ends[1]), "lost", &error), NEAP_ERROR_FILE,
                 "cannot write");
    close(ends[1]);
}

static void a_redirected_descriptor_is_added_to(void **state)
{
    neap_error error;
    int log = open(scratch_save("log", "one ", 4), O_WRONLY | O_APPEND);
    assert_ok(write_text(state, path_of(log), "two", &error));
    close(log);
    assert_holds(state, "log", "one two");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replaced_file_keeps_its_permissions),
        cmocka_unit_test(links_are_followed),
        cmocka_unit_test(failures_name_the_file),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(pipes_are_written_straight_and_may_be_closed),
        cmocka_unit_test(a_redirected_descriptor_is_added_to),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
