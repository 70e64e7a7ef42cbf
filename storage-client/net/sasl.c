#include "net/sasl.h"

#include <string.h>

enum { MAX_WRAPPING = 1024, SEND_SIZE = 256 << 10 };

static const struct {
    Protection level;
    const char *name, *sasl_name;
} levels[] = {
    {PROTECTION_PRIVACY, "privacy", "auth-conf"},
    {PROTECTION_INTEGRITY, "integrity", "auth-int"},
    {PROTECTION_AUTHENTICATION, "authentication", "auth"},
};

Protection protection_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (g_ascii_strcasecmp(name, levels[i].name) == 0 || g_ascii_strcasecmp(name, levels[i].sasl_name) == 0)
            return levels[i].level;
    }
    return 0;
}

const char *protection_sasl_name(Protection level)
{
    size_t i = 0;
    while (levels[i].level != level)
        i++;
    return levels[i].sasl_name;
}

bool protections_read(const Site *site, const char *key, Protections *wanted, GError **error)
{
    g_autofree char *list = site_get(site, key, "privacy,integrity,authentication");
    g_auto(GStrv) names = g_strsplit_set(list, ", \t\r\n", -1);
    *wanted = (Protections){key};
    size_t count = 0;
    unsigned seen = 0;
    for (char **name = names; *name; name++) {
        Protection level = protection_named(*name);
        if (**name && !level)
            return fail(error, ERROR_USAGE, "%s has '%s', which is not authentication, integrity or privacy.", key,
                        *name);
        if (level & ~seen)
            wanted->levels[count++] = level;
        seen |= level;
    }
    return count > 0 || fail(error, ERROR_USAGE, "%s names no level of protection.", key);
}

static char *name_levels(unsigned bits)
{
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (bits & levels[i].level)
            g_string_append_printf(names, "%s%s", names->len ? " or " : "", levels[i].name);
    }
    return g_string_free(names->len ? names : g_string_append(names, "nothing"), FALSE);
}

bool sasl_choose(Sasl *sasl, unsigned offered, GError **error)
{
    unsigned wanted = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(sasl->wanted.levels); i++) {
        sasl->protection = sasl->wanted.levels[i];
        if (offered & sasl->protection)
            return true;
        wanted |= sasl->protection;
    }
    g_autofree char *ours = name_levels(wanted);
    g_autofree char *theirs = name_levels(offered);
    return fail(error, ERROR_USAGE, "%s asks for %s, but %s offers %s. Use the site files that the servers have.",
                sasl->wanted.key, ours, sasl->peer, theirs);
}

bool sasl_step(Sasl *sasl, Bytes challenge, GByteArray *response, GError **error)
{
    g_byte_array_set_size(response, 0);
    if (sasl->is_complete)
        return fail(error, ERROR_FAILED, "The login is over, but %s goes on with it.", sasl->peer);
    return sasl->mechanism->step(sasl, challenge, response, error);
}

void sasl_free(Sasl *sasl)
{
    sasl->mechanism->free(sasl);
}

typedef struct {
    SocketLayer base;
    Sasl *sasl;
    const SaslFraming *framing;
    size_t limit;
    GByteArray *token, *out;
    WireReader unread;
} Wrapping;

static bool flush(Wrapping *self, Socket *below, GError **error)
{
    bool sent = socket_send(below, bytes_of_array(self->out), error);
    g_byte_array_set_size(self->out, 0);
    return sent;
}

static bool send_wrapped(SocketLayer *layer, Socket *below, const Bytes *parts, size_t count, GError **error)
{
    Wrapping *self = (Wrapping *)layer;
    for (size_t i = 0; i < count; i++) {
        for (WireReader part = {.rest = parts[i]}; part.rest.len > 0;) {
            Bytes plain = wire_get_bytes(&part, MIN(part.rest.len, self->sasl->max_plain));
            if (!self->sasl->mechanism->wrap(self->sasl, plain, g_byte_array_set_size(self->token, 0)))
                return fail(error, ERROR_LOST, "Cannot protect a message to %s.", socket_peer(below));
            self->framing->put(self->out, bytes_of_array(self->token));
            if (self->out->len >= SEND_SIZE && !flush(self, below, error))
                return false;
        }
    }
    return flush(self, below, error);
}

static bool receive_wrapped(SocketLayer *layer, Socket *below, guint8 *buffer, size_t size, GError **error)
{
    Wrapping *self = (Wrapping *)layer;
    while (size > 0) {
        if (self->unread.rest.len == 0) {
            g_autoptr(GByteArray) token = self->framing->receive(below, self->limit + MAX_WRAPPING, error);
            if (!token)
                return false;
            Bytes plain = {};
            if (!self->sasl->mechanism->unwrap(self->sasl, bytes_of_array(token), &plain) || plain.len == 0)
                return fail(error, ERROR_LOST, "A message from %s was changed on its way.", socket_peer(below));
            self->unread.rest = plain;
        }
        Bytes some = wire_get_bytes(&self->unread, MIN(size, self->unread.rest.len));
        buffer = mempcpy(buffer, some.data, some.len);
        size -= some.len;
    }
    return true;
}

static void free_wrapping(SocketLayer *layer)
{
    Wrapping *self = (Wrapping *)layer;
    sasl_free(self->sasl);
    g_byte_array_unref(self->token);
    g_byte_array_unref(self->out);
    g_free(self);
}

static void put_frame(GByteArray *out, Bytes token)
{
    wire_put_u32(out, (guint32)token.len);
    g_byte_array_append(out, token.data, (guint)token.len);
}

void sasl_protect(Sasl *sasl, Socket *socket, const SaslFraming *framing, size_t limit)
{
    static const SaslFraming frames = {put_frame, socket_receive_frame};
    g_assert(sasl->is_complete);
    if (sasl->protection == PROTECTION_AUTHENTICATION) {
        sasl_free(sasl);
        return;
    }
    Wrapping *wrapping = g_new(Wrapping, 1);
    *wrapping = (Wrapping){
        .base = {send_wrapped, receive_wrapped, free_wrapping},
        .sasl = sasl,
        .framing = framing ? framing : &frames,
        .limit = limit,
        .token = g_byte_array_new(),
        .out = g_byte_array_new(),
    };
    socket_add_layer(socket, &wrapping->base);
}
