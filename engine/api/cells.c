#include "api/cells.h"

#include <string.h>

static bool is_for(const np_state_cell *cell, int part, const np_state_layout *layout)
{
    return cell->part == part && cell->layout.is_history == layout->is_history &&
           np_spec_equal(&cell->layout.spec, &layout->spec);
}

bool np_keeper_is_fixed(const np_keeper *keeper)
{
    return keeper->node->kind == NP_NODE_STATE && !keeper->node->dimensions;
}

bool np_keeper_admits(const np_keeper *keeper, int part, const np_state_layout *layout)
{
    return keeper->node->kind != NP_NODE_STATE ||
           (part == 0 && !layout->is_history && np_state_admits(keeper->node, &layout->spec));
}

static np_state_cell **link_for(np_cells *cells, size_t keeper, int part)
{
    np_state_cell **link = &cells->first;
    for (size_t before = keeper; before-- > 0 && link == &cells->first;) {
        link = cells->by_keeper[before] ? &cells->by_keeper[before]->next : link;
    }
    while (*link &&
           ((*link)->keeper < keeper || ((*link)->keeper == keeper && (*link)->part <= part))) {
        link = &(*link)->next;
    }
    return link;
}

neap_status np_cells_obtain(np_cells *cells, np_heap *heap, size_t keeper, int part,
                            const np_state_layout *layout, np_state_cell **cell, neap_error *error)
{
    for (*cell = cells->by_keeper[keeper]; *cell && (*cell)->keeper == keeper;
         *cell = (*cell)->next) {
        if (is_for(*cell, part, layout)) {
            return NEAP_OK;
        }
    }
    size_t header = (size_t)np_round_up(sizeof(np_state_cell), NP_ALIGNMENT);
    size_t bytes = header + np_state_size(layout);
    void *memory;
    neap_status status = np_heap_allocate(heap, bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_state_cell **link = link_for(cells, keeper, part);
    np_state_cell *made = memset(memory, 0, bytes);
    *made =
        (np_state_cell){*link, keeper, part, *layout, .memory = (void *)((char *)memory + header)};
    if (cells->by_keeper[keeper] == NULL || cells->by_keeper[keeper] == *link) {
        cells->by_keeper[keeper] = made;
    }
    *cell = *link = made;
    return NEAP_OK;
}

void np_cells_init(np_cells *cells, const np_recipe *recipe, np_region *region)
{
    cells->by_keeper = NP_NEW(region, np_state_cell *, recipe->keepers.count);
    for (size_t keeper = 0; keeper < recipe->keepers.count; keeper++) {
        const np_node *node = recipe->keepers.items[keeper].node;
        if (np_keeper_is_fixed(&recipe->keepers.items[keeper])) {
            np_state_layout layout = {node->tensor->spec, node->tensor->bytes,
                                      .initial = node->tensor->data, node->tensor->bytes};
            np_state_cell *cell;
            region->trap->site = &node->origin.site;
            np_check(region->trap, np_cells_obtain(cells, region->heap, keeper, 0, &layout, &cell,
                                                   region->trap->error));
            region->trap->site = NULL;
        }
    }
}

static void free_cell(np_state_cell *cell)
{
    np_block_release(&cell->mirror.block);
    neap_free(cell);
}

void np_cells_free(np_cells *cells)
{
    for (np_state_cell *cell = cells->first, *next; cell; cell = next) {
        next = cell->next;
        free_cell(cell);
    }
}

void np_cells_collect(np_cells *cells, const np_recipe *recipe, const np_plan *plans)
{
    for (const np_plan *plan = plans; plan; plan = plan->next) {
        for (size_t i = 0; i < plan->state_count; i++) {
            plan->states[i].cell->is_used = true;
        }
    }
    for (np_state_cell **link = &cells->first; *link;) {
        np_state_cell *cell = *link;
        if (cell->is_used || cells->is_held || cell->memory->started ||
            np_keeper_is_fixed(&recipe->keepers.items[cell->keeper])) {
            cell->is_used = false;
            link = &cell->next;
            continue;
        }
        *link = cell->next;
        if (cells->by_keeper[cell->keeper] == cell) {
            cells->by_keeper[cell->keeper] =
                *link && (*link)->keeper == cell->keeper ? *link : NULL;
        }
        free_cell(cell);
    }
}

neap_status np_cell_fetch(np_state_cell *cell, neap_error *error)
{
    np_state_memory *memory = cell->memory;
    return memory->started
               ? np_mirror_level(&cell->mirror, NP_DEVICE_NEWER, memory->halves + memory->position,
                                 memory->position, cell->layout.bytes, error)
               : NEAP_OK;
}

neap_status np_cells_fetch(const np_cells *cells, neap_error *error)
{
    neap_status status = NEAP_OK;
    for (np_state_cell *cell = cells->first; cell && status == NEAP_OK; cell = cell->next) {
        status = np_cell_fetch(cell, error);
    }
    return status;
}

const void *np_cell_value(const np_state_cell *cell)
{
    return cell->memory->started ? np_state_live(&cell->layout, cell->memory)
                                 : cell->layout.initial;
}

void np_cells_bind(np_plan *plan)
{
    for (size_t i = 0; i < plan->state_count; i++) {
        np_state_bind(&plan->states[i], plan->states[i].cell->memory, plan->slots);
    }
}

static void stop_other_shapes(np_cells *cells, const np_state_cell *starting)
{
    for (np_state_cell *cell = cells->by_keeper[starting->keeper];
         cell && cell->keeper == starting->keeper; cell = cell->next) {
        if (cell->part == starting->part) {
            cell->memory->started = false;
        }
    }
}

void np_cells_commit(np_cells *cells, const np_plan *plan)
{
    for (size_t i = 0; i < plan->state_count; i++) {
        np_state_cell *cell = plan->states[i].cell;
        if (!cell->memory->started) {
            stop_other_shapes(cells, cell);
        }
        np_state_commit(&plan->states[i], cell->memory, plan->slots);
        if (cell->is_resident && plan->states[i].changes) {
            cell->mirror.newer = NP_DEVICE_NEWER;
        }
    }
}

void np_cells_assign(np_cells *cells, np_state_cell *cell, const void *value)
{
    stop_other_shapes(cells, cell);
    np_state_assign(&cell->layout, cell->memory, value);
    cell->mirror.newer = NP_HOST_NEWER;
}

void np_cells_reset(np_cells *cells)
{
    for (np_state_cell *cell = cells->first; cell; cell = cell->next) {
        cell->memory->started = false;
        atomic_store_explicit(&cell->mirror.newer, NP_HOST_NEWER, memory_order_relaxed);
    }
}
