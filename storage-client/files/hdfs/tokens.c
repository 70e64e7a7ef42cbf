#include "files/hdfs/tokens.h"

#include "base/text.h"
#include "files/hdfs/sasl.pb-c.h"

#include <netdb.h>

#define MAGIC "HDTS"
#define HDFS_TOKEN_KIND "HDFS_DELEGATION_TOKEN"

enum { FORMAT_WRITABLE, FORMAT_PROTOBUF };
enum { MAX_FILE_SIZE = 1 << 20, LARGEST_SHORT_COUNT = 127, LONG_COUNT_BASE = 0x90 };

/* A count is one byte, or else a byte that says how many big-endian ones follow. */
static size_t get_count(WireReader *reader)
{
    guint8 first = wire_get_u8(reader);
    if (first <= LARGEST_SHORT_COUNT)
        return first;
    int width = LONG_COUNT_BASE - first;
    reader->failed |= width < 1 || width > (int)sizeof(guint32);
    size_t count = 0;
    for (int i = 0; i < width && !reader->failed; i++)
        count = count << 8 | wire_get_u8(reader);
    return count;
}

static void put_count(GByteArray *out, size_t count)
{
    bool is_short = count <= LARGEST_SHORT_COUNT;
    g_byte_array_append(out, &(guint8){(guint8)(is_short ? count : LONG_COUNT_BASE - sizeof(guint32))}, 1);
    if (!is_short)
        wire_put_u32(out, (guint32)count);
}

static Bytes get_field(WireReader *reader)
{
    return wire_get_bytes(reader, get_count(reader));
}

static void put_field(GByteArray *out, Bytes field)
{
    put_count(out, field.len);
    wire_put_bytes(out, field);
}

static bool read_writables(WireReader *reader, GPtrArray *tokens)
{
    for (size_t left = get_count(reader); left > 0 && !reader->failed; left--) {
        Hdfs__Token *token = wire_new(&hdfs__token__descriptor);
        g_ptr_array_add(tokens, token);
        get_field(reader); /* its alias */
        token->identifier = wire_own_bytes(get_field(reader));
        token->password = wire_own_bytes(get_field(reader));
        token->kind = bytes_to_string(get_field(reader));
        token->service = bytes_to_string(get_field(reader));
    }
    return !reader->failed;
}

static bool read_protobuf(WireReader *reader, GPtrArray *tokens)
{
    pb_auto Hdfs__Credentials *all = wire_get_delimited(reader, &hdfs__credentials__descriptor);
    for (size_t i = 0; all && i < all->n_tokens; i++) {
        if (all->tokens[i]->token)
            g_ptr_array_add(tokens, g_steal_pointer(&all->tokens[i]->token));
    }
    return all != NULL;
}

GPtrArray *tokens_parse(Bytes file)
{
    WireReader reader = {.rest = file};
    bool is_ours = wire_get_magic(&reader, MAGIC);
    guint8 format = wire_get_u8(&reader);
    if (!is_ours || reader.failed || format > FORMAT_PROTOBUF)
        return NULL;
    g_autoptr(GPtrArray) tokens = g_ptr_array_new_with_free_func(wire_free_message);
    bool whole = (format == FORMAT_WRITABLE ? read_writables : read_protobuf)(&reader, tokens);
    return whole ? g_steal_pointer(&tokens) : NULL;
}

GByteArray *tokens_format(const GPtrArray *tokens)
{
    GByteArray *out = g_byte_array_append(g_byte_array_new(), (const guint8 *)MAGIC, strlen(MAGIC));
    put_count(out, FORMAT_WRITABLE);
    put_count(out, tokens->len);
    for (guint i = 0; i < tokens->len; i++) {
        const Hdfs__Token *token = tokens->pdata[i];
        Bytes service = bytes_of_string(token->service);
        const Bytes fields[] = {service, token->identifier, token->password, bytes_of_string(token->kind), service};
        for (size_t j = 0; j < G_N_ELEMENTS(fields); j++)
            put_field(out, fields[j]);
    }
    put_count(out, 0); /* of secret keys */
    return out;
}

/* Hadoop files a NameNode's token under its IP address, unless it is told to use its name. */
static void add_services_at(GPtrArray *services, const Address *address)
{
    g_ptr_array_add(services, g_strdup_printf("%s:%d", address->host, address->port));
    struct addrinfo *found = NULL;
    if (getaddrinfo(address->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return;
    for (const struct addrinfo *one = found; one; one = one->ai_next) {
        char number[NI_MAXHOST];
        if (getnameinfo(one->ai_addr, one->ai_addrlen, number, sizeof number, NULL, 0, NI_NUMERICHOST) == 0)
            g_ptr_array_add(services, g_strdup_printf("%s:%d", number, address->port));
    }
    freeaddrinfo(found);
}

static Hdfs__Token *find_token(const GPtrArray *tokens, const char *kind, const char *service)
{
    for (guint i = 0; i < tokens->len; i++) {
        const Hdfs__Token *token = tokens->pdata[i];
        if (text_equal(token->kind, kind) && text_equal(token->service, service))
            return wire_copy(token);
    }
    return NULL;
}

static Hdfs__Token *find_stock_token(const GPtrArray *tokens, const HdfsStore *store)
{
    g_autoptr(GPtrArray) services = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *name =
        hdfs_site_find_service(store->base.reach->site, namenodes_address(&store->namenodes, 0), NAMENODE_RPC);
    if (name)
        g_ptr_array_add(services, g_strconcat("ha-hdfs:", name, NULL));
    for (guint i = 0; i < store->namenodes.addresses->len; i++)
        add_services_at(services, namenodes_address(&store->namenodes, i));
    Hdfs__Token *token = NULL;
    for (guint i = 0; !token && i < services->len; i++)
        token = find_token(tokens, HDFS_TOKEN_KIND, services->pdata[i]);
    return token;
}

static GPtrArray *read_tokens(const char *path, GError **error)
{
    g_autofree char *full = g_canonicalize_filename(path, NULL);
    g_autoptr(FileStore) local = file_store_open("/", &(FileStoreOptions){}, error);
    g_autoptr(GByteArray) file = local ? file_load(local, full, MAX_FILE_SIZE, error) : NULL;
    GPtrArray *tokens = file ? tokens_parse(bytes_of_array(file)) : NULL;
    if (!tokens)
        error_set(error, ERROR_USAGE, "$" TOKEN_FILE_VARIABLE " names no file of delegation tokens. %s",
                  *error ? (*error)->message : "It is in neither of Hadoop's formats.");
    return tokens;
}

Hdfs__Token *tokens_find(const HdfsStore *store, GError **error)
{
    const char *path = g_getenv(TOKEN_FILE_VARIABLE);
    if (!path || !*path || json_text(store->base.reach->settings, "principal"))
        return NULL;
    g_autoptr(GPtrArray) tokens = read_tokens(path, error);
    Hdfs__Token *own = tokens ? find_token(tokens, OWN_TOKEN_KIND, store->base.url) : NULL;
    return own || !tokens ? own : find_stock_token(tokens, store);
}
