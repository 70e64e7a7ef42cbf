/* One request to `hbsh serve` and its reply, as libmicrohttpd's callbacks. Each takes a Reception first. */
#pragma once

#include "admin/admission.h"
#include "admin/service.h"

#include <microhttpd.h>

typedef struct {
    Service *service;
    Admission *admission;
} Reception;

/* Called once for the headers, once for each piece of the body, and once at its end. */
enum MHD_Result exchange_advance(void *reception, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *piece, size_t *piece_size,
                                 void **state);
void exchange_finish(void *reception, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason);
