"""Random expressions with no side effects, whose value no compiler is free to choose."""

from dataclasses import dataclass, replace
from enum import IntEnum

WIDE = ("i32", "u32", "i64", "u64")
NARROW = ("i8", "u8", "i16", "u16")
FLOATS = ("f32", "f64")
INTEGERS = (*WIDE, *NARROW)
TYPES = (*INTEGERS, *FLOATS, "bool", "i32", "u32", "f32")  # the common ones twice


class Random:
    """A 64-bit congruential generator, which no release of Python can change."""

    def __init__(self, seed):
        self.state = seed
        for _ in range(3):
            self.state ^= self.below(1 << 32)

    def below(self, limit):
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % (1 << 64)
        return (self.state >> 32) * limit >> 32

    def percent(self, chance):
        return self.below(100) < chance

    def pick(self, choices):
        return choices[self.below(len(choices))]


class Level(IntEnum):
    """What a value or a branch may differ between."""

    BLOCK = 0
    WARP = 1
    THREAD = 2


@dataclass(frozen=True)
class Variable:
    """It is assigned only values of at most its level, and only in code of at most its level."""

    name: str
    type: str
    level: Level
    length: int = 0  # of an array
    constant: bool = False


@dataclass(frozen=True)
class Scope:
    variables: tuple[Variable, ...] = ()
    shared: tuple[Variable, ...] = ()  # the arrays that nobody writes at present
    pure: tuple[tuple[str, str, str], ...] = ()  # functions: name, result and parameter type
    level: Level = Level.BLOCK  # of the branches that lead here
    depth: int = 0
    # For each jump that is allowed, the highest level of code in which it may stand.
    jumps: tuple[tuple[str, Level], ...] = ()

    def plus(self, *variables):
        return replace(self, variables=self.variables + variables)

    def inside(self, level, **changes):
        return replace(self, level=max(self.level, level), depth=self.depth + 1, **changes)


_PLACES = {
    Level.BLOCK: ("block", "threads", "blockIdx.x", "blockIdx.y", "blockDim.x", "gridDim.x"),
    Level.WARP: ("warp", "warp", "lanes"),
    Level.THREAD: ("tid", "id", "lane", "threadIdx.x", "threadIdx.y", "threadIdx.z"),
}
_TESTS = {
    Level.BLOCK: ("block % 2 == 0", "blockIdx.x > 0", "block != 1"),
    Level.WARP: ("warp == 0", "tid < 32", "warp % 2 == 1", "tid >= 64", "warp != 1"),
    Level.THREAD: (
        *("tid == 0", "lane == 0", "tid < threads / 2", "tid % 3 != 0", "lane < 13", "id & 1"),
        *("threadIdx.x < 5", "threadIdx.y == 0", "threadIdx.x > threadIdx.y", "tid + 3 < threads"),
    ),
}


def unsigned(type):
    """The type in which arithmetic on `type` wraps around."""
    return "u64" if type.endswith("64") else "u32"


@dataclass(frozen=True)
class Expressions:
    """Makes expressions of at most one level."""

    random: Random
    scope: Scope
    level: Level

    def of(self, type, depth=2):
        """An expression of exactly this type."""
        pick = self.random.pick
        if depth <= 0:
            return self.leaf(type)
        if type == "bool":
            return f"(bool)({self.condition(depth - 1)})"
        kind = self.random.below(10)
        if kind == 0:
            yes, no = self.of(type, depth - 1), self.leaf(type)
            return f"({self.condition(0)} ? {yes} : {no})"
        if kind == 1:
            return self.converted(type, pick(TYPES), depth - 1)
        if kind == 2 and (fitting := [each for each in self.scope.pure if each[1] == type]):
            name, _, parameter = pick(fitting)
            return f"{name}(in, {self.of(parameter, depth - 1)}, {self.leaf(parameter)})"
        return self.real(type, depth - 1) if type in FLOATS else self.integer(type, depth - 1)

    def leaf(self, type):
        kind = self.random.below(10)
        visible = [each for each in self.scope.variables if each.level <= self.level]
        fitting = [each for each in visible if each.type == type]
        if kind < 5 and fitting:
            return self.element(self.random.pick(fitting))
        if kind < 7 and (integers := [each for each in visible if each.type not in FLOATS]):
            return f"({type}){self.element(self.random.pick(integers))}"
        if kind == 7 and self.scope.shared:
            return self.from_shared(type)
        if kind == 8 and type != "bool":
            return f"({type}){self.place()}"
        return self.input(type)

    def literal(self, type):
        if type in FLOATS:
            return f"({type}){self.random.pick(('0.5', '-3', '1.25', '100', '0.1'))}"
        return f"({type}){self.random.pick((0, 1, 2, 3, 7, -1, -5, 31, 100, 255, 0x12345))}"

    def place(self):
        return self.random.pick(_PLACES[self.level])

    def index(self):
        """A cheap u32."""
        fitting = [
            each.name
            for each in self.scope.variables
            if each.level <= self.level and each.type in INTEGERS and not each.length
        ]
        base = self.random.pick(fitting) if fitting and self.random.percent(50) else self.place()
        return (
            f"((u32){base}{self.random.pick(('', '', ' * 3', ' / 2'))} + {self.random.below(128)})"
        )

    def element(self, variable):
        if not variable.length:
            return variable.name
        if self.random.percent(40):
            return f"{variable.name}[{self.random.below(variable.length)}]"
        return f"{variable.name}[{self.index()} % {variable.length}]"

    def input(self, type):
        return f"in->{type}s[{self.index()} % 128]"

    def from_shared(self, type):
        array = self.random.pick(self.scope.shared)
        value = f"{array.name}[{self.index()} % threads]"
        if self.random.percent(15):  # a pointer that may be into either kind of memory
            either = f"({self.random.pick(_TESTS[self.level])} ? {array.name} : in->{array.type}s)"
            value = f"{either}[{self.index()} % min(threads, 128)]"
        if array.type in FLOATS and type not in FLOATS:
            value = f"bits({value})"
        return f"({type}){value}"

    def unknown(self, type, depth):
        """A float that cannot be folded, since nvcc folds a conversion out of range to anything."""
        if self.random.percent(50):
            return self.input(type)
        return f"({self.of(type, depth)} + {self.input(type)})"

    def converted(self, type, source, depth):
        if source not in FLOATS or type in FLOATS:
            return f"({type}){self.of(source, depth)}"
        # The compiler may assume that a narrow result was in range; see Statements.narrowing.
        return f"({type}){'(i32)' * (type in NARROW)}{self.unknown(source, depth)}"

    def integer(self, type, depth):
        pick, wraps = self.random.pick, unsigned(type)
        width = 64 if wraps == "u64" else 32
        a = self.of(type, depth)
        b = self.literal(type) if self.random.percent(20) else self.of(type, depth - 1)
        match self.random.below(14):
            case 0 | 1 | 2 | 3:
                return f"({type})(({wraps}){a} {pick('++-*')} ({wraps}){b})"
            case 4 | 5:
                return f"({type})({pick(('', '', '~'))}{a} {pick('^^&|')} {b})"
            case 6:
                return f"{pick(('quotient', 'modulo'))}<{type}>({a}, {b})"
            case 7:
                return f"({type})({a} {pick('/%')} {pick((2, 3, 7, 16, 1000))})"
            case 8:
                shifted = pick((f"({wraps}){a} <<", f"{a} >>"))
                return f"({type})({shifted} {self.index()} % {width})"
            case 9:  # Adding an input hides the shift from rules that assume a small count.
                shifted = pick((f"({wraps}){a} <<", f"{a} >>"))
                count = f"in->counts[{self.index()} % 128]"
                return f"({type})(({wraps})({shifted} {count}) + {self.input(wraps)})"
            case 10:
                common = "i32" if type in NARROW else type
                return f"({type}){pick(('min', 'max'))}(({common}){a}, ({common}){b})"
            case 11:  # signed arithmetic that cannot overflow
                return f"({type})((i16){a} {pick('+-*')} ({pick(NARROW[:3])}){b})"
            case 12:
                function = pick(("__popc", "__clz", "__ffs", "__brev")) + "ll" * (width == 64)
                return f"({type})({function}({a}) ^ {b})"
        return f"({type})({a} ^ constants[{self.index()} % 8])"

    def real(self, type, depth):
        """No product here can be fused with a sum to give another result."""
        pick, suffix = self.random.pick, "f" * (type == "f32")
        a = self.of(type, depth)
        b = self.literal(type) if self.random.percent(20) else self.of(type, depth - 1)
        match self.random.below(10):
            case 0:
                return f"{'__fmul_rn' if suffix else '__dmul_rn'}({a}, {b})"
            case 1:
                return f"(({type})({pick(NARROW)}){self.index()} * {self.leaf('i8')} + {a})"
            case 2:
                return f"fma{suffix}({a}, {b}, {self.leaf(type)})"
            case 3:
                return f"({a} / {self.input(type)})"
            case 4:
                return f"{pick(('fmin', 'fmax'))}{suffix}({a}, {self.input(type)})"
            case 5:
                return f"{pick(('floor', 'ceil', 'rint', 'trunc', 'fabs'))}{suffix}({a})"
            case 6:
                return f"({pick(('', '-'))}sqrt{suffix}(fabs{suffix}({a})))"
        return f"({a} {pick('+-')} {b})"

    def condition(self, depth=1):
        pick = self.random.pick
        kind = self.random.below(10)
        if kind < 3:
            return f"({pick(_TESTS[self.level])})"
        if kind < 5:
            return f"({self.index()} % {pick((2, 3, 4))} {pick(('==', '!='))} 0)"
        if kind == 5:
            return self.leaf("bool")
        if kind == 6 and depth > 0:
            first, second = self.condition(depth - 1), self.condition(depth - 1)
            return f"({pick(('', '!'))}{first} {pick(('&&', '||', '!='))} {second})"
        type = pick(TYPES)
        other = pick(TYPES) if self.random.percent(20) else type
        comparison = pick(("<", "<=", ">", ">=", "<", ">", "==", "!="))
        return f"({self.of(type, depth)} {comparison} {self.leaf(other)})"
