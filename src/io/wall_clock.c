#include "io/wall_clock.h"

#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ISO_FORMAT "%Y-%m-%dT%H:%M:%S"

struct wall_clock wall_clock_parse(const char *text)
{
    struct tm parts = {0};
    const char *rest = strptime(text, ISO_FORMAT, &parts);
    bool has_ms = rest && *rest == '.' && strspn(rest + 1, "0123456789") == 3;

    if (!rest || strcmp(rest + (has_ms ? 4 : 0), "Z") != 0 || parts.tm_year < 70)
        return (struct wall_clock){0};
    return (struct wall_clock){1000 * (int64_t)timegm(&parts) +
                                   (has_ms ? strtol(rest + 1, NULL, 10) : 0),
                               .whole_seconds = !has_ms};
}

static int64_t ms_at(const struct wall_clock *clock, uint64_t ns)
{
    return clock->zero_ms + (int64_t)(ns / NS_PER_MS);
}

static size_t format_time(const struct wall_clock *clock, uint64_t ns, const char *format,
                          struct tm *(*split)(const time_t *, struct tm *), char *text)
{
    struct tm parts;

    *text = '\0';
    if (!clock || !clock->zero_ms || !split(&(time_t){ms_at(clock, ns) / 1000}, &parts))
        return 0;
    return strftime(text, WALL_TEXT_MAX, format, &parts);
}

bool wall_clock_utc(const struct wall_clock *clock, uint64_t ns, char text[WALL_TEXT_MAX])
{
    size_t length = format_time(clock, ns, ISO_FORMAT, gmtime_r, text);

    if (length > 0)
        snprintf(text + length, WALL_TEXT_MAX - length, clock->whole_seconds ? "Z" : ".%03dZ",
                 (int)(ms_at(clock, ns) % 1000));
    return length > 0;
}

bool wall_clock_local(const struct wall_clock *clock, uint64_t ns, char text[WALL_TEXT_MAX])
{
    return format_time(clock, ns, "%H:%M:%S", localtime_r, text) > 0;
}

uint64_t wall_clock_find(const struct wall_clock *clock, int64_t ms_since_1970)
{
    int64_t ms = ms_since_1970 - clock->zero_ms, most = INT64_MAX / (int64_t)NS_PER_MS;

    return (uint64_t)(ms < 0 ? 0 : ms > most ? most : ms) * NS_PER_MS;
}

uint64_t wall_clock_find_local(const struct wall_clock *clock, int seconds)
{
    const time_t earliest = clock->zero_ms / 1000 - 3600;
    struct tm day = {0};
    time_t found = 0;

    localtime_r(&earliest, &day);
    for (int later = 0; later < 2 && found < earliest; later++)
        found = mktime(&(struct tm){.tm_year = day.tm_year,
                                    .tm_mon = day.tm_mon,
                                    .tm_mday = day.tm_mday + later,
                                    .tm_hour = seconds / 3600,
                                    .tm_min = seconds / 60 % 60,
                                    .tm_sec = seconds % 60,
                                    .tm_isdst = -1});
    return wall_clock_find(clock, 1000 * (int64_t)found);
}
