/* Assertions for the unit tests. A test program prints TAP, one line per test function. */
#ifndef NBC_TESTS_CHECK_H
#define NBC_TESTS_CHECK_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int check_failures, check_tests;

static inline void check_that(bool holds, const char *file, int line, const char *what)
{
    if (!holds && check_failures++ < 50)
        printf("# %s:%d: not true: %s\n", file, line, what);
}

static inline void check_near(double got, double want, double margin, const char *file, int line)
{
    if (!(fabs(got - want) <= margin) && check_failures++ < 50)
        printf("# %s:%d: got %.9g, want %.9g +- %g\n", file, line, got, want, margin);
}

static inline void check_text(const char *got, const char *want, bool whole, const char *file,
                              int line)
{
    bool holds = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
    if (!holds && check_failures++ < 50)
        printf("# %s:%d: got '%s', want '%s'\n", file, line, got ? got : "(null)", want);
}

static inline void check_run(void (*test)(void), const char *name)
{
    int before = check_failures;
    test();
    printf("%s %d - %s\n", check_failures == before ? "ok" : "not ok", ++check_tests, name);
    fflush(stdout);
}

/* The last line of main: `return check_done();`. */
static inline int check_done(void)
{
    printf("1..%d\n", check_tests);
    return check_failures != 0;
}

#define CHECK(condition) check_that(condition, __FILE__, __LINE__, #condition)
#define CHECK_NEAR(got, want, margin) check_near(got, want, margin, __FILE__, __LINE__)
#define CHECK_TEXT(got, want) check_text(got, want, true, __FILE__, __LINE__)
#define CHECK_HAS(got, part) check_text(got, part, false, __FILE__, __LINE__)
#define RUN(test) check_run(test, #test)

#endif
