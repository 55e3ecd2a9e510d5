/* Event lists, formulas, the configuration, and columns made from them. */
#include "core/events/columns.h"
#include "core/events/event_groups.h"
#include "core/events/grammar.h"
#include "core/memory.h"
#include "io/config.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>

static struct error error;
static struct event_list list;
static struct schema schema;

static bool parse(const char *text)
{
    list.count = 0;
    list.groups = 0;
    return grammar_parse(text, &list, &error);
}

/* Where the caret is, under a text short enough to be quoted whole. */
static int caret(void)
{
    return (int)strlen(strrchr(error.text, '\n')) - 4;
}

TEST(random_lists_parse_to_what_they_were_made_from)
{
    static const char *const names[] = {"cycles",           "L1-dcache-loads", "r1a8",
                                        "cpu/event=1,inv/", "A::B:C=1",        "sched:sched_switch",
                                        "mem:0x10/8:rw"};
    static const char *const modes[] = {"", ":u", ":K", ":ku", " : h", ":u:h", ":hk", ":ukh"};
    uint64_t seed = 1;

    for (int round = 0; round < 2000; round++) {
        struct buffer text = {0};
        struct {
            uint32_t name, modes, group;
        } made[32];
        size_t count = 0;
        for (uint32_t item = 0, groups = 0, items = 1 + test_random(&seed, 8); item < items;
             item++) {
            uint32_t bracket = test_random(&seed, 3),
                     members = bracket ? 1 + test_random(&seed, 4) : 1;
            uint32_t outer = bracket && test_random(&seed, 2) ? 1 + test_random(&seed, 3) : 0;
            groups += bracket > 0;
            buffer_format(&text, "%s%c", item ? "," : "", " {("[bracket]);
            for (uint32_t member = 0; member < members; member++, count++) {
                uint32_t own = test_random(&seed, 8);
                made[count].name = test_random(&seed, COUNT_OF(names));
                made[count].modes = own ? own : outer;
                made[count].group = bracket ? groups : 0;
                buffer_format(&text, "%s%s%s", member ? " , " : "", names[made[count].name],
                              modes[own]);
            }
            buffer_format(&text, "%c%s", " })"[bracket], modes[outer]);
        }
        if (!parse(buffer_string(&text)))
            fail_msg("%s", error.text);
        assert_int_equal(list.count, count);
        for (size_t i = 0; i < count; i++) {
            assert_string_equal(list.items[i].name, names[made[i].name]);
            assert_int_equal(list.items[i].modes, made[i].modes);
            assert_int_equal(list.items[i].typed_group, made[i].group);
        }
        buffer_free(&text);
    }
}

TEST(perfs_modifiers_and_terms_leave_the_name)
{
    const struct {
        const char *text, *name, *label;
        unsigned modes;
        bool pinned;
    } cases[] = {
        {"cycles:pppPSWebI", "cycles", "cycles:pppPSWebI", 0, false},
        {"cycles:G", "cycles", "cycles:G", MODE_ALL | MODE_GUEST, false},
        {"cycles:uGH", "cycles", "cycles:uGH", MODE_USER, false},
        {"{cycles:G}:uD", "cycles", "cycles:G", MODE_USER | MODE_GUEST, true},
        {"{cycles:k}:uG", "cycles", "cycles:k", MODE_KERNEL | MODE_GUEST, false},
        {"faults/period=9,name='a:b=1'/Du", "page-faults", "a:b=1", MODE_USER, true},
        {"cpu/event=1/upp", "cpu/event=1/", "cpu/event=1/upp", MODE_USER, false},
        /* These are libpfm4's edge detection, and a breakpoint on writes. */
        {"A:B:e:u", "A:B:e", "A:B:e:u", MODE_USER, false},
        {"mem:0x10/8:W", "mem:0x10/8:W", "mem:0x10/8:W", 0, false},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(parse(cases[i].text));
        assert_string_equal(list.items->name, cases[i].name);
        assert_string_equal(list.items->label, cases[i].label);
        assert_int_equal(list.items->modes, cases[i].modes);
        assert_int_equal(list.items->pinned, cases[i].pinned);
    }
}

TEST(a_syntax_error_points_at_its_place)
{
    const struct {
        const char *text;
        int at;
    } cases[] = {{"", 0},        {"a,,b", 2},       {"a b", 2},      {"{a,{b}}", 3},
                 {"{a)", 2},     {"{a}:x", 4},      {"cycles:x", 6}, {"cpu/event=1", 3},
                 {"cpu/a/x", 6}, {"cpu/a/b/c/", 6}, {"/a/", 0},      {"a;b", 1},
                 {"a}", 1}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(parse(cases[i].text));
        assert_int_equal(caret(), cases[i].at);
    }
}

/* Valid until the next call. */
static const char *repeat(const char *before, const char *part, int times, const char *after)
{
    static char text[32768];
    char *end = stpcpy(text, before);

    while (times-- > 0)
        end = stpcpy(end, part);
    stpcpy(end, after);
    return text;
}

TEST(limits_are_exact)
{
    assert_true(parse(repeat("", "a,", 94, "a")));
    assert_false(parse(repeat("", "a,", 95, "a")));
    assert_true(parse(repeat("", "a", 248, "")));
    assert_false(parse(repeat("", "a", 249, "")));
    assert_true(parse(repeat("a", " ", GRAMMAR_TEXT_MAX - 1, "")));
    assert_false(parse(repeat("a", " ", GRAMMAR_TEXT_MAX, "")));
    assert_true(formula_check(repeat("", "-", 31, "1"), &error));
    assert_false(formula_check(repeat("", "(", 1000, "1"), &error));
    assert_contains(error.text, "32 deep");
    assert_true(formula_check(repeat("1", "+1", 127, ""), &error));
    assert_false(formula_check(repeat("1", "+1", 128, ""), &error));
    assert_false(formula_check(repeat("1", " ", FORMULA_TEXT_MAX, ""), &error));
}

/* a is 6, b-c is 4, and x is not counted. */
static bool find_operand(void *context, const char *name, struct operand *operand,
                         struct error *failure)
{
    (void)context, (void)failure;
    operand->event = strcmp(name, "a") == 0 ? 0 : strcmp(name, "b-c") == 0 ? 1 : 2;
    return true;
}

static struct value evaluate(const char *text)
{
    const struct value events[] = {
        {.amount = 6, .enabled = 10, .running = 10},
        {.amount = 4, .enabled = 10, .running = 5, .state = VALUE_SCALED},
        {.state = VALUE_NOT_COUNTED}};
    struct formula formula = {0};

    if (!formula_compile(&formula, text, find_operand, NULL, &error))
        fail_msg("%s", error.text);
    struct value value = formula_evaluate(&formula, events, 2);
    formula_free(&formula);
    return value;
}

TEST(formulas_follow_arithmetic_and_keep_the_worst_state)
{
    assert_near(evaluate("1 + a * 2 - 8 / 2 / 2 - -1").amount, 12, 0);
    assert_near(evaluate("a - b-c / INTERVAL").amount, 4, 0);
    assert_near(evaluate("MAX(1, \"b-c\", 2) + min(a, .5e1)").amount, 9, 0);
    assert_int_equal(evaluate("a / 2").state, VALUE_EXACT);
    assert_int_equal(evaluate("a / b-c").state, VALUE_SCALED);
    assert_near(evaluate("a / b-c").running, 5, 0);
    for (const char *const *text = (const char *const[]){"a / 0", "0 * x", "min(1, 1 / 0)",
                                                         "max(1, x)", "1e308 * 10", NULL};
         *text; text++)
        assert_int_equal(evaluate(*text).state, VALUE_UNDEFINED);
}

static bool may_fall(const char *text)
{
    struct formula formula = {0};

    assert_true(formula_compile(&formula, text, find_operand, NULL, &error));
    bool answer = formula_may_fall(&formula);
    formula_free(&formula);
    return answer;
}

TEST(only_a_rising_formula_of_lower_bounds_is_a_lower_bound)
{
    const char *const rising[] = {
        "a", "a + x", "100 * a / interval", "a * x - 5", "(a - 5) * 2", "max(a, x / 2)", "-1 + a"};
    const char *const others[] = {"1e6 / a", "100 - a", "-a",          "a / x",
                                  "a - x",   "a * -2",  "(a - 5) * x", "a / (1 - 2)"};

    for (size_t i = 0; i < COUNT_OF(rising); i++)
        assert_false(may_fall(rising[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_true(may_fall(others[i]));
}

static double write_expression(struct buffer *text, uint64_t *seed, int depth)
{
    uint32_t kind = depth == 0 ? 0 : test_random(seed, 6), digit = 1 + test_random(seed, 9);

    if (kind == 0) {
        buffer_integer(text, digit);
        return digit;
    }
    buffer_text(text, kind == 4 ? "min(" : kind == 5 ? "max(" : "(");
    double a = write_expression(text, seed, depth - 1);
    buffer_char(text, " +-*,,"[kind]);
    double b = write_expression(text, seed, depth - 1);
    buffer_char(text, ')');
    return (double[]){0, a + b, a - b, a * b, fmin(a, b), fmax(a, b)}[kind];
}

TEST(random_formulas_evaluate_as_their_trees_do)
{
    struct buffer text = {0};
    uint64_t seed = 2;

    for (int round = 0; round < 3000; round++) {
        text.length = 0;
        double expected = write_expression(&text, &seed, 4);
        assert_near(evaluate(buffer_string(&text)).amount, expected, 0);
    }
    buffer_free(&text);
}

static struct catalog builtin(void)
{
    struct catalog catalog = {0};

    assert_true(config_load(&catalog, "/dev/null", &error));
    return catalog;
}

TEST(a_configuration_is_read_however_it_is_laid_out)
{
    const char *const layouts[] = {
        "[metric m]\nhelp = h\nformula = a +\n  b\n",
        "\xef\xbb\xbf[METRIC M]\r\n\r\nHelp=h\r\nFormula: a + b ; why\r\n",
        "[metric m]\nhelp\302\240= \"h\"\nformula = \"a +\302\240b\" # why",
        "# title\r  [metric m]\r    help = h\r    formula =\r      a + ; why\r\r      b",
    };

    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct catalog catalog = {0};
        if (!config_parse(&catalog, layouts[i], "file", &error))
            fail_msg("%s", error.text);
        assert_string_equal(catalog_metric(&catalog, "m")->formula, "a + b");
        assert_string_equal(catalog_metric(&catalog, "m")->help, "h");
        catalog_free(&catalog);
    }
}

TEST(a_mistake_in_a_configuration_names_its_line)
{
    const char *const cases[][2] = {
        {"[metric m]\n\nformula = 1 +\n  * 2\nhelp = h", "line 3: expected a number"},
        {"[view v]\ncolumns = a b", "line 2: expected a comma"},
        {"[metric m]\nformla = 1", "line 2: a metric has no key"},
        {"formula = 1", "line 1: 'formula' is in no known section"},
        {"[metric m]\nformula", "line 2: expected '[section]'"},
        {"[metric cycles]\nformula = 1", "already names an event"},
        {"[metric m]\nhelp = h", "needs a line 'formula"},
        {"[metric m]\nformula = 1\nhigh = 0,5", "line 3: '0,5' is not a number"},
        {"[metric a123456789b123456789c123456789d123456789e123456789]\nformula = 1",
         "cannot be a name"},
        {repeat("[metric m]\nformula = 1", "+1", 100, ""), "line 2: longer than"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct catalog catalog = {0};
        assert_false(config_parse(&catalog, cases[i][0], "file", &error));
        assert_contains(error.text, cases[i][1]);
        catalog_free(&catalog);
    }
}

TEST(a_later_file_overrides_key_by_key)
{
    struct catalog catalog = builtin();
    struct buffer patterns = {0};

    assert_true(config_parse(&catalog,
                             "[view overview]\ncolumns = cs\n"
                             "[view cache]\nfallback = cs\ncolumns = ipc,\n cycles\n"
                             "[metric ipc]\nlow = 2\n[collector hotspot]\nthreads =\n"
                             "[collector mine]\nthreads = a b, ,c*",
                             "file", &error));
    assert_string_equal(catalog_view(&catalog, "overview")->fallback, "");
    assert_string_equal(catalog_view(&catalog, "cache")->fallback, "cs");
    assert_string_equal(catalog_metric(&catalog, "ipc")->formula, "instructions / cycles");
    catalog_collectors(&catalog, &patterns);
    assert_int_equal(patterns.length, sizeof "GC-marker-*\0a b\0c*");
    assert_memory_equal(patterns.data, "GC-marker-*\0a b\0c*", patterns.length);
    buffer_free(&patterns);
    catalog_free(&catalog);
}

TEST(a_brief_fallback_gives_way_to_a_later_files_columns_but_not_to_its_own)
{
    const char *const cases[][2] = {
        {"fallback = cs", "cs"},
        {"columns = cs", ""},
        {"brief_fallback = faults", "faults"},
        {"brief_fallback = faults\ncolumns = ipc\nfallback = cs", "faults"},
        {"fallback = cs\ncolumns = ipc\nBrief_Fallback = faults", "faults"},
        {"brief_fallback =\nfallback = cs", "cs"},
    };
    char text[128];

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct catalog catalog = builtin();
        snprintf(text, sizeof text, "[view overview]\n%s\n", cases[i][0]);
        assert_true(config_parse(&catalog, text, "file", &error));
        catalog_use_brief_fallback(&catalog, "overview");
        assert_string_equal(catalog_view(&catalog, "overview")->fallback, cases[i][1]);
        catalog_free(&catalog);
    }
}

static struct columns *columns_of(const struct catalog *catalog, const char *events,
                                  const char *view)
{
    const struct column_request request = {
        .events = &events, .event_count = events != NULL, .view = view};

    schema_init(&schema);
    struct columns *columns = columns_create(&schema, catalog, &request, &error);
    assert_non_null(columns);
    return columns;
}

TEST(built_in_metrics_on_scripted_counts)
{
    const struct {
        const char *name;
        double amount;
    } counts[] = {{"task-clock", 1000},
                  {"cycles", 3000},
                  {"instructions", 6000},
                  {"branches", 1200},
                  {"branch-misses", 60},
                  {"cache-references", 400},
                  {"cache-misses", 30},
                  {"L1-dcache-loads", 2000},
                  {"L1-dcache-load-misses", 120},
                  {"LLC-loads", 50},
                  {"LLC-load-misses", 12},
                  {"dTLB-loads", 1500},
                  {"dTLB-load-misses", 3},
                  {"stalled-cycles-frontend", 300},
                  {"stalled-cycles-backend", 900},
                  {"user-time", 750},
                  {"system-time", 250},
                  {"run-queue-wait", 250}},
      metrics[] = {{"ipc", 2},
                   {"cycles_per_ns", 3},
                   {"frontend_stall_pct", 10},
                   {"backend_stall_pct", 30},
                   {"branch_pct", 20},
                   {"branch_miss_pct", 5},
                   {"branch_mpki", 10},
                   {"cache_miss_pct", 7.5},
                   {"cache_mpki", 5},
                   {"l1d_miss_pct", 6},
                   {"l1d_mpki", 20},
                   {"llc_miss_pct", 24},
                   {"llc_mpki", 2},
                   {"dtlb_miss_pct", 0.2},
                   {"dtlb_mpki", 0.5},
                   {"kernel_pct", 25},
                   {"wait_pct", 20}};
    struct catalog catalog = builtin();

    for (size_t m = 0; m < COUNT_OF(metrics); m++) {
        struct columns *columns = columns_of(&catalog, NULL, metrics[m].name);
        struct value values[EVENTS_MAX] = {0};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            int event = schema_find(&schema, counts[i].name, 0);
            if (event >= 0)
                values[event].amount = counts[i].amount;
        }
        assert_near(formula_evaluate(&columns->items[1].formula, values, 1).amount,
                    metrics[m].amount, 1e-9);
        columns_free(columns);
    }
    catalog_free(&catalog);
}

TEST(typed_events_imply_their_ratios_and_open_nothing_else)
{
    struct catalog catalog = builtin();
    struct columns *columns =
        columns_of(&catalog, "{cycles,instructions}:u,cs,cs,branches:k", NULL);
    struct buffer text = {0};

    columns_write_list(columns, &text);
    assert_string_equal(buffer_string(&text),
                        "cpu_pct,{cycles:u,instructions:u},cs,cs,branches:k,ipc,cycles_per_ns");
    assert_int_equal(schema.count, 6);
    buffer_free(&text);
    columns_free(columns);
    catalog_free(&catalog);
}

static bool fits_two(void *context, const int *events, size_t count)
{
    (void)context, (void)events;
    return count <= 2;
}

TEST(operands_share_a_group_as_far_as_they_fit)
{
    struct catalog catalog = builtin();
    struct columns *columns =
        columns_of(&catalog, "{r1,r2,r3}", "ipc, branch_miss_pct, branch_pct");
    bool on_pmu[EVENTS_MAX] = {false};
    struct grouping grouping = {on_pmu, on_pmu, NULL, fits_two, NULL};
    struct notices notices = {0};

    for (size_t i = 1; i < schema.count; i++)
        on_pmu[i] = true;
    assert_int_equal(
        grouping_assign(&grouping, &schema, (const struct columns *const[]){columns}, 1, &notices),
        4);
    assert_contains(notices.items[0], "r1 does not fit the free counters, so it is split into 2");
    for (size_t i = 0; i < columns->count; i++)
        assert_int_equal(column_crosses_groups(&columns->items[i], &schema),
                         strcmp(columns->items[i].name, "branch_pct") == 0);
    notices_free(&notices);
    columns_free(columns);
    catalog_free(&catalog);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_lists_parse_to_what_they_were_made_from),
        cmocka_unit_test(perfs_modifiers_and_terms_leave_the_name),
        cmocka_unit_test(a_syntax_error_points_at_its_place),
        cmocka_unit_test(limits_are_exact),
        cmocka_unit_test(formulas_follow_arithmetic_and_keep_the_worst_state),
        cmocka_unit_test(only_a_rising_formula_of_lower_bounds_is_a_lower_bound),
        cmocka_unit_test(random_formulas_evaluate_as_their_trees_do),
        cmocka_unit_test(a_configuration_is_read_however_it_is_laid_out),
        cmocka_unit_test(a_mistake_in_a_configuration_names_its_line),
        cmocka_unit_test(a_later_file_overrides_key_by_key),
        cmocka_unit_test(a_brief_fallback_gives_way_to_a_later_files_columns_but_not_to_its_own),
        cmocka_unit_test(built_in_metrics_on_scripted_counts),
        cmocka_unit_test(typed_events_imply_their_ratios_and_open_nothing_else),
        cmocka_unit_test(operands_share_a_group_as_far_as_they_fit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
