"""Finds the addresses that are a fixed number of bytes apart in neighbouring lanes."""

from cuforge.cpu.lowering.ir import Instruction, Module, split, value_of
from cuforge.cpu.lowering.uniformity import Uniformity
from cuforge.cpu.lowering.values import (
    address_of,
    constant,
    operands_of,
    result_type,
    source_of,
    typed,
)
from cuforge.cpu.lowering.vectors.lanes import PAST


class LaneStrides:
    """An index of 32 bits is taken not to wrap between two lanes that both use it as an address."""

    def __init__(self, module: Module, uniformity: Uniformity) -> None:
        self._module, self._uniformity = module, uniformity
        self._known: dict[tuple[str, str], int | None] = {}

    def of(self, value: str, at: str) -> int | None:
        if value == PAST:
            return 1
        if self._uniformity.is_uniform(value, at):
            return 0
        if self._uniformity.outlives_its_round(value, at):
            return None
        if (value, at) not in self._known:
            self._known[value, at] = self._find(self._uniformity.definitions[value], at)
        return self._known[value, at]

    def _find(self, each: Instruction, at: str) -> int | None:
        op = each.op
        if op in ("zext", "sext", "trunc", "freeze", "ptrtoint", "inttoptr"):
            kinds = {typed(each.text)[0], result_type(self._module, each)}
            return self.of(source_of(each), at) if kinds <= {"i32", "i64", "ptr"} else None
        if op == "getelementptr":
            base, _, indices = address_of(self._module, each)
            parts = [(self.of(name, at), scale) for name, scale in [(base, 1), *indices]]
            is_known = all(stride is not None for stride, _ in parts)
            return sum((stride or 0) * scale for stride, scale in parts) if is_known else None
        if op == "select" and "inttoptr (" in each.text:  # all lanes are aligned, or none
            test, pointer, _ = (value_of(part) for part in split(each.text))
            return self.of(pointer, at) if self.of(test, at) == 0 else None
        if op not in ("add", "sub", "or", "mul", "shl", "and", "icmp"):
            return None
        _, first, second = operands_of(each)
        left, right, number = self.of(first, at), self.of(second, at), constant(second)
        if left is None or right is None:
            return None
        if op in ("add", "sub") or (op == "or" and "disjoint" in each.text):
            return left - right if op == "sub" else left + right
        if not left and not right:
            return 0
        if op == "and" and number is not None and number >= 0:
            return 0 if left % (1 << number.bit_length()) == 0 else None
        if number is None or op not in ("mul", "shl"):
            return None
        return left * number if op == "mul" else left << number
