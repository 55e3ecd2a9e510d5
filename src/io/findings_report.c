#include "io/findings_report.h"

#include "core/memory.h"
#include "io/run_facts.h"

static const struct task_info *first_process(const struct evidence *evidence)
{
    static const struct task_info none = {.name = "no thread"};

    for (size_t i = 0; i < evidence->threads.count; i++)
        if (evidence->threads.items[i].info.kind == TASK_THREAD)
            return &evidence->threads.items[i].info;
    return &none;
}

/* Whether a process with another name descends from none of those before it, as with several pids.
 */
static bool has_other_programs(const struct evidence *evidence, const struct task_info *first)
{
    struct key_map pids = {0};
    bool found = false;

    for (size_t i = 0; i < evidence->threads.count && !found; i++) {
        const struct task_info *info = &evidence->threads.items[i].info;
        if (info->kind != TASK_THREAD)
            continue;
        found = info->tid == info->pid && strcmp(info->name, first->name) != 0 &&
                info->pid != first->pid && !key_map_get(&pids, (uint64_t)info->ppid);
        key_map_set(&pids, (uint64_t)info->pid, 1);
    }
    key_map_free(&pids);
    return found;
}

/* Where the locale lacks them, "≈" becomes "~" and "×" becomes "x". */
static const char *for_locale(struct buffer *out, const char *text)
{
    static const char *const signs[][2] = {{"≈", "~"}, {"×", "x"}};

    out->length = 0;
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(signs) && strncmp(text, signs[i][0], strlen(signs[i][0])) != 0)
            i++;
        if (i == COUNT_OF(signs)) {
            buffer_char(out, *text++);
            continue;
        }
        buffer_text(out, unicode_or(signs[i][0], signs[i][1]));
        text += strlen(signs[i][0]);
    }
    return buffer_string(out);
}

static void write_title(struct report *report, const struct findings *findings,
                        const struct evidence *evidence)
{
    const struct task_info *first = first_process(evidence);
    const char *query = report->facts ? run_facts_query(report->facts->items[FACT_COMMAND]) : NULL;
    struct buffer title = {0};

    if (query)
        buffer_text(&title, query);
    else
        buffer_format(&title, "%s %d%s", first->name, first->pid,
                      has_other_programs(evidence, first) ? " and others" : "");
    buffer_format(&title, ", watched for %.1f s: %zu thread%s", evidence->length_ns / 1e9,
                  findings->threads, plural(findings->threads));
    if (findings->processes > 1)
        buffer_format(&title, " in %zu processes", findings->processes);
    if (findings->idle_threads && findings->threads > 1)
        buffer_format(&title, ", %zu of them idle", findings->idle_threads);
    report_line(report, LINE_TITLE, "%s", buffer_string(&title));
    buffer_free(&title);
}

/* Whether a line of a finding is the end of the sentence before it. */
static bool continues_sentence(const char *line)
{
    return strncmp(line, "in ", 3) == 0 || strncmp(line, "called from ", 12) == 0;
}

static void write_sections(struct report *report, const struct findings *findings)
{
    for (size_t rank = 0; rank < findings->count; rank++) {
        const struct sentences *lines = &findings->items[rank].lines;
        report_line(report, LINE_SUBTITLE, "%zu. %s", rank + 1,
                    cause_names[findings->items[rank].cause]);
        for (size_t i = 0; i < lines->count; i++) {
            const char *line = lines->items[i];
            const char *rest = i + 1 < lines->count && continues_sentence(lines->items[i + 1])
                                   ? lines->items[++i]
                                   : "";
            report_line(report, LINE_ITEM, "%s%s%s", line, *rest ? ", " : "", rest);
            report->states |= strstr(line, "≈") ? 1U << VALUE_SAMPLED : 0;
        }
    }
}

static void write_table(struct report *report, const struct findings *findings)
{
    struct buffer line = {0};

    report_table(report, TABLE_SPACED);
    for (size_t rank = 0; rank < findings->count; rank++) {
        const struct finding *finding = &findings->items[rank];
        for (size_t i = 0; i < finding->lines.count; i++) {
            report_row(report);
            report_textf(report, "", "%.0zu", i ? 0 : rank + 1);
            report_text(report, "", i ? "" : cause_names[finding->cause]);
            report_text(report, "", for_locale(&line, finding->lines.items[i]));
        }
    }
    buffer_free(&line);
}

static void write_for_people(struct report *report, const struct findings *findings)
{
    (report->format->is_document ? write_sections : write_table)(report, findings);
    if (findings->ruled_out || findings->limits.count)
        report_empty_line(report);
    if (findings->ruled_out)
        report_line(report, LINE_SENTENCE, "%s", findings->ruled_out);
    for (size_t i = 0; i < findings->limits.count; i++)
        report_line(report, LINE_SENTENCE, "%s", findings->limits.items[i]);
}

static void write_sentences(struct report *report, const char *name,
                            const struct sentences *sentences)
{
    report_nest(report, CELL_LIST, name);
    for (size_t i = 0; i < sentences->count; i++)
        report_text(report, NULL, sentences->items[i]);
    report_nest(report, CELL_LIST_END, NULL);
}

static void write_for_programs(struct report *report, const struct findings *findings)
{
    report_table(report, 0);
    for (size_t rank = 0; rank < findings->count; rank++) {
        const struct finding *finding = &findings->items[rank];
        report_row(report);
        report_number(report, "rank", (double)rank + 1);
        report_text(report, "cause", cause_names[finding->cause]);
        report_positive(report, "pid", finding->pid);
        report_positive(report, "tid", finding->tid);
        report_text(report, "name", finding->name);
        report_number(report, "share_pct", round(finding->share_pct * 10) / 10);
        report_text(report, "detail", finding->detail);
        if (!report->format->nested)
            continue;
        report_number(report, "threads", (double)finding->threads);
        report_text(report, "state",
                    value_state_name(finding->sampled ? VALUE_SAMPLED : VALUE_EXACT));
        write_sentences(report, "sentences", &finding->lines);
    }
}

void findings_report(struct report *report, const struct findings *findings,
                     const struct evidence *evidence)
{
    if (report->format->for_people) {
        write_title(report, findings, evidence);
        write_for_people(report, findings);
        return;
    }
    if (report->format->nested) {
        report_number(report, "seconds", evidence->length_ns / 1e9);
        report_number(report, "threads", (double)findings->threads);
        report_number(report, "idle_threads", (double)findings->idle_threads);
        report_text(report, "ruled_out", findings->ruled_out);
        write_sentences(report, "limits", &findings->limits);
    }
    write_for_programs(report, findings);
}
