#include "core/events/processor.h"

#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CLASSES_MAX = 200, MIDR_LEAST = 1 << 24 /* its top byte names the maker */ };

/* Takes a number, and the '-' after it if another number follows. */
static bool take_number(const char **at, int base, unsigned long most, unsigned long *number)
{
    char *end;

    if (!isxdigit((unsigned char)**at))
        return false;
    *number = strtoul(*at, &end, base);
    bool ok = end > *at && *number <= most && (!*end || (*end == '-' && end[1]));
    *at = end + (*end == '-');
    return ok;
}

static bool set_midr(struct processor_model *processor, const char *text)
{
    unsigned long midr;

    if (!take_number(&text, 16, UINT32_MAX, &midr) || *text || midr < MIDR_LEAST)
        return false;
    snprintf(processor->id, sizeof processor->id, "0x%08lx", midr);
    return true;
}

static bool set_x86(struct processor_model *processor, const char *text)
{
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD"};
    unsigned long family, model, stepping;
    char vendor[13];
    int used = 0;

    if (sscanf(text, "%12[A-Za-z]-%n", vendor, &used) != 1 || !used)
        return false;
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (strcasestr(vendors[i], vendor) && strlen(vendor) >= 3)
            text_copy(vendor, sizeof vendor, vendors[i]);
    text += used;
    if (!take_number(&text, 10, 270, &family) || !take_number(&text, 16, 0xff, &model))
        return false;
    bool has_stepping = *text;
    if (has_stepping && (!take_number(&text, 16, 0xf, &stepping) || *text))
        return false;
    snprintf(processor->id, sizeof processor->id, has_stepping ? "%s-%lu-%lX-%lX" : "%s-%lu-%lX",
             vendor, family, model, has_stepping ? stepping : 0);
    return true;
}

bool processor_set_id(struct processor_model *processor, const char *text, struct error *error)
{
    char *copy = mem_string(text), *id = text_trim(copy);
    bool ok = set_midr(processor, id) || set_x86(processor, id);

    free(copy);
    return ok || error_set(error, ERROR_USAGE,
                           "'%.80s' is not a processor's ID: write VENDOR-FAMILY-MODEL[-STEPPING] "
                           "with the family in decimal and the rest in hexadecimal, as in "
                           "GenuineIntel-6-55-4 or AuthenticAMD-25-11-1, or a whole Arm MIDR, as "
                           "in 0x410fd4f0",
                           text);
}

static struct processor_class *find_class(const struct processor_classes *classes, const char *name)
{
    for (size_t i = 0; i < classes->count; i++)
        if (strcasecmp(classes->items[i].name, name) == 0)
            return &classes->items[i];
    return NULL;
}

static bool class_fits(const struct processor_class *class)
{
    return class->has_id && !class->differs_in_smt && !class->differs_in_pmu;
}

/* A pattern that ends with the model fits every stepping. */
static bool id_fits(const char *id, const char *pattern)
{
    char with_stepping[128];

    snprintf(with_stepping, sizeof with_stepping, "%s-?", pattern);
    int dashes = 0;
    for (const char *dash = id; (dash = strchr(dash, '-')); dash++)
        dashes++;
    return fnmatch(pattern, id, FNM_CASEFOLD) == 0 ||
           (dashes == 3 && fnmatch(with_stepping, id, FNM_CASEFOLD) == 0);
}

static bool match_item(const struct processor_classes *classes, const char *item, bool *matches,
                       struct error *error)
{
    const struct processor_class *class = find_class(classes, item);
    struct processor_model named;

    if (class) {
        *matches |= class_fits(class);
    } else if (strpbrk(item, "*?[")) {
        *matches |= id_fits(classes->processor.id, item);
    } else if (processor_set_id(&named, item, error)) {
        *matches |= id_fits(classes->processor.id, named.id);
    } else {
        struct nearest nearest = {.wanted = item};
        for (size_t i = 0; i < classes->count; i++)
            nearest_offer(&nearest, classes->items[i].name);
        return error_set(error, ERROR_USAGE,
                         "unknown processor '%.80s'%s; name an earlier [processor NAME], or an ID "
                         "such as GenuineIntel-6-55",
                         item, nearest_hint(&nearest));
    }
    return true;
}

bool processor_classes_match(const struct processor_classes *classes, const char *list,
                             bool *matches, struct error *error)
{
    char *copy = mem_string(list), *rest = copy;
    bool ok = true;

    *matches = false;
    for (char *item; ok && *classes->processor.id && (item = strsep(&rest, ", \t"));)
        ok = !*item || match_item(classes, item, matches, error);
    free(copy);
    return ok;
}

static bool compare_switch(bool is_on, const char *text, bool *differs, struct error *error)
{
    *differs = strcasecmp(text, is_on ? "on" : "off") != 0;
    return strcasecmp(text, "on") == 0 || strcasecmp(text, "off") == 0 ||
           error_set(error, ERROR_USAGE, "expected on or off, not '%.80s'", text);
}

bool processor_classes_set(struct processor_classes *classes, const char *name, const char *key,
                           const char *text, struct error *error)
{
    const struct processor_model *processor = &classes->processor;
    struct processor_class *class = find_class(classes, name);
    bool has_id;

    if (!class && (classes->count == CLASSES_MAX || strlen(name) >= sizeof class->name))
        return error_set(error, ERROR_USAGE,
                         "the limit is %d processors, with names of %zu characters; remove some, "
                         "or shorten the name",
                         CLASSES_MAX, sizeof class->name - 1);
    if (!class) {
        class = LIST_PUSH(classes);
        *class = (struct processor_class){0};
        text_copy(class->name, sizeof class->name, name);
    }
    if (strcasecmp(key, "smt") == 0)
        return compare_switch(processor->smt, text, &class->differs_in_smt, error);
    if (strcasecmp(key, "perf_metrics") == 0)
        return compare_switch(!processor->lacks_metrics, text, &class->differs_in_pmu, error);
    if (strcasecmp(key, "help") == 0) {
        text_copy(class->help, sizeof class->help, text);
        return true;
    }
    if (strcasecmp(key, "cpuid") != 0)
        return error_set(error, ERROR_USAGE,
                         "a processor has no key '%s'; it has cpuid, smt, perf_metrics and help",
                         key);
    if (!processor_classes_match(classes, text, &has_id, error))
        return false;
    class->has_id = has_id;
    return true;
}

const char *processor_classes_describe(const struct processor_classes *classes)
{
    for (size_t i = classes->count; i-- > 0;)
        if (class_fits(&classes->items[i]) && *classes->items[i].help)
            return classes->items[i].help;
    return NULL;
}
