/* What may follow in a statement or a command line that is being typed. */
#pragma once

#include "commands/command.h"

/* `before` is the statement up to the word that is being completed. Returns the words that begin with `word`. */
GPtrArray *complete_word(Session *session, const char *before, const char *word);

/* Takes a command line up to the cursor. Returns a line for each word that may stand there, with any help after a tab.
 */
char *complete_command_line(const char *line);

/* What those two share. `table` is the one whose families are meant. */
const Param *complete_argument(const Command *command, size_t index);
json_t *complete_values(Session *session, const Param *param, const char *table);
