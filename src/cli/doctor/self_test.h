/* Tests this machine's hardware counters on loops whose counts are known. */
#ifndef PPTOP_CLI_DOCTOR_SELF_TEST_H
#define PPTOP_CLI_DOCTOR_SELF_TEST_H

#include <stdbool.h>

enum self_test_verdict { SELF_TEST_OK, SELF_TEST_WRONG, SELF_TEST_SKIPPED };

struct self_test {
    const char *name;
    enum self_test_verdict verdict;
    char detail[320]; /* what was counted and what was expected, or why it was skipped */
};

enum { SELF_TESTS = 7 };

/* NULL, or why none of them can run here. */
const char *self_test_obstacle(void);
void self_test_run(struct self_test tests[SELF_TESTS]);

#endif
