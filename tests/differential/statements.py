"""Random statements that are free of races and end on any device.

A barrier stands only in code of level BLOCK, and a warp function in code of at most level WARP.
A shared array is written only between two barriers, and is not read by others in that time.
Variables of level THREAD often hold the same value in all threads, which is what misleads a
compiler's own analysis.
"""

from dataclasses import replace

from differential.expressions import (
    FLOATS,
    INTEGERS,
    NARROW,
    TYPES,
    WIDE,
    Expressions,
    Level,
    Scope,
    Variable,
)

BLOCK, WARP, THREAD = Level
INLINING = ("", "__noinline__ ", "__forceinline__ ")
_DEEPEST = 4


def braced(head, lines, tail=""):
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in lines), f"}}{tail}"]


class Statements:
    """Makes the statements of one kernel, and the functions that they call.

    Each method for a kind of statement takes the scope and returns lines.
    """

    def __init__(self, random, seed, threads, place, fields):
        self.random, self.seed, self.threads = random, seed, threads
        self.place = place  # the line with which each function starts
        self.fields = fields  # the types in the kernel's struct
        self.record = f"Record{seed}"
        self.functions = []
        self.names = 0
        self.budget = 0
        self.exits = BLOCK  # the level at which threads may have left the kernel
        self.uses_barriers, self.uses_warps = random.percent(75), random.percent(55)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def values(self, scope, level):
        """Expressions of this level, or now and then of a lower one."""
        if self.random.percent(30):
            level = Level(self.random.below(level + 1))
        return Expressions(self.random, scope, level)

    def any_level(self):
        return self.random.pick((BLOCK, BLOCK, WARP, THREAD, THREAD))

    def mask(self):
        return "present" if self.threads % 32 and self.random.percent(60) else "0xffffffff"

    def members(self, name, level):
        return [Variable(f"{name}.m{i}", type, level) for i, type in enumerate(self.fields)]

    def declaration(self, scope):
        """Returns the line and the new variables."""
        pick, name = self.random.pick, self.name("v")
        type, level = pick(TYPES), max(scope.level, pick((BLOCK, WARP, THREAD, THREAD)))
        values = self.values(scope, level)
        kind = self.random.below(12)
        if kind < 2:
            length = pick((2, 3, 4, 7))
            items = ", ".join(values.leaf(type) for _ in range(min(length, 3)))
            return f"{type} {name}[{length}] = {{{items}}};", [Variable(name, type, level, length)]
        if kind == 2:
            items = ", ".join(values.leaf(each) for each in self.fields)
            return f"{self.record} {name} = {{{items}}};", self.members(name, level)
        if kind == 3 and (pair := self.two_alike(replace(scope, level=THREAD))):
            type, (a, b) = pair[0].type, (values.element(each) for each in pair)
            line = f"{type}* {name} = {values.condition(0)} ? &{a} : &{b};"
            return line, [Variable(f"(*{name})", type, THREAD)]
        value = values.literal(type) if kind == 4 else values.of(type)
        return f"{type} {name} = {value};", [Variable(name, type, level)]

    def assignable(self, scope):
        return [each for each in scope.variables if each.level >= scope.level and not each.constant]

    def two_alike(self, scope):
        variables = self.assignable(scope)
        pairs = [
            (a, b)
            for a in variables
            for b in variables
            if a != b and (a.type, a.level) == (b.type, b.level)
        ]
        return self.random.pick(pairs) if pairs else None

    def observed(self, variables):
        return [
            f"for (int k = 0; k < {each.length}; ++k) SEE({each.name}[k]);"
            if each.length
            else f"SEE({each.name});"
            for each in variables
        ]

    def keep(self, scope, value, type, level=THREAD):
        """Puts a value in a variable that may hold it, or else in the hash."""
        fitting = [
            each
            for each in self.assignable(replace(scope, level=max(level, scope.level)))
            if each.type == type or type not in FLOATS
        ]
        if not fitting or self.random.percent(20):
            return f"SEE({value});"
        target = self.random.pick(fitting)
        return f"{self.values(scope, target.level).element(target)} = {value};"

    def block(self, scope, most=3):
        lines, declared = [], []
        for _ in range(1 + self.random.below(most)):
            if self.random.percent(20):
                line, variables = self.declaration(scope)
                lines.append(line)
                declared += variables
                scope = scope.plus(*variables)
            lines += self.statement(scope)
        return lines + self.observed(declared)

    def statement(self, scope):
        self.budget -= 1
        kinds = [self.assignment] * 6 + [self.see, self.swap, self.swap, self.merge, self.atomic]
        kinds.append(self.random.pick((self.nan_bits, self.narrowing, self.argument_order)))
        if any(scope.level <= level for _, level in scope.jumps):
            kinds += [self.jump] * 3
        nests = self.budget > 0 and scope.depth < _DEEPEST
        if nests:
            kinds += [self.branch] * 4 + [self.loop] * 5 + [self.switch, self.call, self.search]
            kinds += [self.grid_stride] * (scope.depth == 0)
        if self.uses_barriers and scope.level == BLOCK:
            kinds += [self.barrier] * 3 + [self.publish] * 4 + [self.tree, self.shared_atomic]
        if self.uses_warps and scope.level <= WARP:
            kinds += [self.vote] * 2
            if self.exits <= WARP:  # what a shuffle reads from a lane that has left is undefined
                kinds += [self.shuffle] * 4 + [self.warp_sum, self.some_lanes, self.warp_exchange]
        return self.random.pick(kinds)(scope) or self.see(scope)

    # One thread alone

    def see(self, scope):
        return [f"SEE({self.values(scope, THREAD).of(self.random.pick(TYPES), 3)});"]

    def assignment(self, scope):
        if not (variables := self.assignable(scope)):
            return None
        target = self.random.pick(variables)
        values = self.values(scope, target.level)
        operator = "="
        if self.random.percent(50):
            may_add = target.type in (*FLOATS, *NARROW, "u32", "u64")
            operator = self.random.pick(("+=", "-=")) if may_add else "^="
        return [f"{values.element(target)} {operator} {values.of(target.type)};"]

    def swap(self, scope):
        if not (pair := self.two_alike(scope)):
            return None
        a, b = (self.values(scope, each.level).element(each) for each in pair)
        return [f"exchange({a}, {b});"]

    def merge(self, scope):
        """Values that all threads agree on, chosen by a branch that they do not agree on."""
        type, name = self.random.pick(TYPES), self.name("v")
        same, test = self.values(scope, BLOCK), self.values(scope, THREAD).condition()
        first, second = (self.random.pick((same.literal, same.leaf))(type) for _ in range(2))
        lines = [f"{type} {name} = {first};"]
        lines += braced(f"if ({test})", [f"{name} = {second};", *self.atomic(scope)])
        return braced("", [*lines, *self.pause(scope), self.keep(scope, name, type)])

    def pause(self, scope):
        """A point that values must live across, where one is allowed."""
        if self.uses_barriers and scope.level == BLOCK:
            return ["__syncthreads();"]
        if self.uses_warps and scope.level <= WARP:
            return [f"__syncwarp({self.mask()});"]
        return []

    def nan_bits(self, scope):
        a, b = (self.values(scope, THREAD).input("f32") for _ in range(2))
        value = self.random.pick((*(f"{a} {operator} {b}" for operator in "+-*/"), f"sqrtf({a})"))
        return [f"SEE(__float_as_uint({value}));"]

    def narrowing(self, scope):
        """An implicit conversion, stored at once so that the compiler has no use for its range."""
        value = self.values(scope, THREAD).unknown(self.random.pick(FLOATS), 1)
        return [f"out->own[id].as_{self.random.pick(NARROW)} = {value};"]

    def argument_order(self, scope):
        step = "advance(state)"
        call = self.random.pick(
            (f"weigh({step}, {step}, {step})", f"Weighed({step}, {step}).value")
        )
        start = f"u32 state = {self.values(scope, THREAD).leaf('u32')};"
        return braced("", [start, f"const u32 weight = {call};", self.keep(scope, "weight", "u32")])

    def atomic(self, scope):
        values = self.values(scope, THREAD)
        function, total, type = self.random.pick(
            (
                ("atomicAdd", "sum", "u32"),
                ("atomicSub", "sum", "u32"),
                ("atomicAdd", f"bins[{values.index()} % 8]", "u32"),
                ("atomicAdd", "sum64", "u64"),
                ("atomicMax", "max64", "u64"),
                ("atomicMin", "lowest", "i32"),
                ("atomicMax", "highest", "i32"),
                ("atomicOr", "ored", "u32"),
                ("atomicAnd", "anded", "u32"),
                ("atomicXor", "xored", "u32"),
                ("atomicInc", "count", None),
                ("atomicExch", "own[id].word", "u32"),
                ("atomicAdd", "own[id].word", "u32"),
            )
        )
        call = f"{function}(&out->{total}, {values.of(type, 1) if type else '1000u'})"
        if scope.depth == 0 and self.random.percent(20):
            return [f"if (lane == 0) atomic_multiply(&out->product, {values.leaf('u32')} | 1);"]
        return [f"SEE({call});" if total.startswith("own") else f"{call};"]

    # Control flow

    def jump(self, scope):
        text, level = self.random.pick([each for each in scope.jumps if scope.level <= each[1]])
        values = self.values(scope, level)
        test = values.condition()
        if "return" in text:  # seldom, so that the rest of the function still counts
            test += f" && {values.index()} % 3 == 0"
        return [f"if ({test}) {text}"]

    def branch(self, scope):
        level = self.any_level()
        test = Expressions(self.random, scope, level).condition()
        lines = braced(f"if ({test})", self.block(scope.inside(level)))
        if self.random.percent(40):
            lines[-1:] = braced("} else", self.block(scope.inside(level), 2))
        return lines

    def switch(self, scope):
        level = self.any_level()
        inner = scope.inside(level, jumps=tuple(j for j in scope.jumps if j[0] != "break;"))
        lines = []
        for label in ("case 0:", f"case {1 + self.random.below(2)}:", "case 3:", "default:"):
            if self.random.percent(80):
                lines += braced(label, self.block(inner, 1), " break;" * self.random.percent(70))
        return braced(f"switch ({Expressions(self.random, scope, level).index()} % 5)", lines)

    def in_loop(self, scope, level, counter):
        level = max(level, scope.level)
        returns = tuple(each for each in scope.jumps if "return" in each[0])
        inner = scope.inside(level, jumps=(*returns, ("break;", level), ("continue;", level)))
        return inner.plus(Variable(counter, "i32", level, constant=True))

    def loop(self, scope):
        pick, level, i = self.random.pick, self.any_level(), self.name("n")
        values, inner = self.values(scope, level), self.in_loop(scope, level, i)
        count = pick((f"{2 + self.random.below(3)}", f"(int)({values.index()} % 5)"))
        body = self.block(inner, 4)
        if inner.level < THREAD and self.random.percent(20):  # the threads meet in the next round
            skip = f"if ({self.values(inner, THREAD).condition()}) continue;"
            body += [skip, *self.statement(inner.inside(THREAD))]
        match self.random.below(7):
            case 0:
                return [f"int {i} = 0;", *braced(f"while ({i}++ < {count})", body), f"SEE({i});"]
            case 1:
                lines = braced("do", body, f" while (++{i} < {count});")
                return [f"int {i} = 0;", *lines, *self.pause(scope), self.keep(scope, i, "i32")]
            case 2:
                return braced(f"for (int {i} = 1 << {count}; {i} > 0; {i} /= 2)", body)
            case 3 if level == THREAD:
                limit = self.random.below(3 * self.threads)
                return braced(f"for (int {i} = tid; {i} < {limit}; {i} += threads)", body)
        pragma = pick(((), (), (), ("#pragma unroll 1",), ("#pragma unroll 2",)))
        return [*pragma, *braced(f"for (int {i} = 0; {i} < {count}; ++{i})", body)]

    def search(self, scope):
        """Threads agree on these values in each round, but leave the loop in different rounds."""
        i, a, b = self.name("n"), self.name("v"), self.name("v")
        type, same = self.random.pick(TYPES), self.values(scope, BLOCK)
        start = f"int {i} = 0; {type} {a} = {same.leaf(type)}, {b} = {same.leaf(type)};"
        inner = scope.plus(Variable(i, "i32", BLOCK), Variable(a, type, BLOCK))
        body = [
            f"if (in->u8s[({self.values(scope, THREAD).index()} + {i}) % 128] < 70) break;",
            f"{b} = {self.values(inner, BLOCK).of(type)};",
            f"exchange({a}, {b});",
        ]
        lines = [start, *braced(f"for (; {i} < 6; ++{i})", body), *self.pause(scope)]
        return braced("", [*lines, self.keep(scope, a, type), f"SEE({i});", f"SEE({b});"])

    def grid_stride(self, scope):
        i = self.name("n")
        inner = self.in_loop(scope, THREAD, i)
        limit = min(2048, self.random.below(12 * self.threads))
        step = "threads * gridDim.x * gridDim.y * gridDim.z"
        store = f"out->strided[{i}] += {self.values(inner, THREAD).of('u32')};"
        head = f"for (int {i} = id; {i} < {limit}; {i} += {step})"
        return braced(head, [*self.block(inner, 2), store])

    def call(self, scope):
        """Makes a function that may do all that is allowed here, and calls it once or twice."""
        pick, name = self.random.pick, self.name(f"function{self.seed}_")
        level = max(scope.level, self.any_level())
        scalars = [
            Variable(self.name("p"), pick(TYPES), max(level, self.any_level())) for _ in "ab"
        ]
        variables = (*scalars, *self.members("record", THREAD))
        jumps = (("return record;", level),)
        inner = Scope(variables, scope.shared, scope.pure, level, scope.depth + 1, jumps)
        parameters = ["const Inputs* in", "Outputs* out", "u64& hash"]
        parameters += [f"{each.type}* {each.name}" for each in scope.shared]
        first, second = (f"{each.type} {each.name}" for each in scalars)
        parameters += [first, f"{self.record} record", second]
        body = [self.place, *self.block(inner, 4), *self.observed(scalars), "return record;"]
        head = f"__device__ {pick(INLINING)}{self.record} {name}({', '.join(parameters)})"
        self.functions += braced(head, body)
        lines = []
        for _ in range(pick((1, 1, 2))):
            first, second = (self.values(scope, each.level).leaf(each.type) for each in scalars)
            items = ", ".join(self.values(scope, THREAD).leaf(each) for each in self.fields)
            arguments = ["in", "out", "hash", *(each.name for each in scope.shared)]
            arguments += [first, f"{self.record}{{{items}}}", second]
            result = self.name("r")
            lines.append(f"const {self.record} {result} = {name}({', '.join(arguments)});")
            lines += [self.keep(scope, m.name, m.type) for m in self.members(result, THREAD)]
        return lines

    # The block together

    def barrier(self, scope):
        if self.exits > BLOCK or self.random.percent(60):
            return ["__syncthreads();"]
        function, name = self.random.pick(("count", "count", "and", "or")), self.name("r")
        call = f"__syncthreads_{function}({self.values(scope, THREAD).condition()})"
        if function != "count":
            call += " != 0"
        return [f"const int {name} = {call};", self.keep(scope, name, "i32", BLOCK)]

    def writing(self, scope, array):
        """The scope in which `array` is being written: no jump may skip the closing barrier."""
        others = tuple(each for each in scope.shared if each != array)
        return replace(scope, shared=others, jumps=(), depth=scope.depth + 1)

    def publish(self, scope):
        if not scope.shared:
            return None
        pick, array, name = self.random.pick, self.random.pick(scope.shared), self.name("v")
        inner = self.writing(scope, array)
        lines = [f"const {array.type} {name} = {self.values(scope, THREAD).of(array.type)};"]
        turn = self.values(inner, BLOCK).index()
        slot = pick(("tid", "tid", "threads - 1 - tid", f"({turn} % 64 + tid) % threads"))
        guard = pick(("", "", f"if ({self.values(inner, THREAD).condition()}) "))
        if self.random.percent(20):
            guard, slot = f"if (tid == {turn} % threads) ", "0"
        lines += ["__syncthreads();", f"{guard}{array.name}[{slot}] = {name};"]
        if self.random.percent(30):
            lines += self.statement(inner)
        index = self.values(scope, pick((BLOCK, THREAD, THREAD))).index()
        read = f"{array.name}[{'0' if slot == '0' else f'{index} % threads'}]"
        level = BLOCK if slot == "0" else THREAD
        return [*lines, "__syncthreads();", self.keep(scope, read, array.type, level)]

    def tree(self, scope):
        if not scope.shared:
            return None
        array = self.random.pick(scope.shared)
        name, operator = array.name, "^=" if array.type in ("i32", "i64", "bool") else "+="
        top = 1 << max(0, (self.threads - 1).bit_length() - 1)
        body = [
            f"if (tid < step && tid + step < threads) {name}[tid] {operator} {name}[tid + step];",
            "__syncthreads();",
        ]
        lines = ["__syncthreads();", *braced(f"for (int step = {top}; step > 0; step >>= 1)", body)]
        return [*lines, self.keep(scope, f"{name}[0]", array.type, BLOCK)]

    def shared_atomic(self, scope):
        if not (arrays := [each for each in scope.shared if each.type in ("i32", "u32", "u64")]):
            return None
        array = self.random.pick(arrays)
        values = self.values(self.writing(scope, array), THREAD)
        function = self.random.pick(("atomicAdd", "atomicMin", "atomicMax", "atomicXor"))
        slot = f"{array.name}[{values.index()} % min(threads, 5)]"
        update = f"if ({values.condition()}) {function}(&{slot}, {values.of(array.type, 1)});"
        return ["__syncthreads();", update, "__syncthreads();", self.keep(scope, slot, array.type)]

    # A warp together

    def vote(self, scope):
        function, name = self.random.pick(("ballot", "ballot", "any", "all")), self.name("r")
        call = f"__{function}_sync({self.mask()}, {self.values(scope, THREAD).condition()})"
        if function != "ballot":
            call += " != 0"
        return [f"const u32 {name} = {call};", self.keep(scope, name, "u32", WARP)]

    def shuffle(self, scope):
        pick, name, by = self.random.pick, self.name("r"), self.name("by")
        type, width = pick((*WIDE, *FLOATS, "i32", "f32")), pick((32, 32, 32, 16, 8, 4, 2))
        kind, source = pick(
            (
                ("", f"lane / {width} * {width} + {by} % {width}"),
                ("_up", "lane"),
                ("_down", f"lane + {by}"),
                ("_xor", f"(lane ^ {by})"),
            )
        )
        level = pick((BLOCK, WARP) if kind else (BLOCK, THREAD))
        amount = f"{self.values(scope, level).index()} % {32 if kind else 64}"
        amount = pick((amount, str(pick((0, 1, 1, 2, 3, 4, 8, 16, 31)))))
        value = self.values(scope, THREAD).of(type, 1)
        arguments = f"{self.mask()}, {value}, {by}" + f", {width}" * (width < 32)
        lines = [f"const int {by} = {amount};", f"{type} {name} = __shfl{kind}_sync({arguments});"]
        if self.threads % 32:
            lines.append(f"if ({source} >= lanes) {name} = 0;")
        broadcast = not kind and width == 32 and level == BLOCK
        return [*lines, self.keep(scope, name, type, WARP if broadcast else THREAD)]

    def warp_sum(self, scope):
        type, name = self.random.pick(("u32", "u64", *FLOATS)), self.name("r")
        kind, steps, exists = self.random.pick(
            (
                ("down", "int by = 16; by > 0; by /= 2", "lane + by < lanes"),
                ("xor", "int by = warpSize / 2; by > 0; by >>= 1", "(lane ^ by) < lanes"),
                ("up", "int by = 1; by < 32; by *= 2", "lane >= by"),
            )
        )
        guard = f"if ({exists}) " if self.threads % 32 or kind == "up" else ""
        body = [f"const {type} other = __shfl_{kind}_sync({self.mask()}, {name}, by);"]
        lines = [f"{type} {name} = {self.values(scope, THREAD).of(type, 1)};"]
        lines += braced(f"for ({steps})", [*body, f"{guard}{name} += other;"])
        return [*lines, self.keep(scope, name, type)]

    def some_lanes(self, scope):
        """A warp function in a branch, whose mask names the lanes that take the branch."""
        values, type = self.values(scope, THREAD), self.random.pick(WIDE)
        call = self.random.pick(
            (
                f"__shfl_sync(chosen, {values.of(type, 1)}, __ffs(chosen) - 1)",
                f"__ballot_sync(chosen, {values.condition()}) & chosen",
            )
        )
        body = [f"const {type} got = {call};", self.keep(scope, "got", type)]
        lines = [f"const bool takes = {values.condition()};"]
        lines.append(f"const u32 chosen = __ballot_sync({self.mask()}, takes);")
        return braced("", [*lines, *braced("if (takes)", body)])

    def warp_exchange(self, scope):
        values, type = self.values(scope, THREAD), self.random.pick(INTEGERS[:2] + NARROW)
        wait = f"__syncwarp({self.mask()});"
        read = self.keep(scope, f"slots[warp * 32 + {values.index()} % lanes]", type)
        write = f"slots[tid] = {values.of(type, 1)};"
        return braced("", [f"__shared__ {type} slots[{self.threads}];", wait, write, wait, read])
