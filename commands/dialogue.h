/* For the stock commands that print lines as they go, and those that list what a pattern matches and ask. */
#pragma once

#include "commands/command.h"

/* The command's render_item must be dialogue_render. A closed pipe does not stop a change half-way. */
void dialogue_say(const Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
void dialogue_render(GString *out, const json_t *args, const json_t *item);

typedef struct {
    const json_t *names;
    const char *verb, *noun; /* for the question: "VERB the above 3 NOUN (y/n)?" */
    AdminOperation operation;
    const char *field; /* of the operation, which takes each name. The others come from the command's arguments. */
} Bulk;

/* Asks, and goes through the names whatever is refused, with a notice for each refusal. Gives {"matched", "done",
 * "failed"}, which are lists of names. The last two are absent if there was no yes, or nothing to ask about. */
json_t *dialogue_run_bulk(Session *session, const Bulk *bulk, const json_t *args, GError **error);
/* Gives that result back, unless something failed: "2 NOUN not PARTICIPLE due to an exception: a,b". */
json_t *dialogue_end_bulk(const Bulk *bulk, json_t *result, const char *participle, GError **error);
