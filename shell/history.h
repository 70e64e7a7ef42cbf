/* The prompt's history, kept in $XDG_STATE_HOME/hbsh/history. */
#pragma once

void history_load(void);
/* Saves a statement at once, so that a crash or a second prompt loses nothing. */
void history_remember(const char *statement);

/* Statements that begin with a space, or that seem to hold a secret, are not remembered. */
bool history_is_private(const char *statement);
