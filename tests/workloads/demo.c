/* What scripts/demo shows: threads that are slow for different reasons. Runs for ten minutes. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { CHAIN = 1 << 23, FAULT_BYTES = 8 << 20 };

static volatile uint64_t sink;
static uint32_t chain[CHAIN];

static uint64_t next_random(uint64_t state)
{
    return state * 6364136223846793005ULL + 1442695040888963407ULL;
}

static void compute(void)
{
    uint64_t a = sink, b = 1, c = 2, d = 3;

    for (uint64_t i = 0; i < 200000; i++) {
        a += i ^ b;
        b += i >> 3;
        c ^= i << 1;
        d += c;
    }
    sink = a + d;
}

/* One cycle through all of the chain, in an order that no prefetcher guesses. */
static void chase(void)
{
    static uint32_t at;

    if (!chain[0])
        for (uint32_t i = 0; i < CHAIN; i++)
            chain[i] = (uint32_t)(next_random(i) % CHAIN);
    for (int i = 0; i < 5000; i++)
        at = chain[at];
    sink = at;
}

static void mispredict(void)
{
    static uint64_t state;
    volatile uint64_t taken = 0;

    for (int i = 0; i < 50000; i++) {
        state = next_random(state);
        if (state >> 63)
            taken++;
    }
}

static void fault(void)
{
    char *memory =
        mmap(NULL, FAULT_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return;
    madvise(memory, FAULT_BYTES, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < FAULT_BYTES; at += 4096)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, FAULT_BYTES);
}

static void doze(void)
{
    usleep(2000);
}

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;

/* The cause for `pptop why` to find: it sleeps while it holds the lock. */
__attribute__((noinline)) static void post_entry(void)
{
    pthread_mutex_lock(&ledger_lock);
    usleep(5000);
    pthread_mutex_unlock(&ledger_lock);
    usleep(100);
    sink++;
}

static const struct worker {
    const char *name;
    void (*work)(void);
    int busy_ms; /* of every 100, at its peak */
    int period;  /* seconds from peak to peak; 0 for a steady one */
} workers[] = {
    {"compute", compute, 70, 0},       {"chase", chase, 60, 11},
    {"mispredict", mispredict, 30, 0}, {"fault", fault, 40, 7},
    {"sleep", doze, 100, 0},           {"pool-1", compute, 20, 5},
    {"pool-2", compute, 3, 0},         {"pool-3", compute, 3, 0},
    {"pool-4", compute, 3, 0},         {"teller-1", post_entry, 100, 0},
    {"teller-2", post_entry, 100, 0},  {"teller-3", post_entry, 100, 0},
    {"teller-4", post_entry, 100, 0},  {"teller-5", post_entry, 100, 0},
    {"teller-6", post_entry, 100, 0},
};

static long now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *run(void *argument)
{
    const struct worker *worker = argument;
    long period_ms = worker->period * 1000L;

    pthread_setname_np(pthread_self(), worker->name);
    for (;;) {
        long start = now_ms(), busy_ms = worker->busy_ms;
        if (period_ms)
            busy_ms = busy_ms * labs(2 * (start % period_ms) - period_ms) / period_ms;
        while (now_ms() < start + busy_ms)
            worker->work();
        usleep((useconds_t)(100 - busy_ms) * 1000);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;

    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++)
        if (pthread_create(&thread, NULL, run, (void *)&workers[i]) != 0)
            return 1;
    puts("demo: fifteen threads are running");
    sleep(600);
    return 0;
}
