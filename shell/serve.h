/* `hbsh serve`, which only argv can start. */
#pragma once

#include "commands/command.h"

extern const Command serve_command;
