#include "commands/command.h"

const Command *const configuration_tables[] = {NULL};
