#include "io/profile/folded.h"

#include "core/text.h"

#include <stdlib.h>

/* For a profile that has only blocked stacks. */
enum { DEFAULT_UNIT_NS = NS_PER_MS };

static void put_name(struct buffer *line, const char *name)
{
    for (const char *at = *name ? name : "?"; *at; at++)
        buffer_char(line, *at == ';' ? ':' : *at);
}

struct writer {
    struct buffer *out;
    const struct stack_table *table;
    struct call_tree tree;
    struct buffer line;
    uint64_t unit;
    uint64_t carried; /* weight that was too little for a count, so that the counts add up */
};

static void put_node(struct writer *writer, const struct call_node *node)
{
    size_t length = writer->line.length;

    if (node->depth > 0) {
        buffer_char(&writer->line, ';');
        put_name(&writer->line, writer->table->functions.items[node->function].name);
    }
    uint64_t count = node->self / writer->unit;
    writer->carried += node->self % writer->unit;
    count += writer->carried / writer->unit;
    writer->carried %= writer->unit;
    if (count > 0) {
        buffer_bytes(writer->out, writer->line.data, writer->line.length);
        buffer_char(writer->out, ' ');
        buffer_integer(writer->out, count);
        buffer_char(writer->out, '\n');
    }
    for (uint32_t child = node->first_child; child; child = writer->tree.items[child].next_sibling)
        put_node(writer, &writer->tree.items[child]);
    writer->line.length = length;
}

void folded_write(struct buffer *out, const struct thread_profiles *profiles)
{
    const struct sampling *sampling = &profiles->all.stacks.sampling;
    struct writer writer = {.out = out, .table = profiles->all.stacks.table};

    writer.unit = *sampling->event                          ? 1
                  : sampling->hz && sampling->hz < NS_PER_S ? NS_PER_S / sampling->hz
                                                            : DEFAULT_UNIT_NS;
    writer.carried = writer.unit / 2;
    for (size_t i = 0; i < profiles->count; i++) {
        writer.tree = profile_tree(&profiles->items[i]->profile);
        writer.line.length = 0;
        put_name(&writer.line, profiles->items[i]->name);
        put_node(&writer, writer.tree.items);
        free(writer.tree.items);
    }
    buffer_free(&writer.line);
}
