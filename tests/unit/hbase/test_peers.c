#include "hbase/cluster_key.h"
#include "hbase/peers.h"
#include "tests/unit/support.h"

static json_t *describe(Pb__ReplicationPeer *peer)
{
    Pb__ReplicationState state = PB__REPLICATION_STATE__INIT;
    Pb__ReplicationPeerDescription description = PB__REPLICATION_PEER_DESCRIPTION__INIT;
    description.id = "p";
    description.state = &state;
    description.config = peer;
    return peer_to_json(&description);
}

static json_t *random_text(GRand *chance)
{
    g_autoptr(GString) bytes = random_bytes(chance, 8);
    return json_escaped(bytes_of_buffer(bytes));
}

Test(peers, settings_survive_the_wire)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(8);
    for (int i = 0; i < 500; i++) {
        g_autoptr(GError) error = NULL;
        json_auto_t *key = random_text(chance);
        json_auto_t *settings = json_pack(
            "{ss sb ss sb sb si s[o] s{s[oo] s[]} s[] s{} s{ss} s{so}}", "id", "p", "enabled", true, "cluster_key",
            "z:1:/h", "replicate_all", i % 2, "serial", i % 3, "bandwidth", i, "namespaces", random_text(chance),
            "table_cfs", "n:t", random_text(chance), random_text(chance), "u", "exclude_namespaces",
            "exclude_table_cfs", "config", "k", "\\xC3\\xA9", "data", json_string_value(key), random_text(chance));
        pb_auto Pb__ReplicationPeer *made = peer_from_json(settings, &error);
        pb_auto Pb__ReplicationPeer *sent = wire_copy(made);
        json_auto_t *again = describe(sent);
        cr_assert(json_equal(settings, again));
    }
}

Test(peers, an_update_keeps_the_other_settings_and_unknown_fields)
{
    g_autoptr(GError) error = NULL;
    /* The namespace n, a bandwidth of 5, and a field 12 that holds "x". */
    pb_auto Pb__ReplicationPeer *current =
        wire_unpack(&pb__replication_peer__descriptor, bytes_of_string("\x32\x01n\x38\x05\x62\x01x"));
    json_auto_t *settings = json_of("{'bandwidth': 7}");
    pb_auto Pb__ReplicationPeer *changes = peer_from_json(settings, &error);
    Pb__ReplicationPeer updated = peer_overlay(current, changes, settings);
    g_autoptr(GByteArray) packed = g_byte_array_new();
    wire_put_message(packed, &updated);
    cr_assert_eq(bytes_compare(bytes_of_array(packed), bytes_of_string("\x32\x01n\x38\x07\x62\x01x")), 0);
}

Test(peers, lists_include_or_exclude_by_namespace_table_and_family)
{
    json_auto_t *some = json_of("{'namespaces': ['n'], 'table_cfs': {'t': [], 'u': ['f']}}");
    json_auto_t *most =
        json_of("{'replicate_all': true, 'exclude_namespaces': ['n'], 'exclude_table_cfs': {'t': [], 'u': ['f']}}");
    static const struct {
        const char *table, *family;
        bool is_listed;
    } cases[] = {{"n:x", "f", true}, {"t", "g", true},  {"t", NULL, true},
                 {"u", "f", true},   {"u", "g", false}, {"v", NULL, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_assert_eq(peer_takes(some, cases[i].table, cases[i].family), cases[i].is_listed);
        cr_assert_neq(peer_takes(most, cases[i].table, cases[i].family), cases[i].is_listed);
    }
    cr_assert(peer_takes(some, "u", NULL) && peer_takes(most, "u", NULL));
}

Test(cluster_key, keys_are_the_same_however_their_members_are_written)
{
    const char *key = "zk1,zk2:2182,zk3:2181:/hbase";
    cr_assert(cluster_key_is_same(key, "ZK3:2181:/hbase") && cluster_key_is_same(key, "zk9:1,zk2:2182:/hbase"));
    static const char *const others[] = {"zk2:2181:/hbase", "zk1:2181:/other", "zk1:2181", "", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        cr_assert_not(cluster_key_is_same(key, others[i]));

    g_autoptr(GError) error = NULL;
    g_autoptr(Site) site = site_load(NULL, &error);
    cr_assert(cluster_key_apply(key, site, &error));
    g_autofree char *again = cluster_key_of_site(site);
    cr_assert_str_eq(again, key);
    cr_assert_not(cluster_key_apply("zk1:/hbase", site, &error));
    assert_error(&error, ERROR_USAGE, "not a cluster key");
}
