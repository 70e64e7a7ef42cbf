/* Tries a key on records, and says what is wrong with it and what it is good for. */
#pragma once

#include "tabular/keys/key.h"
#include "tabular/keys/sample.h"

/* What the values of one field have been like. */
typedef struct {
    bool has_text; /* anything but whole numbers, or one stem with numbers after it */
    GString *negative, *punctuated;
    GString *short_number, *long_number; /* the greatest of the shortest, and the least of the longest */
} FieldSurvey;

/* The records that give no key, and the first of them. */
typedef struct {
    guint64 count, line;
    char *problem;
} BadRows;

typedef struct {
    const KeyDesign *key;
    KeySample sample;
    size_t key_bytes;
    FieldSurvey fields[MAX_KEY_FIELDS];
    BadRows bad;
    bool is_whole; /* no record was left untried */
} Trial;

/* trial.c */

/* The key must outlive the trial. */
Trial trial_new(const KeyDesign *key);
void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* Records come in their order of arrival. */
void trial_add(Trial *trial, Bytes key, const Bytes *values, gint64 line);
/* NULL if there are none. */
char *trial_describe_bad_rows(const BadRows *bad);

/* Takes a trial whose sample has been sorted. Gives {"rows", "whole_file", "bad_rows", "duplicates", "key_bytes",
 * "example", "findings": [{"kind", "message"}], "queries"}, and the members of spread_measure. */
json_t *trial_report(const Trial *trial, const json_t *splits);

/* spread.c */

/* Gives {"regions": [{"start", "rows", "arrival"}], "regions_in_use", "regions_at_once"}. The sample is cut into equal
 * stretches of arrival, and "arrival" has the region's rows in each. The last two members are the numbers of regions
 * that, evenly loaded, would be as busy: over the whole sample, and within a stretch. */
json_t *spread_measure(const KeySample *sample, const json_t *splits);

/* queries.c */

/* Gives [{"equal": [FIELD...], "range": FIELD, "scans", "text"}]. "scans" is 0 for a get, and null where the whole
 * table must be read. `sorts` says of each field whether its values keep their order in the key. */
json_t *queries_served(const KeyDesign *key, const bool *sorts);
