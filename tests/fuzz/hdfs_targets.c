/* What NameNodes and DataNodes send. The first part of an input is the NameNode's. */
#include "base/crc32c.h"
#include "files/hdfs/hdfs.h"
#include "files/hdfs/sasl.pb-c.h"
#include "tests/fuzz/fuzz.h"

#define STATUS                                                                                                         \
    "{'file_type': 'IS_FILE', 'path': 'f', 'length': 8, 'permission': {'perm': 420}, 'owner': 'u', 'group': 'g', "     \
    "'blocksize': 1024, 'file_id': 1}"
#define NODE "{'id': {'ip_addr': 'node', 'host_name': 'node', 'xfer_port': 9866}}"
#define BLOCK(token)                                                                                                   \
    "{'b': {'pool_id': 'p', 'block_id': 1, 'num_bytes': 8}, 'locs': [" NODE ", " NODE "], "                            \
    "'block_token': {'identifier': '" token "', 'password': 'pwd', 'kind': '', 'service': ''}}"
#define LOCATIONS(token) "{'locations': {'file_length': 8, 'blocks': [" BLOCK(token) "]}}"
#define DEFAULTS "{'server_defaults': {'block_size': 1024, 'replication': 2}}"
#define ZEROS "00000000000000000000000000000000"

static FileStore *store_of(Bytes peers, GError **error)
{
    world_set_peers(peers);
    return file_store_open("hdfs://namenode:1/", &(FileStoreOptions){.cluster = world_cluster()}, error);
}

static GByteArray *put_reply(GByteArray *out, int call, const ProtobufCMessageDescriptor *type, const char *reply)
{
    g_autofree char *header = g_strdup_printf("{'call_id': %d}", call);
    guint start = wire_begin_frame(out);
    wire_end_frame(append_delimited(append_delimited(out, &hdfs__rpc_response_header__descriptor, header), type, reply),
                   start);
    return out;
}

static bool run_namenode(Bytes input, GError **error)
{
    g_autoptr(FileStore) store = store_of(input, error);
    g_autoptr(GPtrArray) entries = file_list(store, "d", error);
    return entries && file_stat(store, "f", &(FileInfo){}, error) && file_store_free_space(store, &(guint64){}, error);
}

static void sow_namenode(Seeds *seeds)
{
    const ProtobufCMessageDescriptor *listing = &hdfs__get_listing_response__descriptor;
    GByteArray *out =
        put_reply(seed_of(""), 0, listing, "{'dir_list': {'partial_listing': [" STATUS "], 'remaining_entries': 1}}");
    put_reply(out, 1, listing, "{'dir_list': {'partial_listing': [" STATUS "]}}");
    put_reply(out, 2, &hdfs__get_file_info_response__descriptor, "{'fs': " STATUS "}");
    put_reply(out, 3, &hdfs__get_fs_stats_response__descriptor, "{'remaining': 9}");
    seed_good(seeds, put_reply(out, 4, &hdfs__get_server_defaults_response__descriptor, DEFAULTS));
    g_autoptr(GByteArray) refusal =
        append_delimited(seed_of(""), &hdfs__rpc_response_header__descriptor,
                         "{'status': 'ERROR', 'exception_class_name': 'org.SecurityException', 'error_msg': 'no'}");
    seed_bad(seeds, append_frame(seed_of(""), bytes_of_array(refusal)), "HDFS: no");
}

static bool read_to_end(FileStore *store, guint64 offset, GError **error)
{
    g_autoptr(FileReader) reader = file_open(store, "f", offset, error);
    g_auto(FileChunk) chunk = file_chunk_new();
    while (reader && file_read(reader, 3, &chunk, error) && chunk.data->len > 0) {
        /* A writer passes these on unseen. */
        g_assert(chunk.sums->len == 0 || chunk.sums->len == (chunk.data->len + FILE_SUM_SPAN - 1) / FILE_SUM_SPAN * 4);
    }
    return !*error;
}

static bool run_read(Bytes input, GError **error)
{
    g_autoptr(FileStore) store = store_of(input, error);
    return read_to_end(store, 0, error) && read_to_end(store, 5, error) &&
           file_checksum(store, "f", &(guint32){}, error);
}

static void put_packet(GByteArray *out, gint64 offset, Bytes data, bool has_sum)
{
    Hdfs__PacketHeader header = HDFS__PACKET_HEADER__INIT;
    header.offset_in_block = offset;
    header.data_len = (gint32)data.len;
    wire_put_u32(out, (guint32)(4 + 4 * has_sum + data.len));
    append(out, (Bytes){2, (guint8[]){0, (guint8)hdfs__packet_header__get_packed_size(&header)}});
    wire_put_message(out, &header);
    if (has_sum)
        wire_put_u32(out, crc32c_extend(0, data));
    append(out, data);
}

static GByteArray *put_block(GByteArray *out, bool has_sums)
{
    g_autofree char *response =
        g_strdup_printf("{'read_op_checksum_info': {'checksum': {'type': 'CHECKSUM_%s', 'bytes_per_checksum': %d}}}",
                        has_sums ? "CRC32C" : "NULL", has_sums ? FILE_SUM_SPAN : 4);
    append_delimited(out, &hdfs__block_op_response__descriptor, response);
    put_packet(out, 0, bytes_of_string(has_sums ? "contents" : "cont"), has_sums);
    if (!has_sums)
        put_packet(out, 4, bytes_of_string("ents"), false);
    put_packet(out, 8, (Bytes){}, false);
    return out;
}

static void sow_read(Seeds *seeds)
{
    for (int has_sums = 0; has_sums < 2; has_sums++) {
        GByteArray *out = seed_of("");
        for (int call = 0; call < 3; call++)
            put_reply(out, call, &hdfs__get_block_locations_response__descriptor, LOCATIONS(""));
        put_block(put_block(append_text(out, NEXT_PART), has_sums), has_sums);
        seed_good(seeds,
                  append_delimited(out, &hdfs__block_op_response__descriptor,
                                   "{'checksum_response': {'block_checksum': '1234', 'crc_type': 'CHECKSUM_CRC32C'}}"));
    }
}

static bool run_write(Bytes input, GError **error)
{
    g_autoptr(FileStore) store = store_of(input, error);
    return file_save(store, "f", bytes_of_string("contents"), error);
}

static void sow_write(Seeds *seeds)
{
    GByteArray *out = put_reply(seed_of(""), 0, &hdfs__get_server_defaults_response__descriptor, DEFAULTS);
    put_reply(out, 1, &hdfs__create_response__descriptor, "{'fs': " STATUS "}");
    put_reply(out, 2, &hdfs__add_block_response__descriptor, "{'block': " BLOCK("") "}");
    put_reply(out, 3, &hdfs__complete_response__descriptor, "{'result': true}");
    append_delimited(append_text(out, NEXT_PART), &hdfs__block_op_response__descriptor, "{'first_bad_link': ''}");
    append_delimited(out, &hdfs__pipeline_ack__descriptor, "{'seqno': 0, 'reply': ['SUCCESS', 'SUCCESS']}");
    append_delimited(out, &hdfs__pipeline_ack__descriptor, "{'seqno': -1}");
    seed_good(seeds,
              append_delimited(out, &hdfs__pipeline_ack__descriptor, "{'seqno': 1, 'reply': ['SUCCESS', 'SUCCESS']}"));
}

static bool run_login(Bytes input, GError **error)
{
    g_autoptr(FileStore) store = store_of(input, error);
    login_insist_on_kerberos(store->reach->login, LOGIN_HADOOP);
    return read_to_end(store, 0, error);
}

static void put_wrapped(GByteArray *out, int call, const ProtobufCMessageDescriptor *type, const char *reply)
{
    g_autoptr(GByteArray) plain = put_reply(seed_of(""), call, type, reply);
    g_autofree char *token = bytes_escape(bytes_of_array(plain));
    g_autoptr(GString) escaped = g_string_new(token);
    g_string_replace(escaped, "'", "\\x27", 0);
    g_string_replace(escaped, "\"", "\\x22", 0);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_autofree char *json = g_strdup_printf("{'state': 'WRAP', 'token': '%s'}", escaped->str);
    put_reply(out, -33, &hdfs__rpc_sasl__descriptor, json);
}

/* RFC 2831's rspauth, for the block's token in base64, the nonce "n", and the client's nonce of zeros. */
static char *prove(const char *level)
{
    g_autoptr(GChecksum) secret = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[16];
    g_checksum_update(secret, (const guint8 *)"dG9r:0:cHdk", -1);
    g_checksum_get_digest(secret, digest, &(gsize){sizeof digest});
    g_autoptr(GByteArray) a1 = append_text(append(seed_of(""), (Bytes){sizeof digest, digest}), ":n:" ZEROS);
    g_autofree char *key = g_compute_checksum_for_data(G_CHECKSUM_MD5, a1->data, a1->len);
    g_autofree char *a2 = g_compute_checksum_for_string(G_CHECKSUM_MD5, level[4] ? ":hdfs/0:" ZEROS : ":hdfs/0", -1);
    g_autofree char *all = g_strjoin(":", key, "n", "00000001", ZEROS, level, a2, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, all, -1);
}

static GByteArray *logins_at(const char *level, const char *ciphers)
{
    const ProtobufCMessageDescriptor *sasl = &hdfs__rpc_sasl__descriptor;
    GByteArray *out = put_reply(seed_of(""), -33, sasl,
                                "{'state': 'NEGOTIATE', 'auths': [{'method': 'KERBEROS', 'mechanism': 'GSSAPI', "
                                "'protocol': 'hdfs', 'server_id': 'host'}]}");
    put_reply(put_reply(out, -33, sasl, "{'state': 'CHALLENGE', 'token': 'done'}"), -33, sasl, "{'state': 'SUCCESS'}");
    put_wrapped(out, 0, &hdfs__get_block_locations_response__descriptor, LOCATIONS("tok"));
    put_wrapped(out, 1, &hdfs__get_server_defaults_response__descriptor, DEFAULTS);
    g_autofree char *proof = prove(level);
    g_autofree char *challenge = g_strdup_printf("{'payload': 'nonce=\\'n\\',qop=\\'%s\\''}", level);
    g_autofree char *last = g_strdup_printf("{'payload': 'rspauth=%s', 'cipher_option': [%s]}", proof, ciphers);
    for (int node = 0; node < 2; node++) {
        append_delimited(append_text(out, NEXT_PART), &hdfs__data_transfer_encryptor_message__descriptor, challenge);
        append_delimited(out, &hdfs__data_transfer_encryptor_message__descriptor, last);
        if (level[4])
            append_frame(out, bytes_of_string("with no true MAC at its end"));
        else
            put_block(out, true);
    }
    return out;
}

static void sow_login(Seeds *seeds)
{
    seed_good(seeds, logins_at("auth", ""));
    seed_bad(seeds, logins_at("auth-int", ""), "was changed on its way");
    seed_bad(seeds, logins_at("auth-conf", "{'suite': 'AES_CTR_NOPADDING', 'in_key': '" ZEROS "'}"),
             "Cannot understand");
}

const Target hdfs_targets[] = {
    {"namenode", run_namenode, sow_namenode},
    {"hdfs_read", run_read, sow_read},
    {"hdfs_write", run_write, sow_write},
    {"hdfs_login", run_login, sow_login},
    {},
};
