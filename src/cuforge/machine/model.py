"""A machine as plain data. Paths are text, so a Windows machine can be described anywhere."""

from dataclasses import dataclass
from typing import Literal

from cuforge.compat.architectures import Arch
from cuforge.compat.versions import Version
from cuforge.system.operating_system import OperatingSystem

CompilerKind = Literal["gcc", "clang", "msvc"]


COMPILER_VARIABLES = ("CUDAHOSTCXX", "CXX")
DRIVER = "The NVIDIA driver"  # as the program of a ProbeFailure


@dataclass(frozen=True)
class Gpu:
    name: str
    arch: Arch
    uuid: str = ""  # as CUDA_VISIBLE_DEVICES takes it: GPU-... or MIG-...
    memory_mib: int | None = None


@dataclass(frozen=True)
class Driver:
    version: Version | None = None
    cuda: Version | None = None  # the newest CUDA that it supports


@dataclass(frozen=True)
class Toolkit:
    root: str
    nvcc: str
    version: Version | None
    include_dirs: tuple[str, ...]
    library_dirs: tuple[str, ...]  # searched when linking
    runtime_dirs: tuple[str, ...]  # hold the .so or .dll files
    library_files: tuple[str, ...]  # the file names in library_dirs
    # PATH, CUDA_PATH, CUDA_HOME, folder, registry, conda, wheel, cuforge or explicit
    origin: str = "folder"
    archs: tuple[int, ...] = ()  # what nvcc can target; empty if unknown
    stds: tuple[int, ...] = ()  # 3, 11, 14, 17...; empty if unknown
    gcc_max: int | None = None  # the limits of its host_config.h, all inclusive
    clang_max: int | None = None
    msc_min: int | None = None
    msc_max: int | None = None
    missing: tuple[str, ...] = ()  # essential parts that are absent, mismatched or do not run
    msbuild_extensions: str | None = None  # the folder of its Visual Studio build integration


@dataclass(frozen=True)
class Compiler:
    kind: CompilerKind
    version: Version | None  # for MSVC, that of cl.exe: (19, 44, 35207)
    cxx: str
    cc: str
    origin: str = "PATH"  # CUDAHOSTCXX, CXX, PATH, toolkit or visual-studio
    glibc: Version | None = None  # only where it has a sysroot of its own
    vcvars: str | None = None  # the path of vcvarsall.bat
    visual_studio: int | None = None  # the year
    archiver: str = "ar"
    linker: str = ""  # link.exe; other compilers link by themselves
    target: str = ""  # x86_64-linux-gnu, x86_64-w64-mingw32; for MSVC x64, x86 or arm64
    standard_library: str = ""  # libstdc++ or libc++, where a clang was asked

    @property
    def is_named_by_user(self) -> bool:
        return self.origin in COMPILER_VARIABLES


@dataclass(frozen=True)
class Tool:
    name: str  # cuda-gdb, gdb, compute-sanitizer, ncu, nsys or nvprof
    path: str
    version: Version | None = None


@dataclass(frozen=True)
class VisualStudio:
    year: int | None
    edition: str = ""  # Community, BuildTools...; empty before 2017
    version: Version | None = None
    root: str = ""
    toolsets: tuple[str, ...] = ()  # such as "14.44.35207", newest first
    has_cpp: bool = False
    build_customizations: str | None = None  # where MSBuild looks for CUDA's files; may not exist
    cuda_integrations: tuple[str, ...] = ()  # the CUDA versions whose files are there: "12.3"
    has_cuda_template: bool = False


@dataclass(frozen=True)
class DisplayAdapter:
    """A display adapter on the PCI bus."""

    vendor: str  # NVIDIA, Intel, AMD, or the vendor's number
    name: str = ""
    driver: str = ""  # the kernel driver that has taken it: nvidia, nouveau, vfio-pci, nvlddmkm...


@dataclass(frozen=True)
class Variable:
    name: str
    value: str
    # For one that names a toolkit: the root of the toolkit found there.
    toolkit: str | None = None


@dataclass(frozen=True)
class ProbeFailure:
    program: str
    problem: str  # completes a sentence that starts with the program


@dataclass(frozen=True)
class Machine:
    os: OperatingSystem
    gpus: tuple[Gpu, ...] = ()  # those that a CUDA program sees, in its order
    toolkits: tuple[Toolkit, ...] = ()  # in the user's order of preference
    compilers: tuple[Compiler, ...] = ()  # likewise
    depends_on: tuple[str, ...] = ()  # files and folders whose change makes this description stale
    driver: Driver | None = None
    processor: str = "x86_64"
    glibc: Version | None = None
    hidden_gpus: tuple[Gpu, ...] = ()  # present, but hidden by CUDA_VISIBLE_DEVICES
    nvidia_hardware: bool = False  # an NVIDIA GPU is on the bus, or a driver says so
    driver_problem: str | None = None  # why a driver that is there cannot be used
    ignored_settings: tuple[str, ...] = ()  # a sentence for each variable that led nowhere
    probe_failures: tuple[ProbeFailure, ...] = ()
    watchdog_gpus: tuple[int, ...] = ()  # indices into gpus of those that limit a kernel's time
    libcuda: str | None = None  # on Linux, the file that programs load as the driver's library

    # Only examine_machine fills in the rest.
    tools: tuple[Tool, ...] = ()
    visual_studios: tuple[VisualStudio, ...] = ()  # newest first
    windows_sdks: tuple[str, ...] = ()  # such as "10.0.22621.0", newest first
    adapters: tuple[DisplayAdapter, ...] = ()
    wsl: int | None = None  # 1 or 2
    container: bool = False
    variables: tuple[Variable, ...] = ()  # those that concern CUDA
    stale_path_entries: tuple[str, ...] = ()  # CUDA folders on PATH that do not exist
    path_toolkit: str | None = None  # the root of the toolkit whose nvcc is first on PATH
    tdr_delay_s: int | None = None  # the watchdog's limit, on Windows
    counters_admin_only: bool | None = None
    admin: bool = False
    kernel_module: Version | None = None  # the version of the loaded driver
    driver_library: Version | None = None  # that of libcuda
    shadowing_libcuda: str | None = None  # under WSL, a Linux libcuda found before Windows' own
    secure_boot: bool = False
