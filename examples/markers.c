/*
 * Regions and a collector's markers in C.
 *
 *   cc markers.c $(pkg-config --cflags --libs pptop) -o markers
 *   pptop stat -- ./markers
 */
#include <pptop.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 200000 };

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(void)
{
    for (int round = 0; round < 10; round++) {
        pptop_region_begin("round");
        int *numbers = malloc(COUNT * sizeof *numbers);
        if (!numbers)
            return 1;
        for (int i = 0; i < COUNT; i++)
            numbers[i] = (int)(i * 2654435761U >> 8);

        pptop_region_begin("sort");
        qsort(numbers, COUNT, sizeof *numbers, compare);
        pptop_region_units(COUNT);
        pptop_region_end("sort");
        pptop_region_end("round");

        /* A runtime puts these around each collection. */
        pptop_gc_begin();
        free(numbers);
        pptop_gc_end();
    }
    puts("sorted");
    return 0;
}
