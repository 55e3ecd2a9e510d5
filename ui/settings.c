#include "ui/settings.h"

static size_t find_toggled(const struct settings *settings, struct row_id id)
{
    size_t at = 0;

    while (at < settings->toggled_count && !row_id_equal(settings->toggled[at], id))
        at++;
    return at;
}

bool settings_is_folded(const struct settings *settings, struct row_id id)
{
    return (id.kind == ROW_POOL) ^ settings->folds_flipped ^
           (find_toggled(settings, id) < settings->toggled_count);
}

void settings_toggle_fold(struct settings *settings, struct row_id id)
{
    size_t at = find_toggled(settings, id);

    if (at < settings->toggled_count)
        settings->toggled[at] = settings->toggled[--settings->toggled_count];
    else if (at < TOGGLED_MAX)
        settings->toggled[settings->toggled_count++] = id;
    else
        settings->toggled[0] = id;
}

/* Totals are mostly of interest with the threads that have come and gone. */
void settings_set_rate(struct settings *settings, enum rate rate)
{
    if (rate_is_total(rate) != rate_is_total(settings->rate))
        settings->with_exited = rate_is_total(rate);
    settings->rate = rate;
}
