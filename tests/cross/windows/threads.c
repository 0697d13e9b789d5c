#include "harness.h"

#include <stdatomic.h>
#include <tlhelp32.h>

enum { COUNT = 1 << 19, HOSTS = 4, TURNS = 20 };

static const char graph[] = "inputs: {x: {type: f32, shape: [N]}}\n"
                            "nodes: {y: x * 2 + 1}\n"
                            "outputs: [y]\n";

static bool is_right(const neap_tensor *y)
{
    const float *values = y ? neap_tensor_data(y) : NULL;
    for (int i = 0; values && i < COUNT; i++) {
        values = values[i] == (float)(2 * i + 1) ? values : NULL;
    }
    return values;
}

static bool runs_well(neap_pipeline *pipeline, neap_tensor *x)
{
    neap_tensor *y = NULL;
    const bool succeeded = neap_pipeline_run(pipeline, &x, &y, NULL) == NEAP_OK && is_right(y);
    neap_tensor_release(y);
    return succeeded;
}

static bool job_ends_well(neap_pipeline *pipeline, neap_tensor *x)
{
    neap_job *job = NULL;
    bool succeeded = neap_pipeline_start(pipeline, &x, NULL, &job, NULL) == NEAP_OK;
    for (bool ended = false; succeeded && !ended;) {
        succeeded = neap_job_step(job, 0.2, &ended, NULL) == NEAP_OK;
    }
    succeeded = succeeded && is_right(neap_job_output(job, 0));
    neap_job_release(job);
    return succeeded;
}

/* The pauses let the workers fall asleep. */
static DWORD WINAPI run_as_a_host(void *successes)
{
    neap_pipeline *pipeline = compile_yaml(context, graph, NULL);
    neap_tensor *x = counting_floats(context, COUNT);
    for (int turn = 0; pipeline && turn < TURNS; turn++) {
        atomic_fetch_add((atomic_int *)successes,
                         turn % 2 ? runs_well(pipeline, x) : job_ends_well(pipeline, x));
        Sleep((DWORD)turn % 3);
    }
    neap_tensor_release(x);
    neap_pipeline_release(pipeline);
    return 0;
}

static void threads_of_the_host_share_a_context(void)
{
    atomic_int successes = 0;
    HANDLE hosts[HOSTS];
    for (int i = 0; i < HOSTS; i++) {
        hosts[i] = CreateThread(NULL, 1 << 20, run_as_a_host, &successes,
                                STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    }
    EXPECT(WaitForMultipleObjects(HOSTS, hosts, TRUE, 120000) == WAIT_OBJECT_0);
    EXPECT(successes == HOSTS * TURNS);
}

static int count_threads(void)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {sizeof entry};
    int count = 0;
    for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry)) {
        count += entry.th32OwnerProcessID == GetCurrentProcessId();
    }
    CloseHandle(snapshot);
    return count;
}

static void workers_end_with_their_context(void)
{
    const int before = count_threads();
    neap_context *own = NULL;
    neap_context_options options = {sizeof options, .threads = 3, .ignore_environment = true};
    EXPECT_OK(neap_context_create(&options, &own, &error));
    neap_pipeline *pipeline = compile_yaml(own, graph, &error);
    neap_tensor *x = counting_floats(own, COUNT);
    EXPECT(pipeline && runs_well(pipeline, x));
    EXPECT(count_threads() == before + 2);
    neap_tensor_release(x);
    neap_pipeline_release(pipeline);
    neap_context_release(own);
    EXPECT(count_threads() == before);
}

static void tensors_are_aligned(void)
{
    for (int64_t count = 1; count < COUNT; count = 3 * count + 1) {
        neap_tensor *tensor = counting_floats(context, count);
        EXPECT(tensor && (uintptr_t)neap_tensor_data(tensor) % 64 == 0);
        neap_tensor_release(tensor);
    }
}

const test thread_tests[] = {TEST(workers_end_with_their_context),
                             TEST(threads_of_the_host_share_a_context),
                             TEST(tensors_are_aligned),
                             {0}};
