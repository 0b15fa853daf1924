"""How the pinned clang is found, and set up to read another compiler's headers."""

import tomllib
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from support.machines import gcc, linux, windows

from cuforge.toolchain.choose.cpu import resolve_cpu, with_clang
from cuforge.toolchain.install.tool_downloads import ZIG

BUILTINS = str(Path("zig/lib/include"))


def searched(tools):
    return [tools.clang[at + 1] for at, word in enumerate(tools.clang) if word == "-idirafter"]


@pytest.mark.parametrize(
    "own",
    [
        "/usr/lib/gcc/x86_64-linux-gnu/12/include",
        "/usr/lib/llvm-19/lib/clang/19/include",
        "C:/msys64/ucrt64/bin/../lib/gcc/x86_64-w64-mingw32/14.2.0/include",
        r"C:\llvm\lib\clang\18\include",
    ],
)
def test_clangs_builtin_headers_take_the_place_of_the_compilers(own):
    tools = resolve_cpu(linux(compilers=[gcc()]), PurePosixPath("zig"))
    tools = with_clang(tools, [f"{own}/c++", own, f"{own}-fixed", "/usr/include"], [], "1")
    assert searched(tools) == [f"{own}/c++", BUILTINS, "/usr/include", own]


def test_the_target_is_that_of_the_compiler_that_links():
    mingw = gcc(target="x86_64-w64-mingw32")
    for compilers, target in [([mingw], mingw.target), ([], "x86_64-windows-gnu")]:
        tools = resolve_cpu(windows(compilers=compilers), PureWindowsPath("zig"))
        assert tools.backend[0] == r"zig\zig.exe"
        assert f"--target={target}" in tools.backend


def test_code_for_another_processor_has_another_command():
    tools = resolve_cpu(linux(), PurePosixPath("zig"))
    one, other = (with_clang(tools, [], [], processor) for processor in "12")
    assert one.processor_flags != other.processor_flags


def test_the_extra_pins_the_version_that_is_downloaded():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    assert project["project"]["optional-dependencies"]["cpu"] == [f"ziglang=={ZIG.version}"]


def test_only_the_pinned_version_is_taken_from_python(monkeypatch, tmp_path):
    monkeypatch.setenv("CUFORGE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("sys.path", [str(tmp_path)])
    for name in ("ziglang", "ziglang-0.15.2.dist-info"):
        (tmp_path / name).mkdir()
    assert ZIG.find() is None
    ZIG.folder.mkdir(parents=True)
    assert ZIG.find() == ZIG.folder
    (tmp_path / "ziglang-0.15.2.dist-info").rename(tmp_path / f"ziglang-{ZIG.version}.dist-info")
    assert ZIG.find() == tmp_path / "ziglang"
