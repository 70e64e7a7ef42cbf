/* A NameNode renames as the native driver does, and answers with no body. HttpFS has only Hadoop's older rename, which
 * answers true or false, replaces nothing, and moves the source into a directory that is in its way. Neither knows a
 * request that it has served already. */
#include "files/webhdfs/webhdfs.h"

typedef struct {
    WebStore *store;
    const char *to;
    WebRequest request;
} Rename;

/* Leaves the status NULL for a path that is missing. */
static bool look(const Rename *rename, const char *path, json_t **status, GError **error)
{
    *status = webhdfs_status(rename->store, path, error);
    return *status || error_forgive(error, ERROR_NOT_FOUND);
}

/* False with no error is HttpFS's refusal. */
static bool ask(Rename *rename, GError **error)
{
    json_auto_t *reply = webhdfs_call(rename->store, &rename->request, error);
    const json_t *verdict = json_object_get(reply, "boolean");
    if (reply && !verdict)
        rename->store->renames_strictly = true;
    return reply && !json_is_false(verdict);
}

/* After a failure: whether it was only that an earlier attempt had got through. */
static bool was_done(const Rename *rename, GError **error)
{
    g_autoptr(GError) problem = NULL;
    json_auto_t *source = NULL;
    json_auto_t *target = NULL;
    bool done = rename->request.in_doubt && look(rename, rename->request.path, &source, &problem) && !source &&
                look(rename, rename->to, &target, &problem) && target;
    if (done)
        g_clear_error(error);
    return done;
}

static bool is_directory(const json_t *status)
{
    return g_strcmp0(json_text(status, "type"), "DIRECTORY") == 0;
}

/* The source is looked for first, so that nothing goes for the sake of a rename that cannot follow. A directory goes
 * only if it is empty. */
static bool make_way(const Rename *rename, GError **error)
{
    json_auto_t *source = webhdfs_status(rename->store, rename->request.path, error);
    return source &&
           webhdfs_do(rename->store, &(WebRequest){"DELETE", "DELETE", rename->to, {{"recursive", "false"}}}, error);
}

static bool explain_refusal(const Rename *rename, GError **error)
{
    json_auto_t *source = webhdfs_status(rename->store, rename->request.path, error);
    return source && webhdfs_check_parent(rename->store, rename->to, error) &&
           fail(error, ERROR_FAILED, "HttpFS refuses to rename %s to %s.", rename->request.path, rename->to);
}

bool webhdfs_rename(FileStore *store, const char *from, const char *to, FileRenameMode mode, GError **error)
{
    const char *option = mode == FILE_REPLACE ? "OVERWRITE" : "NONE";
    Rename rename = {(WebStore *)store, to, {"PUT", "RENAME", from, {{"destination", to}, {"renameoptions", option}}}};
    json_auto_t *obstacle = NULL;
    if (!rename.store->renames_strictly && !look(&rename, to, &obstacle, error))
        return false;
    if (obstacle && mode == FILE_KEEP_EXISTING)
        return fail(error, ERROR_EXISTS, "Cannot rename %s: %s exists.", from, to);
    if (is_directory(obstacle) && !make_way(&rename, error))
        return false;
    if (ask(&rename, error) || was_done(&rename, error))
        return true;
    if (!*error && obstacle && !is_directory(obstacle) && make_way(&rename, error) &&
        (ask(&rename, error) || was_done(&rename, error)))
        return true;
    return !*error && explain_refusal(&rename, error);
}
