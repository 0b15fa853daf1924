"""Runs every probe, side by side."""

import os

from cuforge.machine import host
from cuforge.machine.compilers import find_compilers
from cuforge.machine.gpus import find_gpus
from cuforge.machine.model import Machine
from cuforge.machine.survey import Survey
from cuforge.machine.toolkit_places import list_nvccs
from cuforge.machine.toolkits import describe_toolkits
from cuforge.system.operating_system import operating_system
from cuforge.system.threads import in_background


def discover(survey: Survey) -> Machine:
    wait_for_driver = in_background(lambda: find_gpus(survey))
    nvccs = list_nvccs(survey)
    wait_for_toolkits = in_background(lambda: describe_toolkits(nvccs, survey))
    compilers = find_compilers(survey, [os.path.dirname(os.path.realpath(n)) for n, _ in nvccs])
    on_bus = host.has_nvidia_hardware()
    toolkits, report = wait_for_toolkits(), wait_for_driver()
    return Machine(
        os=operating_system(),
        gpus=report.gpus,
        toolkits=toolkits,
        compilers=compilers,
        depends_on=tuple(sorted(survey.signatures)),
        driver=report.driver,
        processor=host.processor(),
        glibc=host.glibc_version(),
        hidden_gpus=report.hidden_gpus,
        nvidia_hardware=on_bus or bool(report.gpus or report.hidden_gpus),
        driver_problem=report.problem,
        ignored_settings=tuple(sorted(survey.ignored_settings)),
        probe_failures=survey.failures(),
        watchdog_gpus=report.watchdog_gpus,
        libcuda=report.library,
    )
