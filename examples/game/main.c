/* Fireflies circle the pointer and shed sparks. Edit the scripts while it runs.
 *
 *     fireflies [--console] [FOLDER OF SCRIPTS]
 *
 * With --console, each line "FRAMES [PICTURE]" of the input plays that many frames at full speed,
 * and saves the last. SDL_VIDEODRIVER=dummy does without a screen. */
#include "script.h"

#include <SDL.h>
#include <neap/media.h>
#include <stdio.h>

enum { FRAME_MS = 16 };

typedef struct game {
    world world;
    script script;
    neap_tensor *screen;
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
} game;

static neap_status open_window(game *g, neap_error *error)
{
    if (SDL_Init(SDL_INIT_VIDEO) == 0 &&
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, SDL_WINDOW_RESIZABLE, &g->window,
                                    &g->renderer) == 0) {
        SDL_SetWindowTitle(g->window, "Fireflies");
        SDL_RenderSetLogicalSize(g->renderer, WIDTH, HEIGHT);
        g->texture = SDL_CreateTexture(g->renderer, SDL_PIXELFORMAT_RGB24,
                                       SDL_TEXTUREACCESS_STREAMING, WIDTH, HEIGHT);
    }
    if (!g->texture) {
        return neap_error_set(error, NEAP_ERROR_SYSTEM, NULL, "no window: %s", SDL_GetError());
    }
    return neap_tensor_create(g->script.context, &(neap_spec){NEAP_U8, 3, {HEIGHT, WIDTH, 3}},
                              &g->screen, error);
}

/* Returns false once the player has had enough. */
static bool play_frame(game *g)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT ||
            (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) {
            return false;
        }
        if (event.type == SDL_MOUSEMOTION) {
            world_aim(&g->world, event.motion.x, event.motion.y);
        }
    }
    script_refresh(&g->script);
    world_advance(&g->world);
    script_update(&g->script, &g->world);
    world_draw(&g->world);
    script_present(&g->script, &g->world, g->screen);

    SDL_UpdateTexture(g->texture, NULL, neap_tensor_data(g->screen), 3 * WIDTH);
    SDL_RenderClear(g->renderer);
    SDL_RenderCopy(g->renderer, g->texture, NULL, NULL);
    SDL_RenderPresent(g->renderer);
    return true;
}

static void play(game *g)
{
    for (Uint32 began = SDL_GetTicks(); play_frame(g); began = SDL_GetTicks()) {
        Uint32 taken = SDL_GetTicks() - began;
        SDL_Delay(taken < FRAME_MS ? FRAME_MS - taken : 0);
    }
}

static neap_status obey_console(game *g, neap_error *error)
{
    char line[PATH_BYTES];
    while (fgets(line, sizeof line, stdin)) {
        char *picture;
        line[strcspn(line, "\r\n")] = '\0';
        for (long frames = strtol(line, &picture, 10); frames > 0; frames--) {
            if (!play_frame(g)) {
                return NEAP_OK;
            }
        }
        picture += strspn(picture, " ");
        if (*picture && neap_media_write(g->script.context, picture, g->screen, NULL, error)) {
            return error->code;
        }
        (void)printf("frame %d, with %d flies\n", g->world.frame, g->world.fly_count);
    }
    return NEAP_OK;
}

int main(int argc, char **argv)
{
    bool has_console = argc > 1 && strcmp(argv[1], "--console") == 0;
    const char *scripts = argc > 1 + has_console ? argv[1 + has_console] : SCRIPTS;
    if (argc > 2 + has_console || scripts[0] == '-') {
        (void)fprintf(stderr, "usage: fireflies [--console] [FOLDER OF SCRIPTS]\n");
        return 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    static game g;
    world_begin(&g.world);

    neap_error error;
    bool failed = script_open(&g.script, scripts, &error) || open_window(&g, &error) ||
                  (has_console && obey_console(&g, &error));
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    } else if (!has_console) {
        play(&g);
    }
    neap_tensor_release(g.screen);
    script_close(&g.script);
    if (g.renderer) {
        SDL_DestroyRenderer(g.renderer);
    }
    SDL_Quit();
    return failed;
}
