"""The lab's two realms, and hbsh as one of their users."""

import re
import subprocess

from harness import lab
from harness.lab import SOURCE, TARGET


class Realm:
    def __init__(self, cluster):
        self.cluster = cluster
        self.name = f"{cluster.name.upper()}.TEST"
        self.conf = lab.DIRECTORY / cluster.name / "krb/krb5.conf"
        self.keytab = self.conf.with_name("keytab")

    def user(self, hbsh, *lines, conf=None):
        """hbsh on this realm's cluster, with a ticket cache of its own, and no principal unless the lines give one."""
        self.cluster.ensure("kdc")
        name = f"user{len(list(hbsh.home.iterdir()))}"
        start = [f"[cluster {name}]"] + ([] if conf is False else [f"conf = {conf or self.cluster.conf}"])
        user = hbsh.configured("\n".join([*start, *lines]), name)
        user.env |= {"KRB5_CONFIG": str(self.conf), "KRB5CCNAME": f"FILE:{hbsh.home}/{name}.tickets"}
        return user

    def login(self, principal):
        return f"principal = {principal}@{self.name}\nkeytab = {self.keytab}"

    def kinit(self, hbsh, principal, *flags):
        subprocess.run(["kinit", "-kt", self.keytab, *flags, principal], env=hbsh.env, check=True)
        return hbsh


PLAIN, SECURE = Realm(SOURCE), Realm(TARGET)


def with_kdcs(hbsh, directory, ports, timeout):
    SOURCE.ensure("kdc")
    kdcs = "".join(f"kdc = 127.0.0.1:{port}\n" for port in ports)
    (directory / "krb5.conf").write_text(re.sub("(?m)^kdc = 127.*\n", kdcs, PLAIN.conf.read_text()))
    return PLAIN.user(hbsh, PLAIN.login("alice"), f"krb5_conf = {directory}/krb5.conf", f"timeout = {timeout}")
