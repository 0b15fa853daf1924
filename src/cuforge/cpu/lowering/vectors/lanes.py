"""Appends vector code to a function, and knows where the values of the loop over threads are."""

from cuforge.cpu.lowering.flow import Flow, incoming
from cuforge.cpu.lowering.ir import Function, Instruction, Module
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.values import result_type, typed

PAST = "%x.past"  # counts the threads of a segment
SUFFIXES = {"float": "f32", "double": "f64", "ptr": "p0"}  # in the names of intrinsics
SUFFIXES |= {kind: kind for kind in ("i1", "i8", "i16", "i32", "i64")}


class Lanes:
    """Values pass between blocks in cells: variables that the optimiser turns into registers."""

    def __init__(
        self, module: Module, function: Function, body: Function, sources: set[str], width: int
    ) -> None:
        self.module, self.function, self.body, self.width = module, function, body, width
        self.flow = Flow(body)
        self.uniformity = Uniformity(body, self.flow, {PAST, *sources})
        self.mask_type = self.wide("i1")
        self.code: list[Instruction] = []
        self.label = self.location = ""  # of what is being written
        self.at = self.mask = ""  # the block of the body that this stands for, and its lanes
        self.entry_mask = ""  # in which lane 0 always runs
        self.resets: list[Instruction] = []  # that empty the cells for the next threads
        self.lasting: dict[str, str] = {}  # the values that every later block can use directly
        self._names: dict[str, str] = {}  # and those that this one can
        self._in_first_lane: dict[str, str] = {}
        self._cells: dict[str, str] = {}
        self._used_elsewhere, self._used_after_loop = self._find_distant_uses()

    def add(self, op: str, text: str, *, has_result: bool = True) -> str:
        name = self.function.new_name("lanes") if has_result else ""
        self.code.append(Instruction(name, op, text, self.location))
        return name

    def do(self, op: str, text: str) -> None:
        self.add(op, text, has_result=False)

    def copy(self, each: Instruction, names: dict[str, str]) -> str:
        """Adds an instruction as it is, but for the names of its operands."""
        copy = each.beside("", each.op, each.text)
        copy.rename(names)
        return self.add(copy.op, copy.text, has_result=bool(each.result))

    def intrinsic(self, name: str, returns: str, *arguments: str) -> str:
        kinds = ", ".join(typed(each)[0] for each in arguments)
        callee = self.module.declare(f"@llvm.{name}", returns, kinds)
        text = f"{returns} {callee}({', '.join(arguments)})"
        return self.add("call", text, has_result=returns != "void")

    def begin(self, label: str) -> None:
        self.label, self.code = label, []
        self.function.blocks[label] = self.code

    def enter(self, at: str, mask: str) -> None:
        self.at, self.mask, self._names, self._in_first_lane = at, mask, {}, {}

    def wide(self, kind: str, count: int = 0) -> str:
        return f"<{count or self.width} x {kind}>"

    def splat(self, kind: str, value: str) -> str:
        if value in ("undef", "poison"):
            return value
        if value[0] not in "%@" and "(" not in value:
            return f"splat ({kind} {value})"
        one = self.add("insertelement", f"{self.wide(kind)} poison, {kind} {value}, i64 0")
        return self.shuffle(kind, self.width, one, [0] * self.width)

    def shuffle(
        self, kind: str, count: int, value: str, picks: list[int], rest: str = "poison"
    ) -> str:
        if picks == [*range(count)]:
            return value
        wide, order = self.wide(kind, count), self.numbers("i32", picks)
        return self.add("shufflevector", f"{wide} {value}, {wide} {rest}, {order}")

    def numbers(self, kind: str, numbers: list[int]) -> str:
        listed = ", ".join(f"{kind} {number}" for number in numbers)
        return f"{self.wide(kind, len(numbers))} <{listed}>"

    def bits(self, mask: str) -> str:
        return self.add("bitcast", f"{self.mask_type} {mask} to i{self.width}")

    def lowest(self, bits: str) -> str:
        wider = self.add("zext", f"i{self.width} {bits} to i64")
        return self.intrinsic("cttz.i64", "i64", f"i64 {wider}", "i1 true")

    def any(self, mask: str) -> str:
        return self.add("icmp", f"ne i{self.width} {self.bits(mask)}, 0")

    def passing(self, test: str) -> str:
        """Returns the running lanes that pass a typed test. The others may hold poison."""
        mask, none = f"{self.mask_type} {self.mask}", f"{self.mask_type} zeroinitializer"
        first, second = (test, mask) if test.startswith("i1 ") else (mask, test)
        return self.add("select", f"{first}, {second}, {none}")

    def blend(self, mask: str, kind: str, new: str, old: str) -> str:
        wide = self.wide(kind)
        return self.add("select", f"{self.mask_type} {mask}, {wide} {new}, {wide} {old}")

    def variable(self, kind: str) -> str:
        name = self.function.new_name("cell")
        self.function.entry.insert(0, Instruction(name, "alloca", kind))
        return name

    def cell(self, key: str, kind: str, empty: str = "poison") -> str:
        """Returns a typed pointer to the cell of that key."""
        if key not in self._cells:
            self._cells[key] = self.variable(kind)
            self.resets.append(Instruction("", "store", f"{kind} {empty}, ptr {self._cells[key]}"))
        return f"ptr {self._cells[key]}"

    def merge(self, cell: str, mask: str, kind: str, value: str) -> None:
        old = self.add("load", f"{self.wide(kind)}, {cell}")
        self.do("store", f"{self.wide(kind)} {self.blend(mask, kind, value, old)}, {cell}")

    def type_of(self, value: str) -> str:
        definition = self.uniformity.definitions.get(value)
        return result_type(self.module, definition) if definition else "i64"

    def shape_of(self, value: str) -> str:
        kind = self.type_of(value)
        return self.wide(kind) if value in self.uniformity.varying else kind

    def is_uniform(self, value: str) -> bool:
        return self.uniformity.is_uniform(value, self.at)

    def scalar(self, value: str) -> str:
        return self._fetch(value) if value in self.uniformity.definitions else value

    def vector(self, kind: str, value: str) -> str:
        if self.is_uniform(value):
            return self.splat(kind, self.scalar(value))
        if self.uniformity.outlives_its_round(value, self.at):
            wide = self.wide(kind)
            return self.add("load", f"{wide}, {self.cell(f'last {value}', wide)}")
        return self._fetch(value)

    def first_lane(self) -> str:
        """Returns the number of the first lane that runs."""
        if self.mask == self.entry_mask:
            return "0"
        if "" not in self._in_first_lane:
            self._in_first_lane[""] = self.lowest(self.bits(self.mask))
        return self._in_first_lane[""]

    def in_first_lane(self, value: str) -> str:
        """Computes a value with a stride again, exactly as the first lane that runs has it."""
        if self.is_uniform(value):
            return self.scalar(value)
        if value == PAST:
            return self.add("add", f"nuw nsw i64 {PAST}, {self.first_lane()}")
        if value not in self._in_first_lane:
            each = self.uniformity.definitions[value]
            names = {name: self.in_first_lane(name) for name in each.locals()}
            self._in_first_lane[value] = self.copy(each, names)
        return self._in_first_lane[value]

    def define(self, value: str, name: str) -> None:
        self._names[value] = name
        if self.mask == self.entry_mask and not self.flow.loops_of[self.at]:
            self.lasting[value] = name
        elif value in self._used_elsewhere:
            shape = self.shape_of(value)
            self.do("store", f"{shape} {name}, {self.cell(value, shape)}")
        if value in self._used_after_loop:
            kind = self.type_of(value)
            last = self.cell(f"last {value}", self.wide(kind))
            self.merge(last, self.mask, kind, self.vector(kind, value))

    def _fetch(self, value: str) -> str:
        if value in self.lasting:
            return self.lasting[value]
        if value not in self._names:
            shape = self.shape_of(value)
            self._names[value] = self.add("load", f"{shape}, {self.cell(value, shape)}")
        return self._names[value]

    def _find_distant_uses(self) -> tuple[set[str], set[str]]:
        """Finds the values that other blocks use, and those used after a divergent loop."""
        uniformity = self.uniformity
        # Any uniform one may be needed to compute an address again.
        elsewhere, after_loop = uniformity.definitions.keys() - uniformity.varying, set()
        for label, block in self.body.blocks.items():
            for each in block:
                uses = incoming(each) if each.op == "phi" else [(n, label) for n in each.locals()]
                for name, at in uses:
                    if uniformity.outlives_its_round(name, at):
                        after_loop.add(name)
                    elif uniformity.block_of.get(name, at) != at:
                        elsewhere.add(name)
        return elsewhere, after_loop
