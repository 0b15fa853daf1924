"""The CPU device with zig.exe: Win32 fibers at barriers, the vectored handler at faults."""

import subprocess
from pathlib import Path

from support.cli import PROGRAMS

WAITS = '#include <stdio.h>\nint main() { printf("%d\\n", VALUE); fflush(0); getchar(); }\n'


def test_barriers_and_faults(cli):
    cli.write({"调度 程序.cu": (PROGRAMS / "scheduling.cu").read_bytes()})
    for case, printed in [("host-threads", "40000 "), ("fault", "cudaErrorIllegalAddress ")]:
        result = cli("run", "调度 程序.cu", "--device", "cpu", "--", case)
        assert result.stdout == printed, result.stderr


def test_a_running_program_is_replaced(cli):
    def build(value):
        cli.write({"main.cu": WAITS.replace("VALUE", value)})
        return cli.ok("build", "--device", "cpu", "--json").json["artifacts"][0]

    with subprocess.Popen([build("1")], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as old:
        assert old.stdout.readline() == b"1\r\n"
        assert subprocess.check_output([build("22")], input=b"", timeout=60) == b"22\r\n"


def test_an_old_gbk_source_opens_its_file_and_its_crash_keeps_its_code(cli):
    source = """
        #include <algorithm>
        #include <cstdio>
        #include <memory>
        int main() {
            register int count = 3;
            int numbers[] = {1, 2, 3};
            std::random_shuffle(numbers, numbers + count);
            std::auto_ptr<int> first(new int(numbers[0]));
            std::puts(std::fopen("数据.txt", "r") ? "已打开" : "not found");
            std::fflush(stdout);
            return *(volatile int*)8;
        }
    """
    cli.write({"old.cpp": source.encode("gbk"), "数据.txt": "1"})
    result = cli("run", "old.cpp", "--device", "cpu", "--windows-shims")
    assert result.stdout.splitlines()[0] == "已打开", result.stderr
    assert result.code == 0xC0000005


LIBRARY = """
    __device__ int factor = 3;
    __global__ void scale(int* values) {
        __shared__ int copy[4];
        copy[threadIdx.x] = values[threadIdx.x];
        __syncthreads();
        values[threadIdx.x] = copy[3 - threadIdx.x] * factor;
    }
    __declspec(dllexport) void reverse(int* values, int count) { scale<<<1, count>>>(values); }
"""
USER = """
    #include <cstdio>
    __declspec(dllimport) void reverse(int* values, int count);
    __global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }
    __global__ void show(int* values) { printf("%d %d ", values[0], values[1]); }
    int main(int count, char**) {
        int* values;
        cudaMalloc(&values, count > 1 ? 8 : 16);
        fill<<<1, 2>>>(values);
        if (count == 1) fill<<<1, 4>>>(values);
        reverse(values, 4);
        show<<<1, 1>>>(values);
        cudaDeviceSynchronize();
        reverse(values, 2000);
        std::printf("%s", cudaGetErrorName(cudaGetLastError()));
    }
"""
WITH_A_DLL = {
    "cuforge.toml": 'format = 1\nname = "app"\n'
    '[target."reverse"]\nkind = "shared-lib"\nsources = "library.cu"\n'
    '[target.app]\nsources = "main.cu"\ndependencies = ["reverse"]\n',
    "library.cu": LIBRARY,
    "main.cu": USER,
}


def test_a_dll_shares_memory_and_errors_with_its_program_wherever_they_are_installed(cli):
    cli.write(WITH_A_DLL)
    built = cli.ok("build", "--device", "cpu", "--install", "tree", "--json")
    assert built.ids == []
    cli.ok("clean")
    assert not (cli.folder / "build").exists()
    printed = subprocess.check_output([cli.folder / "tree/bin/app.exe"], timeout=60)
    assert printed == b"9 6 cudaErrorInvalidValue"


def test_check_finds_the_line_in_a_dll(cli):
    cli.write(WITH_A_DLL)
    first = cli("check", "--device", "cpu", "--json", "--", "small").findings[0]
    assert (Path(first["file"]).name, first["line"]) == ("library.cu", 5)
