/* The entry points of libFuzzer, for the target that NEAP_FUZZ_TARGET names. */
#define _XOPEN_SOURCE 700
#include "mutators/mutators.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

/* Of CPU time: libFuzzer's own limit is on the clock, which a busy machine runs down. */
enum { PATIENCE_SECONDS = 10 };
enum { TIME_LIMIT_MS = 500 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static const fuzz_target *target;

static void give_up(int number)
{
    (void)number;
    abort();
}

/* At the soft limit of `ulimit -t`, this has libFuzzer end the run in good order. */
static void wind_down(int number)
{
    (void)number;
    (void)raise(SIGUSR1);
}

static void start(void)
{
    target = fuzz_target_named(getenv("NEAP_FUZZ_TARGET"));
    if (!target) {
        fuzz_fail("NEAP_FUZZ_TARGET names no target");
    }
    fuzz_start(TIME_LIMIT_MS);
    REQUIRE(sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = give_up}, NULL) == 0);
    REQUIRE(sigaction(SIGXCPU, &(struct sigaction){.sa_handler = wind_down}, NULL) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!target) {
        start();
    }
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {PATIENCE_SECONDS}}, NULL);
    fuzz_one(target, (fuzz_input){data, size});
    (void)setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return 0;
}

static void mutate_graph(draft *d)
{
    enum { IR_VERSION_TAG = 8 };
    (d->bytes[0] == IR_VERSION_TAG ? mutate_onnx : mutate_yaml)(d);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static const struct {
        void (*check)(fuzz_input input);
        void (*mutate)(draft *d);
        size_t percent; /* of the changes; libFuzzer makes the others */
    } mutators[] = {
        {fuzz_yaml, mutate_yaml, 15}, {fuzz_expression, mutate_expression, 30},
        {fuzz_onnx, mutate_onnx, 85}, {fuzz_run, mutate_graph, 97},
        {fuzz_npy, mutate_npy, 50},   {fuzz_safetensors, mutate_safetensors, 70},
        {fuzz_media, mutate_png, 90},
    };
    static draft d;
    uint64_t state = seed;
    for (size_t i = 0; i < COUNT(mutators); i++) {
        if (mutators[i].check == target->check && fuzz_pick(&state, 100) < mutators[i].percent) {
            d = (draft){.seed = &state};
            draft_splice(&d, 0, 0, data, size);
            mutators[i].mutate(&d);
            if (d.size > 0 && d.size <= capacity) {
                memcpy(data, d.bytes, d.size);
                return d.size;
            }
        }
    }
    return LLVMFuzzerMutate(data, size, capacity);
}
