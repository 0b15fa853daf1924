import codecs
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuforge import api
from cuforge.build.compile_database import write_database
from cuforge.cli.parser import parse
from cuforge.export.vscode import jsonc
from cuforge.machine.probe import probe_machine
from cuforge.new.scaffold import template_names
from cuforge.project.load import load_project
from cuforge.project.model import Settings
from cuforge.toolchain.choose.resolve import resolve
from cuforge.toolchain.model import Request

MAIN = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
TWO = 'format = 1\n[target.a]\nsources = ["a.cu"]\n[target.b]\nsources = ["b.cu"]\n'
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's tools")


def read(folder, name):
    return jsonc.parse((folder / ".vscode" / f"{name}.json").read_text("utf-8-sig")).value


def snapshot(folder):
    return {path.name: path.read_bytes() for path in (folder / ".vscode").iterdir()}


def warnings(result):
    return [finding.id for finding in result.findings if finding.severity != "note"]


@pytest.mark.parametrize("template", template_names())
def test_every_task_is_a_command_and_every_launch_has_its_task(tmp_path, template):
    folder = api.new(tmp_path / "my app", template=template).folder
    assert warnings(api.export("vscode", folder)) == []
    tasks = {task["label"]: task for task in read(folder, "tasks")["tasks"]}
    for task in tasks.values():
        parse(task["args"][0], task["args"][1:])
    launches = read(folder, "launch")["configurations"]
    assert {each["preLaunchTask"] for each in launches} <= tasks.keys()
    on_cpu = set() if template == "driver-api" else {"cppdbg"}
    assert {each["type"] for each in launches} == {"cuda-gdb", "cppvsdbg"} | on_cpu
    before = snapshot(folder)
    for text in before.values():
        assert json.loads(text)
        assert tmp_path.name.encode() not in text
    api.export("vscode", folder)
    assert snapshot(folder) == before


def assert_clangd_accepts(folder):
    clangd = shutil.which("clangd-19") or shutil.which("clangd")
    if not clangd and os.environ.get("CI") != "true":
        pytest.skip("needs clangd")
    sources = list(folder.rglob("*.cu"))
    assert sources
    for source in sources:
        # --check tries each refactoring at each token too, unless it is kept to one line.
        command = [clangd, f"--check={source}", "--check-lines=1"]
        checked = subprocess.run(command, capture_output=True, text=True)
        assert "Compile command from CDB" in checked.stderr
        assert checked.returncode == 0, checked.stderr


@on_linux
def test_clangd_reads_the_headers_of_the_cpu_device(cli):
    cli.write({"cuforge.toml": "", "src/a.cu": Path(__file__).with_name("editor.cu").read_text()})
    cli.ok("build", "--device", "cpu")
    assert_clangd_accepts(cli.folder)


@on_linux
@pytest.mark.network
def test_clangd_finds_thrust_for_the_cpu_device(cli):
    source = "#include <thrust/device_vector.h>\nint main() { thrust::device_vector<int> v(4); }\n"
    cli.write({"cuforge.toml": "", "src/a.cu": source})
    cli.ok("build", "--device", "cpu", "--yes")
    cli.ok("build", "--device", "cpu", "--debug")  # the first may have come before the download
    assert_clangd_accepts(cli.folder)


@pytest.mark.nvcc
@pytest.mark.parametrize("template", sorted(set(template_names()) - {"cublas"}))
def test_clangd_finds_no_error_in_a_template(tmp_path, template):
    folder = api.new(tmp_path / "my app", template=template).folder
    api.export("vscode", folder)
    assert_clangd_accepts(folder)


@pytest.mark.nvcc
@pytest.mark.network
@pytest.mark.slow
def test_clangd_finds_no_error_in_the_cublas_template(cli):
    # A toolkit that is fetched for cuBLAS must not change what later tests find.
    home = {"CUFORGE_HOME": str(cli.folder / "home")}
    cli.ok("new", "app", "--template", "cublas")
    cli.ok("toolkit", "install", "--with", "cublas", env=home)
    (toolkit,) = (cli.folder / "home/toolkits").glob("[0-9]*/")
    cli.ok("build", "app", "--target", "app", "--arch", "sm_80", "--toolkit", toolkit, env=home)
    assert_clangd_accepts(cli.folder / "app")


@pytest.mark.nvcc
def test_clangd_takes_a_toolkit_whose_headers_lie_apart(cli, real_toolkit):
    cli.write({"a.cu": MAIN})
    toolchain = resolve(replace(probe_machine(), toolkits=(real_toolkit,)), Request())
    toolchain = replace(toolchain, toolkit=replace(real_toolkit, root=str(cli.folder)))
    project = load_project(cli.folder, "release", Settings(), None)
    write_database(project, toolchain, cli.folder / "build", cli.folder / "build/work")
    assert_clangd_accepts(cli.folder)


@on_linux
@pytest.mark.parametrize("path", [".", "a b.cu"])
def test_the_task_of_a_launch_makes_its_program(cli, path):
    cli.write({"a b.cu": '#include "n.h"\nstatic_assert(N == 2, "");\n' + MAIN, "h/n.h": ""})
    cli.ok("export", "vscode", path, "-I", "h", "-D", "N=2", "--device", "cpu")
    launch = read(cli.folder, "launch")["configurations"][0]
    tasks = {task["label"]: task for task in read(cli.folder, "tasks")["tasks"]}
    cli.ok(*tasks[launch["preLaunchTask"]]["args"])
    subprocess.run([launch["program"].replace("${workspaceFolder}", str(cli.folder))], check=True)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('/a (1)/k.cu(12): error: identifier "x" is undefined', ("/a (1)/k.cu", "12", "error")),
        ("k.cu(3): warning #177-D: variable was never referenced", ("k.cu", "3", "warning")),
        ("k.cu(1): catastrophic error: cannot open source file", ("k.cu", "1", "error")),
        ("C:\\a b\\m.cpp(7,5): error C2065: 'x': undeclared", ("C:\\a b\\m.cpp", "7", "error")),
        ("m.cpp(1) : fatal error C1083: Cannot open include file", ("m.cpp", "1", "error")),
        ("/a/m.cpp:1:10: fatal error: x.h: No such file", ("/a/m.cpp", "1", "error")),
        ("C:/a/m.c:4:2: warning: unused [-Wunused]", ("C:/a/m.c", "4", "warning")),
        ("/a/m.cpp:4:2: note: declared here", None),
        ('1 error detected in the compilation of "k.cu".', None),
    ],
)
def test_problem_matchers(line, expected):
    matchers = json.loads(Path(jsonc.__file__).with_name("matchers.json").read_bytes())
    found = [
        match.group(pattern["file"], pattern["line"], pattern["severity"])
        for pattern in (matcher["pattern"] for matcher in matchers)
        if (match := re.match(pattern["regexp"], line))
    ]
    assert found == ([expected] if expected else [])


def test_the_users_text_is_kept_to_the_byte(cli):
    head = '// 我的\r\n{\r\n\t"tasks": [\r\n\t\t{"label": "http://x", /* c */'
    head += ' "group": {"kind": "build", "isDefault": true},}, // mine'
    tail = '\r\n\t],\r\n\t"version": "2.0.0",\r\n}\r\n'
    cli.write(
        {
            "a.cu": MAIN,
            ".vscode/tasks.json": codecs.BOM_UTF8 + (head + tail).encode(),
            ".vscode/settings.json": '{"files.associations": {"*.cu": "cpp" // why\n}}',
            ".vscode/launch.json": "// nothing yet",
        }
    )
    assert warnings(api.export("vscode", cli.folder, force=True)) == ["export-entry-kept"]
    written = snapshot(cli.folder)["tasks.json"]
    assert written.startswith(codecs.BOM_UTF8 + head.encode())
    assert written.endswith(tail.encode())
    assert written.count(b"\n") == written.count(b"\r\n")
    assert written.count(b"isDefault") == 1
    associations = read(cli.folder, "settings")["files.associations"]
    assert associations == {"*.cu": "cpp", "*.cuh": "cuda-cpp"}
    assert snapshot(cli.folder)["launch.json"].startswith(b"// nothing yet\n{")


@pytest.mark.parametrize("edit", ['"cwd": "elsewhere"', '/* ! */ "cwd": "${workspaceFolder}"'])
def test_outdated_entries_go_and_edited_ones_stay(cli, edit):
    cli.write({"cuforge.toml": TWO, "a.cu": MAIN, "b.cu": MAIN})
    api.export("vscode", cli.folder)
    tasks = cli.folder / ".vscode/tasks.json"
    tasks.write_text(tasks.read_text().replace('"cwd": "${workspaceFolder}"', edit, 1))
    cli.write({"cuforge.toml": TWO.partition("[target.b]")[0]})
    options = api.BuildOptions(defines=["NEW"])
    for _ in range(2):
        assert warnings(api.export("vscode", cli.folder, options)) == ["export-entry-kept"]
    edited, *others = read(cli.folder, "tasks")["tasks"]
    assert edit in tasks.read_text()
    assert "-DNEW" not in edited["args"]
    assert all("-DNEW" in task["args"] for task in others)
    launches = json.loads(snapshot(cli.folder)["launch.json"])["configurations"]
    assert {each["name"].split()[1] for each in launches} == {"a"}
    assert warnings(api.export("vscode", cli.folder, options, force=True)) == []
    assert edit not in tasks.read_text()


@pytest.mark.parametrize(
    "text", ['{"a": 1 "b": 2}', "[]", '{"configurations": {}}', "{/*", "[" * 9999]
)
def test_an_unreadable_file_stops_all_writing(cli, text):
    cli.write({"a.cu": MAIN, ".vscode/launch.json": text})
    with pytest.raises(api.InputError) as refusal:
        api.export("vscode", cli.folder, force=True)
    assert refusal.value.findings[0].id == "invalid-editor-settings"
    assert snapshot(cli.folder) == {"launch.json": text.encode()}


@settings(deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.tuples(st.text('/*",\\]a', max_size=4), st.booleans())), st.sampled_from([None, 2])
)
def test_edits_leave_strict_json_strict(items, indent):
    text = json.dumps([value for value, _ in items], indent=indent)
    root = jsonc.parse(text)
    gone = [item for item, (_, stays) in zip(root.items, items, strict=True) if not stays]
    text = jsonc.removed(text, root, gone)
    text = jsonc.appended(text, jsonc.parse(text), [(None, ["x", '"]'])])
    assert json.loads(text) == [*(value for value, stays in items if stays), ["x", '"]']]


def test_a_file_of_the_users_with_the_records_name_is_replaced_only_by_force(cli):
    cli.write({"main.cu": "int main() {}", ".vscode/cuforge.json": '{"mine": 1}'})
    with pytest.raises(api.InputError, match="is not cuforge's"):
        api.export("vscode", cli.folder)
    assert [path.read_text() for path in (cli.folder / ".vscode").iterdir()] == ['{"mine": 1}']
    api.export("vscode", cli.folder, force=True)
    api.export("vscode", cli.folder)
