"""The pinned clang beside each compiler of the machine, with the real ones."""

import os
import re
import shutil
import sys

import pytest
from support.cli import PROGRAMS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tests/windows has its own")

SHARES_A_LIBRARY = {
    "main.cu": """
        #include <cmath>
        #include <iostream>
        #include <mutex>
        #include <stdexcept>
        #include <vector>
        std::string describe(const std::vector<float>& values);
        __global__ void root(float* value) { *value = sqrtf(*value); }
        int main() {
            float* value;
            static std::once_flag once;
            std::call_once(once, [&] { cudaMallocManaged(&value, sizeof *value); });
            *value = std::pow(3.0f, 2);
            root<<<1, 1>>>(value);
            cudaDeviceSynchronize();
            std::cout << describe({*value});
            try { describe({}); } catch (const std::out_of_range&) { std::cout << " thrown"; }
        }
    """,
    "describe.cpp": """
        #include <string>
        #include <vector>
        #ifdef NDEBUG
        #error a compiler has turned assertions off
        #endif
        std::string describe(const std::vector<float>& v) { return std::to_string(int(v.at(0))); }
    """,
}


def run(cli, *arguments, **options):
    return cli.ok("run", "--device=cpu", *arguments, **options)


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++-19", marks=pytest.mark.slow)])
def test_cu_and_cpp_files_share_the_machines_library(cli, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    cli.write(SHARES_A_LIBRARY)
    result = run(cli, env={"CXX": compiler})
    assert result.stdout == "3 thrown"
    assert "zig" not in result.stderr


def test_openmp_in_a_cu_file_runs_on_gccs_library(cli):
    cli.write({"openmp.cu": (PROGRAMS / "openmp.cu").read_bytes()})
    assert run(cli, env={"CXX": "g++"}).stdout == "done\n"


def test_flags_that_only_gcc_knows_are_kept_from_cu_files(cli):
    flags = ["-Werror", "-Wlogical-op", "-fipa-pta", "-fconcepts-diagnostics-depth=2", "-flto"]
    manifest = (
        f'format = 1\nname = "p"\nsources = ["."]\nhost-flags = {[*flags, "-funsigned-char"]}'
    )
    source = '#include <cstdio>\nint main() { printf("%d", char(-1)); }'
    cli.write({"cuforge.toml": manifest, "main.cu": source, "other.cpp": ""})
    result = run(cli, "--verbose", env={"CXX": "g++"})
    assert result.stdout == "255"
    assert "without -fipa-pta, -fconcepts-diagnostics-depth=2, -flto\n" in result.stderr
    assert re.search("-fipa-pta .*other.cpp", result.stderr)


def test_without_the_pinned_clang_both_ways_to_get_it_are_named(cli):
    # Python starts as usual, and then has no record of the package.
    hide = "import pathlib\nreal = pathlib.Path.is_dir\n"
    hide += "pathlib.Path.is_dir = lambda path: 'ziglang' not in path.name and real(path)\n"
    cli.write({"main.cu": "int main() {}", "hidden/sitecustomize.py": hide})
    search = os.pathsep.join(filter(None, [str(cli.folder / "hidden"), os.getenv("PYTHONPATH")]))
    result = cli("build", "main.cu", "--device=cpu", "--json", env={"PYTHONPATH": search})
    assert (result.code, result.ids) == (1, ["cpu-compiler-missing"])
    assert re.search(r"--yes.*pip install ziglang==", result.findings[0]["fix"])
