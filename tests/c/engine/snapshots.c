#include "compile/digest.h"
#include "support/contexts.h"
#include "support/counted_memory.h"

#include <string.h>

#define ECHO(more)                                                                       \
    "inputs: {x: {type: f32, shape: [T]}}\nstate: {runs: {type: i32, next: runs + 1}}\n" \
    "nodes: {late: 'delay(x, frames=3)', y: late + runs" more "}\noutputs: [y]\n"

enum { ROOM = 1024 };

typedef struct snapshot {
    char bytes[ROOM];
    size_t size;
} snapshot;

static snapshot snapshot_of(neap_pipeline *p)
{
    neap_error error;
    snapshot made = {0};
    assert_ok(neap_pipeline_snapshot(p, made.bytes, ROOM, &made.size, &error));
    return made;
}

static void assert_state_is(neap_pipeline *p, const snapshot *expected)
{
    snapshot now = snapshot_of(p);
    assert_memory_equal(&now, expected, sizeof now);
}

static neap_pipeline *after_two_runs(const char *text)
{
    neap_pipeline *p = PIPELINE(text);
    RUN_ON(p, TENSOR("f32[2]", 1, 2));
    RUN_ON(p, TENSOR("f32[3]", 3, 4, 5));
    return p;
}

static void assert_goes_on_after_two_runs(neap_pipeline *p)
{
    assert_tensor(RUN_ON(p, TENSOR("f32[4]", 9)).items[0], 0, TENSOR("f32[4]", 5, 6, 7, 11));
}

static void a_snapshot_replays_here_and_in_a_new_pipeline(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = after_two_runs(ECHO("")), *other = PIPELINE(ECHO(""));
    snapshot fresh = snapshot_of(other), saved = snapshot_of(p);
    assert_goes_on_after_two_runs(p);
    for (int i = 0; i < 2; i++) {
        assert_ok(neap_pipeline_restore(i ? other : p, saved.bytes, saved.size, &error));
        assert_state_is(i ? other : p, &saved);
        assert_goes_on_after_two_runs(i ? other : p);
    }
    assert_ok(neap_pipeline_restore(p, fresh.bytes, fresh.size, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[4]", 9)).items[0], 0, TENSOR("f32[4]", 0, 0, 0, 9));
    neap_pipeline_release(p);
    neap_pipeline_release(other);
}

static void the_names_and_order_of_nodes_do_not_count(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p =
        after_two_runs("inputs: {x: f32}\noutputs: {y: a - b}\n"
                       "nodes: {a: 'delay(x * 3, frames=1)', b: 'delay(x, frames=1)'}\n");
    neap_pipeline *other =
        PIPELINE("inputs: {x: f32}\noutputs: {y: d - c}\n"
                 "nodes: {c: 'delay(x, frames=1)', d: 'delay(x * 3, frames=1)'}\n");
    snapshot saved = snapshot_of(p);
    assert_ok(neap_pipeline_restore(other, saved.bytes, saved.size, &error));
    assert_tensor(RUN_ON(other, TENSOR("f32[1]", 0)).items[0], 0, TENSOR("f32[1]", 15 - 5));
    neap_pipeline_release(p);
    neap_pipeline_release(other);
}

static void another_count_of_channels_is_another_graph(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *mono = PIPELINE("inputs: {x: {shape: [T, 1]}}\noutputs: {y: envelope(x)}\n");
    neap_pipeline *stereo = PIPELINE("inputs: {x: {shape: [T, 2]}}\noutputs: {y: envelope(x)}\n");
    RUN_ON(mono, TENSOR("f32[1, 1]", 1));
    snapshot saved = snapshot_of(mono);
    assert_fails(neap_pipeline_restore(stereo, saved.bytes, saved.size, &error), NEAP_ERROR_FORMAT,
                 "another graph");
    neap_pipeline_release(mono);
    neap_pipeline_release(stereo);
}

static void a_snapshot_during_a_job_is_of_its_start(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = after_two_runs(ECHO(""));
    const snapshot before = snapshot_of(p);
    neap_tensor *x = TENSOR("f32[2]", 6, 7).as.tensor;
    neap_job *job = NULL;
    assert_ok(neap_pipeline_start(p, &x, NULL, &job, &error));
    assert_state_is(p, &before);
    assert_ok(neap_job_wait(job, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[1]", 0)).items[0], 0, TENSOR("f32[1]", 5 + 3));
    neap_job_release(job);
    neap_pipeline_release(p);
}

/* Saved games hold such bytes, so they must go on restoring. */
static void a_stored_snapshot_of_version_1_restores(void **state)
{
    (void)state;
    static const char stored[] =
        "\x4e\x45\x41\x50\x53\x4e\x41\x50\x01\x00\x00\x00\x02\x00\x00\x00\x78\x00\x00\x00"
        "\x00\x00\x00\x00\xe4\x99\xf9\xa5\xd5\x97\x40\x2a\x04\x00\x00\x00\x00\x00\x07\x00"
        "\x72\x75\x6e\x73\x02\x00\x00\x00\x18\x00\x00\x00\x00\x01\x0a\x02\x04\x00\x00\x00"
        "\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x64\x65\x6c\x61\x79\x3a\x37\x39"
        "\x63\x39\x30\x37\x61\x37\x61\x65\x36\x33\x37\x30\x31\x61\x3a\x30\x00\x00\x00\x40"
        "\x00\x00\x40\x40\x00\x00\x80\x40\x00\x00\xa0\x40\xfe\xa6\xc0\x29\xa0\x40\x39\xa9";
    neap_error error;
    neap_pipeline *p = PIPELINE(ECHO(""));
    assert_ok(neap_pipeline_restore(p, stored, sizeof stored - 1, &error));
    assert_goes_on_after_two_runs(p);
    neap_pipeline_release(p);
}

static void bad_snapshots_change_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = after_two_runs(ECHO("")), *other = after_two_runs(ECHO(" * 2"));
    const snapshot saved = snapshot_of(p), foreign = snapshot_of(other);
    RUN_ON(p, TENSOR("f32[1]", 6));
    const snapshot now = snapshot_of(p);
    for (size_t at = 0; at < saved.size; at++) {
        assert_fails(neap_pipeline_restore(p, saved.bytes, at, &error), NEAP_ERROR_FORMAT,
                     "cut off");
        snapshot damaged = saved;
        damaged.bytes[at] ^= 0x10;
        assert_fails(neap_pipeline_restore(p, damaged.bytes, saved.size, &error), NEAP_ERROR_FORMAT,
                     at >= 8 && at < 12 ? "version" : "snapshot");
    }
    assert_fails(neap_pipeline_restore(p, saved.bytes, saved.size + 1, &error), NEAP_ERROR_FORMAT,
                 "too long");
    assert_fails(neap_pipeline_restore(p, foreign.bytes, foreign.size, &error), NEAP_ERROR_FORMAT,
                 "another graph");
    assert_fails(neap_pipeline_restore(p, NULL, 40, &error), NEAP_ERROR_ARGUMENT, "NULL");
    assert_state_is(p, &now);
    neap_pipeline_release(p);
    neap_pipeline_release(other);
}

static void a_right_checksum_over_wrong_entries_is_safe(void **state)
{
    (void)state;
    neap_pipeline *p = after_two_runs(ECHO(""));
    const snapshot saved = snapshot_of(p);
    size_t end = saved.size - sizeof(uint64_t);
    int refused = 0;
    for (size_t bit = 0; bit < 8 * end; bit++) {
        snapshot before = snapshot_of(p), forged = saved;
        forged.bytes[bit / 8] = (char)(forged.bytes[bit / 8] ^ 1 << bit % 8);
        uint64_t checksum = np_digest(0, forged.bytes, end);
        memcpy(forged.bytes + end, &checksum, sizeof checksum);
        if (neap_pipeline_restore(p, forged.bytes, forged.size, NULL) != NEAP_OK) {
            assert_state_is(p, &before);
            refused++;
        }
        RUN_ON(p, TENSOR("f32[2]", 1));
    }
    assert_in_range(refused, 8 * 32, 8 * end - 1);
    neap_pipeline_release(p);
}

static void rolling_back_allocates_nothing(void **state)
{
    (void)state;
    neap_error error;
    counted_memory memory = {0};
    neap_pipeline *p = pipeline_in(
        (neap_context_options){.threads = 1, .allocator = counted_memory_open(&memory)}, ECHO(""));
    neap_arg x = TENSOR("f32[2]", 1);
    assert_ok(neap_pipeline_prepare(p, neap_tensor_spec(x.as.tensor), NULL, &error));
    size_t enough, size;
    char bytes[ROOM];
    assert_ok(neap_pipeline_snapshot(p, NULL, 0, &enough, &error));
    long before = memory.calls;
    for (int i = 0; i < 3; i++) {
        assert_ok(neap_pipeline_snapshot(p, bytes, enough, &size, &error));
        assert_ok(run_into(p, x, x, &error));
        assert_ok(neap_pipeline_restore(p, bytes, size, &error));
        assert_ok(run_into(p, x, x, &error));
    }
    assert_int_equal(memory.calls, before);
    assert_fails(neap_pipeline_snapshot(p, bytes, enough - 1, &size, &error), NEAP_ERROR_RANGE,
                 "room for");
    assert_int_equal(size, enough);
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_replays_here_and_in_a_new_pipeline),
        cmocka_unit_test(the_names_and_order_of_nodes_do_not_count),
        cmocka_unit_test(another_count_of_channels_is_another_graph),
        cmocka_unit_test(a_snapshot_during_a_job_is_of_its_start),
        cmocka_unit_test(a_stored_snapshot_of_version_1_restores),
        cmocka_unit_test(bad_snapshots_change_nothing),
        cmocka_unit_test(a_right_checksum_over_wrong_entries_is_safe),
        cmocka_unit_test(rolling_back_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
