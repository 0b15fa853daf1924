"""Turns the branches of a loop over threads into masks.

The blocks run one after another, each for the lanes that reach it, and are passed over where none
does. An inner loop goes round while any lane stays in it.
"""

import itertools
import re

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.flow import Loop, incoming, phis, reachable
from cuforge.cpu.lowering.ir import Function, Instruction, Module, parse_blocks, split
from cuforge.cpu.lowering.values import DIVISIONS, accesses, result_type, typed
from cuforge.cpu.lowering.vectors.arithmetic import test_divisors, write_arithmetic
from cuforge.cpu.lowering.vectors.lanes import PAST, SUFFIXES, Lanes
from cuforge.cpu.lowering.vectors.memory import Memory
from cuforge.cpu.lowering.vectors.serial import is_serial, write_serially

_FEW_INSTRUCTIONS = 8  # cost less to run with no lane than to pass over
_CASE = re.compile(r"i\d+ (\S+), label (\S+)")


def vectorise(module: Module, function: Function, body: Function, width: int) -> bool:
    """Adds the loop that runs `body` for %x.count threads, if vectors would make it faster.

    The loop starts at %thread, is entered from %segment, and leaves for %segment.end.
    """
    if not all(_has_simple_types(module, each) for each in body.instructions()):
        return False
    serial = (each for each in body.instructions() if each.result and is_serial(each))
    sources = {
        each.result for each in serial if each.op != "frem" and not calls.is_pure(each.callee)
    }
    lanes = Lanes(module, function, body, sources, width)
    memory = Memory(lanes)
    if not _is_worthwhile(lanes, memory):
        return False
    _Branches(lanes, memory).write()
    return True


def _has_simple_types(module: Module, each: Instruction) -> bool:
    if "<" in each.text or "{" in each.text or "@threadIdx" in each.text or each.op == "cmpxchg":
        return False
    kinds = [result_type(module, each)] if each.result else []
    if each.op not in ("call", "br", "ret", "fence", "unreachable", "getelementptr"):
        kinds.append(typed(each.text)[0])
    if each.op in ("load", "store") and kinds[-1] == "i1":
        return False
    return all(kind in SUFFIXES for kind in kinds)


def _is_worthwhile(lanes: Lanes, memory: Memory) -> bool:
    """Compares rough costs for one thread, in instructions."""
    rare, plain, wide = lanes.uniformity.blocks_of_one_thread(), 0.0, 0.0
    for label in lanes.flow.order:
        running = 1 if label in rare else lanes.width
        weight = 8.0 ** len(lanes.flow.loops_of[label]) * running
        for each in lanes.body.blocks[label]:
            if is_serial(each):
                costs = 9, 12.0
            elif each.op in ("load", "store") and memory.is_scattered(each, label):
                costs = 1, (5 if each.op == "load" else 8) * lanes.width / running
            else:
                costs = 1, 2 / running
            plain, wide = plain + weight * costs[0], wide + weight * costs[1]
    return wide < plain


class _Branches:
    def __init__(self, lanes: Lanes, memory: Memory) -> None:
        self._lanes, self._memory = lanes, memory
        self._flow, self._blocks = lanes.flow, lanes.body.blocks
        self._masks: dict[str, str] = {}

    def write(self) -> None:
        lanes, numbers = self._lanes, [*range(self._lanes.width)]
        lanes.begin("%thread")
        counting = "i64 [ 0, %segment ], [ %x.next, %thread.next ]"
        lanes.code.append(Instruction(PAST, "phi", counting))
        left = lanes.add("trunc", f"i64 {lanes.add('sub', f'i64 %x.count, {PAST}')} to i32")
        ends = lanes.splat("i32", left)
        lanes.entry_mask = lanes.add("icmp", f"slt {lanes.numbers('i32', numbers)}, {ends}")
        past = lanes.splat("i64", PAST)
        lanes.lasting[PAST] = lanes.add("add", f"nuw nsw {lanes.numbers('i64', numbers)}, {past}")
        start, size = lanes.code, len(lanes.code)
        self._write_blocks(self._flow.order, None)
        start[size:size] = lanes.resets
        lanes.do("br", "label %thread.next")
        no_unrolling = lanes.module.new_node('!{!"llvm.loop.unroll.disable"}')
        hints = lanes.module.new_node(f"distinct !{{!self, {no_unrolling}}}")
        lanes.function.blocks |= parse_blocks(
            f"  %x.next = add nuw nsw i64 {PAST}, {lanes.width}\n"
            "  %x.goes.on = icmp ult i64 %x.next, %x.count\n"
            f"  br i1 %x.goes.on, label %thread, label %segment.end, !llvm.loop {hints}",
            entry="%thread.next",
        )

    def _mask_cell(self, label: str) -> str:
        return self._lanes.cell(f"mask {label}", self._lanes.mask_type, "zeroinitializer")

    def _take_mask(self, label: str) -> str:
        """Returns the lanes that have reached a block, and forgets them for the next round."""
        lanes = self._lanes
        mask = lanes.add("load", f"{lanes.mask_type}, {self._mask_cell(label)}")
        lanes.do("store", f"{lanes.mask_type} zeroinitializer, {self._mask_cell(label)}")
        return mask

    def _twin_of(self, label: str) -> str | None:
        """Finds an earlier block that exactly the same lanes run."""
        flow = self._flow
        earlier, loops = flow.dominator[label], flow.loops_of[label]
        own = loops[:-1] if loops and loops[-1].header == label else loops
        while len(flow.loops_of[earlier]) > len(own):
            earlier = flow.dominator[earlier]
        if flow.loops_of[earlier] != own:
            return None
        beyond = reachable(flow.successors, flow.successors[earlier], label)
        escapes = earlier in beyond or any(self._blocks[each][-1].op == "ret" for each in beyond)
        return None if escapes or (own and not beyond <= own[-1].blocks) else earlier

    def _write_blocks(self, labels: list[str], around: Loop | None) -> None:
        """Writes the blocks of one loop, or of none, with the loops inside."""
        lanes = self._lanes
        depth = len(self._flow.loops_of[around.header]) if around else 0
        first_mask = self._masks[around.header] if around else lanes.entry_mask

        def inner_loop(label: str) -> Loop | None:
            return next(iter(self._flow.loops_of[label][depth:]), None)

        for loop, group in itertools.groupby(labels, inner_loop):
            members = list(group)
            for label in members[:1] if loop else members:
                mask = first_mask
                if label != labels[0]:
                    mask, twin = self._take_mask(label), self._twin_of(label)
                    mask = self._masks[twin] if twin else mask
                after = lanes.function.new_name("after")
                is_guarded = mask != first_mask and (bool(loop) or self._needs_guard(label))
                if is_guarded:
                    lanes.do("br", f"i1 {lanes.any(mask)}, label {after}.guarded, label {after}")
                    lanes.begin(f"{after}.guarded")
                if loop:
                    self._write_inner_loop(loop, members, mask)
                else:
                    self._masks[label] = mask
                    self._write_block(label, mask, has_lanes=is_guarded or mask == first_mask)
                if is_guarded:
                    lanes.do("br", f"label {after}")
                    lanes.begin(after)

    def _needs_guard(self, label: str) -> bool:
        block = self._blocks[label]
        may_trap = (e.op in ("load", "store", "call", *DIVISIONS) or is_serial(e) for e in block)
        return len(block) > _FEW_INSTRUCTIONS or any(may_trap)

    def _write_inner_loop(self, loop: Loop, labels: list[str], mask: str) -> None:
        lanes = self._lanes
        again, top = lanes.cell(f"again {loop.header}", "i1"), lanes.function.new_name("round")
        lanes.do("store", f"{lanes.mask_type} {mask}, {self._mask_cell(loop.header)}")
        lanes.do("br", f"label {top}")
        lanes.begin(top)
        lanes.do("store", f"i1 false, {again}")
        staying = self._take_mask(loop.header)
        self._masks[loop.header] = staying if loop in lanes.uniformity.divergent_loops else mask
        self._write_blocks(labels, loop)
        lanes.do("br", f"i1 {lanes.add('load', f'i1, {again}')}, label {top}, label {top}.end")
        lanes.begin(f"{top}.end")
        self._take_mask(loop.header)

    def _write_block(self, label: str, mask: str, *, has_lanes: bool) -> None:
        lanes = self._lanes
        lanes.enter(label, mask)
        *block, jump = self._blocks[label]

        def goes_by_lane(each: Instruction) -> bool:
            if each.op == "call" and accesses(each):  # the same copy need be made only once
                return not all(map(lanes.is_uniform, each.locals()))
            return is_serial(each) and (not each.result or each.result in lanes.uniformity.varying)

        for by_lane, run in itertools.groupby(block, goes_by_lane):
            if by_lane:
                write_serially(lanes, list(run))
                continue
            for each in run:
                lanes.location = each.location
                if name := self._write(each):
                    lanes.define(each.result, name)
        for target, test in self._tests_of(jump):
            self._follow_edge(target, test, has_lanes=has_lanes)

    def _write(self, each: Instruction) -> str | None:
        lanes = self._lanes
        if each.op == "phi":
            shape = lanes.shape_of(each.result)
            cell = lanes.cell(f"phi {each.result}", shape)
            name = lanes.add("load", f"{shape}, {cell}")
            lanes.do("store", f"{shape} poison, {cell}")
            return name
        if each.op == "store":
            self._memory.store(each)
        elif each.callee == calls.DIVIDED:
            test_divisors(lanes, each)
        elif each.result not in lanes.uniformity.varying:
            return lanes.copy(each, {name: lanes.scalar(name) for name in each.locals()})
        else:
            return self._memory.load(each) if each.op == "load" else write_arithmetic(lanes, each)
        return None

    def _tests_of(self, jump: Instruction) -> list[tuple[str, str]]:
        """Lists a block's successors, each with a typed test for the lanes that go there."""
        lanes = self._lanes
        targets = self._flow.successors[lanes.at]
        if len(targets) < 2:
            return [(target, "i1 true") for target in targets]
        kind, value = typed(split(jump.text)[0])
        is_uniform = lanes.is_uniform(value)
        value = lanes.scalar(value) if is_uniform else lanes.vector(kind, value)
        truth, shape = ("i1", kind) if is_uniform else (lanes.mask_type, lanes.wide(kind))

        def everywhere(kind: str, number: str) -> str:
            return number if is_uniform else lanes.splat(kind, number)

        tests, other = ({targets[0]: value}, targets[1]) if jump.op == "br" else ({}, targets[0])
        for number, target in _CASE.findall(jump.text.partition("[")[2]):
            if target != other:
                test = lanes.add("icmp", f"eq {shape} {value}, {everywhere(kind, number)}")
                earlier = tests.get(target, everywhere("i1", "false"))
                tests[target] = lanes.add("or", f"{truth} {test}, {earlier}")
        none = everywhere("i1", "true")
        for test in tests.values():
            none = lanes.add("xor", f"{truth} {none}, {test}")
        return [(target, f"{truth} {test}") for target, test in (tests | {other: none}).items()]

    def _follow_edge(self, target: str, test: str, *, has_lanes: bool) -> None:
        lanes, is_single = self._lanes, test.startswith("i1 ")
        if is_single and not has_lanes:
            test = f"i1 {lanes.add('freeze', test)}"
        mask = lanes.passing(test)
        is_taken = test.removeprefix("i1 ") if is_single and has_lanes else lanes.any(mask)
        loops = self._flow.loops_of[lanes.at]
        is_back = bool(loops) and loops[-1].header == target
        for phi in phis(self._blocks[target]):
            value = next(value for value, label in incoming(phi) if label == lanes.at)
            kind, shape = typed(phi.text)[0], lanes.shape_of(phi.result)
            cell = lanes.cell(f"phi {phi.result}", shape)
            if shape == kind:
                old = "poison" if is_back else lanes.add("load", f"{kind}, {cell}")
                choice = f"i1 {is_taken}, {kind} {lanes.scalar(value)}, {kind} {old}"
                lanes.do("store", f"{kind} {lanes.add('select', choice)}, {cell}")
            elif is_back:  # the lanes that have left read this no more
                lanes.do("store", f"{shape} {lanes.vector(kind, value)}, {cell}")
            else:
                lanes.merge(cell, mask, kind, lanes.vector(kind, value))
        if is_back:
            lanes.do("store", f"i1 {is_taken}, {lanes.cell(f'again {target}', 'i1')}")
        arrived = lanes.add("load", f"{lanes.mask_type}, {self._mask_cell(target)}")
        either = lanes.add("or", f"{lanes.mask_type} {arrived}, {mask}")
        lanes.do("store", f"{lanes.mask_type} {either}, {self._mask_cell(target)}")
