/* Work with known counts: `touch` makes one fault a page, `loop` two instructions a turn. */
#ifndef PPTOP_TESTS_KNOWN_H
#define PPTOP_TESTS_KNOWN_H

#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline _Noreturn void fail(const char *what)
{
    perror(what);
    _exit(99);
}

static inline double seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline void touch(long pages)
{
    size_t page = (size_t)getpagesize(), size = (size_t)pages * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        fail("mmap");
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
}

/* All but the standard three. glibc has closefrom only from 2.34 on. */
static inline void close_all(void)
{
    enum { CLOSE_RANGE = 436 };

    if (syscall(CLOSE_RANGE, 3, ~0U, 0) != 0)
        for (int fd = getdtablesize(); fd-- > 3;)
            close(fd);
}

static inline void loop(long n)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(n) : : "cc");
#elif defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(n) : : "cc");
#else
    while (--n > 0)
        __asm__ volatile("");
#endif
}

#endif
