"""Writes one region of a split kernel, as a function with loops over the threads that run.

    for each row of threads:
        for each segment of the row, along which every index is linear:
            for each thread of the segment:     # the compiler vectorises this one
                the region's blocks

It returns the region that all its threads go on to, or STORED if each has stored its own.
"""

import re

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.ir import Function, Instruction, parse_blocks, value_of
from cuforge.cpu.lowering.lines import Relocator
from cuforge.cpu.lowering.program import Program
from cuforge.cpu.lowering.splitting.atomics import without_lock
from cuforge.cpu.lowering.splitting.indices import COUNTER_TYPES, Wrap
from cuforge.cpu.lowering.splitting.storage import (
    MASKS,
    RESULTS,
    SOURCES,
    STATES,
    VALUES,
    Cuts,
    Slot,
    Storage,
)
from cuforge.cpu.lowering.splitting.variation import (
    THREAD,
    THREAD_X,
)
from cuforge.cpu.lowering.values import (
    DIVISIONS,
    constant,
    operands_of,
    result_type,
    source_of,
    typed,
)
from cuforge.cpu.lowering.vectors.branches import vectorise
from cuforge.cpu.lowering.vectors.lanes import PAST
from cuforge.cpu.lowering.vectors.memory import SLOT

RETURNED, STORED = 255, -1
# The arrays that take the arguments of each wait, apart from its site.
OPERANDS = {
    "@cuforge_vote": (VALUES,),
    "@cuforge_sync_warp": (MASKS,),
    "@cuforge_shuffle": (MASKS, VALUES, SOURCES),
    "@cuforge_ballot": (MASKS, VALUES),
}
_REGION, _SEGMENT, _THREAD = range(3)  # how often a value is computed
_FLAGS = re.compile(r"^(?:(?:nuw|nsw|nusw|inbounds|exact|disjoint|nneg|samesign) )+")

_START = """
  %rows.at = getelementptr inbounds i8, ptr %block, i64 8
  %rows = load ptr, ptr %rows.at, align 8
  %rows.end.at = getelementptr inbounds i8, ptr %block, i64 16
  %rows.end = load ptr, ptr %rows.end.at, align 8
  %first.at = getelementptr inbounds i8, ptr %block, i64 24
  %first.32 = load i32, ptr %first.at, align 4
  %first = zext i32 %first.32 to i64
"""
_LOOPS = """
row:
  %row.at = phi ptr [ %rows, %start ], [ %row.next, %row.end ]
  %x.end.at = getelementptr inbounds i8, ptr %row.at, i64 4
  %y.at = getelementptr inbounds i8, ptr %row.at, i64 8
  %z.at = getelementptr inbounds i8, ptr %row.at, i64 12
  %rank.at = getelementptr inbounds i8, ptr %row.at, i64 16
  %x.first.32 = load i32, ptr %row.at, align 4, !range {index}
  %x.end.32 = load i32, ptr %x.end.at, align 4, !range {end}
  %thread.y = load i32, ptr %y.at, align 4, !range {index}
  %thread.z = load i32, ptr %z.at, align 4, !range {index}
  %rank.32 = load i32, ptr %rank.at, align 4, !range {index}
  %x.first = zext i32 %x.first.32 to i64
  %x.end = zext i32 %x.end.32 to i64
  %rank.first = zext i32 %rank.32 to i64
  br label %segment
segment:
  %x.start = phi i64 [ %x.first, %row ], [ %x.stop, %segment.end ]
  %thread.x.start = trunc nuw nsw i64 %x.start to i32
  %x.left = sub nuw nsw i64 %x.end, %x.start
  %x.more = sub nuw nsw i64 %x.left, 1
thread:
  %x = add nuw nsw i64 %x.start, %x.past
  %thread.x = trunc nuw nsw i64 %x to i32
  %rank = add nuw nsw i64 %rank.first, %x
segment.end:
  %x.stop = add nuw nsw i64 %x.start, %x.count
  %segment.goes.on = icmp ult i64 %x.stop, %x.end
  br i1 %segment.goes.on, label %segment, label %row.end, !llvm.loop {plain}
row.end:
  %row.next = getelementptr inbounds i8, ptr %row.at, i64 20
  %row.goes.on = icmp ne ptr %row.next, %rows.end
  br i1 %row.goes.on, label %row, label %done
"""
_NEXT_THREAD = """
  %x.next = add nuw nsw i64 %x.past, 1
  %x.goes.on = icmp ne i64 %x.next, %x.count
  br i1 %x.goes.on, label %thread, label %segment.end, !llvm.loop {hints}
"""


class RegionWriter:
    def __init__(
        self, program: Program, cuts: Cuts, storage: Storage, head: str, name: str
    ) -> None:
        self._program, self._cuts, self._storage, self._head = program, cuts, storage, head
        self._module, self._definitions = program.module, storage.definitions
        self._states = {label: index for index, label in enumerate(cuts.regions)}
        parameters = [
            *cuts.function.parameters,
            "ptr noalias %block",
            "ptr noalias align 64 %slots",
            "ptr %locals",
        ]
        self.function = Function(name, "i32", parameters)
        self.function.new_name = cuts.function.new_name  # type: ignore[method-assign]
        around = self.function.blocks = self._skeleton()
        self._body = Function(name, "void", [])  # what one thread does
        self._blocks = self._body.blocks = {"%thread": around.pop("%thread")}
        self._blocks["%thread.end"] = [Instruction("", "ret", "void")]
        self._code = (around["%start"], around["%segment"], self._blocks["%thread"])
        self._done: list[Instruction] = []
        self._levels = {THREAD_X: _THREAD, THREAD[1]: _SEGMENT, THREAD[2]: _SEGMENT}
        self._starts: dict[str, str | None] = {THREAD_X: "%thread.x.start"}
        self._more = "%x.more"  # how many threads follow the first in its segment
        self._wraps: set[Wrap] = set()

    def write(self) -> Function:
        edges = self._storage.edges_from(self._head)
        for label in self._cuts.regions[self._head]:
            block = self._blocks[label] = []
            stores: list[Instruction] = []
            for each in self._cuts.function.blocks[label]:
                if each.op != "phi":
                    block += stores
                    stores.clear()
                if each.op != "phi" or label != self._head:
                    self._copy(each, block)
                    if each.result in self._storage.slots:
                        self._save(each.result, each.result, stores)
        result = self._leave(edges)
        start, segment, thread = self._code
        start.append(Instruction("", "br", "label %row"))
        segment.append(Instruction("%x.count", "add", f"nuw nsw i64 {self._more}, 1"))
        segment.append(Instruction("", "br", "label %thread"))
        thread.append(Instruction("", "br", f"label {self._head}"))
        self.function.blocks["%done"] = [*self._done, Instruction("", "ret", f"i32 {result}")]
        width = self._program.lanes
        if not width or not vectorise(self._module, self.function, self._body, width):
            self._go_thread_by_thread(may_vectorise=not width)
        self._finish()
        return self.function

    def _skeleton(self) -> dict[str, list[Instruction]]:
        node = self._module.new_node
        no_unrolling = node('!{!"llvm.loop.unroll.disable"}')
        loops = _LOOPS.format(
            index=node("!{i32 0, i32 1024}"),
            end=node("!{i32 1, i32 1025}"),
            plain=node(f"distinct !{{!self, {no_unrolling}}}"),
        )
        return parse_blocks(_START + loops, entry="%start")

    def _add(self, code: list[Instruction], op: str, text: str) -> str:
        code.append(Instruction(self.function.new_name(op), op, text))
        return code[-1].result

    def _copy(self, original: Instruction, block: list[Instruction]) -> None:
        """Copies an instruction of the region, out of the loops in which it does not change."""
        each = original.beside(
            original.result, original.op, original.text.removeprefix("volatile ")
        )
        callee = each.callee
        if callee in calls.WAITS:  # the runtime has done it
            if each.result:
                each.op, each.text = (
                    "load",
                    f"i32, ptr {self._element(block, RESULTS, 'i32')}, align 4",
                )
                block.append(each)
                self._levels[each.result] = _THREAD
        elif each.op == "atomicrmw":
            self._place(without_lock(self._program, self._definitions, each), block)
        elif each.op == "ret":
            block.append(each.beside("", "br", "label %thread.end"))
        elif each.op == "phi":
            self._levels[each.result] = _THREAD
            for name in each.locals():  # the rest are yet to come
                if name in self._definitions and not self._storage.is_computed_in(name, self._head):
                    self._level(name)
            block.append(each)
        else:
            self._place(each, block)

    def _level(self, value: str) -> int:
        """Makes a value available, and returns how often it is computed."""
        if value not in self._definitions:
            return self._levels.get(value, _REGION)
        if value not in self._levels:
            each = self._definitions[value]
            if self._storage.is_recomputed(value, self._head):
                self._place(each.beside(value, each.op, each.text), self._code[_THREAD])
            else:
                is_uniform = self._cuts.uniformity.is_uniform(value, self._head)
                level = self._levels[value] = _REGION if is_uniform else _THREAD
                self._restore(value, self._code[level], "%first" if is_uniform else "%rank")
        return self._levels[value]

    def _place(self, each: Instruction, block: list[Instruction]) -> None:
        level = max(map(self._level, each.locals()), default=_REGION)
        if each.op == "alloca":
            offset, size = self._storage.locals[each.result]
            base = self._add(self._code[_REGION], "getelementptr", f"i8, ptr %locals, i64 {offset}")
            each.op, each.text = "getelementptr", f"[{size} x i8], ptr {base}, i64 %rank"
            level = _THREAD
        elif "@threadIdx" in each.text or self._may_read_index(each.callee):
            level = _THREAD
            indices = ", ".join(f"i32 {index}" for index in THREAD)
            block.append(each.beside("", "call", f"void {self._enter_thread()}({indices})"))
        elif not self._storage.is_speculable(each):
            level = _THREAD
        elif level == _THREAD and self._follow_wrap(each, block):
            return
        if each.result:
            self._levels[each.result] = level
        if level == _THREAD:
            block.append(each)
        else:
            self._speculate(each, self._code[level])

    def _may_read_index(self, callee: str) -> bool:
        is_ours = callee.startswith("@cuforge.") or callee == calls.DIVIDED
        return (
            bool(callee) and not is_ours and not calls.is_pure(callee) and not calls.is_math(callee)
        )

    def _enter_thread(self) -> str:
        body = []
        for part, index in enumerate(THREAD):
            body.append(f"{index}.at = getelementptr i32, ptr @threadIdx, i64 {part}")
            body.append(f"store i32 {index}, ptr {index}.at, align 4")
        parameters = ", ".join(f"i32 {index}" for index in THREAD)
        return self._module.define_inline("enter_thread", "void", parameters, [*body, "ret void"])

    def _speculate(self, each: Instruction, code: list[Instruction]) -> None:
        if each.op in DIVISIONS:
            kind, first, second = operands_of(each)
            if (constant(second) or 0) <= 0:
                first, second = (
                    self._add(code, "freeze", f"{kind} {name}") for name in (first, second)
                )
                traps = self._add(code, "icmp", f"eq {kind} {second}, 0")
                if each.op[0] == "s":
                    lowest = self._add(
                        code, "icmp", f"eq {kind} {first}, {-(1 << (int(kind[1:]) - 1))}"
                    )
                    negates = self._add(code, "icmp", f"eq {kind} {second}, -1")
                    traps = self._add(
                        code,
                        "or",
                        f"i1 {traps}, {self._add(code, 'and', f'i1 {lowest}, {negates}')}",
                    )
                second = self._add(code, "select", f"i1 {traps}, {kind} 1, {kind} {second}")
            each.text = f"{kind} {first}, {second}"
        code.append(each)

    def _at_start(self, value: str) -> str | None:
        """Computes a value for the segment's first thread, if that needs no memory."""
        if self._level(value) != _THREAD:
            return value
        if value not in self._starts:
            self._starts[value] = None
            if self._is_linear(self._definitions[value]):
                self._starts[value] = self._copy_to_start(self._definitions[value])
        return self._starts[value]

    def _is_linear(self, each: Instruction) -> bool:
        """Says whether a value steps evenly along a segment, and ends segments so that it does."""
        storage, strides, value = self._storage, self._cuts.strides, each.result
        is_here = storage.is_computed_in(value, self._head) or storage.is_recomputed(
            value, self._head
        )
        if not is_here or not storage.is_speculable(each):
            return False
        if strides.of(value) is None or value in strides.wraps:  # one that was followed has a start
            return False
        if each.op not in ("zext", "sext") or not strides.of(value):
            return True
        kind, source = typed(each.text)[0], source_of(each)
        start = self._at_start(source)
        if not start or strides.of(value) != 1 or kind not in COUNTER_TYPES:
            return False
        self._end_segment(kind, start, str(1 << (int(kind[1:]) - 2)))
        return True

    def _copy_to_start(self, each: Instruction) -> str | None:
        names = {name: self._at_start(name) for name in each.locals()}
        if None in names.values():
            return None
        copy = each.beside(self.function.new_name("start"), each.op, _FLAGS.sub("", each.text))
        copy.rename({name: start for name, start in names.items() if start})
        self._speculate(copy, self._code[_SEGMENT])
        return copy.result

    def _follow_wrap(self, each: Instruction, block: list[Instruction]) -> bool:
        """Ends segments where a quotient or a remainder wraps, and makes it linear within them."""
        stride = self._cuts.strides.of(each.result)
        wrap = self._cuts.strides.wraps.get(each.result)
        if not wrap or stride is None or self._level(wrap.period) == _THREAD:
            return False
        counter = self._at_start(wrap.counter)
        start = counter and self._copy_to_start(each)
        if not counter or not start:
            return False
        if wrap not in self._wraps:
            self._wraps.add(wrap)
            self._end_segment(wrap.kind, counter, wrap.period)
        kind = wrap.kind
        if stride:
            past = (
                "%x.past"
                if kind == "i64"
                else self._add(block, "trunc", f"nuw nsw i64 %x.past to {kind}")
            )
            step = self._add(block, "mul", f"{kind} {past}, {stride}")
            block.append(each.beside(each.result, "add", f"{kind} {start}, {step}"))
            self._starts[each.result] = start
        else:
            self._code[_SEGMENT].append(each.beside(each.result, "freeze", f"{kind} {start}"))
        self._levels[each.result] = _THREAD if stride else _SEGMENT
        return True

    def _end_segment(self, kind: str, counter: str, given: str) -> None:
        def add(op: str, text: str) -> str:
            return self._add(code, op, text)

        code = self._code[_SEGMENT]
        counter, period = (add("freeze", f"{kind} {each}") for each in (counter, given))
        # A negative or nearly overflowing number goes thread by thread.
        is_tame = add("icmp", f"ult {kind} {counter}, {(1 << (int(kind[1:]) - 1)) - 1024}")
        is_tame = add("and", f"i1 {is_tame}, {add('icmp', f'sgt {kind} {period}, 0')}")
        period = (
            period
            if (constant(given) or 0) > 0
            else add("select", f"i1 {is_tame}, {kind} {period}, {kind} 1")
        )
        left = add("sub", f"{kind} {period}, {add('urem', f'{kind} {counter}, {period}')}")
        more = add("select", f"i1 {is_tame}, {kind} {add('sub', f'{kind} {left}, 1')}, {kind} 0")
        more = more if kind == "i64" else add("zext", f"{kind} {more} to i64")
        lesser = self._module.declare("@llvm.umin.i64", "i64", "i64, i64")
        self._more = add("call", f"i64 {lesser}(i64 {self._more}, i64 {more})")

    def _element(
        self, code: list[Instruction], offset: int, kind: str, index: str = "%rank"
    ) -> str:
        base = self._add(code, "getelementptr", f"inbounds i8, ptr %slots, i64 {offset}")
        name = self.function.new_name(SLOT)
        code.append(Instruction(name, "getelementptr", f"inbounds {kind}, ptr {base}, i64 {index}"))
        return name

    def _in_slot(self, code: list[Instruction], slot: Slot, index: str) -> str:
        return (
            f"ptr {self._element(code, slot.offset, slot.kind, '0' if slot.is_single else index)}"
        )

    def _restore(self, value: str, code: list[Instruction], index: str) -> None:
        slot, kind = self._storage.slots[value], result_type(self._module, self._definitions[value])
        text = f"{slot.kind}, {self._in_slot(code, slot, index)}"
        if kind == slot.kind:
            code.append(Instruction(value, "load", text))
        else:
            code.append(
                Instruction(
                    value, "trunc", f"{slot.kind} {self._add(code, 'load', text)} to {kind}"
                )
            )

    def _save(self, owner: str, value: str, code: list[Instruction]) -> None:
        slot, kind = self._storage.slots[owner], result_type(self._module, self._definitions[owner])
        code = self._done if slot.is_single else code
        self._level(value)
        if kind != slot.kind:
            value = self._add(code, "zext", f"{kind} {value} to {slot.kind}")
        code.append(
            Instruction("", "store", f"{slot.kind} {value}, {self._in_slot(code, slot, '%rank')}")
        )

    def _leave(self, edges: list[tuple[str, str]]) -> str:
        """Leads every way out to the next thread, and returns what the function is to return."""
        storage, blocks = self._storage, self._blocks
        ends = [
            label
            for label in self._cuts.regions[self._head]
            if self._cuts.function.blocks[label][-1].op == "ret"
        ]
        states = dict.fromkeys(ends, RETURNED)
        for source, target in edges:
            label = self.function.new_name("edge")
            early: list[Instruction] = []
            states[label], blocks[label] = self._states.get(target, RETURNED), []
            for phi, value in storage.passed_along(source, target):
                if phi in storage.slots and storage.slots.get(value) is not storage.slots[phi]:
                    self._save(
                        phi, value, early if storage.may_write_early(phi, source) else blocks[label]
                    )
            self._offer(self._cuts.function.blocks[target][0], early)
            jump = blocks[source].pop()
            jump.rename({target: label})
            blocks[source] += [*early, jump]
            blocks[label].append(Instruction("", "br", "label %thread.end"))
        if len(set(states.values())) <= 1:
            return str(next(iter(states.values()), RETURNED))
        jump = blocks[edges[0][0]][-1]
        if not ends and len({source for source, _ in edges}) == 1 and jump.op == "br":
            test, *targets = jump.locals()
            if (
                len(targets) == 2
                and all(each in states for each in targets)
                and self._level(test) == _REGION
            ):
                return self._add(
                    self._done,
                    "select",
                    f"i1 {test}, i32 {states[targets[0]]}, i32 {states[targets[1]]}",
                )
        code: list[Instruction] = []
        state = self._add(
            code, "phi", "i8 " + ", ".join(f"[ {n}, {label} ]" for label, n in states.items())
        )
        code.append(
            Instruction("", "store", f"i8 {state}, ptr {self._element(code, STATES, 'i8')}")
        )
        blocks["%thread.end"][:0] = code
        return str(STORED)

    def _offer(self, wait: Instruction, code: list[Instruction]) -> None:
        for offset, argument in zip(
            OPERANDS.get(wait.callee, ()), wait.arguments if wait.callee else (), strict=False
        ):
            value = value_of(argument)
            if offset != MASKS or value != "-1":
                self._level(value)
                code.append(
                    Instruction(
                        "", "store", f"i32 {value}, ptr {self._element(code, offset, 'i32')}"
                    )
                )

    def _go_thread_by_thread(self, *, may_vectorise: bool) -> None:
        """Writes a plain loop. For other processors than ours, the compiler may vectorise it."""
        node = self._module.new_node
        group = node("distinct !{}")
        hints = [
            '!"llvm.loop.unroll.disable"',
            f'!"llvm.loop.parallel_accesses", {group}',
            '!"llvm.loop.interleave.count", i32 1',
            *([] if may_vectorise else ['!"llvm.loop.vectorize.width", i32 1']),
        ]
        for each in self._body.instructions():
            if each.op in ("load", "store") and not each.text.startswith("atomic "):
                each.notes = f", !llvm.access.group {group}"
        listed = ", ".join(node(f"!{{{hint}}}") for hint in hints)
        ending = _NEXT_THREAD.format(hints=node(f"distinct !{{!self, {listed}}}"))
        self._blocks["%thread.end"][-1:] = parse_blocks(ending)["%entry"]
        counting = "i64 [ 0, %segment ], [ %x.next, %thread.end ]"
        self._blocks["%thread"].insert(0, Instruction(PAST, "phi", counting))
        self.function.blocks |= self._blocks

    def _finish(self) -> None:
        original = self._cuts.function
        relocator = Relocator(self._module, original.subprogram)
        self.function.subprogram = relocator.subprogram
        self.function.attributes = [*original.attributes]
        for each in self.function.instructions():
            each.location = relocator.moved(each.location)
