#include "world.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { FEWEST_FLIES = 5, FRAMES_PER_CHANGE = 20, CHANGES_PER_SEASON = MOST_FLIES - FEWEST_FLIES };

static void hatch(world *w)
{
    static const float colours[][3] = {{1.0f, 0.30f, 0.05f}, {0.05f, 0.45f, 1.0f},
                                       {1.0f, 0.08f, 0.35f}, {0.05f, 0.85f, 0.75f},
                                       {1.0f, 0.58f, 0.12f}, {0.35f, 0.15f, 1.0f}};
    float angle = 2.4f * (float)w->hatched;
    fly *young = &w->flies[w->fly_count++];
    *young = (fly){.position = {1.3f * cosf(angle), 0.7f * sinf(angle)}};
    memcpy(young->colour, colours[w->hatched++ % (sizeof colours / sizeof *colours)],
           sizeof young->colour);
}

void world_begin(world *w)
{
    while (w->fly_count < FEWEST_FLIES) {
        hatch(w);
    }
    /* They are dark until they die for the first time, one after another. */
    for (int i = 0; i < SPARKS; i++) {
        w->sparks[i].life = (float)i / SPARKS;
    }
}

void world_advance(world *w)
{
    if (++w->frame % FRAMES_PER_CHANGE != 0) {
        return;
    }
    bool is_spring = (w->frame / FRAMES_PER_CHANGE - 1) / CHANGES_PER_SEASON % 2 == 0;
    if (is_spring) {
        hatch(w);
    } else {
        memmove(w->flies, w->flies + 1, (size_t)--w->fly_count * sizeof *w->flies);
    }
}

void world_aim(world *w, int x, int y)
{
    w->lure[0] = (float)(2 * x - WIDTH) / HEIGHT;
    w->lure[1] = (float)(2 * y - HEIGHT) / HEIGHT;
}

static void draw_spark(world *w, const spark *s)
{
    float x = (s->position[0] * HEIGHT + WIDTH) / 2;
    float y = (s->position[1] * HEIGHT + HEIGHT) / 2;
    /* A script may have written anything, NaN too. */
    if (!(x >= 0 && x < WIDTH - 1 && y >= 0 && y < HEIGHT - 1)) {
        return;
    }
    int column = (int)x, row = (int)y;
    float across[2] = {(float)column + 1 - x, x - (float)column};
    float down[2] = {(float)row + 1 - y, y - (float)row};
    for (int corner = 0; corner < 4; corner++) {
        float share = across[corner % 2] * down[corner / 2] * s->life;
        float *pixel = w->light[row + corner / 2][column + corner % 2];
        for (int channel = 0; channel < 3; channel++) {
            pixel[channel] += share * s->colour[channel];
        }
    }
}

void world_draw(world *w)
{
    memset(w->light, 0, sizeof w->light);
    for (int i = 0; i < SPARKS; i++) {
        draw_spark(w, &w->sparks[i]);
    }
}
