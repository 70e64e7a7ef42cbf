"""An sshd of a test's own, and clusters behind it."""

import os
import re
import select
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import lab

SSH = lab.DIRECTORY / "ssh"
LOGIN = "Accepted publickey"


def key_of(path):
    return " ".join((SSH / f"{path}.pub").read_text().split()[:2])


def make_key(path, kind="ed25519", passphrase=""):
    size = ["-b", "2048"] if kind == "rsa" else []
    subprocess.run(["ssh-keygen", "-q", "-t", kind, *size, "-N", passphrase, "-f", path], check=True)
    return path


def new_libssh2():
    """The prefix of conda-forge's libssh2 1.11, which is installed on first use."""
    return Path(subprocess.check_output([lab.SCRIPT, "conda", "libssh2=1.11.1"], text=True).strip())


class Gateway:
    """Starts OpenSSH's sshd for each connection, as inetd would. Its first setting of a name counts."""

    def __init__(self, directory, *settings, host_keys=(SSH / "host", SSH / "host_ecdsa")):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.name = f"[127.0.0.1]:{self.port}"
        self.log_file, self.config = directory / f"sshd-{self.port}.log", directory / f"sshd-{self.port}.conf"
        usual = [line for line in (SSH / "sshd_config").read_text().splitlines() if not line.startswith("HostKey")]
        lines = [*settings, "LogLevel DEBUG1", *(f"HostKey {key}" for key in host_keys), *usual]
        self.config.write_text("\n".join(lines) + "\n")
        self.log_file.touch()
        self.sessions = []
        self.thread = threading.Thread(target=self._accept)
        self.thread.start()

    def _accept(self):
        command = ["/usr/sbin/sshd", "-i", "-E", self.log_file, "-f", self.config]
        with suppress(OSError):
            while connection := self.listener.accept()[0]:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                server = subprocess.Popen(command, stdin=connection, stdout=connection, start_new_session=True)
                self.sessions.append((connection, server))
                threading.Thread(target=self._hang_up_after, args=self.sessions[-1], daemon=True).start()

    @staticmethod
    def _hang_up_after(connection, server):
        server.wait()
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    def count(self, text):
        return self.log_file.read_text().count(text)

    def signal(self, number=signal.SIGKILL):
        for _, server in self.sessions:
            if server.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, number)

    def is_deserted(self):
        poller = select.poll()
        for connection, _ in self.sessions:
            poller.register(connection, select.POLLRDHUP)
        return len(poller.poll(0)) == len(self.sessions)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.listener.close()
        self.signal()
        for connection, server in self.sessions:
            server.wait()
            connection.close()


def behind(hbsh, route, *settings):
    """The same hbsh, with this route for its cluster and none of the lab's [ssh] settings."""
    other = hbsh.configured("")
    text = lab.CONFIG.read_text().replace("[ssh 127.0.0.1]", "[ssh unused]")
    with open(other.env["HBSH_CONFIG"], "w") as file:
        print(text, f"[cluster {hbsh.cluster}]", f"ssh = {route}" if route else "", *settings, sep="\n", file=file)
    other.env = hbsh.env | {"HBSH_CONFIG": other.env["HBSH_CONFIG"]}
    return other


@contextmanager
def agent(path, *keys):
    with subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.DEVNULL) as process:
        try:
            lab.wait_until(path.exists)
            subprocess.run(["ssh-add", "-q", *keys], env=os.environ | {"SSH_AUTH_SOCK": str(path)}, check=True)
            yield
        finally:
            process.terminate()


def has_old_libssh2(hbsh):
    libraries = subprocess.run(["ldd", lab.HBSH], env=hbsh.env, capture_output=True, text=True, check=True).stdout
    return b"libssh2_1.10" in Path(re.search(r"libssh2.so.1 => (\S+)", libraries)[1]).read_bytes()


@pytest.fixture
def dot_ssh(home):
    """It has the lab's key, and trusts the lab's host key on any port."""
    path = home / ".ssh"
    path.mkdir()
    shutil.copy(SSH / "user", path / "id_ed25519")
    (path / "known_hosts").write_text(f"[127.0.0.1]:* {key_of('host')}\n")
    return path


@pytest.fixture
def gateway(tmp_path, dot_ssh):
    started = []

    def start(*settings, **options):
        started.append(Gateway(tmp_path, *settings, **options))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture(params=["system", pytest.param("1.11", marks=pytest.mark.matrix)])
def libssh2(request, direct):
    if request.param != "system":
        direct.source.env["LD_LIBRARY_PATH"] = str(new_libssh2() / "lib")
        assert not has_old_libssh2(direct.source)
