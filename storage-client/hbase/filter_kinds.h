/* The filters that the language has, and where their arguments go in their messages. */
#pragma once

#include "base/wire.h"

typedef enum {
    ARGUMENT_BYTES,
    ARGUMENT_BOUND, /* bytes, where none mean no bound */
    ARGUMENT_INT,
    ARGUMENT_LONG,
    ARGUMENT_BOOL,
    ARGUMENT_OPERATOR,
    ARGUMENT_COMPARATOR,
} ArgumentType;

enum { MAX_FILTER_ARGUMENTS = 6 };

typedef struct {
    ArgumentType type;
    const char *field;
    const char *within; /* if set, the field of the filter's message whose message has that field */
    bool optional;      /* the arguments may end before this one */
    bool repeats;
} FilterArgument;

typedef struct {
    const ProtobufCMessageDescriptor *message; /* its short name is the filter's */
    const char *usage;
    FilterArgument arguments[MAX_FILTER_ARGUMENTS + 1]; /* they end at one with no field */
} FilterKind;

/* In the order in which the stock shell lists them. Ends in {}. */
extern const FilterKind filter_kinds[];
