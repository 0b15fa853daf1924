"""Vectorises a region's loop over threads, turning its branches into masks.

The blocks run one after another, each for the lanes that reach it, and are passed over where none
does. An inner loop goes round while any lane stays in it. Masks and values pass between blocks in
variables, which the optimiser turns into registers.
"""

import itertools
import re

from cuforge.cpu.lowering.flow import Flow, Loop, incoming, phis, reachable
from cuforge.cpu.lowering.indices import DIVISIONS
from cuforge.cpu.lowering.ir import Function, Instruction, Module, parse_blocks, split
from cuforge.cpu.lowering.lanes import PAST, SUFFIXES, LaneWriter, goes_lane_by_lane
from cuforge.cpu.lowering.types import accesses, result_type, typed
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.variation import is_own

_FEW_INSTRUCTIONS = 8  # cost less to run with no lane than to pass over
_CASE = re.compile(r"i\d+ (\S+), label (\S+)")


def vectorise(module: Module, function: Function, body: Function, width: int) -> bool:
    """Adds to `function` the loop that runs `body` for %x.count threads, if vectors serve it better.

    The loop starts at %thread, is entered from %segment, and leaves for %segment.end.
    """
    if not all(_has_simple_types(module, each) for each in body.instructions()):
        return False
    flow = Flow(body)
    sources = {each.result for each in body.instructions() if each.result and is_own(each)}
    writer = _Writer(module, function, Uniformity(body, flow, {PAST, *sources}), width)
    for label in flow.order:
        writer.groups |= writer.groups_in(body.blocks[label], label)
    if not writer.is_worthwhile(body, flow):
        return False
    writer.write_loop(body, flow)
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


class _Writer(LaneWriter):
    def is_worthwhile(self, body: Function, flow: Flow) -> bool:
        """Compares rough costs for one thread, in instructions."""
        rare, plain, wide = self.uniformity.blocks_of_one_thread(), 0.0, 0.0
        for label in flow.order:
            weight = 8.0 ** len(flow.loops_of[label]) / (self.width if label in rare else 1)
            lanes = 1 if label in rare else self.width
            for each in body.blocks[label]:
                plain += weight
                if goes_lane_by_lane(each):
                    plain += 8 * weight
                    wide += 12 * weight
                elif each.op in ("load", "store") and self._is_scattered(each, label):
                    wide += weight * (5 if each.op == "load" else 8) * self.width / lanes
                else:
                    wide += 2 * weight / lanes
        return wide < plain

    def _is_scattered(self, access: Instruction, at: str) -> bool:
        step = self.step_of(typed(access.text)[0], accesses(access)[0].pointer, at)
        return step is None and access not in self.groups

    def write_loop(self, body: Function, flow: Flow) -> None:
        self._body, self._flow = body, flow
        self._cells: dict[str, str] = {}
        self._resets: list[Instruction] = []
        self._names: dict[str, str] = {}  # of the values that can be used directly here
        self._lasting: dict[str, str] = {}  # of those that every later block can
        self._masks: dict[str, str] = {}
        self._used_elsewhere, self._used_after_loop = self._find_distant_uses()
        self.begin("%thread")
        self.code.append(Instruction(PAST, "phi", "i64 [ 0, %segment ], [ %x.next, %thread.next ]"))
        left = self.add("trunc", f"i64 {self.add('sub', f'i64 %x.count, {PAST}')} to i32")
        lanes = f"{self.wide('i32')} {self.lane_numbers('i32')}"
        self._entry_mask = self.add("icmp", f"slt {lanes}, {self.splat('i32', left)}")
        past = f"{self.wide('i64')} {self.splat('i64', PAST)}"
        self._lasting[PAST] = self.add("add", f"nuw nsw {past}, {self.lane_numbers('i64')}")
        start, size = self.code, len(self.code)
        self._write_blocks(flow.order, None)
        start[size:size] = self._resets
        self.do("br", "label %thread.next")
        no_unrolling = self.module.new_node('!{!"llvm.loop.unroll.disable"}')
        hints = self.module.new_node(f"distinct !{{!self, {no_unrolling}}}")
        self.function.blocks |= parse_blocks(
            f"  %x.next = add nuw nsw i64 {PAST}, {self.width}\n"
            "  %x.goes.on = icmp ult i64 %x.next, %x.count\n"
            f"  br i1 %x.goes.on, label %thread, label %segment.end, !llvm.loop {hints}",
            entry="%thread.next",
        )

    def _find_distant_uses(self) -> tuple[set[str], set[str]]:
        """Finds the values that other blocks use, and those used after a divergent loop."""
        uniformity, elsewhere, after_loop = self.uniformity, set(), set()
        for label, block in self._body.blocks.items():
            for each in block:
                uses = incoming(each) if each.op == "phi" else [(n, label) for n in each.locals()]
                for name, at in uses:
                    if uniformity.outlives_its_round(name, at):
                        after_loop.add(name)
                    elif uniformity.block_of.get(name, at) != at:
                        elsewhere.add(name)
                if each.result and each.result not in uniformity.varying:
                    elsewhere.add(each.result)  # an address may be computed again from it
        return elsewhere, after_loop

    def _cell(self, key: str, kind: str, empty: str = "poison") -> str:
        if key not in self._cells:
            self._cells[key] = self.cell(kind)
            self._resets.append(Instruction("", "store", f"{kind} {empty}, ptr {self._cells[key]}"))
        return f"ptr {self._cells[key]}"

    def _shape(self, value: str) -> str:
        kind = self.type_of(value)
        return self.wide(kind) if value in self.uniformity.varying else kind

    def scalar(self, value: str) -> str:
        if value not in self.uniformity.definitions:
            return value
        return self._fetch(value)

    def varying(self, value: str) -> str:
        if self.uniformity.outlives_its_round(value, self.at):
            wide = self.wide(self.type_of(value))
            return self.add("load", f"{wide}, {self._cell(f'last {value}', wide)}")
        return self._fetch(value)

    def _fetch(self, value: str) -> str:
        if value in self._lasting:
            return self._lasting[value]
        if value not in self._names:
            shape = self._shape(value)
            self._names[value] = self.add("load", f"{shape}, {self._cell(value, shape)}")
        return self._names[value]

    def _define(self, value: str, name: str) -> None:
        self._names[value] = name
        if self.mask == self._entry_mask and not self._flow.loops_of[self.at]:
            self._lasting[value] = name
        elif value in self._used_elsewhere:
            shape = self._shape(value)
            self.do("store", f"{shape} {name}, {self._cell(value, shape)}")
        if value in self._used_after_loop:
            kind = self.type_of(value)
            self._merge(
                self._cell(f"last {value}", self.wide(kind)),
                self.mask,
                kind,
                self.vector(kind, value),
            )

    def _merge(self, cell: str, mask: str, kind: str, value: str) -> None:
        old = self.add("load", f"{self.wide(kind)}, {cell}")
        self.do("store", f"{self.wide(kind)} {self.blend(mask, kind, value, old)}, {cell}")

    def _mask_cell(self, label: str) -> str:
        return self._cell(f"mask {label}", self.mask_type, "zeroinitializer")

    def _take_mask(self, label: str) -> str:
        """Returns the lanes that have reached a block, and forgets them for the next round."""
        mask = self.add("load", f"{self.mask_type}, {self._mask_cell(label)}")
        self.do("store", f"{self.mask_type} zeroinitializer, {self._mask_cell(label)}")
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
        escapes = earlier in beyond or any(self._body.blocks[b][-1].op == "ret" for b in beyond)
        return None if escapes or (own and not beyond <= own[-1].blocks) else earlier

    def _write_blocks(self, labels: list[str], around: Loop | None) -> None:
        """Writes the blocks of one loop, or of none, with the loops inside."""
        depth = len(self._flow.loops_of[around.header]) if around else 0
        header_mask = self._masks[around.header] if around else self._entry_mask

        def inner_loop(label: str) -> Loop | None:
            return next(iter(self._flow.loops_of[label][depth:]), None)

        for loop, group in itertools.groupby(labels, inner_loop):
            members = list(group)
            for label in members[:1] if loop else members:
                if label == labels[0]:
                    mask = header_mask
                else:
                    mask, twin = self._take_mask(label), self._twin_of(label)
                    mask = self._masks[twin] if twin else mask
                is_run = mask == header_mask
                after = self.function.new_name("after")
                is_guarded = not is_run and (bool(loop) or self._needs_guard(label))
                if is_guarded:
                    self.do("br", f"i1 {self.any(mask)}, label {after}.guarded, label {after}")
                    self.begin(f"{after}.guarded")
                if loop:
                    self._write_inner_loop(loop, members, mask)
                else:
                    self._masks[label] = mask
                    self._write_block(label, mask, is_run or is_guarded)
                if is_guarded:
                    self.do("br", f"label {after}")
                    self.begin(after)

    def _needs_guard(self, label: str) -> bool:
        block = self._body.blocks[label]
        has_effects = any(
            e.op in ("load", "store", "call", *DIVISIONS) or goes_lane_by_lane(e) for e in block
        )
        return has_effects or len(block) > _FEW_INSTRUCTIONS

    def _write_inner_loop(self, loop: Loop, labels: list[str], mask: str) -> None:
        again, top = self._cell(f"again {loop.header}", "i1"), self.function.new_name("round")
        is_divergent = loop in self.uniformity.divergent_loops
        self.do("store", f"{self.mask_type} {mask}, {self._mask_cell(loop.header)}")
        self.do("br", f"label {top}")
        self.begin(top)
        self.do("store", f"i1 false, {again}")
        staying = self._take_mask(loop.header)
        self._masks[loop.header] = staying if is_divergent else mask
        self._write_blocks(labels, loop)
        self.do("br", f"i1 {self.add('load', f'i1, {again}')}, label {top}, label {top}.end")
        self.begin(f"{top}.end")
        self.do("store", f"{self.mask_type} zeroinitializer, {self._mask_cell(loop.header)}")

    def _write_block(self, label: str, mask: str, has_lanes: bool) -> None:
        self._names = {}
        self.enter(label, mask, "0" if mask == self._entry_mask else "")
        *block, jump = self._body.blocks[label]
        for by_lane, run in itertools.groupby(block, self._goes_lane_by_lane):
            if by_lane:
                for value, name in self.write_lane_by_lane(list(run)).items():
                    self._define(value, name)
                continue
            for each in run:
                self.location = each.location
                name = self._take_phi(each) if each.op == "phi" else self.write(each)
                if each.result:
                    self._define(each.result, name)
        for target, test in self._tests_of(jump):
            self._follow_edge(target, test, has_lanes)

    def _goes_lane_by_lane(self, each: Instruction) -> bool:
        is_uniform = bool(each.result) and each.result not in self.uniformity.varying
        return goes_lane_by_lane(each) and not is_uniform

    def _take_phi(self, phi: Instruction) -> str:
        shape = self._shape(phi.result)
        cell = self._cell(f"phi {phi.result}", shape)
        name = self.add("load", f"{shape}, {cell}")
        self.do("store", f"{shape} poison, {cell}")
        return name

    def _tests_of(self, jump: Instruction) -> list[tuple[str, str]]:
        """Lists a block's successors, each with a typed test for the lanes that go there."""
        targets = self._flow.successors[self.at]
        if len(targets) < 2:
            return [(target, "i1 true") for target in targets]
        kind, value = typed(split(jump.text)[0])
        is_uniform = self.is_uniform(value)
        value = self.scalar(value) if is_uniform else self.varying(value)
        truth = "i1" if is_uniform else self.mask_type

        def same(kind: str, number: str) -> str:
            return number if is_uniform else self.splat(kind, number)

        if jump.op == "br":
            tests, other = {targets[0]: value}, targets[1]
        else:
            other, tests = targets[0], {}
            for number, target in _CASE.findall(jump.text.partition("[")[2]):
                if target != other:
                    test = self.add(
                        "icmp",
                        f"eq {kind if is_uniform else self.wide(kind)} {value}, {same(kind, number)}",
                    )
                    tests[target] = self.add(
                        "or", f"{truth} {test}, {tests.get(target, same('i1', 'false'))}"
                    )
        none = same("i1", "true")
        for test in tests.values():
            none = self.add("xor", f"{truth} {none}, {test}")
        return [(target, f"{truth} {test}") for target, test in (tests | {other: none}).items()]

    def _follow_edge(self, target: str, test: str, has_lanes: bool) -> None:
        is_single = test.startswith("i1 ")
        if is_single and not has_lanes:
            test = f"i1 {self.add('freeze', test)}"
        mask = self.within(self.mask, test)
        is_taken = test[3:] if is_single and has_lanes else self.any(mask)
        loops = self._flow.loops_of[self.at]
        is_back = bool(loops) and loops[-1].header == target
        for phi in phis(self._body.blocks[target]):
            value = next(value for value, label in incoming(phi) if label == self.at)
            kind, shape = typed(phi.text)[0], self._shape(phi.result)
            cell = self._cell(f"phi {phi.result}", shape)
            if shape == kind:
                old = "poison" if is_back else self.add("load", f"{kind}, {cell}")
                chosen = self.add(
                    "select", f"i1 {is_taken}, {kind} {self.scalar(value)}, {kind} {old}"
                )
                self.do("store", f"{kind} {chosen}, {cell}")
            elif is_back:
                self.do("store", f"{shape} {self.vector(kind, value)}, {cell}")
            else:
                self._merge(cell, mask, kind, self.vector(kind, value))
        if is_back:
            self.do("store", f"i1 {is_taken}, {self._cell(f'again {target}', 'i1')}")
        arrived = self.add("load", f"{self.mask_type}, {self._mask_cell(target)}")
        either = self.add("or", f"{self.mask_type} {arrived}, {mask}")
        self.do("store", f"{self.mask_type} {either}, {self._mask_cell(target)}")
