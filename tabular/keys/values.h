/* Numbers and times, as databases write them in text. */
#pragma once

#include "base/bytes.h"

/* Digits, with an optional sign, that fit a Java long. */
bool value_to_long(Bytes text, gint64 *number);

/* Milliseconds since 1970, from YYYY-MM-DD[ HH:MM[:SS[.FRACTION]][ZONE]], with a space or a T before the time. The zone
 * is Z, UTC, or an offset such as +01, +0100 or +01:00, and UTC if there is none. The date may have slashes. */
bool value_to_time(Bytes text, gint64 *milliseconds);
