"""Lists the open-source tools that are fetched when they are needed, each from one wheel."""

import sys
from dataclasses import dataclass
from pathlib import Path

from cuforge.findings import Reporter
from cuforge.system.folders import data_folder


@dataclass(frozen=True)
class Download:
    subject: str
    package: str
    version: str
    inside: str  # the part of the wheel that is kept
    download_mb: int
    pip_options: tuple[str, ...] = ()
    is_extra: bool = False  # one of cuforge's extras installs it too

    @property
    def folder(self) -> Path:
        return Path(data_folder(), "tools", f"{self.package}-{self.version}")

    def find(self) -> Path | None:
        """Returns the files of exactly this version, from this Python or from the user folder."""
        record = f"{self.package.replace('-', '_')}-{self.version}.dist-info"
        sites = (Path(site).absolute() for site in sys.path if Path(site, record).is_dir())
        installed = [site / self.inside for site in sites if self.is_extra]
        return next(filter(Path.is_dir, [*installed, self.folder]), None)


# The lowering of device code reads the IR of this one clang. pyproject.toml has the version too.
ZIG = Download("Zig's clang", "ziglang", "0.17.1", "ziglang", 100, is_extra=True)
GET_ZIG = (
    "Add --yes to let cuforge download it, or install it beside cuforge: "
    f"pip install {ZIG.package}=={ZIG.version}, as the extra cuforge[cpu] does."
)
# Not nvidia-cuda-cccl, which has the same headers under the toolkit's licence.
CCCL = Download(
    "Thrust's headers",
    "cuda-cccl",
    "0.3.4",
    "cuda/cccl/headers/include",
    5,
    # The headers are the same in every wheel, and macOS and new Pythons have none of their own.
    ("--platform=manylinux_2_26_x86_64", "--python-version=3.11"),
)
RATTLER = Download("py-rattler, which installs conda packages", "py-rattler", "0.30.0", "", 27)


def obtain(download: Download, reason: str, reporter: Reporter) -> Path | None:
    """Returns a download's folder, asking first if it must be fetched; None after a no."""
    if found := download.find():
        return found
    question = f"Install {download.subject} into your user folder"
    if not reporter.confirm(f"{reason}\n{question} ({download.download_mb} MB to download)?"):
        return None
    from cuforge.toolchain.install.wheels import install_tool

    return install_tool(download, reporter)
