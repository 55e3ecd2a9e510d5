#include "backends/sim/callgrind_dump.h"

#include "core/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char *const cost_names[COSTS] = {"Ir",   "Dr",   "Dw", "I1mr", "D1mr", "D1mw", "ILmr",
                                              "DLmr", "DLmw", "Bc", "Bcm",  "Bi",   "Bim"};

struct parser {
    struct dump *dump;
    enum cost columns[COSTS]; /* COSTS for an event that pptop does not use */
    size_t column_count;
    char module[NAME_MAX + 1], function[1024];
    bool after_call; /* the next costs are those of a callee */
    bool has_totals;
    function_visitor *visit;
    void *context;
};

/* What follows `key`, or NULL if the line starts otherwise. */
static char *after(char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? text_trim(line + strlen(key)) : NULL;
}

static void take_columns(struct parser *parser, char *names)
{
    parser->column_count = 0;
    for (char *name; parser->column_count < COSTS && (name = strsep(&names, " "));) {
        enum cost cost = 0;
        while (cost < COSTS && strcmp(name, cost_names[cost]) != 0)
            cost++;
        parser->columns[parser->column_count++] = cost;
    }
}

static void take_totals(struct parser *parser, char *numbers)
{
    for (size_t i = 0; i < parser->column_count; i++) {
        uint64_t number = strtoull(numbers, &numbers, 10);
        if (parser->columns[i] < COSTS)
            parser->dump->costs[parser->columns[i]] = number;
    }
    parser->has_totals = parser->column_count > 0;
}

static void take_function(struct parser *parser, char *name)
{
    name[strcspn(name, "@")] = '\0';
    if (after(name, "0x"))
        snprintf(parser->function, sizeof parser->function, "%s+0x%llx", parser->module,
                 strtoull(name, NULL, 16));
    else
        text_copy(parser->function, sizeof parser->function, name);
    parser->dump->starts_threads |= strcmp(name, "pthread_create") == 0;
}

/* A position, and then the costs, of which instructions are the first. */
static void take_costs(struct parser *parser, const char *line)
{
    if (!parser->after_call)
        parser->visit(parser->context, parser->function, parser->module,
                      strtoull(line + strcspn(line, " "), NULL, 10));
    parser->after_call = false;
}

static void take_line(struct parser *parser, char *line)
{
    struct dump *dump = parser->dump;
    char *text;

    if (isdigit((unsigned char)*line) || (*line && strchr("+-*", *line))) {
        take_costs(parser, line);
    } else if ((text = after(line, "calls="))) {
        parser->after_call = true;
        dump->continues_calls |= *text == '0';
    } else if ((text = after(line, "fn="))) {
        take_function(parser, text);
    } else if ((text = after(line, "ob="))) {
        text_copy(parser->module, sizeof parser->module, basename(text));
    } else if ((text = after(line, "pid:"))) {
        dump->pid = (int)strtol(text, NULL, 10);
    } else if ((text = after(line, "part:"))) {
        dump->part = strtoull(text, NULL, 10);
    } else if ((text = after(line, "thread:"))) {
        dump->thread = strtoull(text, NULL, 10);
    } else if ((text = after(line, "cmd:"))) {
        text_copy(dump->program, sizeof dump->program, basename(strsep(&text, " ")));
    } else if ((text = after(line, "desc: Trigger:"))) {
        dump->trigger = strstr(text, "termination") ? DUMP_AT_EXIT
                        : strstr(text, "exec")      ? DUMP_BEFORE_EXEC
                                                    : DUMP_BEFORE_FORK;
    } else if ((text = after(line, "events:"))) {
        take_columns(parser, text);
    } else if ((text = after(line, "totals:"))) {
        take_totals(parser, text);
    }
}

bool dump_read(FILE *file, struct dump *dump, function_visitor *visit, void *context)
{
    struct parser parser = {.dump = dump, .visit = visit, .context = context};
    char *line = NULL;
    size_t size = 0;

    *dump = (struct dump){0};
    for (ssize_t length; (length = getline(&line, &size, file)) > 0 && line[length - 1] == '\n';)
        take_line(&parser, line);
    free(line);
    return parser.has_totals && dump->pid > 0;
}
