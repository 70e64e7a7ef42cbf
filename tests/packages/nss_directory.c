/* Stands in for sssd: a module of the host's, built for the host's glibc, that alone knows the user and a host. */
#include <netdb.h>
#include <nss.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage): glibc looks for these names */
enum nss_status _nss_directory_getpwuid_r(uid_t uid, struct passwd *account, char *, size_t, int *)
{
    /* Since 2.38, this call binds to a symbol that no earlier glibc has, as it does in real modules. */
    gid_t group = (gid_t)strtol("100", nullptr, 10);
    *account = (struct passwd){"directory-user", "*", uid, group, "", "/tmp", "/bin/sh"};
    return NSS_STATUS_SUCCESS;
}

enum nss_status _nss_directory_gethostbyname2_r(const char *name, int family, struct hostent *host, char *, size_t,
                                                int *, int *problem)
{
    static char loopback[] = {127, 0, 0, 1};
    static char *addresses[] = {loopback, nullptr};
    if (family != AF_INET || strcmp(name, "zookeeper.example") != 0) {
        *problem = HOST_NOT_FOUND;
        return NSS_STATUS_NOTFOUND;
    }
    *host = (struct hostent){"zookeeper.example", addresses + 1, AF_INET, 4, addresses};
    return NSS_STATUS_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage) */
