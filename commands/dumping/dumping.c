#include "commands/command.h"

const Command *const dump_tables[] = {NULL};
