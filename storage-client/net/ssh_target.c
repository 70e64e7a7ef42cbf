#include "net/ssh_target.h"

#include "base/text.h"

#include <pwd.h>
#include <unistd.h>

/* What `ssh -G` would print of no configuration, for a machine without that program. */
static const char USUAL_SETTINGS[] = "identityfile ~/.ssh/id_ed25519\nidentityfile ~/.ssh/id_ecdsa\n"
                                     "identityfile ~/.ssh/id_rsa\nuserknownhostsfile ~/.ssh/known_hosts\n"
                                     "globalknownhostsfile /etc/ssh/ssh_known_hosts\n";

/* Gives the user, host and port. A Match line in the user's configuration may hand them to a shell. */
static const char HOST_PATTERN[] = "^(?:ssh://)?(?:(\\w(?:[\\w.@+-]|\\\\\\w){0,255}\\$?)@)?"
                                   "(?|(\\w[\\w.+-]{0,254})|\\[([\\w:][\\w.:%+-]{0,254})\\])(?::(\\d+))?\\z";

typedef struct {
    Address typed;       /* with port 0 if none was */
    char *account_home;  /* NULL if that is $HOME */
    GHashTable *options; /* from ssh, less those that are "none" */
    GStrv lines;
} Lookup;

static void clear_lookup(Lookup *lookup)
{
    g_free(lookup->account_home);
    g_hash_table_unref(lookup->options);
    g_strfreev(lookup->lines);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lookup, clear_lookup)

static void free_target(SshTarget *target)
{
    g_free(target->user);
    g_free(target->jump);
    g_ptr_array_unref(target->identity_files);
    g_free(target->agent);
    g_free(target->key_name);
    g_ptr_array_unref(target->known_hosts);
    g_free(target->own_known_hosts);
    g_free(target);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SshTarget, free_target)

static bool parse_route(const char *route, SshTarget *target, Address *typed, GError **error)
{
    const char *comma = strrchr(route, ',');
    target->jump = comma ? g_strstrip(g_strndup(route, (gsize)(comma - route))) : NULL;
    g_autofree char *last = g_strstrip(g_strdup(comma ? comma + 1 : route));
    if (g_regex_match_simple("^(ssh://)?+[^@]*:.*@", last, G_REGEX_RAW, 0))
        return fail(error, ERROR_USAGE, "An SSH host takes no password. Use a key or an agent.");
    g_auto(GStrv) parts = g_regex_split_simple(HOST_PATTERN, last, G_REGEX_RAW, 0);
    guint64 port = 0;
    if (g_strv_length(parts) < 4 || (*parts[3] && !g_ascii_string_to_unsigned(parts[3], 10, 1, 65535, &port, NULL)))
        return fail(error, ERROR_USAGE, "'%s' is no SSH host. Write it as USER@HOST:PORT, or just HOST.", last);
    target->user = *parts[1] ? g_strdup(parts[1]) : NULL;
    *typed = address_of(parts[2], (int)port);
    return true;
}

static char *other_account_home(void)
{
    char buffer[16 << 10];
    struct passwd account;
    struct passwd *found = NULL;
    getpwuid_r(getuid(), &account, buffer, sizeof buffer, &found);
    return found && !text_equal(found->pw_dir, g_get_home_dir()) ? g_strdup(found->pw_dir) : NULL;
}

/* ssh goes by the account's home directory, and hbsh by $HOME. */
static GStrv ssh_arguments(const Lookup *lookup, const char *user)
{
    g_autofree char *file = text_expand_home("~/.ssh/config");
    g_autofree char *port = g_strdup_printf("%d", lookup->typed.port);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "ssh", "-G", "-T", NULL);
    if (lookup->account_home)
        g_strv_builder_add_many(words, "-F", g_file_test(file, G_FILE_TEST_EXISTS) ? file : "/dev/null", NULL);
    if (user)
        g_strv_builder_add_many(words, "-l", user, NULL);
    if (lookup->typed.port)
        g_strv_builder_add_many(words, "-p", port, NULL);
    g_strv_builder_add_many(words, "--", lookup->typed.host, NULL);
    return g_strv_builder_end(words);
}

static bool ask_ssh(Lookup *lookup, const char *user, GError **error)
{
    g_auto(GStrv) arguments = ssh_arguments(lookup, user);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint, &status, &cause) &&
        !g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
        return fail(error, ERROR_FAILED, "Cannot read the SSH configuration: %s.", cause->message);
    if (status != 0)
        return fail(error, ERROR_USAGE, "ssh -G %s fails: %.500s", lookup->typed.host,
                    g_strstrip(g_strdelimit(complaint, "\r\n", ' ')));
    lookup->lines = g_strsplit(output ? output : USUAL_SETTINGS, "\n", -1);
    for (char **line = lookup->lines; *line; line++) {
        char *space = strchr(*line, ' ');
        if (space && !text_equal(space + 1, "none"))
            g_hash_table_insert(lookup->options, g_strndup(*line, (gsize)(space - *line)), space + 1);
    }
    return true;
}

static const char *option(const Lookup *lookup, const char *name, const char *fallback)
{
    const char *value = g_hash_table_lookup(lookup->options, name);
    return value ? value : fallback;
}

/* ssh leaves the tokens in some of the paths that it prints. */
static char *expand_path(const Lookup *lookup, const SshTarget *target, const char *text)
{
    static const char tokens[] = "%dhlnpru";
    g_autofree char *port = g_strdup_printf("%d", target->address.port);
    const char *values[] = {"%",  g_get_home_dir(), target->address.host, g_get_host_name(), lookup->typed.host,
                            port, target->user,     g_get_user_name()};
    g_autofree char *usual = lookup->account_home ? g_build_filename(lookup->account_home, ".ssh/", NULL) : NULL;
    bool moves = usual && g_str_has_prefix(text, usual);
    g_autoptr(GString) path = g_string_new(moves ? "~/.ssh/" : "");
    for (const char *at = text + (moves ? strlen(usual) : 0); *at; at++) {
        const char *token = at[0] == '%' && at[1] ? strchr(tokens, at[1]) : NULL;
        g_string_append_len(path, token ? values[token - tokens] : at, token ? -1 : 1);
        at += token != NULL;
    }
    return text_expand_home(path->str);
}

static bool choose_identities(const Lookup *lookup, const json_t *section, SshTarget *target, GError **error)
{
    const char *agent = option(lookup, "identityagent", "SSH_AUTH_SOCK");
    bool is_variable = agent[0] == '$' || text_equal(agent, "SSH_AUTH_SOCK");
    if (!g_strv_contains((const char *const *)lookup->lines, "identityagent none"))
        target->agent =
            is_variable ? g_strdup(g_getenv(agent + (agent[0] == '$'))) : expand_path(lookup, target, agent);
    target->identities_only = text_equal(option(lookup, "identitiesonly", NULL), "yes");

    const char *chosen = json_text(section, "identity_file");
    if (chosen) {
        g_ptr_array_add(target->identity_files, g_strdup(chosen));
        return g_file_test(chosen, G_FILE_TEST_IS_REGULAR) ||
               fail(error, ERROR_USAGE, "The identity file %s does not exist.", chosen);
    }
    for (char **line = lookup->lines; *line; line++) {
        if (g_str_has_prefix(*line, "identityfile "))
            g_ptr_array_add(target->identity_files, expand_path(lookup, target, strchr(*line, ' ') + 1));
    }
    return true;
}

/* ssh prints these paths with a space between them, and no quotes around those that have one. */
static void add_known_hosts(const Lookup *lookup, const char *name, SshTarget *target)
{
    g_auto(GStrv) paths = g_regex_split_simple(" (?=[/~])", option(lookup, name, ""), G_REGEX_RAW, 0);
    for (char **path = paths; *path; path++)
        g_ptr_array_add(target->known_hosts, expand_path(lookup, target, *path));
}

static void choose_known_hosts(const Lookup *lookup, const json_t *section, SshTarget *target)
{
    const char *chosen = json_text(section, "known_hosts");
    if (chosen)
        g_ptr_array_add(target->known_hosts, g_strdup(chosen));
    else
        add_known_hosts(lookup, "userknownhostsfile", target);
    if (target->known_hosts->len > 0 && !text_equal(target->known_hosts->pdata[0], "/dev/null") &&
        !text_equal(option(lookup, "stricthostkeychecking", NULL), "true"))
        target->own_known_hosts = g_strdup(target->known_hosts->pdata[0]);
    if (!chosen)
        add_known_hosts(lookup, "globalknownhostsfile", target);
    target->hashes_names = text_equal(option(lookup, "hashknownhosts", NULL), "yes");

    const char *alias = option(lookup, "hostkeyalias", NULL);
    g_autofree char *host = g_ascii_strdown(alias ? alias : target->address.host, -1);
    int port = target->address.port;
    target->key_name = alias || port == 22 ? g_strdup(host) : g_strdup_printf("[%s]:%d", host, port);
}

static SshTarget *resolve(const Config *config, const char *route, GError **error)
{
    g_autoptr(SshTarget) target = g_new(SshTarget, 1);
    *target = (SshTarget){.identity_files = g_ptr_array_new_with_free_func(g_free),
                          .known_hosts = g_ptr_array_new_with_free_func(g_free)};
    g_auto(Lookup) lookup = {.account_home = other_account_home(),
                             .options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (!parse_route(route, target, &lookup.typed, error) || !ask_ssh(&lookup, target->user, error))
        return NULL;
    if (!target->jump && option(&lookup, "proxycommand", NULL))
        return fail_null(error, ERROR_USAGE,
                         "The SSH configuration has a ProxyCommand for %s, which hbsh does not run. Use ProxyJump.",
                         lookup.typed.host);
    int port = lookup.typed.port ? lookup.typed.port : (int)g_ascii_strtoll(option(&lookup, "port", "22"), NULL, 10);
    target->address = address_of(option(&lookup, "hostname", lookup.typed.host), port);
    target->user = target->user ? target->user : g_strdup(option(&lookup, "user", g_get_user_name()));
    target->jump = target->jump ? target->jump : g_strdup(option(&lookup, "proxyjump", NULL));

    const json_t *section = config_section(config, "ssh", lookup.typed.host);
    section = section ? section : config_section(config, "ssh", target->address.host);
    target->timeout_seconds = config_timeout(section);
    choose_known_hosts(&lookup, section, target);
    return choose_identities(&lookup, section, target, error) ? g_steal_pointer(&target) : NULL;
}

const SshTarget *ssh_target_find(const Config *config, const char *route, GError **error)
{
    g_autofree char *key = g_strconcat("ssh ", route, NULL);
    SshTarget *known = config_kept(config, key);
    SshTarget *fresh = known ? NULL : resolve(config, route, error);
    return fresh ? config_keep(config, key, fresh, (GDestroyNotify)free_target) : known;
}
