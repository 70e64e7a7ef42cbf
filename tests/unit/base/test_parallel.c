#include "base/parallel.h"
#include "tests/unit/support.h"

static bool succeed_at_third_attempt(void *attempts, size_t index, GError **error)
{
    return ++((int *)attempts)[index] == 3 || fail(error, ERROR_BUSY, "Not yet.");
}

Test(parallel, a_task_is_repeated_only_with_patience)
{
    g_autoptr(GError) error = NULL;
    int attempts[2] = {};
    cr_assert_not(parallel_run(&(Parallel){2, 1, succeed_at_third_attempt, NULL, attempts}, &error));
    assert_error(&error, ERROR_BUSY, "Not yet");
    cr_assert(attempts[0] == 1 && attempts[1] == 0);
    cr_assert(parallel_run(&(Parallel){2, 2, succeed_at_third_attempt, NULL, attempts, 60}, &error));
    cr_assert(attempts[0] == 3 && attempts[1] == 3);
}
