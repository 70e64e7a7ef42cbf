/* One principal's tickets, from the cluster's keytab or else the user's ticket cache. From their first use on, a thread
 * keeps them fresh. Threads may share them. */
#pragma once

#include "net/kerberos/kdc.h"

typedef struct Tickets Tickets;

/* Reads nothing yet. */
Tickets *tickets_new(const Reach *reach);
void tickets_free(Tickets *tickets);

/* Takes the lock, and sees to it that there is a ticket that has not expired. If this succeeds, the caller may use the
 * view until it goes out of scope: `g_auto(TicketView) view = {};`. */
typedef struct {
    GMutexLocker *locker;
    Kdc *kdc;
    krb5_principal client; /* the same each time, whatever happens to the user's cache */
    krb5_ccache cache;
} TicketView;

bool tickets_view(Tickets *tickets, TicketView *view, GError **error);
void tickets_end_view(TicketView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TicketView, tickets_end_view)

/* A new cache in memory that holds just this ticket. The caller destroys it. */
krb5_error_code tickets_hold(krb5_context context, krb5_creds *ticket, krb5_ccache *cache);
