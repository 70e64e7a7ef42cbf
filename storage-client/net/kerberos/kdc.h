/* The Kerberos library, set up for one cluster. The KDCs that krb5.conf lists are dialled like any other server: with a
 * deadline, and through the cluster's gateway. */
#pragma once

#include "net/reach.h"

#include <krb5.h>

typedef struct {
    krb5_context context;
    const Reach *reach;
    GError *problem; /* why the last exchange failed */
} Kdc;

/* Reads krb5.conf, and connects to nothing. One thread at a time may use the result. */
Kdc *kdc_new(const Reach *reach, GError **error);
void kdc_free(Kdc *kdc);

/* Sets "FORMAT: the cause. The next step." from one of the library's codes, and returns false. */
bool kdc_fail(Kdc *kdc, krb5_error_code code, GError **error, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* The principal as text, which the caller frees. */
char *kdc_name(const Kdc *kdc, krb5_const_principal principal);
