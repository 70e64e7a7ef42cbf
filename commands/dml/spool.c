#include "commands/dml/spool.h"

#include <glib/gstdio.h>
#include <sys/uio.h>

enum { SPILL_SIZE = 1 << 20 };

void spool_clear(Spool *spool)
{
    if (spool->newest)
        g_string_free(spool->newest, TRUE);
    if (spool->file)
        fclose(spool->file);
    *spool = (Spool){};
}

void spool_add(Spool *spool, Bytes text)
{
    if (text.len > 0)
        spool->newest = g_string_append_len(spool->newest ? spool->newest : g_string_new(NULL), (char *)text.data,
                                            (gssize)text.len);
}

bool spool_is_full(const Spool *spool)
{
    return spool->newest && spool->newest->len >= SPILL_SIZE;
}

/* tmpfile() would not look at TMPDIR. */
static FILE *open_nameless(void)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("hbsh-XXXXXX", &path, NULL);
    if (fd < 0)
        return NULL;
    g_unlink(path);
    return fdopen(fd, "r+");
}

bool spool_spill(Spool *spool)
{
    if (!spool->file && !(spool->file = open_nameless()))
        return false;
    size_t length = spool->newest->len;
    struct iovec parts[] = {{&length, sizeof length}, {spool->newest->str, length}};
    ssize_t size = (ssize_t)(sizeof length + length);
    if (pwritev(fileno(spool->file), parts, G_N_ELEMENTS(parts), spool->write_at) != size)
        return false;
    spool->write_at += size;
    g_string_free(g_steal_pointer(&spool->newest), TRUE);
    return true;
}

bool spool_is_empty(const Spool *spool)
{
    return spool->read_at == spool->write_at && !spool->newest;
}

static bool read_next(Spool *spool, void *buffer, size_t size, GError **error)
{
    ssize_t got = pread(fileno(spool->file), buffer, size, spool->read_at);
    spool->read_at += (off_t)size;
    return got == (ssize_t)size || fail_errno(error, "Cannot read back a temporary file");
}

GString *spool_take(Spool *spool, GError **error)
{
    if (spool->read_at == spool->write_at)
        return g_steal_pointer(&spool->newest);
    size_t length;
    if (!read_next(spool, &length, sizeof length, error))
        return NULL;
    g_autoptr(GString) block = g_string_set_size(g_string_new(NULL), length);
    return read_next(spool, block->str, length, error) ? g_steal_pointer(&block) : NULL;
}
