/* What a wait means: rules from a system call, its object and the frames above it to a kind. */
#ifndef PPTOP_CORE_WHY_WAIT_RULES_H
#define PPTOP_CORE_WHY_WAIT_RULES_H

#include "core/error.h"
#include "core/why/wait_table.h"

/* Each is a key of a [wait NAME] section; docs/waits.md lists their values. */
enum wait_fact {
    FACT_CALL,
    FACT_WCHAN,
    FACT_STATE,
    FACT_OBJECT,
    FACT_NAME,
    FACT_OPERATION,
    FACT_VALUE,
    FACT_TIMEOUT,
    FACT_REPEATED,
    FACT_THREAD,
    FACT_TEXTS,
    FACT_FRAMES = FACT_TEXTS, /* these two are matched against the stack */
    FACT_WITHIN,
    WAIT_FACTS
};

/* What was read of a blocked thread. A text is NULL where it is not known or does not apply. */
struct wait_facts {
    const char *texts[FACT_TEXTS];
    uint32_t stack;
};

/* Which threads are compared, to tell a lock from a queue where the call does not. */
enum wait_grouping { GROUP_NONE, GROUP_BY_ADDRESS, GROUP_BY_NAME };

/* The keys of a [runtime NAME] section: what a function that matches one of them is for. */
enum frame_role { ROLE_RUNTIME, ROLE_COLLECTS, ROLE_SPINS, FRAME_ROLES };

enum { WAIT_RULE_NAME_MAX = 64, WAIT_RULES_MAX = 1000 };

struct wait_rule {
    char name[WAIT_RULE_NAME_MAX];
    char *patterns[WAIT_FACTS]; /* each ends with a NUL, and the last with two; NULL for any */
    enum wait_kind kind;        /* WAIT_KINDS until it is set */
    enum wait_cause cause;
    char *doing;
    bool names_object;
    int owner_offset; /* of the holder's tid from the futex word, in bytes; -1 if there is none */
    enum wait_grouping grouping;
    char *contended;       /* `doing` for a group that turns out to share a lock */
    enum wait_kind unsure; /* the kind for a group that may be on a lock or on a queue */
    bool is_runtime; /* a [runtime NAME] section: its patterns are by frame_role, and match no wait
                      */
};

/* Start from all zeroes. In the order in which they are tried: a later file's come first. */
struct wait_rules {
    struct wait_rule *items;
    size_t count, capacity;
    size_t in_this_file;
};

/* Set one key of a section, which is created if it is new. */
bool wait_rules_set(struct wait_rules *rules, const char *name, const char *key, const char *text,
                    struct error *error);
bool wait_rules_set_runtime(struct wait_rules *rules, const char *name, const char *key,
                            const char *text, struct error *error);
/* Checks that each rule so far is complete. */
bool wait_rules_end_file(struct wait_rules *rules, struct error *error);
void wait_rules_free(struct wait_rules *rules);

/* The first rule whose conditions all hold; failing that, one of the kind WAIT_OTHER. */
const struct wait_rule *wait_rules_match(const struct wait_rules *rules,
                                         const struct stack_table *stacks,
                                         const struct wait_facts *facts);
bool wait_rules_has_role(const struct wait_rules *rules, const struct function *function,
                         enum frame_role role);
/* The stack from its innermost frame that is no runtime's; all of it if there is none. */
uint32_t wait_rules_program_stack(const struct wait_rules *rules, const struct stack_table *stacks,
                                  uint32_t stack);

#endif
