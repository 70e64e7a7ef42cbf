"""The ways in, and the exit status."""

import json
import os
import signal

import pytest
from support import make_table, quorum_of

from harness import lab
from harness.lab import SOURCE


def test_a_file_stdin_and_code_run_the_same_script(route, tmp_path):
    script = "names = list_namespace(\n  'hb.*')\n  .map { |n| n.upcase }\nputs \"got #{names.first} #{ARGV.size}\"\n"
    (tmp_path / "plain.rb").write_text(script)
    saved_on_windows = b"\xef\xbb\xbf" + script.replace("\n", "\r\n").rstrip().encode()
    (tmp_path / "windows.rb").write_bytes(saved_on_windows)
    assert "got HBASE 2\n" in route.source(tmp_path / "plain.rb", "a", "--b").out
    for result in (
        route.source(tmp_path / "windows.rb"),
        route.source(stdin=saved_on_windows),
        route.source(stdin="# Saved with CR alone\r" + script.replace("\n", "\r")),
        route.source.ruby(script),
    ):
        assert "NAMESPACE\nhbase\n1 row(s)\n" in result.out and "got HBASE 0\n" in result.out


def test_statements_share_locals_blocks_and_table_objects(direct, name):
    script = f"""
t = create '{name}', 'f'
n = 0
add = lambda {{ |row| t.put row, 'f:q', ENV['TZ']; n += 1 }}
a, b, c, d = 1, 2, 3, 4
%w[x y].each do |row|
  add.call(row)
end
text = <<END
  two
END
begin
  scan 'absent'
rescue => e
  puts "#{{n}} #{{t.count}} #{{d}} #{{text.strip}} #{{e.kind}} #{{e.message}}"
end
exit 7
puts 'not reached'
"""
    assert direct.source(stdin=script, status=7).out.endswith("2 2 4 two not_found Unknown table absent!\n")


def test_a_script_stops_at_its_first_error_unless_the_aim_already_holds(route, name):
    script = f"disable '{name}'\ndrop '{name}'\n" + f"create '{name}', 'f'\n" * 2
    script += "puts 'on'\nenable 'absent'\nputs 'end'"
    result = route.source(stdin=script, status=1)
    assert "on\n" in result.out and "end\n" not in result.out
    assert result.err.count("ERROR: ") == 4 and result.err.endswith("does not exist. (stdin, line 6)\n")
    assert "on\n" not in route.source("-n", stdin=script, status=1).out
    assert route.source("--keep-going", stdin=script + "\nnil.x\nputs 'last'\nexit", status=1).out.endswith(
        "end\nlast\n"
    )
    assert route.source(stdin="drop 'absent'\nexit").status == 0


def test_a_syntax_error_stops_a_script_before_anything_runs(direct, name):
    assert "(-e, line 3)" in direct.source.ruby(f"create '{name}', 'f'\n\nlist )", status=2).err
    assert SOURCE.state(name) == "absent"
    assert "syntax error" in direct.source(stdin="if true\n", status=2).err


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["lsit"], "Did you mean list?"),
        (["-e", "copy_tabel 't'"], "Did you mean copy_table?"),
        (["-e", "snapshot 't', 's', SKIP_FLUSHH => true"], "Did you mean SKIP_FLUSH?"),
        (["-e", "snapshot 't', 's', TO => 'x'"], "Unknown option TO."),
        (["-e", "put 't', MY_ROW, 'f:q', 1"], "MY_ROW"),
        (["-e", "a = []; a << a; list a"], "nested"),
        (["snapshot", "t", "s", "--skip-flus"], "Did you mean --skip-flush?"),
        (["snapshot", "t", "s", "--quiesce", "balance"], "Did you mean balancer?"),
        (["snapshot", "t"], "The name is missing."),
        (["copy_table", "t"], "The option TO is missing."),
        (["copy_table", "t", "--to"], "--to needs a value."),
        (["copy_table", "t", "--to", "targte"], "Did you mean target?"),
        (["exists", "a", "b"], "too many arguments"),
        (["--dry-rn", "list"], "Did you mean --dry-run?"),
        (["list_snapshots", "("], "regular expression"),
        (["help", "creat"], "Did you mean create?"),
        (["--config", "/nonexistent", "list"], "No such file"),
        (["./absent.rb"], "Cannot read the script"),
    ],
)
def test_mistakes_exit_with_2_and_a_suggestion(direct, args, message):
    assert message in direct.source.error(*args, status=2)


def test_a_script_that_uses_java_is_refused_before_anything_runs(direct, name, tmp_path):
    start = f"include Java\nimport org.apache.hadoop.hbase.client.Scan\ncreate '{name}', 'f'\n"
    (tmp_path / "java.rb").write_text(start + "# Scan.new\nscan = Scan.new\n")
    assert direct.source(tmp_path / "java.rb", status=2).err.endswith(
        f"Scan needs Java, which hbsh does not have. ({tmp_path}/java.rb, line 5)\n"
    )
    assert SOURCE.state(name) == "absent"
    piped = direct.source("--keep-going", stdin=start + "if false\n  Scan.new\n  puts 'inside'\nend", status=1)
    assert "(stdin, line 5)" in piped.err and "inside" not in piped.out and SOURCE.state(name) == "enabled"


def test_a_stock_question_takes_the_next_line_and_ours_does_not(direct, name, tmp_path):
    hbsh = direct.source
    hbsh.ruby(f"create '{name}', 'f'; snapshot '{name}', '{name}'")
    ask = f"disable_all '{name}'\n"
    assert hbsh(stdin=ask + "n\nputs 'on'").out.endswith("on\n") and SOURCE.state(name) == "enabled"
    assert "--yes" in hbsh(stdin=ask, status=2).err
    assert "--yes" in hbsh(stdin=f"restore_table '{name}'\ny\n", status=2).err
    assert "(stdin, line 3)" in hbsh(stdin=ask + "y\r\nnil.x", status=1).err and SOURCE.state(name) == "disabled"
    (tmp_path / "enable.rb").write_text(f"enable_all '{name}'\n")
    hbsh(tmp_path / "enable.rb", stdin="y\n")
    assert SOURCE.state(name) == "enabled"
    # An answer that nothing asks for is passed over.
    assert hbsh("--yes", stdin=f"{ask}y\ndrop_all 'absent{name}'\nY\nputs 'on'").out.endswith("on\n")
    hbsh.ruby(f"drop_all '{name}'\ny")
    assert SOURCE.state(name) == "absent"


def test_options_count_when_they_are_the_only_argument(direct, name):
    script = f"t = create '{name}', 'f'; %w[a b].each {{ |row| t.put row, 'f:q', 1 }}; t.scan LIMIT => 1; top TTL => 1"
    result = direct.source.ruby(script, status=2)
    assert "\n1 row(s)\n" in result.out and "Unknown option TTL" in result.err


def test_a_return_outside_a_method_stops_the_script(direct):
    script = "def f; return 1; end\nx = f\nreturn if x == 2\nputs x\nif x == 1\n  return\nend\nputs 'on'"
    result = direct.source.ruby(script, status=1)
    assert result.out == "1\n" and "return stands outside a method. Use exit. (-e, line 5)" in result.err


def test_use_switches_cluster_but_a_table_object_stays(route, name):
    script = f"""t = create '{name}', 'f'
        use '{route.target.cluster}'
        t.put 'r', 'f:q', 'v'
        puts "#{{use}} #{{exists '{name}'}} #{{t.count}}"
        use 'targte'"""
    result = route.source.ruby(script, status=2)
    assert result.out.endswith(f"{route.target.cluster} false 1\n") and "Did you mean target?" in result.err


def test_shell_takes_the_stock_launchers_arguments(direct, tmp_path):
    hbsh, script = direct.source, tmp_path / "setup.rb"
    script.write_text("def hello; puts ARGV.inspect; end")
    flags = ["-n", "-d", "-r", "--top-level-defs", "-Dhbase.client.retries.number=3", "-D", "hbase.rpc.timeout=9"]
    assert hbsh("shell", *flags, script, "a", "-n", stdin="hello").out == '["a", "-n"]\n'
    assert hbsh(script, stdin="puts 1").out == ""
    assert "Cannot read the script list" in hbsh("shell", "list", status=2).err

    def identity(*args):
        return json.loads(hbsh("--json", *args, stdin="status").out)["id"]

    host, port = quorum_of(lab.TARGET).split(":")
    moved = [f"-Dhbase.zookeeper.quorum={host}", f"-Dhbase.zookeeper.property.clientPort={port}"]
    assert identity("--config", lab.TARGET.conf, "shell") == identity("shell", *moved) == identity("-C", "target")
    assert "through REST" in hbsh("-C", "source-rest", "shell", *moved, status=2).err
    assert "cannot apply -Dhbase.rootdir" in hbsh("shell", "-Dhbase.rootdir=/x", status=2).err


def test_scripts_load_files_and_run_programs(direct, tmp_path):
    (tmp_path / "lib.rb").write_bytes(b"\xef\xbb\xbfputs 'loaded'\r\nLIMIT_OF_OURS = HConstants::DAY_IN_SECONDS\r\n")
    (tmp_path / "bad.rb").write_text("puts 'ran'\nlist )\n")
    (tmp_path / "main.rb").write_text(
        """require_relative 'lib'
        require_relative 'lib'
        def check; 'the script\\'s own'; end
        ENV['GREETING'] = 'hello'
        puts LIMIT_OF_OURS, check, `echo $GREETING`, system('exit 3'), $?.exitstatus, gets if __FILE__ == $0
        load File.join(__dir__, 'bad.rb')"""
    )
    result = direct.source(tmp_path / "main.rb", stdin="typed\n", status=2)
    assert result.out == "loaded\n86400\nthe script's own\nhello\nfalse\n3\ntyped\n"
    assert "bad.rb, line 2)" in result.err
    assert "no such file to load -- optparse" in direct.source.ruby("require 'optparse'", status=1).err
    assert direct.source.ruby("abort 'no table'", status=1).err == "no table\n"


def test_json_is_one_document_for_each_command(route, name):
    make_table(route.source, name, rows=2)
    out = route.source.ruby(f"exists '{name}'; scan '{name}'; count '{name}', 1; scan 'absent'", "--json", status=1).out
    exists, scan, count, failed = map(json.loads, out.splitlines())
    assert (exists, len(scan["rows"]), count) == (True, 2, 2)
    assert failed == {"rows": [], "error": {"kind": "not_found", "message": "Unknown table absent!"}}


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(direct, name):
    make_table(direct.source, name, rows=2000, size=500)
    process = direct.source.start("scan", name)
    process.stdout.readline()
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, b"")
    with open("/dev/full", "wb") as full:
        process = direct.source.start("scan", name, stdout=full)
    assert process.wait() == 1 and b"No space left" in process.stderr.read()


def test_a_script_that_cannot_be_read_is_a_failure(direct, tmp_path):
    directory = os.open(tmp_path, os.O_RDONLY)
    assert "Cannot read the script: Is a directory" in direct.source.start(stdin=directory).finish(1).err
    os.close(directory)
    with open(os.devnull, "w") as as_under_nohup:
        direct.source.start(stdin=as_under_nohup).finish()


def test_long_scripts_and_long_statements_run(direct):
    script = "n = 0\n" + "".join(f"n += '{i}'.size\n" for i in range(70000)) + "a = [\n" + "1,\n" * 30000 + "]\n"
    assert direct.source("--json", stdin=script + "puts n + a.size\nnil.x", status=1).out.startswith("368890\n")


def test_sigterm_ends_a_script(direct):
    process = direct.source.start("-e", "puts 'up'; begin; sleep 100; rescue => e; end; puts 'on'")
    process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    result = process.finish(None)
    assert result.status in (1, -signal.SIGTERM) and result.out == ""


def test_a_cluster_may_be_a_directory_a_url_or_come_from_the_environment(direct, home):
    hbsh = direct.source
    wanted = hbsh.json("status")["id"]
    (home / "empty.conf").touch()
    del hbsh.env["HBSH_CLUSTER"]
    hbsh.env |= {"HBSH_CONFIG": str(home / "empty.conf"), "HBSH_TOKEN_FILE": str(lab.DIRECTORY / "token")}
    hbsh.env["HBASE_CONF_DIR"] = str(lab.TARGET.conf)
    assert hbsh.json("-C", SOURCE.conf, "status")["id"] == hbsh.json("-C", SOURCE.rest, "status")["id"] == wanted
    assert hbsh.json("status")["id"] == hbsh.json("-C", lab.TARGET.rest, "status")["id"] != wanted


def test_zookeeper_finds_the_master_and_meta_past_a_member_that_is_down(direct):
    quorum = f"localhost:{SOURCE.base_port + 2},\n localhost:${{port}}"
    hbsh = direct.source.with_site({"hbase.zookeeper.quorum": quorum, "port": SOURCE.base_port + 1})
    assert hbsh.json("list_namespace", "hbase") == ["hbase"]
    assert hbsh.json("get", "hbase:namespace", "default")["cells"]
