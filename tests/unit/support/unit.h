/* What every unit test starts from. Include it last. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "api/context.h"

/* cmocka has a macro of this name too; tests use its fail_msg. */
#undef fail
#include <cmocka.h>

/* Gives the test a fresh request, as `api_ctx *api = *state`. */
#define REQUEST_TEST(test) cmocka_unit_test_setup_teardown(test, begin_request, end_request)
int begin_request(void **state);
int end_request(void **state);

/* Starts a thread for each helper that is asked for. */
thread_team *three_threads(void);

#define assert_done(ctx, call)                                                                     \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", (ctx)->error.message);                                                  \
    } while (0)
