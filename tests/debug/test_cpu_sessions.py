"""The real gdb and lldb, on the CPU device."""

import glob
import os
import re
import select
import shutil
import sys
from pathlib import Path

import pytest
from support.cli import Cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's debuggers")
needs_gdb = pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
needs_lldb = pytest.mark.skipif(not glob.glob("/usr/bin/lldb*"), reason="needs lldb")

SOURCE = Path(__file__).with_name("kernels.cu").read_text()
MEMORY = Path(__file__).with_name("memory.cu").read_text()
ARGUMENTS = ["a b", "$HOME", "it's", '"', "", "`id`", "*", "two\nlines"]
ECHO = "".join(f"<{word}>\n" for word in ARGUMENTS)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("plain"))
    cli.write({"k.cu": SOURCE, "m.cu": MEMORY})
    return cli


def debug(cli, commands, *words):
    result = cli.ok("debug", "--device", "cpu", *words, stdin=commands.replace("; ", "\n") + "\n")
    return result.stdout.replace("\r", "")


def values(said):
    return re.findall(r"\$\d+ = (.*)", said) or re.findall(r"^\((?!lldb).*?\) +(.*)", said, re.M)


@needs_gdb
def test_gdb_stops_in_a_thread_and_follows_it_past_a_barrier(plain):
    commands = (
        "condition 1 threadIdx.x == 5 && blockIdx.x == 1; continue; print threadIdx; next; step; "
        "print blockDim.x; finish; next; step; print own; print tile; print count; next; next"
    )
    said = debug(plain, commands, "k.cu", "--break", "reverse", "--", *ARGUMENTS)
    tile = "{100, 102, 104, 106, 108, 110, 112, 114}"
    assert values(said) == ["{x = 5, y = 0, z = 0}", "8", "10", "5", tile, "100"]
    assert "[Kernel reverse, block (1,0,0), thread (5,0,0)]" in said
    assert said.index("// in twice") < said.index("// after") < said.index("ended with 0")
    assert "barriers.h" not in said
    assert ECHO in said


@needs_gdb
@pytest.mark.parametrize(
    ("name", "expression", "expected"),
    [
        ("scale", "factor", ["3", "3", "0.5", "0.5"]),
        ("maths::scale<float>", "factor", ["0.5", "0.5"]),
        ("fill", "blockDim.x", ["2", "2", "1"]),
        ("k.cu:22", "threadIdx.x", ["0", "1"]),
        ("k.cu:7", "threadIdx.x", ["0", "1"]),
        ("twice", "value", ["0", "1", "2", "3"]),
    ],
)
def test_what_break_can_name(plain, name, expression, expected):
    commands = f"print {expression}; continue; " * len(expected)
    assert values(debug(plain, commands, "k.cu", "--break", name)) == expected


@needs_lldb
def test_lldb_stops_in_every_instance_of_a_template(plain):
    said = debug(plain, "p factor; continue; " * 4, "k.cu", "--debugger=lldb", "--break=scale")
    assert values(said) == ["3", "3", "0.5", "0.5"]


@needs_gdb
def test_a_kernels_name_typed_in_gdb_means_its_threads(plain):
    commands = "break scale if threadIdx.x == 1; run; " + "p threadIdx.x; p factor; continue; " * 2
    assert values(debug(plain, commands, "k.cu")) == ["1", "3", "1", "0.5"]


@needs_gdb
@pytest.mark.parametrize(
    ("name", "said"),
    [("revrse", "Did you mean `reverse`?"), ("k.cu:900", "no line 900"), ("x.cu:3", "from x.cu")],
)
def test_an_unknown_place_is_refused(plain, name, said):
    result = plain("debug", "k.cu", "--device", "cpu", "--break", name, "--json")
    assert (result.code, result.ids) == (2, ["breakpoint-not-found"])
    assert said in result.stderr


@needs_gdb
def test_an_optimised_kernel_has_no_thread_to_stop_in(plain):
    result = plain("debug", "k.cu", "--device=cpu", "--config=release", "--break=reverse", "--json")
    assert (result.code, result.ids) == (2, ["breakpoint-not-found"])
    assert "optimised build" in result.stderr


@needs_gdb
def test_json_is_alone_on_stdout(plain):
    result = plain.ok("debug", "k.cu", "--device", "cpu", "--json", stdin="run\n")
    assert (result.json["debugger"], result.json["exit_code"]) == ("gdb", 0)
    assert Path(result.json["program"]).parent.name == "debug-cpu"
    assert "ended with 0" in result.stderr


@needs_gdb
@needs_lldb
@pytest.mark.parametrize(("name", "encoding"), [("k.cu", "utf-16"), ("a $b, c/my k.cu", "gbk")])
def test_lines_of_a_file_that_was_copied(cli, name, encoding):
    cli.write({name: SOURCE.replace("// after", "// 同步之后的数据").encode(encoding)})
    short = Path(name).name
    for debugger, typed in [
        ("gdb", f"delete; break '{short}':12 if threadIdx.x == 5"),
        ("lldb", f"breakpoint delete 1; breakpoint set -f '{name}' -l 12 -c threadIdx.x==5"),
    ]:
        words = (name, "--break", f"{short}:9", "--debugger", debugger)
        said = debug(cli, f"{typed}; continue; p own", *words)
        assert values(said) == ["5"], said
        assert "// first" in said
        assert "同步之后的数据" in said


@needs_lldb
def test_lldb_stops_in_a_thread_and_follows_it_past_a_barrier(plain):
    commands = (
        "breakpoint modify -c 'threadIdx.x == 5' 1; continue; print threadIdx; next; step; "
        "print blockDim.x; finish; next; next; print own; print tile[7]; print count; "
        "breakpoint delete 1; next; next"
    )
    said = debug(
        plain, commands, "k.cu", "--debugger", "lldb", "--break", "reverse", "--", *ARGUMENTS
    )
    shown = re.findall(r"^\((?!lldb).*?\) +(.*)", said, re.M)
    assert shown == ["(x = 5, y = 0, z = 0)", "8", "5", "114", "100"]
    assert "launch.h" not in said
    assert ECHO in said
    assert "ended with 0" in said


DEBUGGERS = [pytest.param("gdb", marks=needs_gdb), pytest.param("lldb", marks=needs_lldb)]


def line_with(comment):
    return 1 + MEMORY[: MEMORY.index(f"// {comment}")].count("\n")


@pytest.mark.parametrize("debugger", DEBUGGERS)
def test_each_kind_of_memory_prints(plain, debugger):
    in_kernel = {
        "data[2]": "12",
        "view.data[3]": "13",
        "*own.data": "7",
        "weights[1]": "2",
        "total": "41",
        "managed": "5",
        "dynamic[0]": "9",
        "pairs[0].y": "8",
        "blockIdx.x": "0",
    }
    on_host = {"data[0]": "41", "managed": "6"}
    commands = "; ".join([*(f"p {x}" for x in in_kernel), "continue", *(f"p {x}" for x in on_host)])
    stops = [f"--break=m.cu:{line_with(each)}" for each in ("in the kernel", "on the host")]
    said = debug(plain, commands, "m.cu", "--debugger", debugger, *stops)
    assert values(said) == [*in_kernel.values(), *on_host.values()], said


@pytest.mark.parametrize("debugger", DEBUGGERS)
@pytest.mark.parametrize("fault", ["null", "atomic", "misaligned", "host"])
def test_a_fault_stops_at_its_line(plain, debugger, fault):
    said = debug(plain, "run", "m.cu", "--debugger", debugger, "--", fault)
    assert "SIGSEGV" in said
    assert re.search(rf"m\.cu:{line_with(fault)}\b", said), said


@pytest.mark.parametrize("debugger", DEBUGGERS)
def test_step_stays_in_the_users_code(plain, debugger):
    said = debug(
        plain, "step; " * 17, "m.cu", "--debugger", debugger, "--break=main", "--break=use"
    )
    assert "// in the kernel" in said
    assert set(re.findall(r" at (?:\S*/)?([^/\s:]+):\d", said)) == {"m.cu"}, said


@needs_gdb
def test_ctrl_c_belongs_to_the_debugger(plain):
    import pty

    process, terminal = pty.fork()
    if process == 0:
        os.chdir(plain.folder)
        os.execv(sys.executable, plain.command("debug", "k.cu", "--device", "cpu"))

    def read_until(text):
        seen = b""
        while text not in seen:
            assert select.select([terminal], [], [], 300)[0], seen
            seen += os.read(terminal, 4096)

    try:
        for typed, answer in [(b"", b"(gdb) "), (b"\x03", b"Quit"), (b"p 6 * 7\n", b"42")]:
            os.write(terminal, typed)
            read_until(answer)
        os.write(terminal, b"quit\n")
        assert os.waitpid(process, 0)[1] == 0
    finally:
        os.close(terminal)


@needs_gdb
def test_a_kernel_in_a_shared_library(cli):
    library = '[target.work]\nkind = "shared-lib"\nsources = ["k.cu"]\n'
    cli.write(
        {
            "cuforge.toml": f'{library}[target.app]\nsources = ["m.cu"]\ndependencies = ["work"]',
            "k.cu": SOURCE.replace("int main(", "int work("),
            "m.cu": "int work(int, char**);\nint main() { work(0, nullptr); }",
        }
    )
    said = debug(cli, "continue; print threadIdx.x; print count", "--break", "reverse")
    assert values(said) == ["1", "100"]
