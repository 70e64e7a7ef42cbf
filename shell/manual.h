/* The command reference of hbsh(1), made from the table of commands. */
#pragma once

/* In the man macros. */
char *manual_commands(void);
