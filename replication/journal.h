/* Job records: one small JSON file each, in .hbsh/jobs until the job has ended and then in .hbsh/history. */
#pragma once

#include "files/store.h"

enum { JOURNAL_FORMAT = 1 };

/* A new id, which sorts by time. */
char *journal_new_id(void);
bool journal_check_id(const char *id, GError **error);

/* Replaces the record whose "id" this has. */
bool journal_write(FileStore *files, const json_t *record, GError **error);
/* Writes it into the history instead, of which the newest are kept. */
bool journal_retire(FileStore *files, const json_t *record, GError **error);

/* Reads the record of a job that has not ended, or fails with ERROR_NOT_FOUND. */
json_t *journal_read(FileStore *files, const char *id, GError **error);
/* The same for one in the history. */
json_t *journal_read_ended(FileStore *files, const char *id, GError **error);

/* Arrays of records, oldest first. One that is damaged is given as {"id", "state": "damaged"}. */
json_t *journal_list(FileStore *files, GError **error);
json_t *journal_list_ended(FileStore *files, size_t most, GError **error);

/* Reads one of hbsh's JSON files, and refuses one whose "format" is newer than this release's. */
json_t *journal_load(FileStore *files, const char *path, GError **error);
bool journal_save(FileStore *files, const char *path, const json_t *document, GError **error);
