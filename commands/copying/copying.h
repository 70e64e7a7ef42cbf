#pragma once

#include "commands/command.h"

/* The flags of the stock ExportSnapshot tool, where they differ from export_snapshot's own options. */
extern const Param stock_export_options[];
/* Gives the arguments with those flags translated. */
json_t *stock_export_translate(const json_t *args, GError **error);
