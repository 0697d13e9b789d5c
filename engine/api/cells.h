/* Where a pipeline keeps its state: one cell for each piece and shape that some plan has asked
 * for. Of the cells for one piece, at most one has started. */
#ifndef NP_API_CELLS_H
#define NP_API_CELLS_H

#include "base/transfer.h"
#include "compile/compile.h"

typedef struct np_state_cell {
    struct np_state_cell *next; /* in the order of keepers, then parts */
    size_t keeper;
    int part;
    np_state_layout layout;
    bool is_used;
    np_state_memory *memory;
    np_mirror mirror; /* of the live value, in a block that is laid out like the halves */
    bool is_resident; /* in the run in progress */
} np_state_cell;

typedef struct np_cells {
    np_state_cell *first;
    np_state_cell **by_keeper; /* the first of each, or NULL */
    bool is_held;              /* none is collected */
} np_cells;

/* Gives each declared state of fixed shape its cell. It raises on the region's trap. */
void np_cells_init(np_cells *cells, const np_recipe *recipe, np_region *region);
void np_cells_free(np_cells *cells);

/* Whether it is a declared state of fixed shape, which always has just one cell. */
bool np_keeper_is_fixed(const np_keeper *keeper);

/* Whether it can have such a piece. An operation can have any. */
bool np_keeper_admits(const np_keeper *keeper, int part, const np_state_layout *layout);

/* Finds the cell, or adds one that has not started. */
neap_status np_cells_obtain(np_cells *cells, np_heap *heap, size_t keeper, int part,
                            const np_state_layout *layout, np_state_cell **cell, neap_error *error);

/* Frees the cells that are not fixed, have not started, and that none of these plans uses. */
void np_cells_collect(np_cells *cells, const np_recipe *recipe, const np_plan *plans);

void np_cells_bind(np_plan *plan);
void np_cells_commit(np_cells *cells, const np_plan *plan);

/* Starts the cell with this value, in place of the piece's other shapes. */
void np_cells_assign(np_cells *cells, np_state_cell *cell, const void *value);

/* Takes every piece back to its initial value. */
void np_cells_reset(np_cells *cells);

/* Brings the live value back from a device, if it is there. It comes before any read. */
neap_status np_cell_fetch(np_state_cell *cell, neap_error *error);
neap_status np_cells_fetch(const np_cells *cells, neap_error *error);

/* Of a fixed state, or any that has started. It writes nothing, as a job may be reading too. */
const void *np_cell_value(const np_state_cell *cell);

#endif
