/*
 * A slow service, for the manual's examples. It runs for ten minutes.
 *
 *   cc -O2 -g -pthread bank.c -o bank
 *   ./bank &
 *   pptop why -p $(pidof bank)
 *
 * Six tellers queue for one mutex, because its holder sleeps. An auditor checks the ledger
 * after each entry, and eight workers have nothing to do.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned long ledger[1024], audit_sum;
static sem_t unaudited;

static void post_entry(unsigned account)
{
    pthread_mutex_lock(&ledger_lock);
    usleep(5000); /* stands for a slow call, which should not be made with the lock held */
    ledger[account % 1024]++;
    pthread_mutex_unlock(&ledger_lock);
}

static void *teller(void *unused)
{
    for (unsigned account = 0;; account++) {
        post_entry(account);
        sem_post(&unaudited);
        usleep(100);
    }
    return unused;
}

static void checksum(void)
{
    unsigned long sum = 0;

    for (unsigned i = 0; i < 2000000; i++)
        sum = sum * 31 + ledger[i % 1024];
    audit_sum = sum;
}

static void *auditor(void *unused)
{
    for (;;) {
        sem_wait(&unaudited);
        checksum();
    }
    return unused;
}

static void *worker(void *unused)
{
    static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t has_job = PTHREAD_COND_INITIALIZER;

    pthread_mutex_lock(&queue_lock);
    for (;;)
        pthread_cond_wait(&has_job, &queue_lock);
    return unused;
}

static void start(const char *name, int count, void *(*run)(void *))
{
    for (int i = 1; i <= count; i++) {
        pthread_t thread;
        char numbered[32];
        if (pthread_create(&thread, NULL, run, NULL) != 0) {
            fputs("bank: cannot start a thread\n", stderr);
            exit(1);
        }
        snprintf(numbered, sizeof numbered, "%s-%d", name, i);
        pthread_setname_np(thread, count > 1 ? numbered : name);
    }
}

int main(void)
{
    sem_init(&unaudited, 0, 0);
    start("teller", 6, teller);
    start("worker", 8, worker);
    start("auditor", 1, auditor);
    puts("bank: open");
    fflush(stdout);
    sleep(600);
    return 0;
}
