#include "ui/flame_graph.h"

#include "ui/function_list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The node of `to` with the same stack as `node` has in `from`, or its nearest ancestor. */
static uint32_t find_again(const struct call_tree *from, uint32_t node, const struct call_tree *to)
{
    if (node == 0)
        return 0;
    uint32_t parent = find_again(from, from->items[node].parent, to);
    for (uint32_t child = to->items[parent].first_child; child;
         child = to->items[child].next_sibling)
        if (to->items[child].function == from->items[node].function &&
            to->items[child].depth == from->items[node].depth)
            return child;
    return parent;
}

/* 0 if it has none. */
static uint32_t widest_child(const struct call_node *nodes, uint32_t parent)
{
    uint32_t widest = nodes[parent].first_child;

    for (uint32_t child = widest; child; child = nodes[child].next_sibling)
        widest = nodes[child].total > nodes[widest].total ? child : widest;
    return widest;
}

static uint32_t ancestor_at(const struct call_node *nodes, uint32_t node, uint32_t depth)
{
    while (nodes[node].depth > depth)
        node = nodes[node].parent;
    return node;
}

void flame_graph_load(struct flame_graph *graph, const struct profile *profile)
{
    struct call_tree tree = profile_tree(profile);

    graph->zoomed = find_again(&graph->tree, graph->zoomed, &tree);
    graph->selected = graph->pinned ? find_again(&graph->tree, graph->selected, &tree) : 0;
    for (uint32_t child; !graph->pinned && (child = widest_child(tree.items, graph->selected)) &&
                         tree.items[child].total > tree.items[graph->selected].self;)
        graph->selected = child;
    free(graph->tree.items);
    graph->tree = tree;
}

struct drawing {
    const struct flame_graph *graph;
    const struct stack_table *table;
    const char *query;
    struct canvas *canvas;
    struct box box;
};

static const char *name_of(const struct stack_table *table, const struct call_node *node)
{
    return node->depth ? table->functions.items[node->function].name : "all";
}

static bool is_match(const struct drawing *drawing, const struct call_node *node)
{
    return *drawing->query && node->depth &&
           function_matches(drawing->table, node->function, drawing->query);
}

/* The weight of the samples with a matching function in their stack. */
static uint64_t matching_weight(const struct drawing *drawing, uint32_t index)
{
    const struct call_node *nodes = drawing->graph->tree.items;
    uint64_t weight = 0;

    if (is_match(drawing, &nodes[index]))
        return nodes[index].total;
    for (uint32_t child = nodes[index].first_child; child; child = nodes[child].next_sibling)
        weight += matching_weight(drawing, child);
    return weight;
}

/* The cell at a weight from the left edge of the whole graph. */
static int cell_at(const struct drawing *drawing, uint64_t weight)
{
    const struct call_node *zoomed = &drawing->graph->tree.items[drawing->graph->zoomed];
    double share = ((double)weight - (double)zoomed->start) / fmax((double)zoomed->total, 1);

    return (int)lround(drawing->box.width * fmin(fmax(share, 0), 1));
}

/* The brackets show a box's extent without colour. Returns false if it is too narrow to be drawn.
 */
static bool draw_box(const struct drawing *drawing, const struct call_node *node, bool selected)
{
    int x = cell_at(drawing, node->start), width = cell_at(drawing, node->start + node->total) - x;
    enum style style = is_match(drawing, node) ? STYLE_BAR_ACTIVE
                       : 2 * node->blocked > node->total
                           ? STYLE_FLAME_BLOCKED
                           : STYLE_FLAME + node->function % FLAME_STYLES;

    if (width == 0 && !selected)
        return false;
    struct pen pen =
        pen_at(drawing->canvas, box_indent(drawing->box, least(x, drawing->box.width - 1)),
               (int)node->depth - drawing->graph->top);
    pen.selected = selected;
    style = selected ? STYLE_BOLD : style;
    pen_text(&pen, style, width > 1 ? "[" : "|");
    /* "[kernel]" has brackets of its own. */
    const char *name = name_of(drawing->table, node);
    char bare[32];
    if (node->function < STACKS_RESERVED && sscanf(name, "[%31[^]]", bare) == 1)
        name = bare;
    if (width > 2)
        pen_name(&pen, style, width - 2, name);
    pen_text(&pen, style, width > 1 ? "]" : "");
    return true;
}

/* Returns the depth of the deepest box under the node, in sight or not. */
static int draw_nodes(const struct drawing *drawing, uint32_t index)
{
    const struct call_node *nodes = drawing->graph->tree.items;
    int deepest = (int)nodes[index].depth;

    if (!draw_box(drawing, &nodes[index], false))
        return 0;
    for (uint32_t child = nodes[index].first_child; child; child = nodes[child].next_sibling) {
        int depth = draw_nodes(drawing, child);
        deepest = most(deepest, depth);
    }
    return deepest;
}

static void draw_status(const struct drawing *drawing, const struct profile *profile, int below,
                        struct box box)
{
    const struct flame_graph *graph = drawing->graph;
    const struct call_node *node = &graph->tree.items[graph->selected];
    struct pen pen = pen_at(drawing->canvas, box, 0);
    char text[64];

    snprintf(text, sizeof text, " %d more below ─", below);
    if (below > 0)
        pen_at_end(&pen, STYLE_DIM, text);
    snprintf(text, sizeof text, " %d more above ─", graph->top);
    if (graph->top > 0)
        pen_at_end(&pen, STYLE_DIM, text);
    snprintf(text, sizeof text, " zoomed to %.1f%% ─",
             profile_pct(profile, graph->tree.items[graph->zoomed].total));
    if (graph->zoomed)
        pen_at_end(&pen, STYLE_WARN, text);
    if (*drawing->query) {
        snprintf(text, sizeof text, " matches %.1f%% ─",
                 profile_pct(profile, matching_weight(drawing, 0)));
        pen_at_end(&pen, STYLE_WARN, text);
    }
    pen_repeat(&pen, STYLE_DIM, "─", pen_room(&pen));
    pen = pen_at(drawing->canvas, box, 1);
    pen_format(&pen, STYLE_BOLD, " %.1f%% total", profile_pct(profile, node->total));
    pen_format(&pen, STYLE_PLAIN, " · %.1f%% self", profile_pct(profile, node->self));
    if (node->blocked)
        pen_format(&pen, STYLE_ACCENT, " · %.1f%% blocked", profile_pct(profile, node->blocked));
    pen.x += 2;
    const char *name = name_of(drawing->table, node);
    pen_name(&pen, STYLE_TITLE, canvas_measure(drawing->canvas, name), name);
    pen_format(&pen, STYLE_DIM, "  %s", drawing->table->functions.items[node->function].module);
}

void flame_graph_draw(struct flame_graph *graph, const struct profile *profile, const char *query,
                      struct canvas *canvas, struct box box)
{
    struct box status = box_take_bottom(&box, box.height >= 5 ? 2 : 0);
    const struct drawing drawing = {graph, profile->stacks.table, query, canvas, box};
    const struct call_node *selected = &graph->tree.items[graph->selected];
    int depth = (int)selected->depth, margin = box.height / 4;

    graph->top = clamp(graph->top, most(depth + margin + 1 - box.height, 0), depth - margin);
    int deepest = draw_nodes(&drawing, 0);
    draw_box(&drawing, selected, true);
    draw_status(&drawing, profile, deepest + 1 - graph->top - box.height, status);
}

/* The next node to that side at the same depth, within the zoom; the selected one if there is none.
 */
static uint32_t neighbour(const struct flame_graph *graph, int side)
{
    const struct call_node *nodes = graph->tree.items, *from = &nodes[graph->selected];
    const struct call_node *zoomed = &nodes[graph->zoomed];
    uint32_t best = graph->selected;
    double nearest = INFINITY;

    for (uint32_t i = 1; i < graph->tree.count; i++) {
        double distance = side * ((double)nodes[i].start - (double)from->start);
        if (nodes[i].depth == from->depth && distance > 0 && distance < nearest &&
            ancestor_at(nodes, i, zoomed->depth) == graph->zoomed) {
            best = i;
            nearest = distance;
        }
    }
    return best;
}

void flame_graph_key(struct flame_graph *graph, int key)
{
    const struct call_node *nodes = graph->tree.items;
    int steps = keys_motion(key, STACK_DEPTH_MAX + 1, 10);

    graph->pinned = true;
    for (; steps < 0; steps++)
        graph->selected = nodes[graph->selected].parent;
    for (; steps > 0 && nodes[graph->selected].first_child; steps--) {
        uint32_t depth = nodes[graph->selected].depth;
        graph->selected = depth < nodes[graph->zoomed].depth
                              ? ancestor_at(nodes, graph->zoomed, depth + 1)
                              : widest_child(nodes, graph->selected);
    }
    if (key == INPUT_LEFT || key == INPUT_RIGHT)
        graph->selected = neighbour(graph, key == INPUT_LEFT ? -1 : 1);
    else if (key == INPUT_ENTER)
        graph->zoomed = graph->selected;
    else if (key == INPUT_ERASE)
        graph->zoomed = 0;
}

void flame_graph_free(struct flame_graph *graph)
{
    free(graph->tree.items);
    *graph = (struct flame_graph){0};
}
