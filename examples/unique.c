/*
 * A benchmark, for the manual's examples: two ways to count the distinct values among N.
 *
 *   cc -O2 -g unique.c -o unique
 *   pptop compare './unique scan 10000' './unique sort 10000'
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Looks for each value among those before it: n^2 steps. */
__attribute__((noinline)) static size_t count_by_scan(const int *values, size_t count)
{
    size_t distinct = 0;

    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (values[first] != values[i])
            first++;
        distinct += first == i;
    }
    return distinct;
}

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Sorts them, and counts the changes: n log n steps. */
__attribute__((noinline)) static size_t count_by_sort(int *values, size_t count)
{
    size_t distinct = 1;

    qsort(values, count, sizeof *values, by_value);
    for (size_t i = 1; i < count; i++)
        distinct += values[i] != values[i - 1];
    return distinct;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

    if (count < 1 || (strcmp(argv[1], "scan") != 0 && strcmp(argv[1], "sort") != 0)) {
        fputs("Usage: unique scan|sort N\n", stderr);
        return 2;
    }
    int *values = calloc((size_t)count, sizeof *values);
    if (!values) {
        perror("unique");
        return 1;
    }
    for (long i = 0; i < count; i++)
        values[i] = (int)(random() % count);
    size_t distinct = strcmp(argv[1], "scan") == 0 ? count_by_scan(values, (size_t)count)
                                                   : count_by_sort(values, (size_t)count);
    printf("%zu distinct values\n", distinct);
    free(values);
    return 0;
}
