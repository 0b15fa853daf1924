import shutil
import sys
from dataclasses import replace

import pytest
from support.machines import driver, gpu, linux, msvc, toolkit, windows, windows_toolkit

from cuforge import api
from cuforge.doctor import repairs
from cuforge.doctor.diagnosis import diagnose
from cuforge.doctor.integration_repairs import (
    copy_integration,
    integration_repairs,
    integrations_out_of_reach,
)
from cuforge.doctor.repairs import cpu_repairs
from cuforge.machine.model import Machine, VisualStudio
from cuforge.toolchain.model import Request

NAMES = ["CUDA 12.4.props", "CUDA 12.4.targets", "CUDA 12.4.xml", "Nvda.Build.CudaTasks.v12.4.dll"]


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "MSBuild Extensions"
    folder.mkdir()
    for name in NAMES:
        (folder / name).write_text(name)
    return folder


@pytest.fixture
def target(tmp_path):
    return tmp_path / "v170" / "BuildCustomizations"


def with_studio(source, target, **fields):
    studio = VisualStudio(
        2022, toolsets=("14.44.35207",), has_cpp=True, build_customizations=str(target)
    )
    return windows(
        toolkits=[windows_toolkit("12.4", msbuild_extensions=source and str(source))],
        visual_studios=[replace(studio, **fields)],
    )


def installs(machine, **request):
    toolchain = diagnose(machine, Request(**request)).toolchain
    planned = repairs.toolkit_repairs(machine, Request(**request), toolchain, [])
    return [repair.action.partition(" into")[0] for repair in planned]


def test_a_toolkit_is_offered_only_where_it_helps():
    assert installs(linux(gpus=[gpu(50)])) == ["Install CUDA 12.9"]
    assert installs(linux(gpus=[gpu(50)], glibc=(2, 41))) == ["Install CUDA 12.9 with gcc"]
    assert installs(linux(gpus=[gpu(120)], toolkits=[toolkit("12.6")])) == ["Install CUDA 13.0"]
    assert installs(linux(), toolkit="13.2") == ["Install CUDA 13.2"]
    assert installs(linux(gpus=[gpu(86)])) == []
    assert installs(windows(compilers=[])) == []
    assert installs(windows(compilers=[msvc("19.0")], gpus=[gpu(35)], driver=driver())) == []


def test_only_a_studio_that_lacks_the_files_and_is_supported_gets_them(source, target):
    assert len(integration_repairs(with_studio(source, target))) == 1
    for fields in ({"cuda_integrations": ("12.4",)}, {"toolsets": ("14.50",)}, {"has_cpp": False}):
        assert integration_repairs(with_studio(source, target, **fields)) == []
    from_wheels = with_studio(None, target)
    assert integration_repairs(from_wheels) == []
    assert "NVIDIA's installer" in integrations_out_of_reach(from_wheels)[0].message


def test_another_file_of_the_same_name_stops_the_whole_copy(source, target):
    target.mkdir(parents=True)
    (target / NAMES[1]).write_text("edited")
    with pytest.raises(api.CuforgeError, match=r"another CUDA 12\.4\.targets"):
        copy_integration(source, target, api.Reporter())
    assert {path.name: path.read_text() for path in target.iterdir()} == {NAMES[1]: "edited"}


def test_a_denied_copy_leaves_nothing_and_names_the_command(source, target, monkeypatch):
    def deny_the_last(original, copy):
        if copy.name.endswith(".props"):
            raise PermissionError(13, "denied")

    monkeypatch.setattr(shutil, "copyfileobj", deny_the_last)
    with pytest.raises(api.CuforgeError) as refusal:
        copy_integration(source, target, api.Reporter())
    assert f'robocopy "{source}" "{target}" /XC /XN /XO' in refusal.value.findings[0].fix
    assert not target.parent.exists()


def test_fix_asks_first_and_examines_again(source, target, monkeypatch, tmp_path):
    def examine():
        return with_studio(source, target, cuda_integrations=("12.4",) * target.exists())

    class Agrees(api.Reporter):
        def confirm(self, question):
            return str(target) in question

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cuforge.machine.examination.examine_machine", examine)
    assert len(api.doctor(fix=True, test=False).repairs) == 1
    assert not target.exists()
    assert api.doctor(fix=True, test=False, reporter=Agrees()).repairs == ()
    assert {path.name: path.read_text() for path in target.iterdir()} == {n: n for n in NAMES}


def test_the_cpu_compiler_is_offered_only_where_programs_would_need_it(monkeypatch, tmp_path):
    bare = Machine("linux")
    assert cpu_repairs(bare) == []  # the extra has installed it
    monkeypatch.setattr("sys.path", [each for each in sys.path if "site-packages" not in each])
    monkeypatch.setenv("CUFORGE_HOME", str(tmp_path))
    assert ["Zig's clang" in each.action for each in cpu_repairs(bare)] == [True]
    assert cpu_repairs(Machine("linux", nvidia_hardware=True)) == []
