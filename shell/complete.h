/* What may follow in a statement that is being typed. */
#pragma once

#include "commands/command.h"

/* `before` is the statement up to the word that is being completed. Returns the words that begin with `word`. */
GPtrArray *complete_word(Session *session, const char *before, const char *word);
