/* hbsh.conf, and what a CLUSTER argument stands for. */
#pragma once

#include "base/json.h"

typedef struct Config Config;

enum { DEFAULT_TIMEOUT_SECONDS = 20, DEFAULT_PROCEDURE_SECONDS = 600 };

/* Reads and checks the file, or with a NULL path the first of the usual ones that exists. */
Config *config_load(const char *path, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* The file that was read, or NULL. */
const char *config_path(const Config *config);

/* For what is worked out from the configuration once, and shared by all threads until it is freed. The first item under
 * a key stays: a later one is freed, and the first is given back. */
void *config_keep(const Config *config, const char *key, void *item, GDestroyNotify free_item);
/* NULL if there is none yet. */
void *config_kept(const Config *config, const char *key);

/* A section is a JSON object, with numbers and booleans typed and paths made absolute. The config owns these. */
const json_t *config_section(const Config *config, const char *kind, const char *name);
/* An object that maps each name to its section. */
json_t *config_sections(const Config *config, const char *kind);

/* The settings for a cluster's name, directory or URL, or with NULL for the default cluster. They have the keys
 * of a [cluster] section, and "name", which finds the same cluster from any working directory. */
json_t *config_resolve_cluster(const Config *config, const char *cluster, GError **error);

/* From a cluster's settings, which may be NULL. */
int config_timeout(const json_t *cluster);
const char *config_hadoop_user(const json_t *cluster);
