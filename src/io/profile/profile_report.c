#include "io/profile/profile_report.h"

#include "io/profile/folded.h"
#include "io/run_facts.h"

#include <stdlib.h>
#include <string.h>

enum { FUNCTIONS_SHOWN = 20, RELATIVES_SHOWN = 6, THREADS_SHOWN = 8, NAME_SHOWN = 72 };

static const struct function *function_at(const struct profile *profile, uint32_t function)
{
    return &profile->stacks.table->functions.items[function];
}

static struct report_amount share_of(const struct profile *profile, uint64_t weight)
{
    return amount_percent(profile_pct(profile, weight));
}

static struct report_amount weight_of(const struct profile *profile, uint64_t weight)
{
    return *profile->stacks.sampling.event ? amount_count((double)weight)
                                           : amount_duration((double)weight);
}

/* Leaves out the arguments of templates, and then the middle, of a name that is too long. */
static void shorten(struct buffer *out, const char *name)
{
    size_t depth = 0;

    for (const char *at = name; *at && strlen(name) > NAME_SHOWN; at++) {
        if (*at == '<' && (depth > 0 || (at > name && at[-1] != ':')))
            buffer_text(out, depth++ == 0 ? "<...>" : "");
        else if (depth > 0)
            depth -= *at == '>';
        else
            buffer_char(out, *at);
    }
    if (out->length == 0 || depth > 0) {
        out->length = 0;
        buffer_text(out, name);
    }
    if (out->length > NAME_SHOWN) {
        memmove(out->data + NAME_SHOWN / 2, out->data + out->length - NAME_SHOWN / 2,
                NAME_SHOWN / 2);
        memset(out->data + NAME_SHOWN / 2 - 3, '.', 3);
        out->length = NAME_SHOWN;
    }
}

static void put_name(struct report *report, const char *column, const char *name, bool inlined)
{
    struct buffer shown = {0};

    if (report->format->for_people) {
        shorten(&shown, name);
        buffer_text(&shown, inlined ? " (inlined)" : "");
        name = buffer_string(&shown);
    }
    report_text(report, column, name);
    buffer_free(&shown);
}

static void put_place(struct report *report, const struct profile *profile,
                      const struct function_share *share, const char *heading)
{
    const struct stack_frame *frame = &profile->stacks.table->frames.items[share->hottest_frame];
    const struct function *function = function_at(profile, share->function);
    const char *slash = strrchr(frame->file, '/');

    put_name(report, report_name(report, "function", heading), function->name, frame->inlined);
    report_text(report, report_name(report, "module", "MODULE"), function->module);
    if (report->format->for_people) {
        if (frame->line)
            report_textf(report, "HOTTEST LINE", "%s:%u", slash ? slash + 1 : frame->file,
                         frame->line);
        else
            report_text(report, "HOTTEST LINE", "");
        return;
    }
    report_text(report, "file", *frame->file ? frame->file : NULL);
    report_positive(report, "line", frame->line);
}

static void put_relatives_nested(struct report *report, const char *name,
                                 const struct profile *profile, struct function_shares relatives)
{
    report_nest(report, CELL_LIST, name);
    for (size_t i = 0; i < relatives.count; i++) {
        const struct function *function = function_at(profile, relatives.items[i].function);
        report_nest(report, CELL_OBJECT, NULL);
        report_text(report, "function", function->name);
        report_text(report, "module", function->module);
        report_amount(report, "total_pct", share_of(profile, relatives.items[i].total));
        report_nest(report, CELL_OBJECT_END, NULL);
    }
    report_nest(report, CELL_LIST_END, NULL);
    free(relatives.items);
}

static void put_for_programs(struct report *report, const struct profile *profile,
                             const struct function_share *share, bool with_relatives)
{
    put_place(report, profile, share, NULL);
    report_amount(report, "self_pct", share_of(profile, share->self));
    report_amount(report, "total_pct", share_of(profile, share->total));
    report_amount(report, "blocked_pct", share_of(profile, share->blocked));
    report_number(report, "self_samples", (double)share->self_samples);
    report_number(report, "total_samples", (double)share->total_samples);
    report_number(report, "self", (double)share->self);
    report_number(report, "total", (double)share->total);
    report_text(report, "unit",
                *profile->stacks.sampling.event ? profile->stacks.sampling.event : "ns");
    if (with_relatives && report->format->nested) {
        put_relatives_nested(report, "callers", profile, profile_callers(profile, share->function));
        put_relatives_nested(report, "callees", profile, profile_callees(profile, share->function));
    }
}

static void put_for_people(struct report *report, const struct profile *profile,
                           const struct function_share *share)
{
    report_amount(report, "SELF", share_of(profile, share->self));
    report_amount(report, "TOTAL", share_of(profile, share->total));
    if (profile->blocked)
        report_amount(report, "BLOCKED", share_of(profile, share->blocked));
    put_place(report, profile, share, "FUNCTION");
}

static void put_facts(struct report *report, const struct thread_profiles *profiles)
{
    const struct profile *all = &profiles->all;
    const struct sampling *sampling = &all->stacks.sampling;

    report_text(report, "event",
                *sampling->event ? sampling->event
                : all->blocked   ? "wall"
                                 : "time");
    report_number(report, "hz", sampling->hz);
    report_number(report, "seconds", (double)profiles->sampled_ns / 1e9);
    report_number(report, "samples", (double)all->samples);
    report_number(report, "lost", (double)sampling->lost);
    report_number(report, "throttled", (double)sampling->throttled);
    report_number(report, "cut_short", (double)all->cut_short);
    report_amount(report, "kernel_pct", share_of(all, all->kernel));
    report_amount(report, "not_sampled_pct", share_of(all, all->not_sampled));
    report_amount(report, "blocked_pct", share_of(all, all->blocked));
    report_nest(report, CELL_LIST, "threads");
    for (size_t i = 0; i < profiles->count; i++) {
        report_nest(report, CELL_OBJECT, NULL);
        report_text(report, "name", profiles->items[i]->name);
        report_amount(report, "share_pct", share_of(all, profiles->items[i]->profile.weight));
        report_number(report, "samples", (double)profiles->items[i]->profile.samples);
        report_nest(report, CELL_OBJECT_END, NULL);
    }
    report_nest(report, CELL_LIST_END, NULL);
}

static void put_title(struct report *report, const struct thread_profiles *profiles,
                      const struct function_shares *shares)
{
    const struct profile *all = &profiles->all;
    const struct sampling *sampling = &all->stacks.sampling;
    /* The reader of a document has not seen the command line. */
    const char *command =
        report->format->is_document && report->facts ? report->facts->items[FACT_COMMAND] : NULL;
    bool has_command = command && *command;

    report_line(report, LINE_TITLE, "%.60s%s%s sample%s in %s, of %s %s%s",
                has_command ? command : "",
                !has_command           ? ""
                : strlen(command) > 60 ? "...: "
                                       : ": ",
                amount_count((double)all->samples).text, plural(all->samples),
                amount_duration((double)profiles->sampled_ns).text,
                weight_of(all, all->weight).text, sampling->event,
                *sampling->event ? ""
                : all->blocked   ? "running or blocked"
                                 : "of CPU time");
    if (report->format->is_document && shares->count > 0 &&
        shares->items->function != STACK_NOT_SAMPLED)
        report_line(report, LINE_SENTENCE, "The largest part, ≈%s, is in %s.",
                    share_of(all, shares->items->self).text,
                    function_at(all, shares->items->function)->name);
    report->states |= 1U << VALUE_SAMPLED;
    report_line(report, LINE_SENTENCE,
                "In the kernel: %s. Not sampled: %s. Stacks cut short: %s. Samples lost: %s. "
                "Throttled: %s time%s.",
                share_of(all, all->kernel).text, share_of(all, all->not_sampled).text,
                amount_count((double)all->cut_short).text,
                amount_count((double)sampling->lost).text,
                amount_count((double)sampling->throttled).text, plural(sampling->throttled));
}

static void put_relatives(struct report *report, const struct profile *profile, const char *heading,
                          struct function_shares relatives)
{
    report_table(report, TABLE_INDENTED);
    for (size_t i = 0; i < relatives.count && i < RELATIVES_SHOWN; i++) {
        report_row(report);
        report_amount(report, "SHARE", share_of(profile, relatives.items[i].total));
        put_place(report, profile, &relatives.items[i], heading);
    }
    free(relatives.items);
}

static void put_threads(struct report *report, const struct thread_profiles *profiles)
{
    if (report->format->is_document && profiles->count > 1)
        report_line(report, LINE_SUBTITLE, "The busiest threads, each with its hottest function");
    report_table(report, TABLE_SPACED);
    for (size_t i = 0; profiles->count > 1 && i < profiles->count && i < THREADS_SHOWN; i++) {
        const struct profile *profile = &profiles->items[i]->profile;
        struct function_shares shares = profile_functions(profile);
        report_row(report);
        report_amount(report, "SHARE", share_of(&profiles->all, profile->weight));
        report_text(report, "THREADS", profiles->items[i]->name);
        report_amount(report, "OF THAT", share_of(profile, shares.items->self));
        put_name(report, "IN", function_at(profile, shares.items->function)->name, false);
        free(shares.items);
    }
}

uint32_t profile_find_function(const struct profile *profile, const char *name)
{
    struct function_shares shares = profile_functions(profile);
    uint32_t found = STACK_NONE;

    for (size_t i = 0; found == STACK_NONE && i < shares.count; i++)
        if (strcmp(function_at(profile, shares.items[i].function)->name, name) == 0)
            found = shares.items[i].function;
    free(shares.items);
    return found;
}

static void put_calls(struct report *report, const struct profile *profile, const char *name,
                      const struct function_shares *shares)
{
    uint32_t function = name ? profile_find_function(profile, name) : STACK_NONE;

    for (size_t i = 0; !name && function == STACK_NONE && i < shares->count; i++)
        if (shares->items[i].function >= STACKS_RESERVED)
            function = shares->items[i].function;
    if (function == STACK_NONE)
        return;
    report_empty_line(report);
    report_line(report, LINE_SUBTITLE, "%s%s",
                report->format->is_document ? "The callers and callees of " : "",
                function_at(profile, function)->name);
    put_relatives(report, profile, "IS CALLED BY", profile_callers(profile, function));
    put_relatives(report, profile, "CALLS", profile_callees(profile, function));
}

void profile_report(struct report *report, const struct profile_view *view)
{
    const struct profile *all = &view->profiles->all;
    bool for_people = report->format->for_people;

    if (report->format->of_stacks) {
        folded_write(&report->out, view->profiles);
        return;
    }
    struct function_shares shares = profile_functions(all);
    size_t most = view->top ? view->top : for_people ? FUNCTIONS_SHOWN : SIZE_MAX;
    if (for_people)
        put_title(report, view->profiles, &shares);
    else
        put_facts(report, view->profiles);
    report_table(report, TABLE_SPACED);
    for (size_t i = 0; i < shares.count && i < most; i++) {
        report_row(report);
        if (for_people)
            put_for_people(report, all, &shares.items[i]);
        else
            put_for_programs(report, all, &shares.items[i], i < FUNCTIONS_SHOWN);
    }
    if (for_people) {
        if (shares.count > most)
            report_line(report, LINE_SENTENCE, "%zu more; --top N shows them", shares.count - most);
        put_calls(report, all, view->function, &shares);
        put_threads(report, view->profiles);
    }
    free(shares.items);
}

void profile_warn(const struct profile *profile, struct notices *notices)
{
    enum { FEW_SAMPLES = 100, NOTABLE_PCT = 5 };
    const struct sampling *sampling = &profile->stacks.sampling;
    const char *more = *sampling->event ? "raise -F or lower -c" : "raise -F";
    const char *fewer = *sampling->event ? "lower -F or raise -c" : "lower -F";

    if (profile->samples == 0 && *sampling->event)
        notices_add(notices, "no samples were taken, as there were too few %s; %s", sampling->event,
                    more);
    else if (profile->samples == 0)
        notices_add(notices, "no samples were taken, as no thread ran for a whole sampling period; "
                             "raise -F, or see where the target waits with --wall");
    else if (profile->samples < FEW_SAMPLES)
        notices_add(notices, "the shares rest on only %s sample%s; watch for longer, or %s",
                    amount_count((double)profile->samples).text, plural(profile->samples), more);
    if (sampling->lost)
        notices_add(notices,
                    "%s samples were lost, as pptop fell behind; %s, or lower --stack-size",
                    amount_count((double)sampling->lost).text, fewer);
    if (sampling->throttled)
        notices_add(notices, "the kernel throttled the sampling %s time%s; %s",
                    amount_count((double)sampling->throttled).text, plural(sampling->throttled),
                    fewer);
    if (100 * profile->cut_short > NOTABLE_PCT * profile->samples)
        notices_add(notices,
                    "%s of %s stacks are cut short, so outer functions' totals are too low; try "
                    "--stack-size 64, and keep frame pointers in compiled code",
                    amount_count((double)profile->cut_short).text,
                    amount_count((double)profile->samples).text);
    if (profile->samples > 0 && profile_pct(profile, profile->not_sampled) > NOTABLE_PCT)
        notices_add(notices,
                    "%s of the %s not sampled, which is usual where each thread runs only "
                    "briefly; %s",
                    share_of(profile, profile->not_sampled).text,
                    *sampling->event ? "events are" : "time is", more);
}
