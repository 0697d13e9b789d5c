/* The system refuses threads, executable memory and room on the disk, and interrupts writes. */
#define _GNU_SOURCE
#include "sweep/scenarios.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void each_thread_is_refused(void **state)
{
    (void)state;
    for (int lasts = 0; lasts <= 1; lasts++) {
        const fault_plan plan = {THREADS, NEAP_ERROR_SYSTEM, lasts};
        assert_true(sweep(plan, SCENARIOS(shared_work, jobs)) >= 12);
    }
}

static void without_executable_memory_the_bits_stay(void **state)
{
    if (strncmp(neap_context_describe(*state)->isa, "avx", 3) != 0) {
        skip();
    }
    const fault_plan plan = {EXECUTABLE_MEMORY, NEAP_OK, .lasts = true};
    assert_true(sweep(plan, SCENARIOS(GRAPH_SCENARIOS, ranges, stream_state, jobs)) > 10);
}

static const struct file_system file_systems[] = {
    {0}, {.lacks_nameless_files = true}, {.lacks_links = true}};
enum { FILE_SYSTEMS = sizeof file_systems / sizeof *file_systems };

static void sweep_files(fault_plan plan)
{
    for (int i = 0; i < FILE_SYSTEMS; i++) {
        file_system = file_systems[i];
        plan.samples |= i > 0;
        assert_true(sweep(plan, SCENARIOS(FILE_SCENARIOS, yaml_files, onnx_model)) > 5);
    }
    file_system = file_systems[0];
}

static void the_disk_is_full_or_fails(void **state)
{
    (void)state;
    sweep_files((fault_plan){DISK, NEAP_ERROR_FILE});
    sweep_files((fault_plan){DISK, NEAP_ERROR_FILE, .lasts = true, .samples = true});
}

static void a_limit_on_file_sizes_is_an_error_and_no_signal(void **state)
{
    (void)state;
    sweep_files((fault_plan){FILE_SIZE_LIMIT, NEAP_ERROR_FILE});
}

static void interrupted_and_short_transfers_go_on(void **state)
{
    (void)state;
    sweep_files((fault_plan){INTERRUPTS, NEAP_OK, .samples = true});
}

static void assert_only_file_holds(const char *text)
{
    char got[16];
    got[scratch_load("kept", got, sizeof got)] = '\0';
    assert_string_equal(got, text);
    glob_t found;
    assert_int_equal(glob(".[!.]*", 0, NULL, &found), GLOB_NOMATCH);
}

static void permissions_last_on_every_file_system(void **state)
{
    neap_error error;
    for (int i = 0; i < FILE_SYSTEMS; i++) {
        assert_int_equal(chmod(save_text("kept", "old"), 0640), 0);
        file_system = file_systems[i];
        assert_ok(neap_file_write(*state, "kept", &(neap_bytes){"new", 3}, 1, &error));
        struct stat facts;
        assert_true(stat("kept", &facts) == 0 && (facts.st_mode & 0777) == 0640);
        assert_only_file_holds("new");
    }
    file_system = file_systems[0];
}

/* A child writes "new" over "old", and calls `meanwhile` before it finishes. Gives its status. */
static int replace_in_child(neap_context *context, void (*meanwhile)(int number), int number,
                            bool is_mute)
{
    save_text("kept", "old");
    pid_t child = fork();
    if (child == 0) {
        neap_file_writer *writer = NULL;
        bool failed = (is_mute && close(STDERR_FILENO) != 0) ||
                      neap_file_create(context, "kept", &writer, NULL) ||
                      neap_file_write_at(writer, 0, "new", 3, NULL);
        meanwhile(number);
        _exit(failed || neap_file_finish(writer, NULL));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void raise_now(int number)
{
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void raise_at_link(int number)
{
    (void)signal(number, SIG_DFL);
    file_system.signal_at_link = number;
}

static void a_killed_process_leaves_no_trace(void **state)
{
    int nameless = open(".", O_TMPFILE | O_RDWR, 0600);
    if (nameless < 0 || close(nameless) != 0) {
        skip();
    }
    static const int numbers[] = {SIGKILL, SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        assert_int_equal(replace_in_child(*state, raise_now, numbers[i], false), numbers[i]);
        assert_only_file_holds("old");
        if (numbers[i] != SIGKILL) {
            assert_int_equal(replace_in_child(*state, raise_at_link, numbers[i], false),
                             numbers[i]);
            assert_only_file_holds("new");
        }
    }
}

static void print_to(int stream)
{
    (void)!write(stream, "noise", 5);
}

static void a_file_never_stands_in_for_a_closed_stream(void **state)
{
    assert_int_equal(replace_in_child(*state, print_to, STDERR_FILENO, true), 0);
    assert_only_file_holds("new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thread_is_refused),
        cmocka_unit_test(without_executable_memory_the_bits_stay),
        cmocka_unit_test(the_disk_is_full_or_fails),
        cmocka_unit_test(a_limit_on_file_sizes_is_an_error_and_no_signal),
        cmocka_unit_test(interrupted_and_short_transfers_go_on),
        cmocka_unit_test(permissions_last_on_every_file_system),
        cmocka_unit_test(a_killed_process_leaves_no_trace),
        cmocka_unit_test(a_file_never_stands_in_for_a_closed_stream),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
