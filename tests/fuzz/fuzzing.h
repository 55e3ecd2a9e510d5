/* For targets whose input is a C string: they define fuzz_text. */
#ifndef PPTOP_TESTS_FUZZING_H
#define PPTOP_TESTS_FUZZING_H

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void fuzz_text(const char *text);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    assert(text);
    fuzz_text(text);
    free(text);
    return 0;
}

#endif
