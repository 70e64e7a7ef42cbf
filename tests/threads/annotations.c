/* Tells ThreadSanitizer what goes on inside GLib and jansson, which are not built with it. It could otherwise see
 * neither their locks, which are futexes, nor a race on one of their containers. */
#include "tests/wrap.h"

#include <glib.h>
#include <sanitizer/tsan_interface.h>

// The linker and the sanitizer ask for these names, and only clang declares the last two.
// NOLINTBEGIN(bugprone-reserved-identifier, misc-use-internal-linkage, readability-redundant-declaration)

#ifndef RACE_REPORTS
#define RACE_REPORTS "."
#endif

void __tsan_read1(void *address);
void __tsan_write1(void *address);
void AnnotateIgnoreWritesBegin(const char *file, int line);
void AnnotateIgnoreWritesEnd(const char *file, int line);
const char *__tsan_default_options(void);
const char *__tsan_default_suppressions(void);

/* Tests choose their processes' environment, kill them, and keep what they print. So reports go to files. */
const char *__tsan_default_options(void)
{
    return "log_path=" RACE_REPORTS "/race report_thread_leaks=0 die_after_fork=0 atexit_sleep_ms=0";
}

/* jansson reads a count plainly before it changes it atomically. The others lock with atomics of their own. */
const char *__tsan_default_suppressions(void)
{
    return "race_top:json_incref\nrace_top:json_decref\ncalled_from_lib:libcrypto.so\ncalled_from_lib:libgnutls.so\n";
}

static void note_locking(GMutex *mutex)
{
    __tsan_mutex_pre_lock(mutex, 0);
    __tsan_mutex_post_lock(mutex, 0, 0);
}

static void note_unlocking(GMutex *mutex)
{
    __tsan_mutex_pre_unlock(mutex, 0);
    __tsan_mutex_post_unlock(mutex, 0);
}

WRAPS(g_mutex_lock);
void __wrap_g_mutex_lock(GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    note_locking(mutex);
}

WRAPS(g_mutex_unlock);
void __wrap_g_mutex_unlock(GMutex *mutex)
{
    note_unlocking(mutex);
    __real_g_mutex_unlock(mutex);
}

WRAPS(g_mutex_clear);
void __wrap_g_mutex_clear(GMutex *mutex)
{
    __tsan_mutex_destroy(mutex, 0);
    __real_g_mutex_clear(mutex);
}

WRAPS(g_cond_wait);
void __wrap_g_cond_wait(GCond *condition, GMutex *mutex)
{
    note_unlocking(mutex);
    __real_g_cond_wait(condition, mutex);
    note_locking(mutex);
}

WRAPS(g_cond_wait_until);
gboolean __wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end)
{
    note_unlocking(mutex);
    gboolean is_signalled = __real_g_cond_wait_until(condition, mutex, end);
    note_locking(mutex);
    return is_signalled;
}

/* In spite of their names, these are about reads too. */
static void look_away(void)
{
    AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

static void look_back(void)
{
    AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

/* The rest take up to four pointers or integers, and give at most one, so one signature carries them all. */
#define AROUND(name, before, after)                                                                                    \
    void *__wrap_##name(void *, void *, void *, void *), *__real_##name(void *, void *, void *, void *);               \
    void *__wrap_##name(void *first, void *second, void *third, void *fourth)                                          \
    {                                                                                                                  \
        before;                                                                                                        \
        void *result = __real_##name(first, second, third, fourth);                                                    \
        after;                                                                                                         \
        return result;                                                                                                 \
    }

/* What a function keeps for all threads, under a lock of GLib's own. */
#define LOCKS_ITSELF(name) AROUND(name, look_away(), look_back())
/* An item carries what was done to it from one thread to the next. */
#define PUSHES(name) AROUND(name, (__tsan_release(second), look_away()), look_back())
#define POPS(name) AROUND(name, look_away(), (look_back(), result ? __tsan_acquire(result) : (void)0))
/* One byte stands for a container. In a JSON value it is padding, so that a look at the type is no access. */
#define READS(name) AROUND(name, first ? __tsan_read1((char *)first + 4) : (void)0, )
#define WRITES(name) AROUND(name, first ? __tsan_write1((char *)first + 4) : (void)0, )

// clang-format off
PUSHES(g_async_queue_push) PUSHES(g_async_queue_push_front)
POPS(g_async_queue_pop) POPS(g_async_queue_try_pop) POPS(g_async_queue_timeout_pop)

LOCKS_ITSELF(g_async_queue_unref) LOCKS_ITSELF(g_datalist_get_data) LOCKS_ITSELF(g_get_home_dir)
LOCKS_ITSELF(g_get_host_name) LOCKS_ITSELF(g_get_tmp_dir) LOCKS_ITSELF(g_get_user_name) LOCKS_ITSELF(g_intern_string)
LOCKS_ITSELF(g_quark_from_static_string) LOCKS_ITSELF(g_quark_from_string) LOCKS_ITSELF(g_random_int)
LOCKS_ITSELF(g_strerror) LOCKS_ITSELF(g_uri_peek_scheme)

READS(g_hash_table_contains) READS(g_hash_table_lookup) READS(g_hash_table_size) READS(g_queue_is_empty)
READS(json_array_get) READS(json_array_size) READS(json_object_get) READS(json_object_iter) READS(json_dumps)

WRITES(g_array_append_vals) WRITES(g_byte_array_append) WRITES(g_byte_array_set_size) WRITES(g_ptr_array_add)
WRITES(g_hash_table_add) WRITES(g_hash_table_insert) WRITES(g_hash_table_remove) WRITES(g_hash_table_remove_all)
WRITES(g_queue_pop_head) WRITES(g_queue_push_head) WRITES(g_queue_push_tail)
WRITES(g_string_append) WRITES(g_string_append_len)
WRITES(json_array_append_new) WRITES(json_object_del) WRITES(json_object_set_new) WRITES(json_object_update)
    // clang-format on

    // NOLINTEND(bugprone-reserved-identifier, misc-use-internal-linkage, readability-redundant-declaration)
