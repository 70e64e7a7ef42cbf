/* Regions' loads straight from their servers, where the master's figures are some seconds old. */
#pragma once

#include "admin/handlers.h"

/* Every server is asked before any answer is read, so that they all work at once. */
typedef struct {
    HBase *hbase;
    const char *table; /* NULL for all */
    GArray *questions;
    json_t *status; /* on HBase 1, the master's, once it has been fetched */
} LoadSurvey;

LoadSurvey load_survey_new(HBase *hbase, const char *table);
/* Does nothing for a server that has been asked already. */
void load_survey_ask(LoadSurvey *survey, const Address *server, json_t *loads);
/* Adds each server's loads, by region name, to the object that it was asked with. One that does not answer adds none.
 */
void load_survey_collect(LoadSurvey *survey);
void load_survey_clear(LoadSurvey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoadSurvey, load_survey_clear)
