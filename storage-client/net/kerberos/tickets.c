#include "net/kerberos/tickets.h"

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/text.h"

#include <errno.h>
#include <unistd.h>

#define USE_KEYTAB "or set principal and keytab in hbsh.conf."

enum { LONGEST_REST_SECONDS = 60 };

struct Tickets {
    const Reach *reach;
    const char *keytab; /* or NULL */
    int stopping;

    GMutex lock; /* for what follows */
    Kdc *kdc;
    krb5_principal client;
    krb5_ccache cache;
    gint64 start, end, last_renewal; /* of the ticket-granting ticket, in seconds; 0 with none */
    GThread *keeper;
    GCond stop;
};

Tickets *tickets_new(const Reach *reach)
{
    Tickets *tickets = g_new(Tickets, 1);
    *tickets = (Tickets){.reach = reach, .keytab = json_text(reach->settings, "keytab")};
    g_mutex_init(&tickets->lock);
    g_cond_init(&tickets->stop);
    return tickets;
}

static void close_cache(Tickets *self)
{
    if (self->cache)
        (self->keytab ? krb5_cc_destroy : krb5_cc_close)(self->kdc->context, g_steal_pointer(&self->cache));
}

void tickets_free(Tickets *tickets)
{
    g_atomic_int_set(&tickets->stopping, 1);
    g_mutex_lock(&tickets->lock);
    g_cond_signal(&tickets->stop);
    g_mutex_unlock(&tickets->lock);
    g_clear_pointer(&tickets->keeper, g_thread_join);
    close_cache(tickets);
    if (tickets->client)
        krb5_free_principal(tickets->kdc->context, tickets->client);
    g_clear_pointer(&tickets->kdc, kdc_free);
    g_cond_clear(&tickets->stop);
    g_mutex_clear(&tickets->lock);
    g_free(tickets);
}

krb5_error_code tickets_hold(krb5_context context, krb5_creds *ticket, krb5_ccache *cache)
{
    krb5_error_code code = krb5_cc_new_unique(context, "MEMORY", NULL, cache);
    if (code)
        return code;
    code = krb5_cc_initialize(context, *cache, ticket->client);
    code = code ? code : krb5_cc_store_cred(context, *cache, ticket);
    if (code)
        krb5_cc_destroy(context, g_steal_pointer(cache));
    return code;
}

/* The library's times are unsigned since 2038 came into view, and allow for the KDC's clock. */
static gint64 now(const Tickets *self)
{
    krb5_timestamp time = 0;
    krb5_timeofday(self->kdc->context, &time);
    return (guint32)time;
}

static void note_times(Tickets *self, const krb5_creds *ticket)
{
    self->start = (guint32)(ticket->times.starttime ? ticket->times.starttime : ticket->times.authtime);
    self->end = (guint32)ticket->times.endtime;
    self->last_renewal = ticket->ticket_flags & TKT_FLG_RENEWABLE ? (guint32)ticket->times.renew_till : 0;
}

static bool log_in(Tickets *self, GError **error)
{
    if (access(self->keytab, R_OK) != 0)
        return fail(error, ERROR_USAGE, "Cannot read the keytab %s: %s.", self->keytab, g_strerror(errno));
    krb5_context context = self->kdc->context;
    g_autofree char *source = g_strconcat("FILE:", self->keytab, NULL);
    krb5_keytab keytab = NULL;
    krb5_creds ticket = {};
    krb5_ccache fresh = NULL;
    krb5_error_code code = krb5_kt_resolve(context, source, &keytab);
    code = code ? code : krb5_get_init_creds_keytab(context, &ticket, self->client, keytab, 0, NULL, NULL);
    code = code ? code : tickets_hold(context, &ticket, &fresh);
    if (!code) {
        close_cache(self);
        self->cache = fresh;
        note_times(self, &ticket);
    }
    krb5_free_cred_contents(context, &ticket);
    if (keytab)
        krb5_kt_close(context, keytab);
    g_autofree char *name = kdc_name(self->kdc, self->client);
    return !code || kdc_fail(self->kdc, code, error, "Cannot log in as %s with the keytab %s", name, self->keytab);
}

static krb5_error_code find_granting_ticket(Tickets *self, krb5_creds *ticket)
{
    krb5_context context = self->kdc->context;
    krb5_creds wanted = {};
    close_cache(self);
    krb5_error_code code = self->client ? krb5_cc_cache_match(context, self->client, &self->cache)
                                        : krb5_cc_default(context, &self->cache);
    code = code ? code : krb5_cc_get_principal(context, self->cache, &wanted.client);
    if (code)
        return code;
    g_autofree char *realm = g_strndup(wanted.client->realm.data, wanted.client->realm.length);
    code = krb5_build_principal(context, &wanted.server, (unsigned)strlen(realm), realm, KRB5_TGS_NAME, realm, NULL);
    code = code ? code : krb5_cc_retrieve_cred(context, self->cache, 0, &wanted, ticket);
    krb5_free_cred_contents(context, &wanted);
    return code;
}

static bool explain_no_ticket(Tickets *self, krb5_error_code code, GError **error)
{
    const char *cache = krb5_cc_default_name(self->kdc->context);
    g_autofree char *name = self->client ? kdc_name(self->kdc, self->client) : NULL;
    if (code == KRB5_FCC_NOFILE || code == KRB5_CC_NOTFOUND)
        return fail(error, ERROR_DENIED,
                    "The cluster needs a Kerberos ticket, and %s has none%s%s. Run kinit, " USE_KEYTAB, cache,
                    name ? " for " : "", name ? name : "");
    kdc_fail(self->kdc, code, error, "Cannot read the Kerberos tickets in %s", cache);
    error_append(error, "Run kinit, " USE_KEYTAB);
    return false;
}

/* The cache is read afresh each time, since kinit may have been run meanwhile. */
static bool read_cache(Tickets *self, GError **error)
{
    krb5_creds ticket = {};
    krb5_error_code code = find_granting_ticket(self, &ticket);
    note_times(self, &ticket);
    if (code)
        return explain_no_ticket(self, code, error);
    g_autofree char *name = kdc_name(self->kdc, ticket.client);
    bool valid = now(self) < self->end;
    if (valid && !self->client)
        self->client = g_steal_pointer(&ticket.client);
    krb5_free_cred_contents(self->kdc->context, &ticket);
    g_autofree char *end = text_of_java_date(self->end * 1000);
    return valid ||
           fail(error, ERROR_DENIED, "The Kerberos ticket of %s expired on %s. Run kinit, " USE_KEYTAB, name, end);
}

/* As `kinit -R` does, so that the rest of this process finds the new ticket too. */
static void renew_cache(Tickets *self)
{
    krb5_context context = self->kdc->context;
    krb5_creds ticket = {};
    krb5_ccache fresh = NULL;
    if (krb5_get_renewed_creds(context, &ticket, self->client, self->cache, NULL) == 0 &&
        tickets_hold(context, &ticket, &fresh) == 0) {
        if (krb5_cc_move(context, fresh, self->cache) == 0)
            note_times(self, &ticket);
        else
            krb5_cc_destroy(context, fresh);
    }
    krb5_free_cred_contents(context, &ticket);
}

static bool is_half_spent(const Tickets *self)
{
    return now(self) >= (self->start + self->end) / 2;
}

/* Open connections need no ticket, so a long job may not ask for one until it is too late to renew it. Starting at
 * half time outlasts a KDC that is away. A failure shows when a ticket is next needed. */
static void *keep_fresh(void *data)
{
    Tickets *self = data;
    interrupt_watch(&self->stopping);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!g_atomic_int_get(&self->stopping)) {
        gint64 left = self->end - now(self);
        gint64 rest = left > 0 ? MIN(left * G_TIME_SPAN_SECOND / 4, LONGEST_REST_SECONDS * G_TIME_SPAN_SECOND)
                               : LONGEST_REST_SECONDS * G_TIME_SPAN_SECOND;
        if (g_cond_wait_until(&self->stop, &self->lock, g_get_monotonic_time() + rest))
            continue;
        g_autoptr(GError) ignored = NULL;
        if (self->keytab && is_half_spent(self))
            log_in(self, &ignored);
        else if (!self->keytab && read_cache(self, &ignored) && is_half_spent(self) && self->end < self->last_renewal)
            renew_cache(self);
        g_clear_error(&self->kdc->problem);
    }
    return NULL;
}

/* As in Hadoop's settings, _HOST stands for this machine. */
static bool parse_client(Tickets *self, const char *principal, GError **error)
{
    g_autoptr(GString) name = g_string_new(principal);
    char *host = NULL;
    if (strstr(principal, "/_HOST") && krb5_expand_hostname(self->kdc->context, g_get_host_name(), &host) == 0)
        g_string_replace(name, "_HOST", host, 1);
    krb5_free_string(self->kdc->context, host);
    krb5_error_code code = krb5_parse_name(self->kdc->context, name->str, &self->client);
    return !code || kdc_fail(self->kdc, code, error, "Cannot use the principal '%s'", principal);
}

bool tickets_view(Tickets *tickets, TicketView *view, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tickets->lock);
    const char *principal = json_text(tickets->reach->settings, "principal");
    if (!tickets->kdc && !(tickets->kdc = kdc_new(tickets->reach, error)))
        return false;
    if (principal && !tickets->client && !parse_client(tickets, principal, error))
        return false;
    if (tickets->keytab ? now(tickets) + 1 >= tickets->end && !log_in(tickets, error) : !read_cache(tickets, error))
        return false;
    if (!tickets->keeper)
        tickets->keeper = parallel_spawn(keep_fresh, tickets);
    *view = (TicketView){g_steal_pointer(&locker), tickets->kdc, tickets->client, tickets->cache};
    return true;
}

void tickets_end_view(TicketView *view)
{
    g_clear_pointer(&view->locker, g_mutex_locker_free);
}
