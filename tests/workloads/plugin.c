/* A library for `stacks plugins`. Tests build it in several ways, with NAME as its hot function. */
#ifndef NAME
#define NAME plugin_hot
#endif

__attribute__((noinline)) static void NAME(long count)
{
    for (long i = 0; i < count; i++)
        __asm__ volatile("" : "+r"(i));
}

void plugin_work(long count)
{
    NAME(count);
    __asm__ volatile("" ::: "memory");
}
