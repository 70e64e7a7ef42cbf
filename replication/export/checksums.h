/* The checksum list: a text file in an exported snapshot's directory, where HBase ignores it, ExportSnapshot
 * carries it along, and deleting the snapshot removes it. docs/formats.md describes it. */
#pragma once

#include "replication/export/plan.h"

#define CHECKSUMS_FILE ".hbsh-checksums"

/* Lists the files whose checksums are known. */
GString *checksums_format(const Plan *plan, guint32 manifest_crc);

typedef struct {
    bool with_times;      /* the list comes from the place where the plan's files are to be looked at */
    bool found;           /* set to whether there is a list */
    guint32 manifest_crc; /* set if so */
} ChecksumsUse;

/* Gives the plan's files the checksums that they lack. A damaged list is ERROR_CORRUPT, and changes nothing. */
bool checksums_parse(Bytes text, Plan *plan, ChecksumsUse *use, GError **error);
/* The same for the list at a path, if there is one. */
bool checksums_load(FileStore *files, const char *path, Plan *plan, ChecksumsUse *use, GError **error);
/* The same for a snapshot's list. */
bool checksums_read(FileStore *files, const char *snapshot, Plan *plan, ChecksumsUse *use, GError **error);
/* The same for the snapshot whose manifest this is, which is checked against the list too. */
bool checksums_read_own(FileStore *files, const char *snapshot, const Manifest *manifest, Plan *plan, bool with_times,
                        GError **error);
