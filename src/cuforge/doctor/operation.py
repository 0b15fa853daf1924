"""Examines a machine against a project's needs, and makes the repairs that are asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cuforge.compat.versions import version_text
from cuforge.context.context import Context
from cuforge.context.options import PathArgument
from cuforge.doctor import repairs
from cuforge.doctor.diagnosis import Diagnosis
from cuforge.doctor.doctor_context import attempt
from cuforge.doctor.integration_repairs import integration_repairs, integrations_out_of_reach
from cuforge.doctor.overview import Row, choice_rows, machine_rows
from cuforge.doctor.project_needs import Needs, diagnose_for, read_needs
from cuforge.doctor.snapshots import read_snapshot, snapshot_of
from cuforge.doctor.trial import TrialResult, try_kernel
from cuforge.findings import CuforgeError, Finding, by_severity, note, warning
from cuforge.machine.model import Machine
from cuforge.toolchain.install.tool_downloads import ZIG
from cuforge.toolchain.library_files import lacking_components

_CHECK_NAMES = {"nvcc": "nvcc", "gpu": "GPU", "cpu": "CPU device"}


@dataclass(frozen=True)
class DoctorResult:
    machine: Mapping[str, object]  # the snapshot, with home folders masked
    toolchain: Mapping[str, str] | None  # toolkit, cuda, compiler and reason
    tests: Mapping[str, bool | None]  # for nvcc, gpu and cpu; None where it was not tried
    repairs: tuple[str, ...]  # what `fix` could still do
    findings: tuple[Finding, ...]
    _tables: Mapping[str, list[Row]] = field(default_factory=dict, repr=False, compare=False)


def doctor(
    context: Context, machine: PathArgument | None, *, fix: bool, test: bool
) -> DoctorResult:
    needs = read_needs(context)
    facts = context.examine_machine() if machine is None else read_snapshot(machine)
    of_repairs: list[Finding] = []
    if fix and machine is None:
        facts, of_repairs = _repair(context, facts, needs)
    elif fix:
        message = "Nothing was changed: --machine describes another machine."
        of_repairs = [note("repair-not-done", message, "Run `cuforge doctor --fix` there.")]
    of_repairs += integrations_out_of_reach(facts) if fix else []
    diagnosis = diagnose_for(facts, needs)
    # A snapshot does not say whether its machine has the CPU device's compiler.
    of_cpu = repairs.cpu_repairs(facts) if machine is None else []
    if of_cpu:
        message = f"The CPU device needs {ZIG.subject}, which is not installed yet."
        advice = "Run `cuforge doctor --fix`, or accept the download at the first run."
        of_repairs.append(warning("cpu-compiler-missing", message, advice))
    checks: list[TrialResult] = []
    if test and machine is None:
        context.reporter.status("Testing", "a tiny kernel")
        checks = try_kernel(facts, diagnosis.toolchain, needs.request)
    findings = [*diagnosis.findings, *of_repairs, *(f for c in checks for f in c.findings)]
    tables = {
        "machine": machine_rows(facts),
        "project": needs.rows,
        "choice": choice_rows(diagnosis),
        "tests": [(_CHECK_NAMES[check.name], check.text) for check in checks],
    }
    return DoctorResult(
        snapshot_of(facts),
        _chosen(diagnosis),
        dict.fromkeys(_CHECK_NAMES) | {check.name: check.passed for check in checks},
        tuple(repair.action for repair in (*of_cpu, *_plan(facts, needs))),
        tuple(dict.fromkeys(by_severity(findings))),
        tables,
    )


def _plan(machine: Machine, needs: Needs) -> list[repairs.Repair]:
    toolchain, _ = attempt(machine, needs.request)
    components = lacking_components(needs.libraries, toolchain)
    installs = repairs.toolkit_repairs(machine, needs.request, toolchain, components)
    return installs + integration_repairs(machine)


def _repair(context: Context, machine: Machine, needs: Needs) -> tuple[Machine, list[Finding]]:
    """Makes the repairs that the user agrees to. Returns the machine, and why any failed."""
    reporter = context.reporter
    failures: list[Finding] = []
    tried = False
    for repair in (*repairs.cpu_repairs(machine), *_plan(machine, needs)):
        if reporter.confirm(f"{repair.action}?"):
            tried = True
            reporter.status("Repairing", repair.action)
            try:
                repair.apply(reporter)
            except CuforgeError as failure:
                failures += failure.findings
    return context.examine_machine() if tried else machine, failures


def _chosen(diagnosis: Diagnosis) -> dict[str, str] | None:
    if diagnosis.toolchain is None:
        return None
    toolkit = diagnosis.toolchain.toolkit
    return {
        "toolkit": toolkit.root,
        "cuda": version_text(toolkit.version, 2) if toolkit.version else "",
        "compiler": diagnosis.toolchain.compiler.cxx,
        "reason": diagnosis.reason,
    }
