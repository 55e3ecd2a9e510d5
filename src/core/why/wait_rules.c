#include "core/why/wait_rules.h"

#include "core/buffer.h"
#include "core/memory.h"
#include "core/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { OWNER_OFFSET_MAX = 256 };

static const char *const fact_keys[] = {"call",      "wchan",  "state",   "object",   "name",
                                        "operation", "value",  "timeout", "repeated", "thread",
                                        "frames",    "within", NULL};
static const char *const role_keys[] = {"frames", "collects", "spins", NULL};
static const char *const grouping_names[] = {"none", "address", "name", NULL};

static struct wait_rule *find_or_add(struct wait_rules *rules, const char *name, bool is_runtime,
                                     struct error *error)
{
    for (struct wait_rule *rule = rules->items; rule && rule < rules->items + rules->count; rule++)
        if (rule->is_runtime == is_runtime && strcasecmp(rule->name, name) == 0)
            return rule;
    if (rules->count == WAIT_RULES_MAX) {
        error_set(error, ERROR_USAGE,
                  "too many rules for waits: the limit is %d; remove some from the configuration",
                  WAIT_RULES_MAX);
        return NULL;
    }
    (void)LIST_PUSH(rules);
    struct wait_rule *rule = &rules->items[rules->in_this_file++];
    memmove(rule + 1, rule, (rules->count - rules->in_this_file) * sizeof *rule);
    *rule = (struct wait_rule){
        .kind = WAIT_KINDS, .owner_offset = -1, .unsure = WAIT_OTHER, .is_runtime = is_runtime};
    text_copy(rule->name, sizeof rule->name, name);
    text_clean(rule->name);
    return rule;
}

/* An empty list removes the condition. */
static bool set_patterns(char **field, const char *text)
{
    struct buffer patterns = {0};
    char *list = mem_string(text), *rest = list;

    for (char *pattern; (pattern = strsep(&rest, ","));) {
        pattern = text_trim(pattern);
        buffer_bytes(&patterns, pattern, *pattern ? strlen(pattern) + 1 : 0);
    }
    free(list);
    free(*field);
    *field = patterns.length ? buffer_string(&patterns) : NULL;
    return true;
}

static int index_of(const char *const *names, const char *text)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(names[i], text) == 0)
            return i;
    return -1;
}

static bool set_choice(unsigned *field, const char *const *names, const char *key, const char *text,
                       struct error *error)
{
    struct buffer choices = {0};

    if (index_of(names, text) >= 0) {
        *field = (unsigned)index_of(names, text);
        return true;
    }
    for (size_t i = 0; names[i]; i++)
        buffer_format(&choices, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    error_set(error, ERROR_USAGE, "%s is %s, not '%s'", key, buffer_string(&choices), text);
    buffer_free(&choices);
    return false;
}

/* Returns whether the text ended with "{}", which stands for the object. */
static bool set_doing(char **field, const char *text)
{
    size_t length = strlen(text);
    bool names_object = length >= 2 && strcmp(text + length - 2, "{}") == 0;

    free(*field);
    *field = mem_string(text);
    (*field)[names_object ? length - 2 : length] = '\0';
    text_trim(*field);
    return names_object;
}

static bool set_owner(struct wait_rule *rule, const char *text, struct error *error)
{
    uint64_t offset;

    if (!text_to_count(text, 0, OWNER_OFFSET_MAX, &offset))
        return error_set(error, ERROR_USAGE, "owner is a number of bytes from 0 to %d, not '%s'",
                         OWNER_OFFSET_MAX, text);
    rule->owner_offset = (int)offset;
    return true;
}

bool wait_rules_set(struct wait_rules *rules, const char *name, const char *key, const char *text,
                    struct error *error)
{
    struct wait_rule *rule = find_or_add(rules, name, false, error);
    int fact = index_of(fact_keys, key);

    if (!rule)
        return false;
    if (fact >= 0)
        return set_patterns(&rule->patterns[fact], text);
    if (strcasecmp(key, "kind") == 0)
        return set_choice(&rule->kind, wait_kind_names, key, text, error);
    if (strcasecmp(key, "cause") == 0)
        return set_choice(&rule->cause, wait_cause_names, key, text, error);
    if (strcasecmp(key, "group") == 0)
        return set_choice(&rule->grouping, grouping_names, key, text, error);
    if (strcasecmp(key, "unsure") == 0)
        return set_choice(&rule->unsure, wait_kind_names, key, text, error);
    if (strcasecmp(key, "owner") == 0)
        return set_owner(rule, text, error);
    if (strcasecmp(key, "doing") == 0)
        rule->names_object = set_doing(&rule->doing, text);
    else if (strcasecmp(key, "contended") == 0)
        set_doing(&rule->contended, text);
    else
        return error_set(error, ERROR_USAGE,
                         "a wait has no key '%s'; its conditions are call, wchan, state, object, "
                         "name, operation, value, timeout, repeated, thread, frames and within, "
                         "and its results kind, cause, doing, owner, group, contended and unsure",
                         key);
    return true;
}

bool wait_rules_set_runtime(struct wait_rules *rules, const char *name, const char *key,
                            const char *text, struct error *error)
{
    int role = index_of(role_keys, key);

    if (role < 0)
        return error_set(error, ERROR_USAGE,
                         "a runtime has no key '%s'; it has frames, collects and spins", key);
    struct wait_rule *rule = find_or_add(rules, name, true, error);
    return rule && set_patterns(&rule->patterns[role], text);
}

bool wait_rules_end_file(struct wait_rules *rules, struct error *error)
{
    rules->in_this_file = 0;
    for (size_t i = 0; i < rules->count; i++) {
        struct wait_rule *rule = &rules->items[i];
        if (rule->kind == WAIT_KINDS && !rule->is_runtime)
            return error_set(error, ERROR_USAGE, "[wait %s] needs a line 'kind = ...'", rule->name);
        if (rule->grouping && !rule->contended)
            return error_set(error, ERROR_USAGE,
                             "[wait %s] has a group, and so needs a line 'contended = ...'",
                             rule->name);
    }
    return true;
}

void wait_rules_free(struct wait_rules *rules)
{
    for (size_t i = 0; i < rules->count; i++) {
        for (size_t fact = 0; fact < WAIT_FACTS; fact++)
            free(rules->items[i].patterns[fact]);
        free(rules->items[i].doing);
        free(rules->items[i].contended);
    }
    free(rules->items);
    *rules = (struct wait_rules){0};
}

static bool matches(const char *patterns, const char *text)
{
    for (const char *pattern = patterns; pattern && text && *pattern;
         pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    return false;
}

static bool matches_function(const char *patterns, const struct function *function)
{
    return matches(patterns, function->name) || matches(patterns, function->module);
}

static bool holds(const char *patterns, enum wait_fact fact, const struct stack_table *stacks,
                  const struct wait_facts *facts)
{
    if (!patterns || fact < FACT_TEXTS)
        return !patterns || matches(patterns, facts->texts[fact]);
    for (uint32_t stack = facts->stack; stack != STACK_NONE; stack = stack_caller(stacks, stack))
        if (matches_function(patterns, stack_function(stacks, stack)))
            return true;
    return false;
}

const struct wait_rule *wait_rules_match(const struct wait_rules *rules,
                                         const struct stack_table *stacks,
                                         const struct wait_facts *facts)
{
    static const struct wait_rule unmatched = {.kind = WAIT_OTHER, .owner_offset = -1};

    for (size_t i = 0; i < rules->count; i++) {
        const struct wait_rule *rule = &rules->items[i];
        enum wait_fact fact = 0;
        while (!rule->is_runtime && fact < WAIT_FACTS &&
               holds(rule->patterns[fact], fact, stacks, facts))
            fact++;
        if (fact == WAIT_FACTS)
            return rule;
    }
    return &unmatched;
}

bool wait_rules_has_role(const struct wait_rules *rules, const struct function *function,
                         enum frame_role role)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->items[i].is_runtime &&
            matches_function(rules->items[i].patterns[role], function))
            return true;
    return false;
}

static bool is_runtime(const struct wait_rules *rules, const struct stack_table *stacks,
                       uint32_t stack)
{
    return stacks->stacks.items[stack].frame < STACKS_RESERVED ||
           wait_rules_has_role(rules, stack_function(stacks, stack), ROLE_RUNTIME);
}

uint32_t wait_rules_program_stack(const struct wait_rules *rules, const struct stack_table *stacks,
                                  uint32_t stack)
{
    uint32_t inner = stack;

    while (inner != STACK_NONE && is_runtime(rules, stacks, inner))
        inner = stack_caller(stacks, inner);
    return inner != STACK_NONE ? inner : stack;
}
