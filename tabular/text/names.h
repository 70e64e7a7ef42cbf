/* A set of byte strings, numbered in the order in which they were added. */
#pragma once

#include "base/bytes.h"

typedef struct {
    GPtrArray *list; /* of Bytes */
    GHashTable *numbers;
} Names;

Names names_new(void);
void names_clear(Names *names);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Names, names_clear)

static inline size_t names_count(const Names *names)
{
    return names->list->len;
}

/* `number` may be NULL. */
bool names_find(const Names *names, Bytes name, size_t *number);
/* Gives its number, whether or not it is new. */
size_t names_add(Names *names, Bytes name);
/* It ends in a NUL that is not counted. */
Bytes names_get(const Names *names, size_t number);
