#pragma once

#include "commands/command.h"

extern const Command compare_commands[];
