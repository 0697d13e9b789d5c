#include "runtime/state.h"

#include "ir/state.h"

#include <string.h>

static size_t half_size(const np_state_layout *layout)
{
    return layout->is_history ? layout->bytes
                              : (size_t)np_round_up((int64_t)layout->bytes, NP_ALIGNMENT);
}

size_t np_state_size(const np_state_layout *layout)
{
    return sizeof(np_state_memory) + 2 * (size_t)np_round_up((int64_t)layout->bytes, NP_ALIGNMENT);
}

static void fill(const np_state_layout *layout, np_state_memory *memory, const void *value,
                 size_t value_bytes)
{
    if (value) {
        np_repeat_bytes(memory->halves, layout->bytes, value, value_bytes);
    } else {
        memset(memory->halves, 0, layout->bytes);
    }
    if (layout->is_history) {
        memcpy(memory->halves + layout->bytes, memory->halves, layout->bytes);
    }
    memory->position = 0;
}

/* A nested graph's memory is itself state, so it may have come from a forged snapshot. */
static bool has_sound_position(const np_state_layout *layout, const np_state_memory *memory)
{
    uint64_t at = memory->position;
    return at == 0 ||
           (layout->is_history ? at < layout->bytes && at % neap_type_size(layout->spec.type) == 0
                               : at == half_size(layout));
}

char *np_state_live(const np_state_layout *layout, np_state_memory *memory)
{
    if (!memory->started || !has_sound_position(layout, memory)) {
        fill(layout, memory, layout->initial, layout->initial_bytes);
    }
    return memory->halves + memory->position;
}

char *np_state_spare(const np_state_layout *layout, np_state_memory *memory)
{
    return memory->halves + half_size(layout) - memory->position;
}

void np_state_assign(const np_state_layout *layout, np_state_memory *memory, const void *value)
{
    fill(layout, memory, value, layout->bytes);
    memory->started = true;
}

void np_state_bind(const np_plan_state *state, np_state_memory *memory, char **slots)
{
    slots[state->live_slot] = np_state_live(&state->layout, memory);
    if (!state->layout.is_history) {
        slots[state->next_slot] = np_state_spare(&state->layout, memory);
    }
}

static void append(np_state_memory *memory, size_t length, const char *rows, size_t bytes)
{
    if (bytes > length) {
        rows += bytes - length;
        bytes = length;
    }
    while (bytes > 0) {
        size_t room = length - memory->position;
        size_t piece = bytes < room ? bytes : room;
        memcpy(memory->halves + memory->position, rows, piece);
        memcpy(memory->halves + memory->position + length, rows, piece);
        memory->position = piece < room ? memory->position + piece : 0;
        rows += piece;
        bytes -= piece;
    }
}

void np_state_commit(const np_plan_state *state, np_state_memory *memory, char *const *slots)
{
    memory->started = true;
    if (state->layout.is_history) {
        append(memory, state->layout.bytes, slots[state->next_slot], state->appended_bytes);
    } else if (state->changes) {
        memory->position = half_size(&state->layout) - memory->position;
    }
}
