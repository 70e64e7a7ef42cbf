"""make install, the .deb and the tarball, each on a clean root. These run the optimised build."""

import re
import shutil
import subprocess

import pytest
from package_support import Installed, debian_root, glibc_root, make, output, unpack
from serve_support import TOKEN, Server, make_certificate
from support import make_table
from terminal_support import Terminal

from harness import lab
from harness.lab import SOURCE, TARGET

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packages")]
ODD_PLACE = "opt/my tools: $HOME;é"


def spare(*values):
    return [pytest.param(value, marks=pytest.mark.spare) for value in values]


@pytest.fixture(scope="module")
def tarball():
    return lab.TOP / make("tarball")


@pytest.fixture(scope="module")
def tree(tarball, tmp_path_factory):
    return unpack(tarball, tmp_path_factory.mktemp("tree"), "--strip-components=1")


@pytest.fixture(scope="module", params=spare("deb", "tarball", "source"))
def debian(request, tmp_path_factory):
    root = debian_root(request.param, tmp_path_factory.mktemp("root"))
    yield root
    shutil.rmtree(root.path)


@pytest.fixture(scope="module", params=["2.17", *spare("2.28", "2.39")])
def foreign(request, tree, tmp_path_factory):
    """The tarball lies in an awkward place, and the PATH has only a link to it."""
    root = glibc_root(request.param, tmp_path_factory.mktemp("root"))
    shutil.copytree(tree, root.path / ODD_PLACE)
    (root.path / "bin/hbsh").symlink_to(f"../{ODD_PLACE}/bin/hbsh")
    yield root
    shutil.rmtree(root.path)


def copies_a_table(direct, hbsh, name):
    """The second copy is online, for which hbsh starts itself again as a guard."""
    make_table(direct.source, name)
    hbsh("copy_table", name, "--to", "target")
    assert TARGET.digest(name) == SOURCE.digest(name)
    SOURCE.judge("fill", name, 200, 300, 50)
    assert TARGET.digest(name) != SOURCE.digest(name)
    hbsh("copy_table", name, "--to", "target-rest", "--online", "--yes")
    assert TARGET.digest(name) == SOURCE.digest(name)


def terminal(hbsh, *command, **variables):
    program, *words = map(str, [*hbsh.entry, *command])
    return Terminal(hbsh, *words, program=shutil.which(program), **variables)


def test_each_way_of_installing_copies_a_table(debian, direct, home, name):
    copies_a_table(direct, Installed(debian, home), name)


def test_each_way_of_installing_gives_the_man_pages(debian, home):
    hbsh = Installed(debian, home)
    assert "copy_table TABLE" in hbsh.run("man", "hbsh").finish().out
    assert "token_file" in hbsh.run("man", "hbsh.conf").finish().out


@pytest.mark.parametrize(
    ("shell", "setup"), [("bash --norc", ". /etc/bash_completion"), ("zsh -f", "autoload compinit; compinit -u -D")]
)
def test_each_way_of_installing_gives_completion_that_the_shell_finds(debian, home, shell, setup):
    session = terminal(Installed(debian, home), *shell.split())
    session.sendline(setup + "; echo ready$((6 * 7))")
    session.expect_exact("ready42")
    session.sendline("hbsh list_namespace_t\thba\t")
    session.expect(r"(?m)^namespace\r$")
    session.leave()


def test_uninstall_takes_away_what_install_put_and_nothing_else(tmp_path):
    places = [f"DESTDIR={tmp_path}/it's here", "PREFIX=/opt/R&D 100%"]
    prefix = tmp_path / "it's here/opt/R&D 100%"
    make("install", *places)
    assert output(prefix / "bin/hbsh", "--version").startswith("hbsh ")
    unit = (prefix / "lib/systemd/system/hbsh-serve@.service").read_text()
    assert '\nExecStart="/opt/R&D 100%%/bin/hbsh" --config' in unit
    assert (prefix / "share/doc/hbsh/docs/install.md").exists()
    (prefix / "bin/other").touch()
    make("uninstall", *places)
    assert [path for path in tmp_path.rglob("*") if path.is_file() or "hbsh" in path.name] == [prefix / "bin/other"]


def test_lintian_finds_no_fault_in_the_deb():
    result = subprocess.run(["lintian", "--fail-on=error,warning", lab.TOP / make("deb")], capture_output=True)
    assert result.returncode == 0, result.stdout


def test_the_tarball_names_the_licence_and_source_of_each_library(tree):
    doc = tree / "share/doc/hbsh"
    rows = [line.split("\t") for line in (doc / "SOURCES").read_text().partition("\tFILES\n")[2].splitlines()]
    named = {file for *_, files in rows for file in files.split()}
    libraries = tree / "lib/hbsh"
    assert {str(path.relative_to(libraries)) for path in libraries.rglob("*")} - named == {"hbsh", "glibc"}
    assert {"libc6", "libmruby-dev"} < {package for package, *_ in rows}
    for package, source, licence, _ in rows:
        terms = (doc / "licences" / package).read_text()
        assert re.fullmatch(r"\S+=\d\S*", source) and licence and "copyright" in terms.lower()
    assert "GNU GENERAL PUBLIC LICENSE" in (doc / "licences/common-licenses/GPL-3").read_text()


def test_the_tarball_refuses_a_library_whose_licence_nobody_has_checked(tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree.sources").write_text("bash\tbash=5\tlibbash.so.5\n")
    for name in ("hbsh", "hbsh.1"):
        (tmp_path / name).touch()
    command = ["packaging/tarball", tmp_path, "1", tmp_path / "out"]
    result = subprocess.run(command, cwd=lab.TOP, capture_output=True, text=True)
    assert result.returncode == 1 and "the licence of bash is unchecked" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_launcher_without_its_tree_says_what_it_lacks(tree, tmp_path):
    (tmp_path / "bin").mkdir()
    result = subprocess.run([shutil.copy(tree / "bin/hbsh", tmp_path / "bin")], capture_output=True, text=True)
    assert result.returncode == 1 and f"Cannot run {tmp_path}/lib/hbsh/" in result.stderr


def test_the_tarball_copies_a_table_on_another_glibc(foreign, direct, home, name):
    copies_a_table(direct, Installed(foreign, home), name)


def test_the_tarball_asks_the_hosts_modules_for_users_and_hosts(foreign, home):
    hbsh = Installed(foreign, home)
    (home / "passwd").touch()
    hbsh.entry += ["--ro-bind", home / "passwd", "/etc/passwd"]
    site = (SOURCE.conf / "hbase-site.xml").read_text()
    (home / "hbase-site.xml").write_text(
        site.replace("quorum</name><value>localhost", "quorum</name><value>zookeeper.example")
    )
    assert "zookeeper.example" in (home / "hbase-site.xml").read_text()
    assert hbsh.json("-C", home, "whoami")["user"] == "directory-user"


def test_the_tarball_leaves_the_environment_to_its_children(foreign, home):
    hbsh = Installed(foreign, home)
    (home / "libglib-2.0.so.0").write_text("A library path, such as YARN's, must not come before the tarball's.")
    hbsh.env["LD_LIBRARY_PATH"] = str(home)
    script = 'export -p; while read -r _ _ _ _ _ file; do [[ $file != /* ]] || echo "$file"; done </proc/self/maps'
    (home / "script").write_text(script)
    seen = hbsh.ruby("system('. ./script')", "-n").out
    assert "/lib64/libc.so.6" in seen
    assert set(seen.splitlines()) == set(hbsh.run("/bin/sh", "-c", ". ./script").finish().out.splitlines())


def test_the_tarball_trusts_the_hosts_certificates(foreign, direct, home, tmp_path):
    server = Server(direct.source, *make_certificate(tmp_path))
    hbsh = Installed(foreign, home)
    hbsh.add_settings("[cluster tls]", f"rest = {server.url}", f"token_file = {TOKEN}")
    assert "Cannot trust" in hbsh.error("-C", "tls", "list")
    hbsh.entry += ["--tmpfs", "/etc/pki", "--ro-bind", tmp_path / "cert", "/etc/pki/tls/certs/ca-bundle.crt"]
    assert hbsh.json("-C", "tls", "list_namespace", "hbase") == ["hbase"]
    server.stop()


def test_the_tarball_uses_the_hosts_time_zones_terminals_and_locales(foreign, home):
    session = terminal(Installed(foreign, home), "hbsh", TZ="Asia/Kolkata", LANG="en_US.UTF-8")
    session.run("")
    session.run("Time.at(0).strftime('%H:%M')\r", "05:30")
    # One backspace takes both bytes of a letter, and Ctrl-L sends what terminfo has for clearing the screen.
    session.run("'aé\x7f'.bytesize\r", "=> 1")
    session.run("\x0c", "\x1b[H\x1b[2J")
    session.leave()


@pytest.mark.spare
@pytest.mark.traits(target="secure")
def test_the_tarball_logs_in_with_kerberos(foreign, direct, home, name):
    make_table(direct.source, name)
    hbsh = Installed(foreign, home)
    hbsh("copy_table", name, "--to", "target")
    assert TARGET.digest(name) == SOURCE.digest(name)
    assert hbsh.json("-C", "target", "whoami")["authentication"] == "KERBEROS"
