/* A prepared run allocates nothing, takes no lock and makes no system call. This program replaces
 * the C library's allocator and locks with ones that count, and runs in a child process whose
 * seccomp filter traps every system call but its exit. */
#define _GNU_SOURCE
#include "support/yaml_graphs.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 10000, MOST_FRAMES = 512, CHANNELS = 2 };

/* In memory that the child shares with its parent. */
typedef struct report {
    bool watching;
    int allocations, locks, system_calls;
    int runs;
    double energy;
    neap_status status;
    neap_error error;
} report;

static report *seen;

#ifndef SANITIZED
#define EXPORTED __attribute__((visibility("default")))

#define COUNT_ALLOCATOR(type, name, real, parameters, ...) \
    type real parameters;                                  \
    EXPORTED type name parameters                          \
    {                                                      \
        if (seen && seen->watching) {                      \
            seen->allocations++;                           \
        }                                                  \
        __VA_ARGS__;                                       \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
COUNT_ALLOCATOR(void *, malloc, __libc_malloc, (size_t n), return __libc_malloc(n))
COUNT_ALLOCATOR(void *, calloc, __libc_calloc, (size_t n, size_t m), return __libc_calloc(n, m))
COUNT_ALLOCATOR(void *, realloc, __libc_realloc, (void *p, size_t n), return __libc_realloc(p, n))
COUNT_ALLOCATOR(void *, aligned_alloc, __libc_memalign, (size_t a, size_t n),
                return __libc_memalign(a, n))
COUNT_ALLOCATOR(void, free, __libc_free, (void *p), __libc_free(p))

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory = aligned_alloc(alignment, bytes);
    return *memory == NULL;
}

/* While they are watched there is one thread, and nothing to wait for. */
#define COUNT_LOCK(name, type)                         \
    EXPORTED int name(type *lock)                      \
    {                                                  \
        static int (*real)(type *);                    \
        if (seen && seen->watching) {                  \
            seen->locks++;                             \
            return 0;                                  \
        }                                              \
        if (!real) {                                   \
            *(void **)&real = dlsym(RTLD_NEXT, #name); \
        }                                              \
        return real(lock);                             \
    }

COUNT_LOCK(pthread_mutex_lock, pthread_mutex_t)
COUNT_LOCK(pthread_mutex_trylock, pthread_mutex_t)
COUNT_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t)
COUNT_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t)
COUNT_LOCK(pthread_spin_lock, pthread_spinlock_t)
COUNT_LOCK(sem_wait, sem_t)
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-redundant-declaration)
#endif

static void count_system_call(int number)
{
    (void)number;
    seen->system_calls++;
    _exit(0);
}

static bool start_watching(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    seen->watching = signal(SIGSYS, count_system_call) != SIG_ERR &&
                     prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                     prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
    return seen->watching;
}

typedef struct chain {
    neap_pipeline *pipeline;
    neap_tensor *block;
    size_t knobs[3];
    float samples[MOST_FRAMES * CHANNELS];
} chain;

static neap_status open_chain(chain *c, const char *path, bool prepares, neap_error *error)
{
    static const char *const knobs[] = {"cutoff", "echo", "volume"};
    const neap_spec none = {NEAP_F32, 2, {0, CHANNELS}},
                    most = {NEAP_F32, 2, {MOST_FRAMES, CHANNELS}};
    const neap_compile_options options = {sizeof options, .threads = 1};
    neap_context *context = NULL;
    neap_graph *graph = NULL;
    neap_status status = neap_context_create(NULL, &context, error);
    status = status ? status : neap_graph_load(context, path, &graph, error);
    status = status ? status : neap_pipeline_create(graph, &options, &c->pipeline, error);
    status = status ? status : neap_tensor_wrap(context, &most, c->samples, NULL, &c->block, error);
    for (int i = 0; i < 3 && !status; i++) {
        status = neap_pipeline_find(c->pipeline, NEAP_PARAMS, knobs[i], &c->knobs[i], error);
    }
    return status || !prepares
               ? status
               : neap_pipeline_prepare_range(c->pipeline, &none, &most, NULL, error);
}

static neap_status run_block(chain *c, uint64_t *seed, neap_error *error)
{
    const int64_t frames = random_between(seed, 0, seen->runs % 4 ? 64 : MOST_FRAMES);
    const double settings[] = {100 + 8000 * random_unit(seed), 0.01 + 0.9 * random_unit(seed),
                               -20 * random_unit(seed)};
    const neap_arg setting = neap_arg_float(settings[seen->runs % 3]);
    for (int64_t i = 0; i < frames * CHANNELS; i++) {
        c->samples[i] = (float)random_unit(seed) - 0.5F;
    }
    const neap_spec spec = {NEAP_F32, 2, {frames, CHANNELS}};
    neap_status status = neap_tensor_rewrap(c->block, &spec, c->samples, NULL, error);
    status = status ? status
                    : neap_pipeline_set_at(c->pipeline, c->knobs[seen->runs % 3], &setting, error);
    status = status ? status : neap_pipeline_run(c->pipeline, &c->block, &c->block, error);
    seen->energy += frames ? c->samples[0] * c->samples[0] : 0;
    return status;
}

static void play(const char *path, bool prepares)
{
    static chain c;
    uint64_t seed = 1;
    seen->status = open_chain(&c, path, prepares, &seen->error);
    if (seen->status == NEAP_OK && start_watching()) {
        while (seen->runs < RUNS &&
               (seen->status = run_block(&c, &seed, &seen->error)) == NEAP_OK) {
            seen->runs++;
        }
    }
}

#define EFFECTS NEAP_SOURCE_DIR "/examples/effects.yaml"

static void play_effects(void)
{
    play(EFFECTS, true);
}

static void play_spectral_gate(void)
{
    play("spectral.yaml", true);
}

static void play_unprepared(void)
{
    play(EFFECTS, false);
}

static void misbehave(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    free(realpath(".", NULL)); /* so that the allocator has its memory already */
    if (start_watching()) {
        char *volatile memory = malloc(16);
        free(memory);
        pthread_mutex_lock(&mutex);
        getppid();
    }
}

static report watch(void (*body)(void))
{
#ifdef SANITIZED
    skip();
#endif
    report *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shared != MAP_FAILED);
    const pid_t child = fork();
    if (child == 0) {
        seen = shared;
        body();
        _exit(0);
    }
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
    const report result = *shared;
    munmap(shared, sizeof *shared);
    check_status(result.status, NEAP_OK, "", &result.error, __FILE__, __LINE__);
    if (!result.watching) { /* as under an emulator, which has no seccomp */
        skip();
    }
    return result;
}

static void the_watch_sees_all_three(void **state)
{
    (void)state;
    report r = watch(misbehave);
    assert_true(r.allocations == 2 && r.locks == 1 && r.system_calls == 1);
    assert_true(watch(play_unprepared).allocations > 0);
}

static void assert_quiet(report r)
{
    assert_int_equal(r.allocations, 0);
    assert_int_equal(r.locks, 0);
    assert_int_equal(r.system_calls, 0);
    assert_int_equal(r.runs, RUNS);
    assert_true(r.energy > 1 && r.energy < RUNS);
}

static void the_effect_chain_is_quiet(void **state)
{
    (void)state;
    assert_quiet(watch(play_effects));
}

static void blocks_with_a_product_are_quiet(void **state)
{
    (void)state;
    save_text("gate.yaml",
              "inputs: {frame: {type: f32, shape: [256, 2]}}\n"
              "params: {depth: 0}\n"
              "nodes:\n"
              "  bins: rfft(frame * unsqueeze(hann_window(256), 1))\n"
              "  weights: hash(reshape(range(0, 16641, 1), [129, 129])) / 100\n"
              "  mask: sigmoid(matmul(transpose(magnitude(bins)), weights) + depth / 10)\n"
              "  y: irfft(bins * unsqueeze(transpose(mask), 2))\n"
              "outputs: [y]\n");
    save_text("spectral.yaml", "graphs: {gate: gate.yaml}\n"
                               "inputs: {x: {type: f32, shape: [N, 2]}}\n"
                               "params: {cutoff: 1000, echo: {default: 0.1, max: 1}, volume: 0}\n"
                               "nodes:\n"
                               "  gated: blocks(biquad(x, cutoff), gate, 256, 128, depth=volume)\n"
                               "  y: gated + delay(gated, echo)\n"
                               "outputs: [y]\n");
    assert_quiet(watch(play_spectral_gate));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_watch_sees_all_three),
        cmocka_unit_test(the_effect_chain_is_quiet),
        cmocka_unit_test(blocks_with_a_product_are_quiet),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
