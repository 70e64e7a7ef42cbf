#include "commands/dml/pager.h"

#include "base/interrupt.h"
#include "base/parallel.h"

static void *fetch_ahead(void *data)
{
    Pager *pager = data;
    interrupt_watch(&pager->stop);
    return admin_call(pager->cluster, ADMIN_SCAN, pager->input, &pager->error);
}

static json_t *take(Pager *pager, GError **error)
{
    json_t *page = pager->thread ? g_thread_join(g_steal_pointer(&pager->thread))
                                 : admin_call(pager->cluster, ADMIN_SCAN, pager->input, &pager->error);
    if (page)
        pager->done = json_object_update(pager->input, json_object_get(page, "next")) != 0;
    else
        g_propagate_error(error, g_steal_pointer(&pager->error));
    return page;
}

json_t *pager_next(Pager *pager, GError **error)
{
    json_t *page = take(pager, error);
    pager->done |= !page;
    if (pager->reads_ahead && !pager->done)
        pager->thread = parallel_spawn(fetch_ahead, pager);
    return page;
}

/* Left alone, a scanner would keep its files open until its lease ends. */
void pager_clear(Pager *pager)
{
    g_autoptr(GError) ignored = NULL;
    g_atomic_int_set(&pager->stop, 1);
    if (pager->thread)
        json_decref(take(pager, &ignored));
    g_clear_error(&ignored);
    json_t *cursor = json_object_get(pager->input, "cursor");
    if (!pager->done && json_text(cursor, "scanner")) {
        json_object_del(cursor, "after");
        json_object_set_new(pager->input, "limit", json_integer(0));
        json_decref(take(pager, &ignored));
    }
    json_decref(pager->input);
}
