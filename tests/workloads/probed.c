/* Usage: probed N. Writes N times to address 0x10000000, and calls getsid N times. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    volatile long *watched = mmap((void *)0x10000000, sizeof *watched, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

    if (argc != 2 || watched == MAP_FAILED)
        return 1;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        *watched = syscall(SYS_getsid, 0);
    return 0;
}
