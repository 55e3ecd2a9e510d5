#include "io/run_facts.h"

#include "core/memory.h"
#include "core/text.h"
#include "io/recording/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define ATTACHED_TO "attached to "

const char *const run_fact_keys[RUN_FACTS] = {"host",       "kernel",  "machine", "processor",
                                              "processors", "started", "command", "backend"};

void run_facts_processor(struct buffer *name)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];

    /* The first processor's paragraph: x86 has a name there, and Arm two numbers. */
    while (file && fgets(line, sizeof line, file) && *line != '\n') {
        char *text = line, *key = text_trim(strsep(&text, ":"));
        if (text && strcmp(key, "model name") == 0)
            buffer_text(name, text_trim(text));
        else if (text && (strcmp(key, "CPU implementer") == 0 || strcmp(key, "CPU part") == 0))
            buffer_format(name, "%s%s %s", name->length ? ", " : "", key, text_trim(text));
    }
    if (file)
        fclose(file);
}

void run_facts_of_origin(struct run_facts *facts, const struct origin *origin)
{
    struct buffer processor = {0}, count = {0}, command = {0};
    struct utsname system = {0};
    char started[WALL_TEXT_MAX];

    uname(&system);
    facts->items[FACT_HOST] = mem_string(system.nodename);
    facts->items[FACT_KERNEL] = mem_string(system.release);
    facts->items[FACT_MACHINE] = mem_string(system.machine);
    run_facts_processor(&processor);
    facts->items[FACT_PROCESSOR] = buffer_string(&processor);
    buffer_format(&count, "%ld", sysconf(_SC_NPROCESSORS_ONLN));
    facts->items[FACT_PROCESSORS] = buffer_string(&count);
    wall_clock_utc(&(struct wall_clock){1000 * (int64_t)time(NULL), true}, 0, started);
    facts->items[FACT_STARTED] = mem_string(started);
    for (char *const *word = origin->program; word && *word; word++)
        buffer_format(&command, "%s%s", command.length ? " " : "", *word);
    if (origin->attached && *origin->attached)
        buffer_format(&command, ATTACHED_TO "%s", origin->attached);
    facts->items[FACT_COMMAND] = buffer_string(&command);
    facts->items[FACT_BACKEND] = origin->backend ? mem_string(origin->backend) : NULL;
}

void run_facts_of_recording(struct run_facts *facts, const struct reader *reader)
{
    for (enum run_fact i = 0; i < RUN_FACTS; i++)
        facts->items[i] = mem_string(reader_fact(reader, run_fact_keys[i]));
}

const char *run_facts_query(const char *command)
{
    if (!command || strncmp(command, ATTACHED_TO, strlen(ATTACHED_TO)) != 0)
        return NULL;
    command += strlen(ATTACHED_TO);
    return isdigit((unsigned char)*command) ? NULL : command;
}

void run_facts_free(struct run_facts *facts)
{
    for (enum run_fact i = 0; i < RUN_FACTS; i++)
        free(facts->items[i]);
}

struct wall_clock recorded_clock(const struct reader *reader)
{
    const char *zero = reader_fact(reader, FACT_TIME_ZERO);

    if (reader->at.run > 0)
        return (struct wall_clock){0};
    return wall_clock_parse(*zero ? zero : reader_fact(reader, run_fact_keys[FACT_STARTED]));
}
