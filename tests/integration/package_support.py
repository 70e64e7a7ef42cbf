"""Clean roots, and hbsh inside one. Mounts exist only in bubblewrap's namespace, so removing a root is safe."""

import fcntl
import os
import pwd
import shutil
import subprocess
from pathlib import Path

from support import Hbsh, Process

from harness import lab

BUILD = lab.TOP / "build"


def output(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def make(*words):
    """Runs make as a user would, without the settings of the make that runs the tests. Gives its last line."""
    env = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS"))}
    with (BUILD / "packages.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run([lab.TOP / "tests/tools/require", "build", "roots"], check=True)
        return output("make", "-s", *words, cwd=lab.TOP, env=env).strip().rpartition("\n")[2]


def unpack(archive, directory, *flags):
    directory.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-xf", archive, "-C", directory, "--no-same-owner", "--exclude=./dev/*", *flags], check=True)
    return directory


def conda(package):
    return Path(output(lab.SCRIPT, "conda", package).strip())


class Root:
    """Of the host, it sees only the lab's directory and the test's home directory."""

    def __init__(self, path, lent=None):
        """`lent` maps more places in the root to the host's files, which it may only read."""
        self.path, self.lent = path, lent or {}
        self.write("etc/hosts", "127.0.0.1 localhost\n")
        with (path / "etc/passwd").open("a") as accounts:
            print(":".join(map(str, pwd.getpwuid(os.getuid()))), file=accounts)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def entry(self, home):
        mounts = ["--bind", self.path, "/", "--proc", "/proc", "--dev", "/dev", "--bind", home, home]
        mounts += ["--bind", lab.DIRECTORY, lab.DIRECTORY]
        for place, file in self.lent.items():
            mounts += ["--ro-bind", file, place]
        return ["bwrap", "--die-with-parent", *mounts, "--chdir", home]


class Installed(Hbsh):
    """The hbsh on a root's PATH, on the source cluster."""

    def __init__(self, root, home, config=lab.CONFIG):
        super().__init__("source", home, config)
        self.root, self.entry = root, root.entry(home)
        self.env["PATH"] = "/usr/local/bin:/usr/bin:/bin"

    def run(self, *command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.started.append(Process([*self.entry, *map(str, command)], env=self.env, **pipes, **options))
        return self.started[-1]

    def start(self, *args, **options):
        return self.run("hbsh", *args, **options)

    def add_settings(self, *lines):
        path = self.home / "hbsh.conf"
        path.write_text("\n".join([lab.CONFIG.read_text(), *lines, ""]))
        self.env["HBSH_CONFIG"] = str(path)


def debian_root(way, directory):
    """See tests/packages/make-root."""
    archive = BUILD / f"roots/{way}.tar"
    make(f"-j{os.cpu_count()}", archive.relative_to(lab.TOP))
    return Root(unpack(archive, directory))


def glibc_root(release, directory):
    """That glibc in RHEL's layout, with a shell, a module for users and hosts, and none of hbsh's libraries."""
    system = conda(f"sysroot_linux-64={release}") / "x86_64-conda-linux-gnu/sysroot"
    (directory / "lib64").mkdir(parents=True)
    for library in (system / "lib64").glob("*.so.?"):
        shutil.copy(library, directory / "lib64")
    shell = conda("bash=5.2")
    for library in ("libreadline.so.8", "libtinfo.so.6"):
        (directory / "lib").mkdir(exist_ok=True)
        shutil.copy(shell / "lib" / library, directory / "lib")
    (directory / "bin").mkdir()
    shutil.copy(shell / "bin/bash", directory / "bin/sh")

    source, module = lab.TOP / "tests/packages/nss_directory.c", directory / "lib64/libnss_directory.so.2"
    libraries = [directory / "lib64" / name for name in ("libpthread.so.0", "libdl.so.2", "librt.so.1", "libc.so.6")]
    flags = [
        "-std=gnu23",
        "-D_GNU_SOURCE",
        f"--sysroot={system}",
        "-shared",
        "-fPIC",
        "-nostdlib",
        "-Wl,--no-as-needed",
    ]
    subprocess.run(["gcc", *flags, "-o", module, source, *libraries], check=True)
    data = {
        "/usr/lib/locale/locale-archive": min(system.glob("usr/lib/locale/locale-archive*")),
        "/usr/share/terminfo/x/xterm": shell / "share/terminfo/78/xterm",
        "/usr/share/zoneinfo": "/usr/share/zoneinfo",
        "/sbin/ldconfig": system / "sbin/ldconfig",
    }
    root = Root(directory, data)
    root.write("etc/nsswitch.conf", "passwd: files directory\ngroup: files\nhosts: files directory\n")
    root.write("etc/ld.so.conf", "")
    subprocess.run([*root.entry(directory / "etc"), "/sbin/ldconfig"], check=True)
    return root
