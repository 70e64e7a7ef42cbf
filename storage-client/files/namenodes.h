/* The NameNodes of one file system, of which at most one is active, whichever protocol reaches them. Threads may
 * share them. */
#pragma once

#include "net/reach.h"

typedef struct {
    GArray *addresses; /* of Address */
    _Atomic guint active;
    _Atomic bool has_answered;
} NameNodes;

/* One attempt at the NameNode with this index. */
typedef bool NameNodeAttempt(void *context, guint index, GError **error);

/* Tries the one that answered last, and then the others, while each is away, standing by or starting. Repeats that
 * for about the timeout, and likewise what the active one refuses for now. If none has ever answered, does not wait. */
bool namenodes_try(NameNodes *namenodes, int timeout_seconds, NameNodeAttempt *attempt, void *context, GError **error);

static inline const Address *namenodes_address(const NameNodes *namenodes, guint index)
{
    return &g_array_index(namenodes->addresses, Address, index);
}

/* Sets the error that one of HDFS's exceptions stands for. ERROR_MOVED means that another NameNode may serve. */
void namenodes_set_exception(const Reach *reach, const char *class_name, const char *text, GError **error);
