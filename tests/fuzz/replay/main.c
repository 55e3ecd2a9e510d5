/* Runs a fuzz target once on each file that is named, without libFuzzer. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "re");
        struct stat status;
        if (!file || fstat(fileno(file), &status) != 0)
            err(1, "%s", argv[i]);
        /* Of the exact size, so that AddressSanitizer sees a read past the end. */
        size_t size = (size_t)status.st_size;
        uint8_t *data = malloc(size);
        if (!data || fread(data, 1, size, file) != size)
            err(1, "%s", argv[i]);
        fclose(file);
        puts(argv[i]);
        fflush(stdout);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    return 0;
}
