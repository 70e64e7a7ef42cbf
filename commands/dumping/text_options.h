/* The options of every command that reads a text file. records_open takes them as they are bound. */
#pragma once

#include "commands/params.h"

extern const Param text_options[];
