/* The group's tables of commands. */
#pragma once

#include "commands/command.h"

extern const Command read_commands[], count_commands[], write_commands[], truncate_commands[];

// clang-format off
#define ROW_PARAM {"row", PARAM_BYTES}
#define COLUMN_PARAM {"column", PARAM_BYTES, .complete = COMPLETE_COLUMN}
#define ATTRIBUTES_OPTION {"attributes", PARAM_MAP, "Attributes for coprocessors."}
// clang-format on
