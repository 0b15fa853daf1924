"""What the passes know of one file's device code, beside its IR."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from cuforge.cpu.lowering.flow import reachable
from cuforge.cpu.lowering.ir import GLOBAL, Function, Module, Variable, quoted
from cuforge.cpu.lowering.lines import Place

ARGUMENTS = "%arguments"  # a kernel's one parameter: the bytes of its arguments
HERE = "@cuforge_here"  # what headers pass for the line of the user's call
VECTOR_ALIGNMENT = 16  # of every array, since programs read arrays as float4 and the like


@dataclass(frozen=True)
class Options:
    symbol: str  # of the module's table, which the host side refers to
    os: str
    optimize: bool
    may_be_shared: bool = True  # part of a shared library
    relocatable: bool = False
    relaxed_constexpr: bool = False
    variant: str | None = None  # check or profile


class Space(IntEnum):
    """Where a variable lives. The numbers are those of `Space` in runtime/src/module.h."""

    DEVICE = 0
    CONSTANT = 1
    LITERAL = 2  # strings, tables of virtual functions and the like
    MANAGED = 3
    SHARED = 4
    DYNAMIC_SHARED = 5
    THREAD_INDEX = 6
    BLOCK_INDEX = 7
    BLOCK_SHAPE = 8
    GRID_SHAPE = 9

    @property
    def is_bound(self) -> bool:
        """Whether the runtime chooses its address, and leaves that in a thread-local slot."""
        return self >= Space.MANAGED

    @property
    def is_shared(self) -> bool:
        return self in (Space.SHARED, Space.DYNAMIC_SHARED)


@dataclass
class DeviceVariable:
    symbol: str  # as the host side registers it
    name: str
    space: Space
    size: int
    alignment: int
    is_common: bool = False  # one variable for all the files that define it


@dataclass
class Parameter:
    offset: int
    size: int
    may_hold_pointers: bool


@dataclass
class Kernel:
    symbol: str
    name: str
    place: Place
    table: str  # its entry in the tables, which is what a pointer to the kernel points to
    linkage: str  # of that entry
    parameters: list[Parameter]
    max_threads: int
    thread_function: str = ""  # runs one thread
    block_function: str = ""  # runs a whole block, where the kernel is split
    storage_bytes: int = 0  # that the block function needs
    variables: list[str] = field(default_factory=list)  # the bound ones that it may use
    calls_elsewhere: bool = False


@dataclass
class Program:
    module: Module
    options: Options
    kernels: list[Kernel] = field(default_factory=list)
    variables: dict[str, DeviceVariable] = field(default_factory=dict)
    exported: list[str] = field(default_factory=list)  # bound variables that other files may reach
    lanes: int = 0  # threads in a vector, where the processor has masked loads and stores
    _constants: dict[str, str] = field(default_factory=dict)

    def space(self, name: str) -> Space | None:
        return self.variables[name].space if name in self.variables else None

    def constant(self, content: str) -> str:
        """Adds a constant for the runtime to read, once, and returns its name."""
        if content not in self._constants:
            name = self._constants[content] = f"@cuforge.constant.{len(self._constants)}"
            self.module.variables[name] = Variable(name, "private", "constant", content)
        return self._constants[content]

    def text(self, text: str) -> str:
        size = len(text.encode("utf-8", "surrogateescape")) + 1
        return self.constant(f'[{size} x i8] c"{quoted(text)}\\00"')

    def site(self, place: Place, step: int = 0) -> str:
        """Returns the content of a `Site`."""
        file = self.text(place.file) if place.file else "null"
        return f"{{ ptr, i32, i32 }} {{ ptr {file}, i32 {place.line}, i32 {step} }}"


def references(module: Module) -> dict[str, list[str]]:
    """Maps each function and variable to the globals that it names."""
    found = {name: sorted(each.globals()) for name, each in module.functions.items()}
    return found | {name: sorted(each.globals()) for name, each in module.variables.items()}


INDIRECT = "indirect"  # in a call graph: a call through a pointer


def call_graph(module: Module) -> dict[str, list[str]]:
    """Maps each function to those that it calls, and INDIRECT to those whose address is taken."""
    graph: dict[str, list[str]] = {}
    taken = [
        each.globals() for name, each in module.variables.items() if not name.startswith("@llvm.")
    ]
    for function in module.defined():
        callees = [each.callee for each in function.instructions() if each.op == "call"]
        graph[function.name] = sorted(
            {each if each[0] == "@" else INDIRECT for each in callees if each}
        )
        taken.append(_addresses_taken(function))
    graph[INDIRECT] = sorted(module.functions.keys() & set().union(*taken))
    return graph


def _addresses_taken(function: Function) -> set[str]:
    texts = (each.text for each in function.instructions() if "@" in each.text)
    found = (each for text in texts for each in GLOBAL.finditer(text))
    return {each[0] for each in found if each.string[each.end() : each.end() + 1] != "("}


def callers_of(graph: dict[str, list[str]], functions: Iterable[str]) -> set[str]:
    """Collects the functions, and all that lead to a call of one."""
    backwards: dict[str, list[str]] = {}
    for caller, callees in graph.items():
        for callee in callees:
            backwards.setdefault(callee, []).append(caller)
    return reachable(backwards, functions)
