/* This very hbsh, packed for machines that have neither it nor its libraries. */
#pragma once

#include "replication/shards/programs.h"

/* The archive, and the directory into which it must be unpacked. */
#define BUNDLE_ARCHIVE "hbsh.tar"
#define BUNDLE_DIRECTORY "hbsh"

/* Makes the archive in the scratch directory. Gives the command that starts hbsh once it is unpacked. */
const char *bundle_pack(const Scratch *scratch, GError **error);
