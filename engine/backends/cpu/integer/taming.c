#include "backends/cpu/integer/taming.h"

#include "base/checked.h"

#include <string.h>

/* The two weights of a wild pair have one sign, so 128 less on either gives them opposite signs. */
static void tame_column(np_excess_writer *writer, int8_t *quads, int64_t line, int64_t pairs)
{
    uint8_t positions[NK_EXCESS_PAIRS + 1][2];
    int64_t above = 0, below = 0;
    for (int64_t i = 0; i < pairs; i++) {
        int8_t *pair = quads + (i >> 1) * line + (i & 1) * 2;
        int sum = pair[0] + pair[1];
        positions[above][0] = positions[below][1] = (uint8_t)i;
        above += sum > 128;
        below += sum < -128;
        pair[0] = (int8_t)(pair[0] + 128 * ((sum < -128) - (sum > 128)));
    }
    int64_t count = np_most(above, below);
    for (int64_t i = np_least(above, below); i < count; i++) {
        positions[i][below < above] = NK_EXCESS_PAIRS;
    }
    if (writer->lists) {
        writer->lists[writer->bytes] = (uint8_t)count;
        memcpy(writer->lists + writer->bytes + 1, positions, (size_t)(2 * count));
    }
    writer->bytes += 1 + 2 * count;
}

void np_tame_panel(np_excess_writer *writer, int8_t *panel, int64_t columns, int64_t quads)
{
    for (int64_t quad = 0; quad < quads; quad += NK_EXCESS_PAIRS / 2, writer->count++) {
        if (writer->starts) {
            writer->starts[writer->count] = writer->bytes;
        }
        for (int64_t column = 0; column < columns; column++) {
            tame_column(writer, panel + 4 * (quad * columns + column), 4 * columns,
                        np_least(NK_EXCESS_PAIRS, 2 * (quads - quad)));
        }
    }
}
