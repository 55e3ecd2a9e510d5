#include "cli/session/target.h"

#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIELD(name) offsetof(struct target, name)

const struct option_spec target_options[] = {
    {'p', "pid", "PID[,PID...]", option_ids, FIELD(pids),
     .help = "watch these processes and their descendants"},
    {'t', "tid", "TID[,TID...]", option_ids, FIELD(tids), .help = "watch only these threads"},
    {'a', "all", NULL, option_flag, FIELD(query.all), .help = "watch every process that you may"},
    {0, "name", "PATTERN", option_string, FIELD(query.name),
     .help = "watch the processes with such a name, as pgrep does", .is_common = true},
    {'G', "cgroup", "CGROUP", option_string, FIELD(query.cgroup),
     .help = "watch everything in that cgroup, now or later"},
    {0, "unit", "SERVICE", option_string, FIELD(query.unit),
     .help = "watch everything in that systemd unit"},
    {0, "container", "CONTAINER", option_string, FIELD(query.container),
     .help = "watch everything in that container; give its id, or the start of it"},
    {0},
};

const struct option_spec timeout_options[] = {
    {0, "timeout", "TIME", option_duration, FIELD(timeout_ns),
     .help = "stop watching, or end CMD, after TIME: 10s, 2m"},
    {0},
};

const struct option_spec follow_options[] = {
    {0, "no-children", NULL, option_flag, FIELD(follow.no_children),
     .help = "do not follow child processes"},
    {0, "no-preload", NULL, option_flag, FIELD(follow.no_preload),
     .help = "do not load libpptop into CMD; new threads are then found late, and there are no "
             "regions"},
    {0, "alloc", NULL, option_flag, FIELD(follow.alloc),
     .help = "count CMD's allocations and its peak heap"},
    {0},
};

static const struct option_ids *ids_of(const struct target *target)
{
    return target->pids.count > 0 ? &target->pids : &target->tids;
}

bool target_attaches(const struct target *target)
{
    return ids_of(target)->count > 0 || process_query_is_given(&target->query);
}

void target_describe(const struct target *target, struct buffer *text)
{
    const struct process_query *query = &target->query;
    const char *const parts[][2] = {{"cgroup", query->cgroup},
                                    {"unit", query->unit},
                                    {"container", query->container},
                                    {"processes named", query->name}};
    size_t start = text->length;

    for (size_t i = 0; i < ids_of(target)->count; i++)
        buffer_format(text, "%s%d",
                      i                    ? ","
                      : target->pids.count ? "process "
                                           : "thread ",
                      ids_of(target)->items[i]);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][1])
            buffer_format(text, "%s%s %s", text->length > start ? ", " : "", parts[i][0],
                          parts[i][1]);
    if (query->all && text->length == start)
        buffer_text(text, TARGET_ALL);
}

static bool check_query(const struct target *target, struct error *error)
{
    const struct process_query *query = &target->query;

    if (ids_of(target)->count > 0 && process_query_is_given(query))
        return error_set(error, ERROR_USAGE,
                         "-p and -t do not go with -a, --name, --cgroup, --unit or --container; "
                         "give one kind");
    return !!query->cgroup + !!query->unit + !!query->container <= 1 ||
           error_set(error, ERROR_USAGE,
                     "--cgroup, --unit and --container each name a cgroup; give only one of them");
}

/* By its first bytes, since some file systems call every file executable. */
static bool is_program(const char *path)
{
    struct stat status;
    char start[4] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    bool has_start = file && fread(start, sizeof start, 1, file) == 1;

    if (file)
        fclose(file);
    return has_start && (memcmp(start, "\177ELF", 4) == 0 || memcmp(start, "#!", 2) == 0);
}

/* A word without "--" before it is taken for a recording, but often means a process or program. */
static bool check_recording(char **operands, const struct usage *usage, struct error *error)
{
    const char *word = *operands, *command = usage->command;
    bool is_missing = strcmp(word, "-") != 0 && access(word, F_OK) != 0 && errno == ENOENT;

    if (is_missing && option_is_id_word(word))
        return error_set(error, ERROR_USAGE,
                         "there is no recording '%s'; to watch that process, write '%s -p %s'",
                         word, command, word);
    if (is_missing && !strpbrk(word, "./"))
        return error_set(error, ERROR_USAGE,
                         "there is no recording '%s'; write '%s -- %s' to launch a program, or '%s "
                         "--name %s' to watch a running one",
                         word, command, word, command, word);
    if (operands[1] && access(word, X_OK) == 0)
        return error_set(error, ERROR_USAGE,
                         "a program to launch needs '--' before it; write '%s -- %s ...'", command,
                         word);
    if (is_program(word))
        return error_set(error, ERROR_USAGE,
                         "'%s' is a program, not a recording; write '%s -- %s%s' to launch it, or "
                         "'%s --name %s' to watch it running",
                         word, command, strchr(word, '/') ? "" : "./", word, command,
                         basename(word));
    return !operands[1] ||
           error_set(error, ERROR_USAGE,
                     "'%s' follows the recording; give one recording, after the options",
                     operands[1]);
}

bool target_take_operands(struct target *target, char **operands, const struct usage *usage,
                          struct error *error)
{
    if (*operands && strcmp(operands[-1], "--") == 0)
        target->program = operands;
    else
        target->recording = *operands;
    if (target->recording && !target_attaches(target) && !check_recording(operands, usage, error))
        return false;
    if (*operands && target_attaches(target))
        return error_set(error, ERROR_USAGE, "give either %s, or %s, not both",
                         ids_of(target)->count > 0 ? "-p or -t" : "running processes to watch",
                         target->program ? "a program to launch" : "a recording");
    return *operands || target_attaches(target) ||
           error_set(error, ERROR_USAGE,
                     "nothing to watch: give -p PID, --name NAME, -a or '-- CMD'; see '%s --help'",
                     usage->command);
}

void target_note_short_timeout(const struct target *target, struct notices *notices)
{
    enum { SHORT_MS = 100 };
    unsigned long long ms = target->timeout_ns / NS_PER_MS;

    if (ms > 0 && ms < SHORT_MS)
        notices_add(notices, "--timeout is only %llu ms; for seconds, write %llus", ms, ms);
}

bool target_prepare(struct target *target, struct selection *selection, struct error *error)
{
    static struct buffer patterns;
    struct follow *follow = &target->follow;
    struct schema *schema = &selection->schema;

    if (!check_query(target, error))
        return false;
    if (!target->program)
        options_note_unused(&selection->notices, "no-preload",
                            "on processes that are already running");
    if (target->tids.count > 0 && target->pids.count == 0)
        options_note_unused(&selection->notices, "no-children",
                            "with -t, which follows no children");
    patterns.length = 0;
    catalog_collectors(&selection->catalog, &patterns);
    follow->collectors = buffer_string(&patterns);
    if (follow->alloc &&
        !columns_add_list(selection->columns, "allocations,allocated-bytes,peak-live-bytes", false,
                          error))
        return false;
    columns_want(selection->columns);
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        bool is_heap = event_is_of(event, GENERIC_HEAP);
        if (!schema->plans[i].wanted || schema->plans[i].optional ||
            !(is_heap || event_is_of(event, GENERIC_REGION)))
            continue;
        if (!target->program || follow->no_preload)
            return error_set(error, ERROR_USAGE,
                             "%s is counted by libpptop: launch the program with '-- CMD', and "
                             "without --no-preload",
                             event->label);
        follow->alloc |= is_heap;
    }
    return true;
}
