#include "admin/admission.h"

#include "base/retry.h"

#include <sys/socket.h>

typedef struct {
    int fd;
    Retry patience;
} Stranger;

struct Admission {
    GMutex lock;
    GHashTable *strangers; /* by connection */
    GHashTable *guests;    /* the connections that have shown a token */
    unsigned max_guests, requests;
    size_t held;
    bool is_closed;
};

Admission *admission_new(unsigned max_connections)
{
    Admission *admission = g_new(Admission, 1);
    *admission = (Admission){
        .strangers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .guests = g_hash_table_new(NULL, NULL),
        .max_guests = max_connections,
    };
    g_mutex_init(&admission->lock);
    return admission;
}

void admission_free(Admission *admission)
{
    g_hash_table_unref(admission->strangers);
    g_hash_table_unref(admission->guests);
    g_mutex_clear(&admission->lock);
    g_free(admission);
}

void admission_arrive(Admission *admission, const void *connection, int fd)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    Stranger stranger = {fd, retry_within(STRANGER_SECONDS)};
    g_hash_table_insert(admission->strangers, (void *)connection, g_memdup2(&stranger, sizeof stranger));
}

void admission_leave(Admission *admission, const void *connection)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    g_hash_table_remove(admission->strangers, connection);
    g_hash_table_remove(admission->guests, connection);
}

static gboolean dismiss(void *, void *data, void *)
{
    const Stranger *stranger = data;
    return retry_expired(&stranger->patience) && shutdown(stranger->fd, SHUT_RDWR) == 0;
}

void admission_dismiss_strangers(Admission *admission)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    g_hash_table_foreach_remove(admission->strangers, dismiss, NULL);
}

bool admission_begin(Admission *admission, const void *connection, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    if (admission->is_closed)
        return fail(error, ERROR_BUSY, "hbsh serve is stopping, and has not acted on this request.");
    bool is_guest = g_hash_table_contains(admission->guests, connection);
    /* No reply could leave a connection that has just been dismissed, and its client would repeat the change. */
    if (!is_guest && !g_hash_table_contains(admission->strangers, connection))
        return fail(error, ERROR_BUSY, "The token came too late.");
    if (!is_guest && g_hash_table_size(admission->guests) == admission->max_guests)
        return fail(error, ERROR_BUSY, "hbsh serve has all the %u connections that --max-connections allows.",
                    admission->max_guests);
    g_hash_table_remove(admission->strangers, connection);
    g_hash_table_add(admission->guests, (void *)connection);
    admission->requests++;
    return true;
}

bool admission_hold(Admission *admission, size_t bytes, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    if (admission->held + bytes > MAX_HELD_BYTES)
        return fail(error, ERROR_BUSY, "hbsh serve has no room for this request's body now. Try again later.");
    admission->held += bytes;
    return true;
}

void admission_release(Admission *admission, size_t bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    admission->held -= bytes;
}

void admission_end(Admission *admission)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    admission->requests--;
}

bool admission_close(Admission *admission)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    admission->is_closed = true;
    return admission->requests == 0;
}
