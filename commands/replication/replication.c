#include "commands/command.h"

const Command *const replication_tables[] = {NULL};
