#include "collect/threads/balance.h"

#include "collect/clock.h"

#include <string.h>

#define BIT(name) ACCOUNT_BIT(ACCOUNT_##name)

unsigned balance_accounts(const struct schema *schema)
{
    unsigned accounts = 0;

    /* The kernel's accounts include the faults in kernel mode, which a narrowed event lacks. */
    for (size_t i = 0; i < schema->count; i++)
        if (schema->plans[i].source != SOURCE_NONE && !schema->plans[i].narrowed)
            accounts |= ACCOUNT_BIT(event_account(&schema->events[i]));
    return accounts & (BIT(CPU_TIME) | ACCOUNTS_OF_MODES | ACCOUNTS_OF_FAULTS);
}

void balance_init(struct balance *balance, int pid)
{
    *balance = (struct balance){.pid = pid};
    if (clock_getcpuclockid(pid, &balance->clock) != 0)
        balance->pid = 0;
}

static void charge(struct balance_side *side, const struct accounts *now)
{
    for (size_t i = 0; i < ACCOUNTS; i++) {
        if (now->totals[i] <= side->charged[i])
            continue;
        side->unshown[i] += (int64_t)(now->totals[i] - side->charged[i]);
        side->charged[i] = now->totals[i];
    }
}

/* The process's file adds up all its threads first; a thread's has the children's figures too. */
static bool read_stat(struct balance *balance, bool whole)
{
    struct procfs_stat stat;
    struct accounts own = {0}, children = {0};

    if (!balance->pid || !procfs_stat(balance->pid, whole ? 0 : balance->pid, &stat))
        return false;
    if (whole)
        accounts_from_usage(&own, &stat.own);
    accounts_from_usage(&children, &stat.children);
    children.totals[ACCOUNT_CPU_TIME] = stat.children.user_ns + stat.children.system_ns;
    charge(&balance->own, &own);
    charge(&balance->children, &children);
    return true;
}

static bool read_all(struct balance *balance, unsigned accounts)
{
    struct accounts own = {0};

    if (balance->pid && clock_read(balance->clock, &own.totals[ACCOUNT_CPU_TIME]))
        charge(&balance->own, &own);
    return read_stat(balance, accounts & ~BIT(CPU_TIME));
}

static void show(struct balance *balance, struct balance_side *side, size_t account, int64_t amount)
{
    side->unshown[account] -= amount;
    balance->shown[account] += (uint64_t)amount;
}

void balance_skip_to_now(struct balance *balance, unsigned accounts)
{
    read_all(balance, accounts);
    for (size_t i = 0; i < ACCOUNTS; i++) {
        if (!(accounts & ACCOUNT_BIT(i)))
            continue;
        show(balance, &balance->own, i, balance->own.unshown[i]);
        show(balance, &balance->children, i, balance->children.unshown[i]);
    }
}

/*
 * The kernel walks every thread to give a process's figures, so they are read at once only where
 * work may be missing. Elsewhere an occasional read discards the drift between the two clocks.
 */
void balance_check(struct balance *balance, unsigned accounts, uint64_t now_ns)
{
    bool drifts = balance->active > 0 && now_ns - balance->checked_ns >= 2 * NS_PER_S;

    balance->check = balance->may_have_gap ? CHECK_GAP : drifts ? CHECK_DRIFT : CHECK_NONE;
    balance->may_have_gap = false;
    balance->active = 0;
    if (balance->check == CHECK_NONE)
        return;
    balance->checked_ns = now_ns;
    if (!read_all(balance, accounts) && balance->check == CHECK_GAP)
        balance->check = CHECK_FAILED;
}

bool balance_has_reaped_more(struct balance *balance)
{
    const struct balance_side before = balance->children;

    read_stat(balance, false);
    return memcmp(before.charged, balance->children.charged, sizeof before.charged) != 0;
}

void balance_credit_row(struct balance *balance, const struct accounts *gained)
{
    balance->active++;
    for (size_t i = 0; i < ACCOUNTS; i++)
        show(balance, &balance->own, i, (int64_t)gained->totals[i]);
}

void balance_end_row(struct balance *balance, const struct schema *schema,
                     const struct reading *readings)
{
    uint64_t totals[ACCOUNTS] = {0};

    for (size_t i = 0; i < schema->count; i++) {
        enum account account = event_account(&schema->events[i]);
        if (schema->plans[i].source == SOURCE_NONE)
            continue;
        totals[account] = readings[i].value;
        if (readings[i].state != VALUE_EXACT)
            balance->lacking[0] |= ACCOUNT_BIT(account);
    }
    balance->unsplit_ns += (int64_t)(totals[ACCOUNT_CPU_TIME] - totals[ACCOUNT_USER_TIME] -
                                     totals[ACCOUNT_SYSTEM_TIME]);
    balance->may_have_gap = true;
}

void balance_credit_child(struct balance *parent, const struct balance *reaped)
{
    /* It may have been reaped only after its parent's figures were read. */
    read_stat(parent, false);
    for (size_t i = 0; i < ACCOUNTS; i++)
        show(parent, &parent->children, i, (int64_t)reaped->shown[i]);
    parent->unsplit_ns += reaped->unsplit_ns;
    parent->lacking[0] |= reaped->lacking[0] | reaped->lacking[1];
    parent->may_have_gap = true;
}

/*
 * Rows may be ahead, as the kernel's figures move in steps and leave out interrupts. Only a
 * bounded lead is carried on, or it would hide what goes missing later.
 */
static int64_t surplus(struct balance_side *side, size_t account, int64_t most_lead)
{
    if (side->unshown[account] < -most_lead)
        side->unshown[account] = -most_lead;
    return side->unshown[account] > 0 ? side->unshown[account] : 0;
}

/* Shows that share of an account's surplus, and returns the amount. */
static int64_t take(struct balance *balance, size_t account, double share, bool with_children)
{
    const int64_t step = ACCOUNT_BIT(account) & ACCOUNTS_OF_FAULTS ? 4096 : 10 * (int64_t)NS_PER_MS;
    int64_t own = surplus(&balance->own, account, (int64_t)(balance->active + 1) * step);
    int64_t children = with_children ? surplus(&balance->children, account, 4 * step) : 0;

    show(balance, &balance->own, account, (int64_t)(share * (double)own));
    show(balance, &balance->children, account, (int64_t)(share * (double)children));
    return (int64_t)(share * (double)own) + (int64_t)(share * (double)children);
}

/*
 * Each live thread's user and system time lag by up to a step of the kernel's, and catch up later.
 * So of the process's surplus only as much is taken as no live row can come to show.
 */
static void take_mode_times(struct balance *balance, unsigned accounts, bool with_children,
                            uint64_t *found)
{
    double all = 0;

    for (size_t i = ACCOUNT_USER_TIME; i <= ACCOUNT_SYSTEM_TIME; i++)
        if (accounts & ACCOUNT_BIT(i))
            all += (double)(surplus(&balance->own, i, INT64_MAX) +
                            with_children * surplus(&balance->children, i, INT64_MAX));
    double unsplit = balance->unsplit_ns > 0 ? (double)balance->unsplit_ns : 0;
    for (size_t i = ACCOUNT_USER_TIME; i <= ACCOUNT_SYSTEM_TIME; i++) {
        if (!(accounts & ACCOUNT_BIT(i)))
            continue;
        int64_t taken = take(balance, i, all > unsplit ? unsplit / all : 1, with_children);
        balance->unsplit_ns -= taken;
        found[i] += (uint64_t)taken;
    }
}

unsigned balance_settle(struct balance *balance, const struct schema *schema, bool with_children,
                        uint64_t *found)
{
    if (balance->check == CHECK_NONE && !(balance->lacking[0] | balance->lacking[1]))
        return 0;
    unsigned accounts = balance_accounts(schema);
    unsigned lacking = (balance->lacking[0] | balance->lacking[1]) & accounts;

    /* A thread that ends during a tick is in the kernel's figures only at the next. */
    balance->lacking[1] = balance->lacking[0];
    balance->lacking[0] = 0;
    if (balance->check == CHECK_NONE)
        return lacking;
    int64_t cpu_ns = take(balance, ACCOUNT_CPU_TIME, 1, with_children);
    if (balance->check == CHECK_DRIFT) {
        cpu_ns = 0;
    } else {
        found[ACCOUNT_CPU_TIME] += (uint64_t)cpu_ns;
        balance->unsplit_ns += cpu_ns;
    }
    /* Less than this is the end of an exit, which is no sign that a thread was missed. */
    if (cpu_ns >= (int64_t)NS_PER_MS)
        lacking = accounts;
    if (balance->check == CHECK_FAILED)
        return lacking;
    /*
     * A counter leaves out the faults that the kernel takes on a thread's behalf, as for mlock, so
     * a surplus over a counter is shown only if something is known to be missing.
     */
    unsigned shown = lacking | accounts_wanted(schema);
    for (size_t i = ACCOUNT_MINOR_FAULTS; i <= ACCOUNT_FAULTS; i++) {
        int64_t faults = take(balance, i, 1, with_children);
        found[i] += shown & ACCOUNT_BIT(i) ? (uint64_t)faults : 0;
    }
    if (balance->check == CHECK_GAP)
        take_mode_times(balance, accounts, with_children, found);
    return lacking;
}
