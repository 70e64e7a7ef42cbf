"""The manual is true: its examples run as they stand in the pages, and its links and names lead somewhere."""

import json
import re
import shlex

import pytest
from manual_support import FENCED, PAGES, Example, Stage, examples_in
from peer_support import peers_removed
from serve_support import make_certificate
from support import closed_port, staged_bytes

from harness import lab, s3
from harness.lab import SOURCE, TARGET, wait_until

ALL_PAGES = [*PAGES, *sorted(lab.TOP.glob("man/*"))]
# Lines of shell that are not run, and why. Any other must begin with one of PROGRAMS.
CANNOT_RUN = {
    r"make |tests/|LAB_\w+=": "builds or tests this tree, or starts a lab",
    r"tar |export PATH|source ~": "unpacks the tarball, as in test_packages.py",
    r"sudo |systemctl |install |.*/etc/hbsh/": "changes the machine",
    r"hbase ": "is the stock tool, shown for comparison",
    r"kinit |hbsh -C prod whoami": "needs a realm, as in test_kerberos.py",
}
PROGRAMS = r"hbsh |/usr/local/bin/hbsh |echo .*\| hbsh|curl |\(umask 077; openssl "
# Pages whose commands are only parsed, and why.
ONLY_PARSED = {"yarn.md": "needs YARN, or a scheduler for its shards"}
# CI has the time only to parse these.
LONG = {"hdfs.md", "releases.md", "replication.md", "hbsh.1.in"}
NOT_COMMANDS = {"text", "yaml"}
TYPED = re.compile(r"(?m)^hbsh:\w+> (.*)\n")
JOB = r"\d{8}-\d{6}-\w{7}"


def commands_in(example):
    """Each line of shell, with the output that is shown for it, if any."""
    text = example.text.replace("\\\n", "")
    match example.language:
        case "console":
            parts = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text)
        case "crontab":
            parts = [(line.split(maxsplit=5)[5], "") for line in text.splitlines()]
        case "systemd":
            parts = [(line.replace("%i", "nightly"), "") for line in re.findall(r"(?m)^ExecStart=(.*)", text)]
        case _:
            parts = [(line, "") for line in text.splitlines() if line and not line.startswith("#")]
    return [(line, shown) for line, shown in parts if not any(re.match(start, line) for start in CANNOT_RUN)]


def outline(text):
    """Figures, ids and units change from run to run."""
    return [re.sub(r"[\da-f]*\d[\da-f.]*( [KMG]iB| B)?", "0", " ".join(line.split())) for line in text.splitlines()]


def run_line(stage, line, shown):
    assert re.match(PROGRAMS, line), f"List this in CANNOT_RUN, or its program in PROGRAMS: {line}"
    if " serve --listen" in line:
        server = stage.start(f"exec {line}")
        assert server.stderr.readline().startswith(b"Serving cluster"), server.finish().err
        server.terminate()
        server.finish()
        return
    typed = f"printf '%s\\n' {shlex.join(TYPED.findall(shown))} | " if TYPED.match(shown) else ""
    out = stage.start(typed + line).finish().out
    # A page may leave lines out.
    remaining = iter(outline(out))
    assert all(each in remaining for each in outline(stage.mapped(TYPED.sub("", shown)))), out


def assert_no_misuse(stage, script):
    """Each statement passes Ruby's parser and its command's checks. What it names need not exist."""
    err = stage.ruby(script, "--dry-run", "--keep-going", status=None).err
    assert "For usage try" not in err and "(stdin, line" not in err, err


def assert_no_misuse_offline(stage, script):
    with closed_port() as port:
        stage.configure("".join(f"[cluster {name}]\nrest = http://127.0.0.1:{port}\n" for name in ("prod", "dr")))
        assert_no_misuse(stage, script)
    stage.configure("")


def check_settings(stage, text):
    """The file's own hosts are never dialled. Its policies join the lab's clusters."""
    stage.path("example.conf").write_text(text)
    stage.hbsh("--config", stage.path("example.conf"), "-C", SOURCE.conf, "help")
    if policies := re.findall(r"(?ms)^\[policy .*?(?=^\[|\Z)", text):
        stage.configure(stage.mapped("".join(policies)))
        stage.hbsh("run_policies", "--dry-run")


def run_example(stage, example):
    match example.language:
        case "ruby":
            stage.ruby(example.text, "-n", "--yes")
        case "sh" | "console" | "crontab" | "systemd":
            for line, shown in commands_in(example):
                run_line(stage, line, shown)
        case "ini":
            check_settings(stage, example.text)
        case "json":
            json.loads(example.text)
        case "c":
            sources = [path.read_text() for path in lab.TOP.glob("commands/**/*.c")]
            assert all(any(part in source for source in sources) for part in example.text.split("\n\n"))
        case other:
            assert other in NOT_COMMANDS, f"Say what language this is in:\n{example.text}"


def parse_example(stage, example):
    match example.language:
        case "ruby":
            assert_no_misuse_offline(stage, example.text)
        case "sh":
            for line, _ in commands_in(example):
                run_line(stage, f"{line} --help", "")
        case _:
            run_example(stage, example)


@pytest.fixture
def stage(direct, name):
    with peers_removed(name):
        yield Stage(direct, name)
    SOURCE.judge("fs", "-rm", "-r", "-f", f"/{name}")


def kill_a_copy(stage):
    """Gives the id of its job."""
    table = stage.mapped("orders")
    SOURCE.judge("fill", table, 0, 1000, 4000)
    process = stage.hbsh.start("copy_table", table, "--to", "dr", "--bandwidth", 1)
    wait_until(lambda: staged_bytes(TARGET, table))
    process.end()
    (job,) = stage.hbsh.open_jobs(table, "-C", "dr")
    return job["id"]


def set_scene(stage, text):
    """Makes what the page's commands take for granted."""
    stage.make_files()
    if "orders" in text and not re.search(r"create '?orders\b", text):
        stage.make_orders()
    if "orders-0102" in text:
        stage.make_snapshot()
    if "bulk_load" in text:
        stage.make_hfiles()
    if "s3a://" in text:
        s3.start()
    if "cert.pem" in text:
        make_certificate(stage.directory)
        for file in ("cert", "key"):
            stage.path(file).rename(stage.path(f"{file}.pem"))
    stage.path("backup").mkdir()
    stage.path("setup.rb").write_text("list\n")


def to_run(page):
    marks = [pytest.mark.spare] if page.name in LONG else [pytest.mark.matrix] if page.name == "s3.md" else []
    return pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize("page", [to_run(page) for page in ALL_PAGES if page.name not in ONLY_PARSED])
@pytest.mark.slow
def test_the_examples_of_a_page_run_in_their_order(stage, page):
    examples = examples_in(page)
    set_scene(stage, "".join(example.text for example in examples if example.language not in NOT_COMMANDS))
    for example in examples:
        if re.search(JOB, example.text):
            example.text = re.sub(JOB, kill_a_copy(stage), example.text)
        run_example(stage, example)


@pytest.mark.parametrize(
    "page", [page for page in ALL_PAGES if page.name in {*ONLY_PARSED, *LONG}], ids=lambda page: page.name
)
def test_the_examples_of_a_page_are_parsed(stage, page):
    for example in examples_in(page):
        parse_example(stage, example)


def examples_of_commands(hbsh):
    names = re.findall(r"\w+", " ".join(re.findall(r"(?m)^  .*", hbsh("help").out)))
    helps = hbsh("--json", stdin="".join(f"help '{name}'\n" for name in names)).out.splitlines()
    return {name: json.loads(text).partition("\nExamples:\n")[2] for name, text in zip(names, helps, strict=True)}


def test_each_commands_examples_pass_its_checks(stage):
    examples = examples_of_commands(stage.hbsh)
    assert len(examples) > 200 and [name for name, text in examples.items() if name not in text] == []
    # Only hbsh itself may start that.
    del examples["guard_job"]
    # These would watch the cluster for a minute, and the last would leave it.
    assert_no_misuse_offline(stage, "".join(examples.pop(name) for name in ("top", "hotspots", "use")))
    stage.configure("[policy any]\naction = snapshot\ntables = none\n")
    set_scene(stage, "orders-0102 bulk_load")
    # The other two steps read its file.
    stage.ruby(examples.pop("plan_export"), "-n")
    assert_no_misuse(stage, "".join(examples.values()))
    (job,) = stage.hbsh.open_jobs(stage.mapped("orders"), "-C", "dr")
    stage.hbsh("-C", "dr", "--yes", "cancel_job", job["id"])


@pytest.mark.parametrize(
    "example",
    [
        Example("ruby", "list_snapshots LIMITS => 1"),
        Example("sh", "hbsh list --absent"),
        Example("sh", "true"),
        Example("console", "$ hbsh exists hbase:meta\nTable hbase:meta does not exist\n"),
        Example("ini", "[cluster prod]\nprotect = true\n"),
        Example("", "list"),
    ],
    ids=lambda example: example.language,
)
def test_a_stale_or_unknown_example_is_noticed(direct, example):
    with pytest.raises(AssertionError):
        run_example(Stage(direct, "none"), example)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_their_pages_and_headings_and_the_readme_lists_each_page():
    broken, listed = [], set()
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
            if page.name == "README.md":
                listed.add(target)
    assert (broken, set(PAGES[1:]) - listed) == ([], set())


def test_the_targets_and_paths_that_are_named_exist():
    text = "".join(page.read_text() for page in PAGES)
    makefiles = [lab.TOP / "Makefile", *lab.TOP.glob("packaging/*.mk"), *lab.TOP.glob("tests/**/*.mk")]
    rules = " ".join(re.findall(r"(?m)^([\w -]+):(?!=)", "".join(path.read_text() for path in makefiles))).split()
    assert set(re.findall(r"(?m)(?:`|^|^sudo )make ([a-z][a-z-]*)", text)) - set(rules) == set()
    paths = re.findall(r"`((?:commands|packaging|replication|shell|storage-client|tabular|tests)/[\w./-]*)`", text)
    sources = [
        *lab.TOP.glob(f"{layer}/**/*.[ch]") for layer in ("commands", "replication", "storage-client", "tabular")
    ]
    paths += [*re.findall(r"docs/[\w-]+\.md", source.read_text()) for source in sources]
    assert [path for path in paths if not (lab.TOP / path).exists()] == []
