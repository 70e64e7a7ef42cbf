/* SIGINT, SIGTERM and SIGHUP interrupt the running command, which then puts back what it changed. Ruby's own code
 * cannot be interrupted, so there they end the process; at the prompt, it takes a second Ctrl-C. */
#pragma once

void signals_install(bool interactive);
/* While busy, hbsh is in code that looks at the interrupt flag. */
void signals_set_busy(bool busy);
/* Whether SIGTERM or SIGHUP has come, and so the session should end. */
bool signals_ask_to_quit(void);
