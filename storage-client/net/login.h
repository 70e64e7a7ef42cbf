/* Who hbsh is to one cluster. Threads may share a login.
 *
 * Kerberos is used where the settings or the site files ask for it, or a server does. There is no way back from it to
 * simple authentication. */
#pragma once

#include "base/config.h"
#include "base/site.h"

typedef struct Login Login;
typedef struct Reach Reach;
typedef struct Tickets Tickets;

typedef enum { LOGIN_HBASE, LOGIN_HADOOP } LoginScope;

/* Asks nothing of any server yet. The reach must outlive it. */
Login *login_new(const Reach *reach, GError **error);
void login_free(Login *login);

/* The name to give under simple authentication. */
const char *login_user(const Login *login);

bool login_uses_kerberos(const Login *login, LoginScope scope);
/* For when a server has refused simple authentication. */
void login_insist_on_kerberos(Login *login, LoginScope scope);

/* These log in if need be, and the caller frees what they give. */

/* As in alice@EXAMPLE.COM. */
char *login_principal(Login *login, GError **error);
/* A server's principal, from one in which _HOST stands for its host. */
char *login_name_server(Login *login, const char *principal, const char *host, GError **error);
/* The value of the Authorization header for one request to a Hadoop web server: "Negotiate ...". */
char *login_negotiate(Login *login, const char *host, GError **error);

/* Writes a ticket cache from which another program can act as this principal. */
bool login_lend_ticket(Login *login, const char *path, GError **error);

Tickets *login_tickets(const Login *login);
/* The realm of the NameNode in the site files, or NULL. */
const char *login_hadoop_realm(const Login *login);
