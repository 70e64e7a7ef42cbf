#include "net/known_hosts.h"
#include "tests/unit/support.h"

/* Its own home keeps the account's SSH configuration out. */
static void make_home(void)
{
    g_setenv("HOME", scratch(), TRUE);
}

TestSuite(ssh, .init = make_home, .fini = scratch_remove);

static Config *config_of(const char *text)
{
    g_autoptr(GError) error = NULL;
    return config_load(scratch_file("hbsh.conf", text), &error);
}

Test(ssh, routes_are_taken_apart_without_the_ssh_program)
{
    static const char *const cases[][2] = {
        {"me@host", "me host 22 - host"},
        {"ssh://me@realm@Host.example:2222", "me@realm Host.example 2222 - [host.example]:2222"},
        {"a,b:1 , CORP\\me@[::1]:7", "CORP\\me ::1 7 a,b:1 [::1]:7"},
    };
    static const char *const refused[] = {"",       "a,",         "-v",  "@host", "-l@host",
                                          "host:0", "host:65536", "::1", "a b",   "a`b`"};
    g_setenv("PATH", scratch(), TRUE);
    g_autoptr(Config) config = config_of("");
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const SshTarget *target = ssh_target_find(config, cases[i][0], &error);
        cr_assert(target, "%s", cases[i][0]);
        g_autofree char *found =
            g_strdup_printf("%s %s %d %s %s", target->user, target->address.host, target->address.port,
                            target->jump ? target->jump : "-", target->key_name);
        cr_assert_str_eq(found, cases[i][1]);
        cr_assert(g_str_has_prefix(target->own_known_hosts, scratch()));
        cr_assert_eq(ssh_target_find(config, cases[i][0], &error), target);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        cr_assert_null(ssh_target_find(config, refused[i], &error), "%s", refused[i]);
        assert_error(&error, ERROR_USAGE, "is no SSH host");
    }
}

static bool check(const Config *config, const SshTarget *target, Bytes key, GError **error)
{
    g_autoptr(KnownHosts) known = known_hosts_load(config, target);
    return known_hosts_check(known, key, error);
}

Test(ssh, patterns_name_hosts_as_in_openssh)
{
    static const struct {
        const char *text, *refusal;
    } cases[] = {
        {"\xEF\xBB\xBF  EDGE.example\tt a2V5 note\r\n"},
        {"*.example,!db.* t a2V5"},
        {"e?ge.example t b3RoZXI=\nedge.example t a2V5"},
        {"*.example,!edge.* t a2V5", "is not in"},
        {"#edge.example t a2V5\n|1|\n|1|x|y t a2V5\nedge.example t", "is not in"},
        {"* t b3RoZXI=", "differs"},
    };
    g_autoptr(Config) config = config_of("");
    g_autoptr(GError) error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        g_ptr_array_add(files, (void *)scratch_file("known", cases[i].text));
        SshTarget target = {.key_name = "edge.example", .known_hosts = files};
        cr_assert_eq(check(config, &target, bytes_of_string("key"), &error), !cases[i].refusal, "%s", cases[i].text);
        if (error)
            assert_error(&error, ERROR_DENIED, cases[i].refusal);
    }
}

static char *agree(void *count, const char *)
{
    ++*(int *)count;
    return g_strdup("yes\n");
}

Test(ssh, a_key_that_was_added_is_the_only_one_for_its_host)
{
    g_autoptr(Config) config = config_of("");
    g_autoptr(GRand) chance = g_rand_new_with_seed(9);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, (void *)scratch_file("known", ""));
    int questions = 0;
    known_hosts_ask_with(config, agree, &questions);
    for (int round = 1; round <= 50; round++) {
        g_autofree char *name = g_strdup_printf("[host]:%d", round);
        g_autoptr(GString) key = g_string_prepend_len(random_bytes(chance, 300), "\0\0\0\7ssh-rsa", 11);
        SshTarget target = {.key_name = name, .known_hosts = files, files->pdata[0], g_rand_boolean(chance)};
        cr_assert(check(config, &target, bytes_of_buffer(key), &error));
        cr_assert(check(config, &target, bytes_of_buffer(key), &error));
        cr_assert_not(check(config, &target, bytes_of_buffer(g_string_append_c(key, 'x')), &error));
        assert_error(&error, ERROR_DENIED, "differs");
        cr_assert_eq(questions, round);
    }
}
