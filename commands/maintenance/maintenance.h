#pragma once

#include "commands/command.h"

/* The options that say how many snapshots to keep. */
extern const Param retention_options[];
