#include "replication/lease.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/text.h"
#include "replication/location.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define LEASES OWN_DIRECTORY "/leases"
#define EVERYTHING "all"
#define GUARD_MARK "@guard"
#define IN_THE_WAY " is working on this in "

enum { BEAT_MS = 2000, SILENCE_MS = 60000, GUARD_SECONDS = 120, ATTEMPTS = 3 };

/* A lease's file is called SUBJECT@JOB@MACHINE@PID, with a mark at the end for a guard. */
enum { SUBJECT, JOB, MACHINE, PID, PARTS };

struct Lease {
    FileStore *files;
    char *name, *path, *stop_path;
    GThread *heart;
    GAsyncQueue *release; /* gets an item when the heart should stop */
    int lost, asked_to_stop;
};

/* Tells apart all sets of process ids: machines, their boots, and containers. */
static char *machine_id(void)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    g_autofree char *space = g_file_read_link("/proc/self/ns/pid", NULL);
    g_autofree char *all = g_strjoin(" ", g_get_host_name(), boot, space, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, all, -1);
}

/* A process that has died keeps its id until its parent asks after it. */
static bool is_zombie(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    return g_file_get_contents(path, &status, NULL, NULL) && strstr(status, "\nState:\tZ") &&
           strstr(status, "\nThreads:\t1\n");
}

static bool has_exited(char **parts)
{
    g_autofree char *machine = machine_id();
    pid_t pid = (pid_t)g_ascii_strtoll(parts[PID], NULL, 10);
    return text_equal(parts[MACHINE], machine) && pid > 0 && ((kill(pid, 0) != 0 && errno == ESRCH) || is_zombie(pid));
}

static bool is_silent(const FileEntry *entry)
{
    return g_get_real_time() / 1000 - entry->info.modified_ms > SILENCE_MS;
}

/* The holder's clock may be behind ours, so a lease that looks old is watched for a few beats. */
static bool check_dead(const Lease *lease, const FileEntry *entry, char **parts, const char *path, GError **error)
{
    if (has_exited(parts))
        return true;
    FileInfo later;
    if (is_silent(entry)) {
        if (!interrupt_sleep(G_TIME_SPAN_MILLISECOND * 3 * BEAT_MS, error))
            return false;
        if (!file_stat(lease->files, path, &later, error))
            return error_forgive(error, ERROR_NOT_FOUND);
        if (later.modified_ms == entry->info.modified_ms)
            return true;
    }
    return fail(error, ERROR_BUSY, "Job %s" IN_THE_WAY "%s. Wait for it, or stop it with cancel_job.", parts[JOB],
                file_store_url(lease->files));
}

bool lease_is_in_the_way(const GError *error)
{
    return error_is(error, ERROR_BUSY) && strstr(error->message, IN_THE_WAY);
}

static bool clear_rivals(const Lease *lease, const char *subject, bool *is_guard, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(lease->files, LEASES, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        g_auto(GStrv) parts = g_strsplit(entry->name, "@", PARTS);
        if (g_strv_length(parts) != PARTS || text_equal(entry->name, lease->name) ||
            !(text_equal(parts[SUBJECT], subject) || text_equal(parts[SUBJECT], EVERYTHING) ||
              text_equal(subject, EVERYTHING)))
            continue;
        g_autofree char *path = g_build_filename(LEASES, entry->name, NULL);
        *is_guard = g_str_has_suffix(entry->name, GUARD_MARK);
        if (!check_dead(lease, entry, parts, path, error) || !file_remove(lease->files, path, error))
            return false;
    }
    return entries != NULL;
}

static void *beat(void *data)
{
    Lease *lease = data;
    g_auto(Shield) shield = shield_raise();
    while (!g_async_queue_timeout_pop(lease->release, BEAT_MS * G_TIME_SPAN_MILLISECOND)) {
        g_autoptr(GError) error = NULL;
        bool stop = false;
        if (file_set_attributes(lease->files, lease->path, &(FileAttributes){.modified_ms = g_get_real_time() / 1000},
                                &error))
            file_exists(lease->files, lease->stop_path, &stop, &error);
        if (stop)
            g_atomic_int_set(&lease->asked_to_stop, 1);
        if (error_is(error, ERROR_NOT_FOUND))
            g_atomic_int_set(&lease->lost, 1);
        if (stop || lease_is_lost(lease))
            interrupt_raise();
    }
    return NULL;
}

static void withdraw(const Lease *lease, const char *path)
{
    g_auto(Shield) shield = shield_raise();
    g_autoptr(GError) ignored = NULL;
    file_remove(lease->files, path, &ignored);
}

static char *stop_path(const char *job)
{
    return g_strdup_printf(LEASES "/%s.stop", job);
}

static Lease *take(FileStore *files, const char *table, const char *job, const char *mark, GError **error)
{
    g_autofree char *subject = table ? g_compute_checksum_for_string(G_CHECKSUM_MD5, table, -1) : g_strdup(EVERYTHING);
    g_autofree char *machine = machine_id();
    g_autoptr(Lease) lease = g_new0(Lease, 1);
    lease->files = files;
    lease->name = g_strdup_printf("%s@%s@%s@%d%s", subject, job, machine, getpid(), mark);
    lease->path = g_build_filename(LEASES, lease->name, NULL);
    lease->stop_path = stop_path(job);
    /* Two that start together see each other and both withdraw, so each tries again after a random pause. */
    Retry for_guard = retry_within(GUARD_SECONDS);
    bool is_guard = false;
    for (int attempt = 1;
         !file_save(files, lease->path, (Bytes){}, error) || !clear_rivals(lease, subject, &is_guard, error);
         attempt += !is_guard || retry_expired(&for_guard)) {
        if ((attempt >= ATTEMPTS && (!is_guard || retry_expired(&for_guard))) || !error_forgive(error, ERROR_BUSY))
            return NULL;
        withdraw(lease, lease->path);
        if (!interrupt_sleep(g_random_int_range(10, 300) * G_TIME_SPAN_MILLISECOND, error))
            return NULL;
    }
    lease->release = g_async_queue_new();
    lease->heart = parallel_spawn(beat, lease);
    return g_steal_pointer(&lease);
}

Lease *lease_take(FileStore *files, const char *table, const char *job, GError **error)
{
    return take(files, table, job, "", error);
}

Lease *lease_take_as_guard(FileStore *files, const char *table, const char *job, GError **error)
{
    return take(files, table, job, GUARD_MARK, error);
}

void lease_release(Lease *lease)
{
    if (lease->heart) {
        g_async_queue_push(lease->release, lease);
        g_thread_join(lease->heart);
        g_async_queue_unref(lease->release);
        withdraw(lease, lease->stop_path);
    }
    withdraw(lease, lease->path);
    g_free(lease->name);
    g_free(lease->path);
    g_free(lease->stop_path);
    g_free(lease);
}

bool lease_is_lost(const Lease *lease)
{
    return g_atomic_int_get(&lease->lost);
}

bool lease_was_asked_to_stop(const Lease *lease)
{
    return g_atomic_int_get(&lease->asked_to_stop);
}

bool lease_ask_to_stop(FileStore *files, const char *job, GError **error)
{
    g_autofree char *path = stop_path(job);
    return file_save(files, path, (Bytes){}, error);
}

json_t *lease_list_holders(FileStore *files, GError **error)
{
    g_autoptr(GPtrArray) entries = file_list(files, LEASES, error);
    json_t *jobs = entries ? json_array() : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        g_auto(GStrv) parts = g_strsplit(entry->name, "@", PARTS);
        if (g_strv_length(parts) == PARTS && !has_exited(parts) && !is_silent(entry))
            json_array_append_new(jobs, json_valid_string(parts[JOB]));
    }
    return jobs;
}
