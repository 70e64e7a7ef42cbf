#include "commands/command.h"

const Command *const visibility_tables[] = {NULL};
const Command *const rsgroup_tables[] = {NULL};
