#include "core/events/modifiers.h"

#include "core/memory.h"

#include <strings.h>

/* As in perf, H is the host and h the hypervisor. */
static const struct {
    const char *letters;
    unsigned flag;
} modifiers[] = {
    {"uU", MODE_USER}, {"kK", MODE_KERNEL},    {"h", MODE_HYPERVISOR},      {"H", MODE_HOST},
    {"G", MODE_GUEST}, {"D", MODIFIER_PINNED}, {"IpPSWeb", MODIFIER_OTHER},
};

enum { UNAMBIGUOUS = MODE_ALL | MODE_HOST };

unsigned modifiers_parse(const char *text, size_t length)
{
    unsigned flags = 0;

    for (size_t i = 0; i < length; i++) {
        size_t found = 0;
        while (found < COUNT_OF(modifiers) && !strchr(modifiers[found].letters, text[i]))
            found++;
        if (found == COUNT_OF(modifiers))
            return 0;
        flags |= modifiers[found].flag;
    }
    return flags;
}

unsigned modifiers_cut(char *name, bool all)
{
    for (unsigned flags = 0;;) {
        char *tail = name + strlen(name);
        while (tail > name && tail[-1] != ':' && tail[-1] != '/')
            tail--;
        unsigned more = tail > name + 1 ? modifiers_parse(tail, strlen(tail)) : 0;
        if (!more || (!all && (more & ~UNAMBIGUOUS)))
            return flags;
        flags |= more;
        tail[tail[-1] == ':' ? -1 : 0] = '\0';
    }
}

unsigned modifiers_in_group(unsigned own, unsigned group)
{
    return own | (own & UNAMBIGUOUS ? group & ~UNAMBIGUOUS : group);
}

void modifiers_apply(struct event *event, unsigned flags)
{
    const unsigned both = MODE_HOST | MODE_GUEST;
    unsigned modes = (event->modes | flags) & (MODES_END - 1);

    if ((modes & both) == both)
        modes &= ~both;
    event->modes = modes && !(modes & MODE_ALL) ? modes | MODE_ALL : modes;
    event->pinned |= (flags & MODIFIER_PINNED) != 0;
}

void modifiers_write(struct buffer *out, const struct event *event)
{
    unsigned flags = event->modes | (event->pinned ? MODIFIER_PINNED : 0);

    buffer_text(out, flags ? ":" : "");
    for (size_t i = 0; i < COUNT_OF(modifiers); i++)
        if (flags & modifiers[i].flag)
            buffer_char(out, *modifiers[i].letters);
}

bool term_is_neutral(const char *term)
{
    static const char *const names[] = {"name", "period", "freq", "percore", "metric-id"};
    size_t length = strcspn(term, "=,/");

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncasecmp(term, names[i], length) == 0)
            return true;
    return length == 0 && *term != '=';
}

bool terms_are_neutral(const char *name)
{
    const char *at = strchr(name, '/');

    while (at && term_is_neutral(at + 1))
        if ((at = strpbrk(at + 1, ",/")) && *at == '/')
            return true;
    return false;
}

bool event_cut_suffixes(struct event *event)
{
    size_t length = strlen(event->name);

    modifiers_apply(event, modifiers_cut(event->name, true));
    if (terms_are_neutral(event->name))
        *strchr(event->name, '/') = '\0';
    return strlen(event->name) < length;
}
