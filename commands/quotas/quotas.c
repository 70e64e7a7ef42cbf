#include "commands/command.h"

const Command *const quota_tables[] = {NULL};
