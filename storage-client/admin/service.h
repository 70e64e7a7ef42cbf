/* Carries out operations for the callers of `hbsh serve`, as far as their tokens allow. Threads may share it. */
#pragma once

#include "admin/audit.h"

typedef struct Service Service;

typedef struct {
    const Config *config;
    const json_t *cluster;                    /* its settings */
    const char *token_file, *read_token_file; /* either may be NULL */
    Audit audit;
} ServiceOptions;

typedef enum { ROLE_STRANGER, ROLE_READER, ROLE_ADMIN } Role;

typedef struct {
    Role role;
    char address[64];
} Caller;

/* What the options point to must outlive the service. */
Service *service_new(const ServiceOptions *options, GError **error);
void service_free(Service *service);

Role service_role(const Service *service, const char *token);
bool service_needs_admin(const Operation *operation);

json_t *service_run(Service *service, const Caller *caller, const Operation *operation, const json_t *input,
                    GError **error);
