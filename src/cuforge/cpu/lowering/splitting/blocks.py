"""Writes the function that runs a whole block through the regions of a split kernel."""

from collections.abc import Mapping

from cuforge.cpu.lowering import calls
from cuforge.cpu.lowering.ir import Function, Instruction, parse_blocks, suffixed, value_of
from cuforge.cpu.lowering.lines import Relocator, place_of
from cuforge.cpu.lowering.program import ARGUMENTS, Kernel, Program
from cuforge.cpu.lowering.splitting.regions import RETURNED, RegionWriter
from cuforge.cpu.lowering.splitting.storage import Cuts, Storage

# Those that ran go straight on, unless others wait at that region or at an earlier one.
_DISPATCH = f"""
next:
  %state = phi i32 {{states}}
  %limit.at = getelementptr inbounds i8, ptr %block, i64 28
  %limit = load i32, ptr %limit.at, align 4
  %is.first = icmp ult i32 %state, %limit
  br i1 %is.first, label %dispatch, label %wait
wait:
  %all = and i32 %state, %limit
  %not.stored = icmp sge i32 %state, 0
  %have.returned = icmp eq i32 %all, {RETURNED}
  %is.over = and i1 %not.stored, %have.returned
  br i1 %is.over, label %end, label %schedule
schedule:
  %chosen = call i32 @cuforge_schedule(ptr %block, i32 %state)
  br label %dispatch
dispatch:
  %region = phi i32 [ %state, %next ], [ %chosen, %schedule ]
  switch i32 %region, label %end [ {{cases}} ]
end:
  ret void
"""


def write_block_function(
    program: Program, kernel: Kernel, cuts: Cuts, certain_barriers: Mapping[str, Instruction]
) -> None:
    module, storage = program.module, Storage(program, cuts)
    module.declare("@cuforge_schedule", "i32", "ptr, i32", "nounwind")

    def site(call: Instruction) -> str:
        return program.constant(program.site(place_of(module, call.location)))

    barriers = [
        site(certain_barriers[head]) if head in certain_barriers else "null"
        for head in cuts.regions
    ]
    listed = f"[{len(barriers)} x ptr] [{', '.join(f'ptr {each}' for each in barriers)}]"
    text = "  %slots = load ptr, ptr %block, align 8\n  br label %region.0\n"
    made = {}
    for index, head in enumerate(cuts.regions):
        name = suffixed(kernel.table, f".region.{index}")
        region = made[name] = RegionWriter(program, cuts, storage, head, name).write()
        if len(cuts.regions) > 1:  # one large function would take far longer to compile
            region.attributes = [*dict.fromkeys([*region.attributes, "noinline"])]
        text += f"region.{index}:\n"
        wait = cuts.function.blocks[head][0]
        if wait.callee in calls.WAITS and wait.callee != "@cuforge_barrier":
            has_masks = wait.callee in calls.WARP_WAITS and value_of(wait.arguments[0]) != "-1"
            fields = f"ptr {site(wait)}, ptr {program.constant(listed)}, i8 {int(has_masks)}"
            described = program.constant(f"{{ ptr, ptr, i8 }} {{ {fields} }}")
            for_all = module.declare(
                wait.callee.replace("_", "_split_", 1), "void", "ptr, ptr", "nounwind"
            )
            text += f"  call void {for_all}(ptr %block, ptr {described})\n"
        arguments = f"ptr {ARGUMENTS}, ptr %block, ptr %slots, ptr %slots"
        text += f"  %state.{index} = call i32 {name}({arguments})\n  br label %next\n"
    indices = range(len(cuts.regions))
    text += _DISPATCH.format(
        states=", ".join(f"[ %state.{index}, %region.{index} ]" for index in indices),
        cases=" ".join(f"i32 {index}, label %region.{index}" for index in indices[1:]),
    )
    name = kernel.block_function = suffixed(kernel.table, ".block")
    module.functions |= made
    function = module.functions[name] = Function(
        name, "void", [*cuts.function.parameters, "ptr %block"]
    )
    function.blocks, function.attributes = parse_blocks(text), region.attributes
    relocator = Relocator(module, cuts.function.subprogram)
    function.subprogram = relocator.subprogram
    for each in function.instructions():
        each.location = relocator.moved("")
    kernel.storage_bytes = storage.size + 256  # a vector may be loaded past the last array
