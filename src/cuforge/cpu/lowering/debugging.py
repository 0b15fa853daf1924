"""Describes `extern __shared__` arrays to debuggers, which clang does only for definitions."""

import re
from collections.abc import Mapping

from cuforge.cpu.lowering.ir import Module, quoted
from cuforge.cpu.lowering.lines import field
from cuforge.cpu.lowering.program import Program, Space
from cuforge.cpu.lowering.values import layout

# The IR does not say whether an integer is signed.
_SCALARS = {
    "i8": ("char", "signed_char"),
    "i16": ("short", "signed"),
    "i32": ("int", "signed"),
    "i64": ("long long", "signed"),
    "float": ("float", "float"),
    "double": ("double", "float"),
}


def describe_dynamic_shared(program: Program, type_names: Mapping[str, str]) -> None:
    """`type_names` has clang's own name for each struct."""
    module = program.module
    unit = module.metadata.get("!llvm.dbg.cu", "")[2:-1]
    listed = field(module, unit, "globals")
    for name, variable in program.variables.items() if listed else ():
        if variable.space != Space.DYNAMIC_SHARED:
            continue
        kind = module.variables[name].content
        counts = (count if int(count) else "-1" for count in re.findall(r"\[(\d+) x ", kind))
        ranges = ", ".join(f"!DISubrange(count: {count})" for count in counts)
        element = _described(module, re.sub(r"\[\d+ x |\]", "", kind), type_names)
        if not ranges:
            continue
        shape = f"baseType: {element}, elements: !{{{ranges}}}"
        array = module.new_node(f"!DICompositeType(tag: DW_TAG_array_type, {shape})")
        fields = f'name: "{quoted(variable.name)}", scope: {unit}, type: {array}'
        node = module.new_node(f"distinct !DIGlobalVariable({fields}, isLocal: true)")
        node = module.new_node(f"!DIGlobalVariableExpression(var: {node}, expr: !DIExpression())")
        module.variables[name].options.append(f"!dbg {node}")
        module.metadata[listed] = f"{module.metadata[listed][:-1]}, {node}}}"


def _described(module: Module, kind: str, type_names: Mapping[str, str]) -> str:
    """Returns a type's node. One that cannot be told is shown as bytes."""
    name = re.split(r"\.|::", type_names.get(kind, "").strip('%"'))[-1]
    start = re.compile(
        rf'(?:distinct )?!DICompositeType\(tag: \w+, name: "{re.escape(name)}".* size: '
    )
    found = [node for node, text in module.metadata.items() if start.match(text)] if name else []
    if len(found) == 1:
        return found[0]
    kind = kind if kind in _SCALARS else "i8"
    (name, encoding), bits = _SCALARS[kind], 8 * layout(module, kind)[0]
    return module.new_node(
        f'!DIBasicType(name: "{name}", size: {bits}, encoding: DW_ATE_{encoding})'
    )
