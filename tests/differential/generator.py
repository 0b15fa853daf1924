"""Makes a kernel from a seed, and a program from kernels. Any change outdates answers.txt."""

import math
from dataclasses import replace
from pathlib import Path

from differential.expressions import TYPES, Expressions, Random, Scope, Variable
from differential.statements import BLOCK, INLINING, THREAD, WARP, Statements, braced

_BLOCKS = (
    *((x, 1, 1) for x in (1, 7, 31, 32, 33, 48, 64, 64, 96, 100, 128, 128, 129, 256, 257, 1000)),
    *((16, 16, 1), (8, 8, 1), (32, 4, 1), (5, 7, 1), (17, 3, 1), (1, 40, 1), (33, 2, 1)),
    *((4, 4, 4), (8, 2, 6), (3, 5, 7), (2, 1, 19), (16, 3, 2)),
)
_GRIDS = ((1, 1, 1), (2, 1, 1), (3, 1, 1), (4, 1, 1), (2, 2, 1), (1, 2, 2))
_NUMBERS = (
    "threadIdx.x",
    "threadIdx.y * blockDim.x + threadIdx.x",
    "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x",
)


def kernel(seed):
    """The source of one kernel, of the functions that it calls, and of `launchSEED`."""
    random = Random(seed)
    block, grid = random.pick(_BLOCKS), random.pick(_GRIDS)
    threads = math.prod(block)
    place = f"PLACE({_NUMBERS[2 if block[2] > 1 else block[1] > 1]});"
    fields = [random.pick(TYPES) for _ in range(1 + random.below(4))]
    maker = Statements(random, seed, threads, place, fields)
    scalars = [Variable(maker.name("p"), random.pick(TYPES), maker.any_level()) for _ in range(3)]
    variables = (*scalars, *maker.members("record", maker.any_level()))
    scope = Scope(variables, pure=(_pure_function(maker), _pure_function(maker)))
    shared, scope, dynamic_bytes = _shared_arrays(maker, scope)
    body = [place, "u64 hash = 0;", *shared, *_body(maker, scope)]

    parameters = [f"{each.type} {each.name}" for each in scalars]
    arguments = [f"host.{each.type}s[{random.below(128)}]" for each in scalars]
    items = ", ".join(f"host.{each}s[{random.below(128)}]" for each in fields)
    restrict = " __restrict__" * random.percent(30)
    for parameter, argument in (
        (f"{maker.record} record", f"{maker.record}{{{items}}}"),
        (f"const Inputs*{restrict} in", "in"),
        (f"Outputs*{restrict} out", "out"),
    ):
        position = random.below(len(parameters) + 1)
        parameters.insert(position, parameter)
        arguments.insert(position, argument)
    # Without a bound, a large block may need more registers than a GPU has.
    bounds = f"__launch_bounds__({threads}) " * (threads > 256)
    shape = f"dim3{grid}, dim3{block}, {dynamic_bytes}"
    launch = f"kernel{seed}<<<{shape}>>>({', '.join(arguments)});"
    lines = [
        *braced(f"struct {maker.record}", [f"{t} m{i};" for i, t in enumerate(fields)], ";"),
        *maker.functions,
        *braced(f"__global__ void {bounds}kernel{seed}({', '.join(parameters)})", body),
        *braced(f"void launch{seed}(const Inputs* in, Outputs* out)", [launch]),
    ]
    return "\n".join(lines) + "\n"


def _pure_function(maker):
    random, name = maker.random, maker.name(f"pure{maker.seed}_")
    result, type = random.pick(TYPES), random.pick(TYPES)
    values = Expressions(random, Scope(tuple(Variable(each, type, BLOCK) for each in "ab")), BLOCK)
    head = (
        f"__device__ {random.pick(INLINING)}{result} {name}(const Inputs* in, {type} a, {type} b)"
    )
    early = f"if ({values.condition()}) return {values.of(result, 1)};"
    maker.functions += braced(head, [maker.place, early, f"return {values.of(result)};"])
    return name, result, type


def _shared_arrays(maker, scope):
    """The lines that declare and fill them, the scope after those, and the dynamic bytes."""
    if not maker.uses_barriers:
        return [], scope, 0
    lines, arrays, dynamic_bytes = [], [], 0
    for _ in range(1 + maker.random.below(2)):
        name, type = maker.name("s"), maker.random.pick(TYPES)
        if maker.random.percent(60):
            lines.append(f"__shared__ {type} {name}[{maker.threads}];")
        else:
            lines += ["extern __shared__ u64 dynamic[];"] * (not dynamic_bytes)
            lines.append(
                f"{type}* {name} = ({type}*)(dynamic{' + threads' * bool(dynamic_bytes)});"
            )
            dynamic_bytes += 8 * maker.threads
        lines.append(f"{name}[tid] = {Expressions(maker.random, scope, THREAD).input(type)};")
        arrays.append(Variable(name, type, BLOCK))
    return [*lines, "__syncthreads();"], replace(scope, shared=tuple(arrays)), dynamic_bytes


def _body(maker, scope):
    random, lines = maker.random, []
    for _ in range(3 + random.below(3)):
        line, variables = maker.declaration(scope)
        lines.append(line)
        scope = scope.plus(*variables)
    count = 3 + random.below(6)
    returns_from = random.below(2 * count)
    for position in range(count):
        if position == returns_from:
            maker.exits = random.pick((BLOCK, WARP, THREAD, THREAD))
            leave = "{ out->own[id].hash = ~hash; return; }"
            scope = replace(scope, jumps=((leave, maker.exits),))
            lines += maker.jump(scope)
        maker.budget = random.pick((2, 4, 8))
        lines += maker.statement(scope)
    return [*lines, *maker.observed(scope.variables), "out->own[id].hash = hash;"]


def program(seeds):
    """One file that prints a line for each kernel: its seed, and a hash of all that it wrote."""
    tests = ", ".join(f"{{{seed}, launch{seed}}}" for seed in seeds)
    main = f"int main(int argc, char** argv) {{ return run_tests({{{tests}}}, argc, argv); }}\n"
    harness = Path(__file__).with_name("harness.cuh").read_text(encoding="utf-8")
    return "\n".join([harness, *map(kernel, seeds), main])
