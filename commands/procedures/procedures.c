#include "commands/command.h"

const Command *const procedure_tables[] = {NULL};
