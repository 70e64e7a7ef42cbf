#include "commands/command.h"

const Command *const key_tables[] = {NULL};
