/* Each file is read and checked, and then copied or written anew. So a damaged one never reaches a region, and the
 * user's files stay as they are whatever happens. With MOVE, a file that is fit for its region goes straight from the
 * user's directory to the store, and so is never anywhere that a failed job would clear. */
#include "tabular/import/bulk_load.h"

#include "base/text.h"
#include "tabular/import/cutter.h"
#include "tabular/import/intact.h"
#include "tabular/text/source.h"

typedef struct {
    char *path;
    const Family *family;
    guint64 cells;
} Given;

typedef struct {
    Load *load;
    FileStore *store;
    GArray *files;
    bool moves;
} Directory;

static void given_clear(void *given)
{
    g_free(((Given *)given)->path);
}

/* Such as _SUCCESS, _temporary and checksum files. */
static bool is_hidden(const FileEntry *entry)
{
    return entry->name[0] == '_' || entry->name[0] == '.';
}

static bool list_family(Directory *directory, const char *name, GError **error)
{
    const Family *family = load_use_family(directory->load, bytes_of_string(name), error);
    g_autoptr(GPtrArray) entries = family ? file_list(directory->store, name, error) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        if (is_hidden(entry))
            continue;
        if (entry->info.is_directory)
            return fail(error, ERROR_USAGE, "%s/%s is a directory, and not an HFile.", name, entry->name);
        g_array_append_vals(directory->files, &(Given){g_build_filename(name, entry->name, NULL), family}, 1);
    }
    return entries != NULL;
}

static bool names_family(const Load *load, const char *name)
{
    for (guint i = 0; i < load->family_count; i++) {
        if (text_equal(load->families[i].bytes->str, name))
            return true;
    }
    return false;
}

static bool list_files(Directory *directory, GError **error)
{
    FileInfo info;
    if (!file_stat(directory->store, "", &info, error))
        return false;
    g_autoptr(GPtrArray) entries = info.is_directory ? file_list(directory->store, "", error) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const FileEntry *entry = entries->pdata[i];
        bool is_wanted = names_family(directory->load, entry->name);
        if (!is_wanted && is_hidden(entry))
            continue;
        if (!is_wanted && !entry->info.is_directory)
            session_notice(directory->load->session, "Passing over %s, which is in no family's directory.",
                           entry->name);
        else if (!list_family(directory, entry->name, error))
            return false;
    }
    return !*error && (directory->files->len > 0 ||
                       fail(error, ERROR_USAGE, "There are no HFiles. They must lie in a directory for each family."));
}

static bool stage_file(void *context, size_t index, GError **error)
{
    const Directory *directory = context;
    Given *file = &g_array_index(directory->files, Given, index);
    Load *load = directory->load;
    return (load->job &&
            intact_stage(load, file->family, directory->store, file->path, directory->moves, &file->cells, error)) ||
           (!*error && cutter_cut_file(load, file->family, directory->store, file->path, &file->cells, error));
}

static json_t *load_directory(Load *load, FileStore *store, bool moves, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(Given));
    g_array_set_clear_func(files, given_clear);
    Directory directory = {load, store, files, moves};
    if ((moves && !intact_allow_moves(load, store, error)) || !list_files(&directory, error) ||
        !load_run_tasks(load, &(LoadTasks){"Writing", files->len, stage_file, &directory}, error)) {
        g_prefix_error(error, "Cannot load %s: ", file_store_url(store));
        return NULL;
    }
    json_int_t cells = 0;
    for (guint i = 0; i < files->len; i++)
        cells += (json_int_t)g_array_index(files, Given, i).cells;
    if (!load->job)
        session_plan(load->session, "Load %" JSON_INTEGER_FORMAT " cells from %u files into %s.", cells, files->len,
                     load->table);
    else if (!load_commit(load, error))
        return NULL;
    return json_pack("{sI sI}", "cells", cells, "files_read", (json_int_t)files->len);
}

json_t *bulk_load_run(Session *session, const json_t *args, GError **error)
{
    const char *from = json_text(args, "from");
    g_autofree char *path = text_expand_home(from);
    g_autofree char *url = source_is_url(from) ? g_strdup(from) : g_canonicalize_filename(path, NULL);
    g_autoptr(FileStore) store = source_open_store(session, url, error);
    Load *load = store ? load_begin(session, "bulk_load", args, error) : NULL;
    if (!load)
        return NULL;
    json_t *result = load_directory(load, store, json_flag(args, "move"), error);
    if (!source_is_url(from) && error_is(*error, ERROR_NOT_FOUND) && !g_file_test(url, G_FILE_TEST_EXISTS))
        error_append(error, "For a directory in HDFS, give its whole URL: hdfs://...");
    return load_end(load, result, error);
}
