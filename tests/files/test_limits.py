"""docs/limits.md states the code's limits; input past them is refused, and input below is read."""

import json
import pkgutil
import re
from pathlib import Path

import pytest
from support.capped import capped
from support.parsers import PARSERS
from support.readers import LOCK, LOG, READERS, SLNX, VCXPROJ
from support.vcxproj import sln, vcxproj

CONSTANTS = {
    "Source | MB": "system.text:MAX_SOURCE_MB",
    "Folder of sources | Files and folders searched": "project.globs:MAX_ENTRIES",
    "Manifest, lock | MB": "project.toml_file:MAX_MEGABYTES",
    "Manifest, lock | Parts of a dotted key": "project.toml_file:MAX_KEY_PARTS",
    "Manifest | Nesting of tables": "project.manifest.schema:_DEEPEST",
    "`.sln` | MB": "msbuild.solution:_LIMIT_MB",
    "`.slnx` | Configurations": "msbuild.solution:_MOST_CONFIGURATIONS",
    "XML file | MB": "msbuild.document:MAX_MEGABYTES",
    "XML file | Elements": "msbuild.document:MAX_ELEMENTS",
    "XML file | Nesting": "msbuild.document:MAX_NESTING",
    "Project | Characters in all imports": "msbuild.property_pass:MAX_IMPORTED_CHARACTERS",
    "Project | Nesting of imports": "msbuild.property_pass:MAX_IMPORT_DEPTH",
    "Project | Nesting of `Choose`": "msbuild.property_pass:MAX_CHOOSE_DEPTH",
    "Project | Nesting of a condition": "msbuild.conditions:MAX_NESTING",
    "Project | Nesting of functions": "msbuild.expansion:MAX_NESTING",
    "Project | Characters in one value": "msbuild.functions:MAX_VALUE",
    "Project | Characters in all values": "msbuild.scope:MAX_CHARACTERS",
    "Project | Items": "msbuild.item_passes:MAX_ITEMS",
    "Project | Characters in an item's name": "msbuild.locations:MAX_NAME",
    "Project | Files and folders that wildcards search": "msbuild.scope:MAX_WALKED",
    "Project | Folder levels after a wildcard": "msbuild.locations:MAX_WILDCARD_PARTS",
    "Project | Expansions and comparisons": "msbuild.scope:MAX_STEPS",
    "`.vcproj` | Property sheets": "msbuild.vcproj:MAX_SHEETS",
    "Snapshot | MB": "doctor.snapshots:_LIMIT_MB",
    "Snapshot | Nesting": "doctor.snapshots:_DEPTH_LIMIT",
    "Snapshot | GPUs, toolkits, compilers or Visual Studios": "doctor.snapshots:_COUNT_LIMIT",
    "Saved profile | MB": "profile.saved:_LIMIT_MB",
    "`.vscode` file | MB": "export.vscode.merging:MAX_MEGABYTES",
    "`.vscode` file | Nesting": "export.vscode.jsonc:MAX_NESTING",
    "Sanitizer's log | Errors of each tool": "check.sanitizer.tool:MOST_RECORDS",
    "Sanitizer's log | Lines of one error": "check.sanitizer.log:_LONGEST_RECORD",
    "Sanitizer's log | Characters in a line": "check.sanitizer.log:_LONGEST_LINE",
    "Source on a profile's page | MB": "profile.page.listings:_SIZE_LIMIT_MB",
    "Exported file | MB": "project.export_stamp:_LARGEST",
    "A launch's size, for `occupancy` | Tokens": "cxx.constants:MAX_EXPRESSION",
    "Kernel's name | Characters": "system.demangle:_LONGEST",
}
MEGABYTES = {"source": 64, "manifest": 1, "lock": 1, "sln": 16, "slnx": 16, "vcxproj": 16}
MEGABYTES |= {"vcproj": 16, "snapshot": 4, "profile": 64, "vscode": 8}


def each(template, count):
    return "".join(template.replace("#", str(number)) for number in range(count))


def grown(name, key, count):
    document = json.loads(READERS[name].sample)
    return json.dumps(document | {key: document[key][:1] * count})


def nested(opening, inside, closing, depth):
    return opening * depth + inside + closing * depth


def with_elements(text):
    return VCXPROJ.replace('<PropertyGroup Label="UserMacros" />', text)


PAST = [
    ("manifest", lambda: "a" + ".a" * 400_000 + " = 1", "more than 100 parts"),
    ("manifest", lambda: "a = {b" + ".b" * 400_000 + " = 1}", "more than 100 parts"),
    ("manifest", lambda: "a = " + "[" * 500_000, "nested too deeply"),
    ("slnx", lambda: SLNX.replace("<Pl", each('<Platform Name="#"/>', 129) + "<Pl"), "than 256"),
    ("vcxproj", lambda: with_elements("<a/>" * 200_000), "more than 200,000 elements"),
    ("vcxproj", lambda: with_elements("<a>" * 1_000_000), "more than 100 deep"),
    ("vcxproj", lambda: vcxproj(properties="<A>x</A>" + "<A>$(A)$(A)</A>" * 99), "1,000,000"),
    ("vcxproj", lambda: vcxproj(items=f'<None Include="{"a" * 4097}"/>'), "4,?096"),
    ("condition", lambda: nested("(", "true", ")", 100_000), "32"),
    ("expansion", lambda: nested("$(Name.Trim(", "", "))", 10_000), "32"),
    ("snapshot", lambda: "[" * 4_000_000, "more than 32 deep"),
    ("snapshot", lambda: grown("snapshot", "toolkits", 129), "more than 128 toolkits"),
    ("profile", lambda: "[" * 4_000_000, "nested too deeply"),
    ("vscode", lambda: "[" * 4_000_000, "more than 100"),
]
LAUNCH = "void f#() {\n  int t = 64, u = #; k<<<u, t>>>(); k<<<1, n>>>(); }\nvoid g#(int n) {}\n"
BELOW = {
    "source": lambda: (
        '#include "kernel.h"\nint f(int a) { return a; } // 结果\n'.ljust(999) * 66_000
    ),
    "manifest": lambda: "defines = [" + each('"NAME_#=1",\n', 60_000) + "]",
    "lock": lambda: "# a remark\n" * 95_000 + LOCK,
    "sln": lambda: sln(
        *(f"p{n}.vcxproj" for n in range(2000)), configurations=[f"C{n}|x64" for n in range(55)]
    ),
    "slnx": lambda: "<Solution>" + each('<Project Path="p#.vcxproj"/>', 10_000) + "</Solution>",
    "vcxproj": lambda: vcxproj(properties=each("<P#>$(Platform)</P#>", 199_000)),
    "log": lambda: each("nvcc -c file#.cu: warning #\n", 500_000) + LOG,
    "snapshot": lambda: READERS["snapshot"].sample.replace("{", "{" + each('"k#":[],', 320_000), 1),
    "profile": lambda: grown("profile", "kernels", 20_000).ljust(63 << 20),
    "vscode": lambda: '{"tasks": [' + each(f'{{"label": "#{"x" * 100}"}},\n', 65_000) + "]}",
    "launches": lambda: "const int n = 32;\n" + each(LAUNCH, 10_000),
}


def test_the_page_states_the_constants():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([^|]+ \| [^|]+) \| ([\d,]+) \|", page.partition("## Limits")[2], re.M)
    actual = {row: pkgutil.resolve_name(f"cuforge.{name}") for row, name in CONSTANTS.items()}
    in_bytes = [row for row, value in actual.items() if row.endswith("MB") and value >= 1 << 20]
    actual |= {row: actual[row] >> 20 for row in in_bytes}
    assert dict(rows) == {row: f"{value:,}" for row, value in actual.items()}


@pytest.mark.parametrize(("name", "megabytes"), MEGABYTES.items())
def test_a_file_too_large_is_refused_unread(tmp_path, name, megabytes):
    def read():
        path = tmp_path / READERS[name].file
        with path.open("wb") as file:
            file.truncate(2 << 30)  # a hole, which takes no room
        return READERS[name].read(path)

    assert re.match(f"input-too-large: .* {megabytes} Mi?B", capped(read, seconds=3, megabytes=200))


@pytest.mark.parametrize(("name", "text", "said"), PAST)
def test_input_past_a_limit_is_refused(tmp_path, name, text, said):
    def read():
        PARSERS[name].parse(tmp_path, text().encode())

    assert re.search(said, capped(read, seconds=8, megabytes=300) or "")


@pytest.mark.slow
@pytest.mark.parametrize("name", BELOW)
def test_large_input_below_the_limits_is_read(tmp_path, name):
    """Quadratic work on any of these would take many times the cap."""

    def read():
        return bool(PARSERS[name].parse(tmp_path, BELOW[name]().encode()))

    assert capped(read, seconds=40, megabytes=1500) is True
