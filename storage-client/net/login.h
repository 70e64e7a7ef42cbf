/* Who hbsh is to one cluster. Threads may share a login. */
#pragma once

#include "base/config.h"
#include "base/site.h"

typedef struct Login Login;
typedef struct Reach Reach;

/* Asks nothing of any server yet. The reach must outlive it. */
Login *login_new(const Reach *reach, GError **error);
void login_free(Login *login);

/* The name to give under simple authentication. */
const char *login_user(const Login *login);
