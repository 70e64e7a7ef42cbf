#include "commands/command.h"

const Command *const security_tables[] = {NULL};
