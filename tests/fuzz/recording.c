/* Any bytes as a recording: read, indexed, and exported in every format. */
#include "io/config.h"
#include "io/export/export.h"
#include "io/recording/player.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void export_all(struct player *player, const struct columns *columns, size_t variant)
{
    const struct format *formats[] = {&format_text, &format_csv, &format_json, &format_prometheus};
    struct exporter exporter = {.format = formats[variant % 4],
                                .columns = columns,
                                .options = {.by = (enum row_kind)(variant % 3)},
                                .at_end = variant % 5 == 0};
    struct interval *interval;
    struct error error;

    if (!sink_open(&exporter.sink, "/dev/null", &error))
        abort();
    while (player_next(player, &interval, &error) == READER_FRAME) {
        export_interval(&exporter, &player->model, interval, &error);
        interval_free(interval);
    }
    export_finish(&exporter, &error);
    export_close(&exporter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct schema schema;
    static struct player player;
    struct notices notices = {0};
    struct catalog catalog = {0};
    struct error error;
    char path[32];
    int fd = memfd_create("recording", 0);

    if (write(fd, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    if (player_open(&player, path, &schema, &notices, &error) &&
        (size % 7 < 4 || player_scan(&player, true, &error)) &&
        config_load(&catalog, "/dev/null", &error)) {
        size_t events = schema.count;
        reader_define_metrics(&player.reader, &catalog);
        struct columns *columns = reader_columns(&player.reader, &catalog, &error);
        if (columns && schema.count == events)
            export_all(&player, columns, size);
        columns_free(columns);
    }
    player_close(&player);
    catalog_free(&catalog);
    notices_free(&notices);
    close(fd);
    return 0;
}
