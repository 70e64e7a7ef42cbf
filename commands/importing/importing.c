#include "commands/command.h"

const Command *const import_tables[] = {NULL};
