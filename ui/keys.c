#include "ui/keys.h"

#include "ui/canvas.h"

#include <limits.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

int keys_direction(const struct binding *binding, int key)
{
    if (key == INPUT_NONE)
        return 0;
    if (binding->forth[0] == '1')
        return key >= '1' && key <= '9';
    return (key == binding->forth[0] || key == binding->forth[1]) -
           (key == binding->back[0] || key == binding->back[1]);
}

bool keys_edit(char *text, size_t size, int key)
{
    size_t length = strlen(text);

    if (key == INPUT_ERASE_LINE) {
        length = 0;
    } else if (key == INPUT_ERASE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue;
    } else if (key < ' ' || !iswprint((wint_t)key)) {
        return false;
    } else if (length + MB_LEN_MAX < size) {
        length += most((int)wcrtomb(text + length, key, &(mbstate_t){0}), 0);
    }
    text[length] = '\0';
    return true;
}

int keys_motion(int key, int count, int page)
{
    return (key == INPUT_DOWN || key == 'j') - (key == INPUT_UP || key == 'k') +
           most(page, 1) * ((key == INPUT_PAGE_DOWN) - (key == INPUT_PAGE_UP)) +
           most(count, 1) * ((key == INPUT_END) - (key == INPUT_HOME));
}
