#include "cli/screen/processes.h"

#include "backends/proc/procfs.h"
#include "cli/screen/terminal_guard.h"
#include "collect/clock.h"
#include "collect/targets/process_details.h"
#include "collect/targets/process_filter.h"
#include "core/key_map.h"
#include "core/text.h"
#include "ui/menu.h"

#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct usage {
    struct key_map cpu_ms; /* by pid; plus 1, as 0 is for none */
    uint64_t time_ns;
};

struct chooser {
    struct loop loop;
    struct terminal terminal;
    struct menu menu;
    struct usage earlier;
    uid_t user;
    char user_name[32];
    int pid;
    bool moved, done;
};

static int compare_busy(const void *a, const void *b)
{
    const struct choice *first = a, *second = b;
    double more = fmax(second->cpu_pct, 0) - fmax(first->cpu_pct, 0);

    if (more != 0)
        return more > 0 ? 1 : -1;
    return first->threads != second->threads ? second->threads - first->threads
                                             : second->pid - first->pid;
}

static uid_t user_of(int pid)
{
    struct stat status = {0};
    char path[32];

    snprintf(path, sizeof path, "/proc/%d", pid);
    stat(path, &status);
    return status.st_uid;
}

static const char *name_of_user(struct chooser *chooser, uid_t user)
{
    if (*chooser->user_name && chooser->user == user)
        return chooser->user_name;
    const struct passwd *entry = getpwuid(user);
    chooser->user = user;
    if (entry)
        text_copy(chooser->user_name, sizeof chooser->user_name, entry->pw_name);
    else
        snprintf(chooser->user_name, sizeof chooser->user_name, "%u", user);
    return chooser->user_name;
}

static void add_process(struct chooser *chooser, int pid, struct usage *now)
{
    const struct usage *earlier = &chooser->earlier;
    struct procfs_stat stat;
    char command[512];

    if (pid == getpid() || !process_is_permitted(pid) || !procfs_stat(pid, 0, &stat) ||
        stat.ppid == getpid() || stat.kernel_thread || (stat.ended && stat.threads == 1))
        return;
    uint32_t cpu_ms =
        (uint32_t)((stat.own.user_ns + stat.own.system_ns) / NS_PER_MS % UINT32_MAX) + 1;
    uint32_t before_ms = key_map_get(&earlier->cpu_ms, pid);
    key_map_set(&now->cpu_ms, pid, cpu_ms);
    process_read_cmdline(pid, command, sizeof command);
    struct choice *choice =
        menu_add(&chooser->menu, stat.name, name_of_user(chooser, user_of(pid)), command);
    choice->pid = pid;
    choice->threads = (int)stat.threads;
    choice->cpu_pct = before_ms && before_ms <= cpu_ms
                          ? 1e8 * (cpu_ms - before_ms) / (double)(now->time_ns - earlier->time_ns)
                          : NAN;
}

static void draw(void *context)
{
    struct chooser *chooser = context;
    struct canvas *canvas = terminal_canvas(&chooser->terminal);

    if (!canvas)
        return;
    menu_draw_processes(&chooser->menu, canvas);
    screen_show(&chooser->terminal.display);
}

/* After the first key, the cursor stays on its process. */
static void scan(void *context)
{
    struct chooser *chooser = context;
    struct menu *menu = &chooser->menu;
    int selected = chooser->moved && menu_current(menu) ? menu_current(menu)->pid : 0;
    struct usage now = {.time_ns = clock_now()};
    struct id_list pids = {0};

    menu_empty(menu);
    procfs_processes(&pids);
    for (size_t i = 0; i < pids.count; i++)
        add_process(chooser, pids.items[i], &now);
    free(pids.items);
    if (menu->count > 0)
        qsort(menu->items, menu->count, sizeof *menu->items, compare_busy);
    key_map_free(&chooser->earlier.cpu_ms);
    chooser->earlier = now;
    menu_search(menu);
    for (size_t i = 0; i < menu->matches.count; i++)
        if (menu->matches.items[i]->pid == selected)
            menu->cursor = (int)i;
    draw(chooser);
}

static void on_input(void *context, struct input input)
{
    enum { FIRST_LINE = MENU_FRAME_LINES - 1 };
    struct chooser *chooser = context;
    struct menu *menu = &chooser->menu;
    int clicked = menu->top + input.y - FIRST_LINE;

    chooser->moved = true;
    /* People who know top type these first. */
    if (!*menu->query && input.key == '/')
        return;
    if (input.key == INPUT_F10 ||
        (!*menu->query && (input.key == INPUT_ESCAPE || input.key == 'q'))) {
        chooser->done = true;
    } else if (input.key == INPUT_ENTER && menu_current(menu)) {
        chooser->pid = menu_current(menu)->pid;
        chooser->done = true;
    } else if (input.key == INPUT_CLICK && input.y >= FIRST_LINE) {
        menu->cursor = clamp(clicked, 0, (int)menu->matches.count - 1);
    } else {
        menu_key(menu, input.key == INPUT_ESCAPE ? INPUT_ERASE_LINE : input.key);
    }
}

static void on_loss(void *context)
{
    ((struct chooser *)context)->done = true;
}

static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    ((struct chooser *)context)->done |= loop_is_termination(signal);
}

bool processes_pick(int *pid, bool mouse, struct error *error)
{
    struct chooser chooser = {
        .loop = {.on_tick = scan, .on_signal = on_signal, .context = &chooser},
        .terminal = {.on_input = on_input,
                     .on_change = draw,
                     .on_loss = on_loss,
                     .context = &chooser},
    };
    bool opened = loop_open(&chooser.loop, error);
    bool ok = opened && terminal_open(&chooser.terminal, &chooser.loop, mouse, error);

    if (ok) {
        terminal_guard_start(&chooser.terminal.backup, -1);
        scan(&chooser);
        loop_set_timer(&chooser.loop, 250 * NS_PER_MS, 1500 * NS_PER_MS);
    }
    while (ok && !chooser.done)
        loop_step(&chooser.loop);
    if (opened)
        terminal_close(&chooser.terminal);
    loop_close(&chooser.loop);
    menu_empty(&chooser.menu);
    key_map_free(&chooser.earlier.cpu_ms);
    *pid = chooser.pid;
    return ok;
}
