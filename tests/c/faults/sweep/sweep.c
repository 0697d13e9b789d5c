#define _DEFAULT_SOURCE
#include "sweep.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_PLACES = 1 << 21, MOST_DESCRIPTORS = 64 };

static fault_plan plan;
static bool is_sweeping;
static atomic_bool is_armed;
static atomic_long resources;
static uint64_t notes;
static struct rlimit usual_size_limit;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static struct place {
    uint64_t key;
    uint32_t attempt, visits; /* in the latest attempt that came here */
} places[MOST_PLACES];
static size_t place_count;
static long faults;
static uint64_t sweeps;
static uint64_t call; /* tells scenarios and their calls apart */
static struct attempt {
    uint32_t number;
    pthread_t thread;
    uintptr_t frame;
    bool was_struck, watches_folder;
    uint64_t folder;
} attempt;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = hash * 3 + value;
    return random_bits(&hash);
}

static uint64_t mix_bytes(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, count - i < sizeof word ? count - i : sizeof word);
        hash = mix(hash, word);
    }
    return mix(hash, count);
}

static struct place *place_of(uint64_t key)
{
    size_t at = key % MOST_PLACES;
    while (places[at].key && places[at].key != key) {
        at = (at + 1) % MOST_PLACES;
    }
    place_count += !places[at].key;
    assert_true(place_count < MOST_PLACES / 2);
    places[at].key = key;
    return &places[at];
}

static bool is_new_place(uintptr_t caller)
{
    bool is_own_stack = pthread_equal(attempt.thread, pthread_self());
    uintptr_t depth = is_own_stack ? attempt.frame - (uintptr_t)__builtin_frame_address(0) : 0;
    uint64_t key = mix(mix(sweeps, caller), depth);
    if (!plan.samples) {
        struct place *line = place_of(key);
        line->visits = line->attempt == attempt.number ? line->visits + 1 : 0;
        line->attempt = attempt.number;
        key = mix(mix(key, call), line->visits);
    }
    return place_of(key)->visits++ == 0;
}

bool fault_is_armed(fault_kind kind)
{
    return is_armed && plan.kind == kind;
}

bool fault_strikes(fault_kind kind, uintptr_t place)
{
    if (!is_armed || (plan.kind != kind && !(plan.kind == REGION_MEMORY && kind == HOST_MEMORY))) {
        return false;
    }
    pthread_mutex_lock(&lock);
    bool strikes = attempt.was_struck ? plan.lasts : plan.kind == kind && is_new_place(place);
    faults += strikes && !attempt.was_struck;
    attempt.was_struck |= strikes;
    pthread_mutex_unlock(&lock);
    return strikes;
}

void count_resource(int change)
{
    resources += change;
}

uint64_t folder_digest(void)
{
    uint64_t sum = 0;
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        uint64_t hash = mix_bytes(0, entry->d_name, strlen(entry->d_name));
        FILE *file = fopen(entry->d_name, "rb");
        assert_non_null(file);
        char bytes[4096];
        for (size_t count; (count = fread(bytes, 1, sizeof bytes, file)) > 0;) {
            hash = mix_bytes(hash, bytes, count);
        }
        (void)fclose(file);
        sum += hash;
    }
    assert_true(folder && closedir(folder) == 0);
    return sum;
}

void attempt_begin(bool watches_folder)
{
    uint64_t folder = watches_folder ? folder_digest() : 0;
    pthread_mutex_lock(&lock);
    attempt =
        (struct attempt){attempt.number + 1, pthread_self(), (uintptr_t)__builtin_frame_address(0),
                         .watches_folder = watches_folder, .folder = folder};
    pthread_mutex_unlock(&lock);
    is_armed = is_sweeping;
}

bool attempt_failed(neap_status status, const neap_error *error, const char *file, int line)
{
    is_armed = false;
    if (plan.kind == FILE_SIZE_LIMIT) {
        setrlimit(RLIMIT_FSIZE, &usual_size_limit);
    }
    if (status == NEAP_OK) {
        call++;
        return false;
    }
    const char *words = plan.error == NEAP_ERROR_MEMORY ? "out of memory"
                        : plan.error == NEAP_ERROR_FILE ? "cannot "
                                                        : "refused";
    check_status(status, attempt.was_struck ? plan.error : NEAP_OK, words, error, file, line);
    _assert_true(error->code == status, "the error has the status", file, line);
    _assert_true(!attempt.watches_folder || folder_digest() == attempt.folder,
                 "the files are as they were", file, line);
    return true;
}

void note(const void *bytes, size_t count)
{
    notes = mix_bytes(notes, bytes, count);
}

void note_text(const char *text)
{
    note(text, strlen(text));
}

void note_tensor(neap_tensor **tensor)
{
    char spec[NEAP_SPEC_TEXT];
    note_text(neap_spec_format(neap_tensor_spec(*tensor), spec, sizeof spec));
    note(neap_tensor_data(*tensor), neap_tensor_bytes(*tensor));
    neap_tensor_release(*tensor);
    *tensor = NULL;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int file = 0; file < MOST_DESCRIPTORS; file++) {
        count += fcntl(file, F_GETFD) >= 0;
    }
    return count;
}

static uint64_t play(scenario *one)
{
    int descriptors = open_descriptors();
    resources = 0;
    notes = 0;
    call = (uintptr_t)one << 16;
    one();
    assert_int_equal(resources, 0);
    assert_int_equal(open_descriptors(), descriptors);
    return notes;
}

long sweep(fault_plan given, scenario *const *all)
{
    plan = given;
    faults = 0;
    sweeps++;
    if (place_count > MOST_PLACES / 64) {
        memset(places, 0, sizeof places);
        place_count = 0;
    }
    getrlimit(RLIMIT_FSIZE, &usual_size_limit);
    for (; *all; all++) {
        is_sweeping = false;
        const uint64_t without_faults = play(*all);
        is_sweeping = true;
        for (long before = -1; faults > before;) {
            before = faults;
            assert_int_equal(play(*all), without_faults);
        }
    }
    return faults;
}
