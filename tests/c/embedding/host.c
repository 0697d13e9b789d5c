#define _POSIX_C_SOURCE 200809L
#include "support/contexts.h"
#include "support/protobuf.h"
#include "support/scheduler.h"

#include <dirent.h>
#include <neap/media.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct packed_file {
    const char *path;
    const void *contents;
    size_t bytes; /* 0 for text */
} packed_file;

typedef struct pack {
    packed_file files[6];
    int reads, loans;
    char last[256];
} pack;

static neap_status read_packed(void *user, const char *path, const void **contents, size_t *bytes,
                               neap_error *error)
{
    pack *p = user;
    (void)snprintf(p->last, sizeof p->last, "%s", path);
    for (const packed_file *file = p->files; file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            *contents = file->contents;
            *bytes = file->bytes ? file->bytes : strlen(file->contents);
            p->reads++;
            p->loans++;
            return NEAP_OK;
        }
    }
    return neap_error_set(error, NEAP_ERROR_FILE, NULL, "not in the pack");
}

static void release_packed(void *user, const void *contents, size_t bytes)
{
    (void)contents, (void)bytes;
    ((pack *)user)->loans--;
}

static neap_context *sandbox_over(neap_context *parent, pack *files)
{
    neap_reader reader = {sizeof reader, files, read_packed, release_packed};
    return derived_from(parent, (neap_derive_options){.reader = &reader, .sandboxed = true});
}

static piece stored_at(const char *name, const char *offset)
{
    return INITIALIZER(
        name, ONNX_FLOAT, "1", MESSAGE(13, text_field(1, "location"), text_field(2, "weights")),
        MESSAGE(13, text_field(1, "offset"), text_field(2, offset)), int_field(14, 1));
}

static void every_file_comes_through_the_reader(void **state)
{
    neap_error error;
    const float weights[] = {10, 200};
    char npy[256];
    assert_ok(neap_npy_write(*state, "c.npy", TENSOR("f32[1]", 3000).as.tensor, &error));
    size_t npy_bytes = scratch_load("c.npy", npy, sizeof npy);
    piece model = MODEL(13, stored_at("a", "0"), stored_at("b", "4"), NODE("Add", "a b", "y"),
                        graph_output("y"));
    pack files = {{{"mod/main.yaml", "inputs: {x: {}}\nconstants: {c: {file: ../data//c.npy}}\n"
                                     "graphs: {net: ./nets/m.onnx, same: nets/../nets/m.onnx}\n"
                                     "nodes: {y: x + net() + same() + c}\noutputs: [y]\n"},
                   {"mod/nets/m.onnx", model.data, model.count},
                   {"mod/nets/weights", weights, sizeof weights},
                   {"data/c.npy", npy, npy_bytes}}};
    neap_context *sandbox = sandbox_over(op_context(), &files);
    neap_graph *graph = NULL;
    assert_ok(neap_graph_load(sandbox, "mod/main.yaml", &graph, &error));
    assert_tensor(result_of(graph, TENSOR("f32[1]", 1)), 0, TENSOR("f32[1]", 3421));
    assert_int_equal(files.reads, 4);

    neap_tensor *tensor = NULL;
    assert_ok(neap_media_read(sandbox, "data/c.npy", &tensor, NULL, &error));
    neap_tensor_release(tensor);
    assert_fails(neap_media_read(sandbox, "c.npy", &tensor, NULL, &error), NEAP_ERROR_FILE,
                 "cannot read 'c.npy': not in the pack");
    assert_int_equal(files.loans, 0);
    neap_context_release(sandbox);
}

static void the_reader_sees_tidy_paths(void **state)
{
    static const char *const paths[][2] = {{"a/./b//c", "a/b/c"}, {"a/../../b", "../b"},
                                           {"/../a/..", "/"},     {"../../a/../b/", "../../b"},
                                           {"a/..", ""},          {"..a/...", "..a/..."},
                                           {"//a/b/../c", "/a/c"}};
    neap_error error;
    pack files = {{{"loop.yaml", "graphs: {g: a/../loop.yaml}\nnodes: {y: g()}\noutputs: [y]\n"}}};
    neap_context *sandbox = sandbox_over(*state, &files);
    neap_graph *graph = NULL;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_fails(neap_graph_load(sandbox, paths[i][0], &graph, &error), NEAP_ERROR_FILE,
                     "pack");
        assert_string_equal(files.last, paths[i][1]);
    }
    assert_fails(neap_graph_load(sandbox, "loop.yaml", &graph, &error), NEAP_ERROR_CYCLE, "cycle");
    neap_context_release(sandbox);
}

static void a_sandbox_has_no_files_of_its_own(void **state)
{
    neap_error error;
    neap_context *sandbox = derived_from(*state, (neap_derive_options){.sandboxed = true});
    neap_context *within = derived_from(sandbox, (neap_derive_options){0});
    neap_context_release(sandbox);
    const char *text = "inputs: {x: {}}\noutputs: [x]\n";
    neap_graph *graph = NULL;
    assert_fails(neap_graph_load(within, save_text("g.yaml", text), &graph, &error),
                 NEAP_ERROR_FILE, "sandbox");
    assert_ok(neap_graph_parse_yaml(within, text, strlen(text), NULL, &graph, &error));
    assert_fails(neap_graph_save(graph, "out.yaml", &error), NEAP_ERROR_FILE, "sandbox");
    neap_tensor *image = TENSOR("u8[2, 2]", 1).as.tensor;
    assert_fails(neap_media_write(within, "out.png", image, NULL, &error), NEAP_ERROR_FILE,
                 "sandbox");
    neap_file_writer *writer = NULL;
    assert_fails(neap_file_create(within, "out.wav", &writer, &error), NEAP_ERROR_FILE, "sandbox");
    assert_true(access("out.yaml", F_OK) && access("out.png", F_OK) && access("out.wav", F_OK));
    neap_graph_release(graph);
    neap_context_release(within);
}

static void the_time_limit_ends_runs_and_jobs(void **state)
{
    neap_error error;
    neap_context *limited = derived_from(*state, (neap_derive_options){.time_limit_ms = 100});
    neap_context *within = derived_from(limited, (neap_derive_options){.time_limit_ms = 1e9});
    neap_pipeline *p = pipeline_on(within, ENDLESS_GRAPH);
    neap_tensor *x = RANDOM("f32[40000]", 0, 1).as.tensor;
    neap_tensor *y = NULL;
    assert_fails(neap_pipeline_run(p, &x, &y, &error), NEAP_ERROR_LIMIT, "time limit of 100 ms");
    neap_job *job = NULL;
    assert_ok(neap_pipeline_begin(p, &x, NULL, &job, &error));
    assert_fails(neap_job_wait(job, &error), NEAP_ERROR_LIMIT, "time_limit_ms");
    neap_job_release(job);
    assert_ok(neap_pipeline_start(p, &x, NULL, &job, &error));
    while (neap_job_done(job, NULL, &error) == NEAP_OK) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    assert_fails(neap_job_wait(job, &error), NEAP_ERROR_LIMIT, "time_limit_ms");
    neap_job_release(job);
    neap_pipeline_release(p);
    neap_context_release(within);
    neap_context_release(limited);
}

static void the_time_limit_ends_loading_and_planning(void **state)
{
    neap_error error;
    neap_context *limited = derived_from(*state, (neap_derive_options){.time_limit_ms = 1e-6});
    neap_graph *graph = NULL;
    assert_fails(neap_graph_load(limited, save_text("g.yaml", ENDLESS_GRAPH), &graph, &error),
                 NEAP_ERROR_LIMIT, "time_limit_ms");
    piece model = MODEL(13, graph_input("x", ONNX_FLOAT, "1"), graph_output("x"));
    assert_fails(neap_graph_parse_onnx(limited, model.data, model.count, NULL, &graph, &error),
                 NEAP_ERROR_LIMIT, "time_limit_ms");
    neap_context_release(limited);

    limited = derived_from(*state, (neap_derive_options){.time_limit_ms = 100});
    neap_pipeline *p =
        pipeline_on(limited, "inputs: {x: {}}\noutputs: [y]\nnodes:\n  r: range(0., 100000.)\n"
                             "  y: x + sum(sum(sin(reshape(r, [-1, 1]) * r), -1))\n");
    assert_fails(neap_pipeline_prepare(p, &(neap_spec){NEAP_F32}, NULL, &error), NEAP_ERROR_LIMIT,
                 "time_limit_ms");
    neap_pipeline_release(p);
    neap_context_release(limited);
}

static void keep_message(void *user, neap_log_level level, const char *message)
{
    (void)snprintf(user, 64, "%d %s", (int)level, message);
}

static void services_are_checked_and_inherited(void **state)
{
    neap_error error;
    char heard[64] = "";
    neap_context *context = NULL;
    neap_log log = {sizeof log, heard};
    neap_context_options options = {sizeof options, .log = &log};
    assert_fails(neap_context_create(&options, &context, &error), NEAP_ERROR_ARGUMENT, "'write'");
    log.write = keep_message;
    options.scheduler = &(neap_scheduler){sizeof(neap_scheduler)};
    assert_fails(neap_context_create(&options, &context, &error), NEAP_ERROR_ARGUMENT, "'submit'");
    neap_derive_options derive = {sizeof derive, .time_limit_ms = -1};
    assert_fails(neap_context_derive(*state, &derive, &context, &error), NEAP_ERROR_ARGUMENT,
                 "time");

    context = context_with((neap_context_options){.log = &log});
    neap_context *child = derived_from(context, (neap_derive_options){0});
    neap_context_release(context);
    neap_context_log(child, NEAP_LOG_WARNING, "%d left", 3);
    assert_string_equal(heard, "1 3 left");
    neap_context_release(child);
}

static int thread_count(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/task");
    for (; folder && readdir(folder); count++) {
    }
    return folder && closedir(folder) == 0 ? count : -1;
}

static int running_threads(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/task");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        char text[512];
        (void)snprintf(text, sizeof text, "/proc/self/task/%s/stat", entry->d_name);
        FILE *file = entry->d_name[0] == '.' ? NULL : fopen(text, "r");
        count += file && fgets(text, sizeof text, file) && !strstr(text, ") S ");
        assert_true(!file || fclose(file) == 0);
    }
    return folder && closedir(folder) == 0 ? count : -1;
}

static const char blur[] = "inputs: {x: {}}\nnodes: {y: 'box_blur(x, 2)'}\noutputs: [y]\n";

/* In the background and on several threads. */
static bool blurs(neap_pipeline *p, neap_arg ones)
{
    neap_job *job = NULL;
    bool right = neap_pipeline_start(p, &ones.as.tensor, NULL, &job, NULL) == NEAP_OK &&
                 neap_job_wait(job, NULL) == NEAP_OK &&
                 neap_tensor_get_float(neap_job_output(job, 0), 70000) > 0.999;
    neap_job_release(job);
    return right;
}

static void with_a_scheduler_no_thread_is_started(void **state)
{
    (void)state;
    test_scheduler s;
    int before = thread_count();
    neap_pipeline *p = pipeline_in(
        (neap_context_options){.threads = 4, .scheduler = scheduler_open(&s, AT_ONCE)}, blur);
    assert_true(blurs(p, TENSOR("f32[600, 600]", 1)));
    assert_true(s.submitted > 1 && thread_count() <= before);
    neap_pipeline_release(p);
}

static void a_child_of_fork_uses_its_own_context(void **state)
{
    (void)state;
    neap_arg ones = TENSOR("f32[600, 600]", 1);
    neap_pipeline *inherited = pipeline_in((neap_context_options){.threads = 3}, blur);
    assert_true(blurs(inherited, ones));
    /* A thread that is still starting may hold a lock of ASan's, which the child would inherit. */
    while (running_threads() > 1) {
        sched_yield();
    }
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        neap_pipeline *own = pipeline_in((neap_context_options){.threads = 3}, blur);
        bool right = blurs(own, ones) && !blurs(inherited, ones);
        neap_pipeline_release(own);
        neap_pipeline_release(inherited);
        _exit(!right);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(blurs(inherited, ones));
    neap_pipeline_release(inherited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_comes_through_the_reader),
        cmocka_unit_test(the_reader_sees_tidy_paths),
        cmocka_unit_test(a_sandbox_has_no_files_of_its_own),
        cmocka_unit_test(the_time_limit_ends_runs_and_jobs),
        cmocka_unit_test(the_time_limit_ends_loading_and_planning),
        cmocka_unit_test(services_are_checked_and_inherited),
        cmocka_unit_test(with_a_scheduler_no_thread_is_started),
        cmocka_unit_test(a_child_of_fork_uses_its_own_context),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
