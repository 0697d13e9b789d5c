/* What the cache of packed weights lets go of, and when. */
#include "support/weights.h"

#include <pthread.h>
#include <stdlib.h>

enum { GRAPHS = 3 };

typedef struct family {
    neap_context *context;
    neap_graph *graphs[GRAPHS]; /* the weights of graph i are all i + 1 */
} family;

static family family_in(neap_context *context, const neap_arg *factor)
{
    family made = {context};
    for (int i = 0; i < GRAPHS; i++) {
        neap_tensor *w = filled_weights(context, (float)i + 1);
        made.graphs[i] = product_graph(context, w, factor);
        neap_tensor_release(w);
    }
    return made;
}

static void release_family(family *all)
{
    for (int i = 0; i < GRAPHS; i++) {
        neap_graph_release(all->graphs[i]);
    }
    neap_context_release(all->context);
}

static bool was_cached(const family *all, int graph)
{
    uint64_t hits = cache_of(all->context).hits;
    assert_true(column_sum_of(all->graphs[graph]) == (graph + 1) * SIDE);
    return cache_of(all->context).hits > hits;
}

static void the_least_recently_used_goes_first(void **state)
{
    (void)state;
    family all = family_in(context_with_limits((size_t)2 * WEIGHT_BYTES, 0), NULL);
    assert_false(was_cached(&all, 0));
    assert_false(was_cached(&all, 1));
    assert_true(was_cached(&all, 0));
    assert_false(was_cached(&all, 2));
    assert_int_equal(cache_of(all.context).evictions, 1);
    assert_true(was_cached(&all, 0));
    assert_true(was_cached(&all, 2));
    assert_false(was_cached(&all, 1));
    assert_int_equal(cache_of(all.context).bytes, 2 * WEIGHT_BYTES);
    release_family(&all);
}

static void what_is_in_use_passes_the_limit_and_survives_clearing(void **state)
{
    (void)state;
    assert_int_equal(cache_of(op_context()).limit, 256 << 20);
    for (size_t limit = 1; limit <= WEIGHT_BYTES; limit += WEIGHT_BYTES - 1) {
        family all = family_in(context_with_limits(limit, 0), NULL);
        neap_pipeline *held[] = {planned(all.graphs[0]), planned(all.graphs[1])};
        assert_false(was_cached(&all, 2));
        assert_int_equal(cache_of(all.context).entries, limit == 1 ? 2 : 3);
        neap_cache_clear(all.context);
        assert_int_equal(cache_of(all.context).bytes, 2 * WEIGHT_BYTES);
        assert_true(was_cached(&all, 1));
        assert_false(was_cached(&all, 2));
        for (int i = 0; i < 2; i++) {
            assert_true(column_sum(held[i], 1) == (i + 1) * SIDE);
            neap_pipeline_release(held[i]);
        }
        release_family(&all);
    }
}

static void it_gives_way_to_the_memory_limit(void **state)
{
    (void)state;
    enum { LIMIT = 4 << 20 };
    neap_error error;
    family all = family_in(context_with_limits(0, LIMIT), NULL);
    neap_pipeline *held = planned(all.graphs[2]);
    assert_false(was_cached(&all, 0));
    assert_false(was_cached(&all, 1));
    size_t room = LIMIT - neap_context_memory_used(all.context);
    void *memory = NULL;
    assert_ok(neap_allocate(all.context, room + WEIGHT_BYTES / 2, &memory, &error));
    neap_free(memory);
    assert_int_equal(cache_of(all.context).entries, 2);
    assert_true(was_cached(&all, 1));
    assert_fails(neap_allocate(all.context, room + (size_t)3 * WEIGHT_BYTES, &memory, &error),
                 NEAP_ERROR_LIMIT, "memory limit");
    assert_true(column_sum(held, 1) == 3 * SIDE);
    neap_pipeline_release(held);
    release_family(&all);
}

typedef struct counter {
    long calls, fails_at;
    size_t live, peak;
} counter;

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    counter *c = user;
    if (++c->calls == c->fails_at) {
        return NULL;
    }
    c->live += bytes;
    c->peak = c->live > c->peak ? c->live : c->peak;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *memory, size_t bytes, size_t alignment)
{
    (void)alignment;
    ((counter *)user)->live -= bytes;
    free(memory);
}

static neap_context *counted_context(counter *c)
{
    neap_error error;
    neap_context *context = NULL;
    neap_allocator allocator = {sizeof allocator, c, allocate, release};
    neap_context_options options = {sizeof options, 1, .ignore_environment = true,
                                    .allocator = &allocator};
    assert_ok(neap_context_create(&options, &context, &error));
    return context;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    neap_error error;
    counter c = {0};
    neap_arg factor = INT(3);
    family all = family_in(counted_context(&c), &factor);
    size_t live = c.live;
    long failures = 0;
    for (neap_status status = NEAP_ERROR_MEMORY; status != NEAP_OK; failures++) {
        assert_int_equal(status, NEAP_ERROR_MEMORY);
        c.fails_at = c.calls + failures + 1;
        neap_pipeline *p = NULL;
        status = neap_pipeline_create(all.graphs[0], NULL, &p, &error);
        status = status
                     ? status
                     : neap_pipeline_prepare(p, &(neap_spec){NEAP_F32, 2, {1, SIDE}}, NULL, &error);
        neap_pipeline_release(p);
        neap_cache_clear(all.context);
        assert_int_equal(c.live, live);
    }
    assert_true(failures > 5);
    release_family(&all);
    assert_int_equal(c.live, 0);
}

static void cached_weights_are_not_even_folded_again(void **state)
{
    (void)state;
    counter c = {0};
    neap_arg factor = INT(3);
    family all = family_in(counted_context(&c), &factor);
    assert_true(column_sum_of(all.graphs[0]) == 3 * SIDE);
    c.peak = c.live;
    assert_true(column_sum_of(all.graphs[0]) == 3 * SIDE);
    assert_in_range(c.peak - c.live, 1, WEIGHT_BYTES - 1);
    release_family(&all);
}

enum { THREADS = 4, TURNS = 30 };

typedef struct worker {
    pthread_t thread;
    neap_context *context;
    neap_tensor *const *weights;
    int wrong;
} worker;

static void *build_and_run(void *argument)
{
    worker *self = argument;
    for (int turn = 0; turn < TURNS; turn++) {
        neap_graph *graph = product_graph(self->context, self->weights[turn % GRAPHS], NULL);
        self->wrong += column_sum_of(graph) != (turn % GRAPHS + 1) * SIDE;
        neap_graph_release(graph);
        if (turn % 7 == 6) {
            neap_cache_clear(self->context);
        }
    }
    return NULL;
}

static void threads_share_it(void **state)
{
    (void)state;
    neap_context *context = context_with_limits((size_t)2 * WEIGHT_BYTES, 0);
    neap_tensor *weights[GRAPHS];
    for (int i = 0; i < GRAPHS; i++) {
        weights[i] = filled_weights(context, (float)i + 1);
    }
    worker workers[THREADS];
    for (worker *w = workers; w < workers + THREADS; w++) {
        *w = (worker){.context = context, .weights = weights};
        assert_int_equal(pthread_create(&w->thread, NULL, build_and_run, w), 0);
    }
    for (worker *w = workers; w < workers + THREADS; w++) {
        assert_int_equal(pthread_join(w->thread, NULL), 0);
        assert_int_equal(w->wrong, 0);
    }
    neap_cache_stats stats = cache_of(context);
    assert_int_equal(stats.hits + stats.misses, THREADS * TURNS);
    assert_int_equal(stats.bytes_in_use, 0);
    neap_context_release(context);
    for (int i = 0; i < GRAPHS; i++) {
        neap_tensor_release(weights[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(what_is_in_use_passes_the_limit_and_survives_clearing),
        cmocka_unit_test(it_gives_way_to_the_memory_limit),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(cached_weights_are_not_even_folded_again),
        cmocka_unit_test(threads_share_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
