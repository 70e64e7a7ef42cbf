/* `planted KIND [locked]` has two threads change one thing, to show that a race is reported and that a lock is seen. */
#include "base/parallel.h"

#include <jansson.h>
#include <stdatomic.h>

typedef struct {
    const char *kind;
    bool is_locked;
    GMutex lock;
    atomic_size_t turn;
    int number;
    GHashTable *table;
    json_t *array;
} Shared;

/* The threads take turns, in a way that orders nothing as far as the language goes. */
static bool change(void *context, size_t index, GError **)
{
    Shared *shared = context;
    while (atomic_load_explicit(&shared->turn, memory_order_relaxed) != index)
        g_usleep(1000);
    g_autoptr(GMutexLocker) locker = shared->is_locked ? g_mutex_locker_new(&shared->lock) : NULL;
    if (g_str_equal(shared->kind, "table"))
        g_hash_table_remove(shared->table, shared);
    else if (g_str_equal(shared->kind, "json"))
        json_array_append_new(shared->array, json_null());
    else
        shared->number++;
    g_clear_pointer(&locker, g_mutex_locker_free);
    atomic_fetch_add_explicit(&shared->turn, 1, memory_order_relaxed);
    while (atomic_load_explicit(&shared->turn, memory_order_relaxed) != 2)
        g_usleep(1000);
    return true;
}

int main(int argc, char **argv)
{
    Shared shared = {argv[1], argc > 2, .table = g_hash_table_new(NULL, NULL), .array = json_array()};
    g_autoptr(GError) error = NULL;
    return !parallel_run(&(Parallel){2, 2, change, NULL, &shared}, &error);
}
