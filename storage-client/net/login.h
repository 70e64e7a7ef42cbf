/* Who hbsh is to one cluster. Threads may share a login. */
#pragma once

#include "base/config.h"
#include "base/site.h"

typedef struct Login Login;

/* Asks nothing of any server yet. The settings may be NULL, and the arguments must outlive it. */
Login *login_new(const json_t *settings, const Site *site, GError **error);
void login_free(Login *login);

/* The name to give under simple authentication. */
const char *login_user(const Login *login);
