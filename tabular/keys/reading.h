/* Row keys from the records of a sample file. A file in which no record gives a key is an error. */
#pragma once

#include "tabular/keys/trial.h"
#include "tabular/text/records.h"

/* Parses a KEY option, and finds its fields among the file's columns. A dump needs none. */
KeyDesign *reading_bind_key(Records *records, const json_t *typed, GError **error);

/* Offers every record's key. Those that give none are passed over, with a notice. */
bool reading_gather(const Session *session, Records *records, const KeyDesign *key, KeySample *sample, GError **error);
/* Tries the first records: up to `limit`, or until their keys fill 256 MiB. */
bool reading_try(Records *records, size_t limit, Trial *trial, GError **error);
