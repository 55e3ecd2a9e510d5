/* Events that sysfs describes: pmu/term=value,.../ and pmu/alias/. */
#include "backends/names/encode.h"

#include "backends/proc/procfs.h"
#include "core/events/modifiers.h"
#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TERMS_SIZE = 512 };

static struct entries entries_of(const struct pmu *pmu, const char *folder)
{
    return entries_open("%s/%s/%s", sysfs_pmu_folder, pmu->name, folder);
}

static bool read_alias(const struct pmu *pmu, const char *alias, const char *ending,
                       char text[TERMS_SIZE])
{
    return procfs_read(text, TERMS_SIZE, "%s/%s/events/%s%s", sysfs_pmu_folder, pmu->name, alias,
                       ending);
}

/* Files such as energy-pkg.scale describe an alias, and are none. */
static bool is_alias(const char *entry)
{
    return !strchr(entry, '.');
}

static __u64 *field_named(struct perf_event_attr *attr, const char *name)
{
    return strcasecmp(name, "config") == 0    ? &attr->config
           : strcasecmp(name, "config1") == 0 ? &attr->config1
           : strcasecmp(name, "config2") == 0 ? &attr->config2
                                              : NULL;
}

/* `format` is as in "config:0-7,32-35": the value's low bits go to the first range. */
static bool set_bits(struct perf_event_attr *attr, const char *term, char *format, uint64_t value,
                     struct error *error)
{
    char *ranges = format;
    __u64 *field = field_named(attr, strsep(&ranges, ":"));
    const char *at = ranges;
    int width = 0;

    if (!field || !ranges)
        return error_set(error, ERROR_USAGE, "%s is in %s, which pptop cannot set; leave it out",
                         term, format);
    for (unsigned long bit, last; sysfs_next_range(&at, &bit, &last);) {
        for (; bit <= last && bit < 64; bit++, width++, value >>= 1)
            *field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
    }
    return value == 0 ||
           error_set(error, ERROR_USAGE,
                     "the value of %s is too large for its %d bits; give a smaller one", term,
                     width);
}

static bool reject_term(const struct pmu *pmu, const char *term, struct error *error)
{
    struct nearest nearest = {.wanted = term};

    nearest_offer(&nearest, "config");
    for (int i = 0; i < 2; i++) {
        struct entries entries = entries_of(pmu, i ? "events" : "format");
        for (const char *entry; (entry = entries_next(&entries));)
            if (is_alias(entry))
                nearest_offer(&nearest, entry);
    }
    return error_set(error, ERROR_USAGE, "%s has no term or event '%s'%s; they are in %s/%s",
                     pmu->name, term, nearest_hint(&nearest), sysfs_pmu_folder, pmu->name);
}

static bool parse_value(const char *text, uint64_t *value)
{
    char *end;

    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && errno == 0;
}

/* "umask=0x4", a flag such as "inv", or "r1a8". */
static bool apply_term(const struct pmu *pmu, char *term, struct perf_event_attr *attr,
                       struct error *error)
{
    char name[ENTRY_SIZE], format[TERMS_SIZE];
    uint64_t value = 1;

    text_copy(name, sizeof name, strsep(&term, "="));
    /* In an alias, "?" leaves the value to the user. */
    if (term && strcmp(term, "?") == 0)
        return true;
    bool has_format = entries_find(entries_of(pmu, "format"), name);
    if (!has_format && term_is_neutral(name))
        return true;
    if (term && !parse_value(term, &value))
        return error_set(error, ERROR_USAGE, "%s needs a number such as 12 or 0x3c, not '%s'", name,
                         term);
    if (has_format &&
        procfs_read(format, sizeof format, "%s/%s/format/%s", sysfs_pmu_folder, pmu->name, name))
        return set_bits(attr, name, format, value, error);
    __u64 *field = term ? field_named(attr, name) : encode_raw(name, &value) ? &attr->config : NULL;
    if (field)
        *field = value;
    return field || reject_term(pmu, name, error);
}

static bool find_alias(const struct pmu *pmu, const char *name, char alias[ENTRY_SIZE])
{
    text_copy(alias, ENTRY_SIZE, name);
    return is_alias(alias) && entries_find(entries_of(pmu, "events"), alias);
}

static bool apply_alias(const struct pmu *pmu, const char *alias, struct encoding *encoding,
                        struct error *error)
{
    char text[TERMS_SIZE], *rest = text;

    if (read_alias(pmu, alias, ".scale", text) && isnormal(strtod(text, NULL)))
        encoding->scale = strtod(text, NULL);
    if (read_alias(pmu, alias, ".unit", text))
        text_copy(encoding->unit, sizeof encoding->unit, text);
    if (!read_alias(pmu, alias, "", text))
        return error_set(
            error, ERROR_USAGE,
            "cannot read its definition: %s; 'pptop list' shows the events of this machine",
            strerror(errno));
    for (char *term; (term = strsep(&rest, ","));)
        if (!apply_term(pmu, text_trim(term), &encoding->attr, error))
            return false;
    return true;
}

static void apply_pmu(const struct pmu *pmu, struct encoding *encoding)
{
    encoding->attr.type = pmu->type;
    encoding->class = pmu->kind == PMU_SOFTWARE ? ENCODING_SOFTWARE : ENCODING_HARDWARE;
    if (pmu->kind == PMU_UNCORE) {
        encoding->class = ENCODING_NONE;
        encoding->cause = "its PMU counts for a whole processor, not for a thread; "
                          "use 'perf stat -a' for that";
    }
}

static bool reject_pmu(const char *name, struct error *error)
{
    struct entries entries = entries_open("%s", sysfs_pmu_folder);
    struct nearest nearest = {.wanted = name};

    for (const char *entry; (entry = entries_next(&entries));)
        nearest_offer(&nearest, entry);
    return error_set(error, ERROR_USAGE,
                     "this machine has no PMU '%s'%s; 'pptop doctor' shows those it has", name,
                     nearest_hint(&nearest));
}

bool encode_terms(const char *name, struct encoding *encoding, struct error *error)
{
    char text[EVENT_TEXT_MAX], alias[ENTRY_SIZE], *rest = text;
    struct pmu pmu;
    bool selects = false;

    text_copy(text, sizeof text, name);
    if (!sysfs_find_pmu(strsep(&rest, "/"), &pmu))
        return reject_pmu(text, error);
    apply_pmu(&pmu, encoding);
    char *terms = strsep(&rest, "/");
    for (char *term; (term = strsep(&terms, ","));) {
        if (!*term)
            continue;
        selects |= !term_is_neutral(term);
        if (!(find_alias(&pmu, term, alias) ? apply_alias(&pmu, alias, encoding, error)
                                            : apply_term(&pmu, term, &encoding->attr, error)))
            return false;
    }
    return selects || error_set(error, ERROR_USAGE,
                                "it selects no event; write %s/config=N/, or see 'pptop list %s'",
                                pmu.name, pmu.name);
}

bool encode_alias(const char *name, const struct pmu *preferred, struct encoding *encoding)
{
    char alias[ENTRY_SIZE];
    struct pmu owner;
    struct error ignored;
    bool found = preferred && find_alias(preferred, name, alias);

    if (found) {
        owner = *preferred;
    } else {
        struct entries entries = entries_open("%s", sysfs_pmu_folder);
        for (struct pmu pmu; sysfs_next_pmu(&entries, &pmu);) {
            if ((!found || owner.kind != PMU_CORE) && find_alias(&pmu, name, alias)) {
                owner = pmu;
                found = true;
            }
        }
    }
    if (!found || !find_alias(&owner, name, alias))
        return false;
    apply_pmu(&owner, encoding);
    return apply_alias(&owner, alias, encoding, &ignored);
}

void encode_list_aliases(event_visitor *visit, void *context)
{
    struct entries pmus = entries_open("%s", sysfs_pmu_folder);
    char name[2 * ENTRY_SIZE + 2], terms[TERMS_SIZE], unit[TERMS_SIZE], help[2 * TERMS_SIZE + 8];

    for (struct pmu pmu; sysfs_next_pmu(&pmus, &pmu);) {
        struct entries aliases = entries_of(&pmu, "events");
        for (const char *alias; (alias = entries_next(&aliases));) {
            if (!is_alias(alias) || !read_alias(&pmu, alias, "", terms))
                continue;
            bool has_unit = read_alias(&pmu, alias, ".unit", unit);
            snprintf(name, sizeof name, "%s/%s/", pmu.name, alias);
            snprintf(help, sizeof help, "%s%s%s", terms, has_unit ? ", in " : "",
                     has_unit ? unit : "");
            visit(context, name, "sysfs", help);
        }
    }
}
