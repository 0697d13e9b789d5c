/* The game's own data. It knows nothing of Neap. */
#ifndef WORLD_H
#define WORLD_H

enum { WIDTH = 960, HEIGHT = 540, SPARKS = 100000, MOST_FLIES = 32 };

/* Places are measured from the middle of the screen, which is 2 high. */
typedef struct spark {
    float position[2];
    float velocity[2];
    float colour[3];
    float life; /* falls from 1 to 0 */
} spark;

typedef struct fly {
    float position[2];
    float velocity[2];
    float colour[3];
} fly;

typedef struct world {
    spark sparks[SPARKS];
    fly flies[MOST_FLIES];
    int fly_count;
    int hatched;
    int frame;
    float lure[2];
    float light[HEIGHT][WIDTH][3];
} world;

/* `w` holds zeros. */
void world_begin(world *w);

/* Hatches flies, and retires the oldest. */
void world_advance(world *w);
void world_aim(world *w, int x, int y);

/* Adds up the light of every spark. */
void world_draw(world *w);

#endif
