"""Writes loads and stores for all lanes at once, as one wide access where it can."""

from collections.abc import Collection
from typing import NamedTuple

from cuforge.cpu.lowering.ir import Instruction, split
from cuforge.cpu.lowering.values import accesses, layout, typed, whole_address
from cuforge.cpu.lowering.vectors.lanes import SUFFIXES, Lanes
from cuforge.cpu.lowering.vectors.serial import is_serial
from cuforge.cpu.lowering.vectors.strides import LaneStrides

SLOT = "element"  # starts the name of each address in the block's own arrays
# Up to so many elements between neighbours, a wide access and a shuffle beat a gather.
_WIDEST_STEP, _WIDEST_GROUP_STEP = 4, 8

_Group = dict[Instruction, int]  # accesses to the parts of one element, each with its place there


class _Span(NamedTuple):
    start: str
    owners: list[int]  # the lane of each element; the width for nobody's
    mask: str


class Memory:
    def __init__(self, lanes: Lanes) -> None:
        self._lanes = lanes
        self._strides = LaneStrides(lanes.module, lanes.uniformity)
        self._definitions = lanes.function.definitions() | lanes.uniformity.definitions
        self._groups: dict[Instruction, _Group] = {}
        self._loaded: dict[Instruction, str] = {}  # with the first of their group
        for label in lanes.flow.order:
            self._find_groups(label)

    def is_scattered(self, access: Instruction, at: str) -> bool:
        step = self._step(access, at)
        return access not in self._groups and (step is None or not -1 <= step <= _WIDEST_STEP)

    def load(self, each: Instruction) -> str:
        lanes, (kind, pointer) = self._lanes, _target(each)
        wide, step = lanes.wide(kind), self._step(each, lanes.at) or 0
        if self.is_scattered(each, lanes.at):
            name, pointers, mask = self._spread("gather", kind, pointer)
            return lanes.intrinsic(name, wide, pointers, mask, f"{wide} zeroinitializer")
        if not step:
            one = lanes.add("load", f"{kind}, ptr {lanes.in_first_lane(pointer)}, align 1")
            return lanes.splat(kind, one)
        if each not in self._loaded:
            group = self._groups.get(each, {each: 0})
            span = self._span(each, step, group)
            if _is_slot(pointer):  # where any lane may be read
                return lanes.add("load", f"{wide}, ptr {span.start}, align 1")
            loaded = self._masked_load(kind, span)
            for member, place in group.items():
                part = place - min(group.values())
                picks = [*range(part, len(span.owners), step)] if step > 0 else span.owners
                self._loaded[member] = lanes.shuffle(kind, len(span.owners), loaded, picks)
        return self._loaded[each]

    def store(self, each: Instruction) -> None:
        lanes, (kind, pointer) = self._lanes, _target(each)
        wide, step = lanes.wide(kind), self._step(each, lanes.at) or 0
        group = self._groups.get(each, {each: 0})
        if self.is_scattered(each, lanes.at):
            name, pointers, mask = self._spread("scatter", kind, pointer)
            lanes.intrinsic(name, "void", f"{wide} {self._values(each)}", pointers, mask)
        elif not step:  # of lanes that store to one place, a GPU lets any one win
            one = lanes.add(
                "extractelement", f"{wide} {self._values(each)}, i64 {lanes.first_lane()}"
            )
            lanes.do("store", f"{kind} {one}, ptr {lanes.in_first_lane(pointer)}, align 1")
        elif _is_slot(pointer) and lanes.width < 16:  # spares AVX2 its slow masked store
            place = f"ptr {self._span(each, step, group).start}, align 1"
            lanes.merge(place, lanes.mask, kind, self._values(each))
        elif each is [*group][-1]:
            span = self._span(each, step, group)
            self._masked_store(kind, span, self._interleaved(kind, step, group))

    def _step(self, access: Instruction, at: str) -> int | None:
        """Returns the elements from one lane's address to the next's."""
        kind, pointer = _target(access)
        stride, size = self._strides.of(pointer, at), layout(self._lanes.module, kind)[0]
        return None if stride is None or stride % size else stride // size

    def _find_groups(self, label: str) -> None:
        """Finds the accesses to parts of one element, such as a float4, that can be made as one."""
        module = self._lanes.module
        growing: dict[tuple[object, ...], _Group] = {}
        for each in self._lanes.body.blocks[label]:
            if is_serial(each):
                growing.clear()
            elif each.op in ("load", "store") and not _is_slot(_target(each)[1]):
                kind, pointer = _target(each)
                base, offset, indices = whole_address(module, self._definitions, pointer)
                key, step = (each.op, kind, base, *sorted(indices)), self._step(each, label) or 0
                # Loads may pass loads. Stores may pass only others of their own group.
                growing = {
                    k: g for k, g in growing.items() if k == key or k[0] == each.op == "load"
                }
                place, rest = divmod(offset, layout(module, kind)[0])
                group = growing.pop(key, {})
                if rest or not 1 < step <= _WIDEST_GROUP_STEP:
                    continue
                if not all(0 < abs(place - other) < step for other in group.values()):
                    group = {}
                growing[key] = group
                group[each] = place
                self._groups |= dict.fromkeys(group if len(group) > 1 else (), group)

    def _values(self, store: Instruction) -> str:
        return self._lanes.vector(*typed(split(store.text)[0]))

    def _spread(self, action: str, kind: str, pointer: str) -> tuple[str, str, str]:
        """Returns the name of a gather or a scatter, with its pointers and its mask."""
        lanes = self._lanes
        name = f"masked.{action}.v{lanes.width}{SUFFIXES[kind]}.v{lanes.width}p0"
        pointers = f"{lanes.wide('ptr')} align 1 {lanes.vector('ptr', pointer)}"
        return name, pointers, f"{lanes.mask_type} {lanes.mask}"

    def _span(self, access: Instruction, step: int, group: _Group) -> _Span:
        """Lays out the wide access that serves a group, from the address of one member."""
        lanes, (kind, pointer) = self._lanes, _target(access)
        width, lowest = lanes.width, min(group.values())
        back = lanes.add("mul", f"i64 {lanes.first_lane()}, {-step}")
        back = lanes.add("add", f"i64 {back}, {1 - width if step < 0 else lowest - group[access]}")
        start = lanes.add(
            "getelementptr", f"{kind}, ptr {lanes.in_first_lane(pointer)}, i64 {back}"
        )
        owners = _owners(width, step, {place - lowest for place in group.values()})
        return _Span(
            start, owners, lanes.shuffle("i1", width, lanes.mask, owners, "zeroinitializer")
        )

    def _interleaved(self, kind: str, step: int, group: _Group) -> str:
        """Puts the values of a group's stores into the order of memory."""
        lanes, lowest = self._lanes, min(group.values())
        count = width = lanes.width
        parts = ["poison"] * (1 << (max(group.values()) - lowest).bit_length())
        for each, place in group.items():
            parts[place - lowest] = self._values(each)
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [lanes.shuffle(kind, count, a, [*range(2 * count)], b) for a, b in pairs]
            count *= 2
        picks = [min(at % step * width + at // step, count) for at in range(step * width)]
        return lanes.shuffle(kind, count, parts[0], picks if step > 0 else _owners(width, step, ()))

    def _masked_load(self, kind: str, span: _Span) -> str:
        lanes, count = self._lanes, len(span.owners)
        wide, mask = lanes.wide(kind, count), f"{lanes.wide('i1', count)} {span.mask}"
        name, start = f"masked.load.v{count}{SUFFIXES[kind]}.p0", f"ptr align 1 {span.start}"
        return lanes.intrinsic(name, wide, start, mask, f"{wide} zeroinitializer")

    def _masked_store(self, kind: str, span: _Span, values: str) -> None:
        lanes, count = self._lanes, len(span.owners)
        values, mask = (
            f"{lanes.wide(kind, count)} {values}",
            f"{lanes.wide('i1', count)} {span.mask}",
        )
        name, start = f"masked.store.v{count}{SUFFIXES[kind]}.p0", f"ptr align 1 {span.start}"
        if lanes.width >= 16:
            lanes.intrinsic(name, "void", values, start, mask)
            return
        # AVX2's masked stores are slow, and it has none for bytes.
        label, bits = lanes.function.new_name("store"), lanes.add("bitcast", f"{mask} to i{count}")
        is_whole = lanes.add("icmp", f"eq i{count} {bits}, -1")
        lanes.do("br", f"i1 {is_whole}, label {label}.whole, label {label}.masked")
        lanes.begin(f"{label}.whole")
        lanes.do("store", f"{values}, ptr {span.start}, align 1")
        lanes.do("br", f"label {label}")
        lanes.begin(f"{label}.masked")
        lanes.intrinsic(name, "void", values, start, mask)
        lanes.do("br", f"label {label}")
        lanes.begin(label)


def _target(access: Instruction) -> tuple[str, str]:
    return typed(access.text)[0], accesses(access)[0].pointer


def _is_slot(pointer: str) -> bool:
    return pointer.startswith(f"%{SLOT}.")


def _owners(width: int, step: int, places: Collection[int]) -> list[int]:
    if step < 0:
        return [*reversed(range(width))]
    return [at // step if at % step in places else width for at in range(step * width)]
