/* The Lua state that runs game.lua, in a sandbox. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include "files.h"
#include "world.h"

typedef struct script {
    neap_context *context;
    folder files;
    struct lua_State *L;
    bool has_complained; /* since the last load */
} script;

/* `s` holds zeros. Close it even if this fails. */
neap_status script_open(script *s, const char *path, neap_error *error);
void script_close(script *s);

/* Loads the script again if one of its files has changed. After a bad edit, the old one goes on. */
void script_refresh(script *s);

/* The script has the game's memory only during these calls. */
void script_update(script *s, world *w);
void script_present(script *s, world *w, neap_tensor *screen);

#endif
