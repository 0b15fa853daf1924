# For the CPU device: names the kernel and the thread at each stop, and keeps steps out of the
# scheduler. The commands in CUFORGE_SETUP are run first, silently.
python
import re

for cuforge_command in CUFORGE_SETUP:
    gdb.execute(cuforge_command, to_string=True)
cuforge_scheduler = re.compile(r"cuforge::.*\b(fiber_main|run_threads)\b")
cuforge_shown = [None]


def cuforge_symbol_at(address):
    command = "with print demangle off -- info symbol %d" % address
    return gdb.execute(command, to_string=True).split()[0]


def cuforge_position():
    frame = gdb.newest_frame()
    for _ in range(64):
        if frame is None:
            break
        if frame.type() == gdb.NORMAL_FRAME and cuforge_symbol_at(frame.pc()).endswith(".thread"):
            values = [gdb.parse_and_eval(each) for each in ("blockIdx", "threadIdx")]
            numbers = tuple(int(value[axis]) for value in values for axis in "xyz")
            return "[Kernel %s, block (%d,%d,%d), thread (%d,%d,%d)]" % (frame.name(), *numbers)
        frame = frame.older()
    return None


def cuforge_on_stop(event):
    is_step = type(event) is gdb.StopEvent
    if is_step and cuforge_scheduler.match(gdb.newest_frame().name() or ""):
        print("This thread has left the kernel. Continuing.")
        gdb.execute("continue")
        return
    try:
        position = cuforge_position()
    except gdb.error:  # a broken stack, or thread-local variables that this gdb cannot read
        position = None
    if position and (position != cuforge_shown[0] or not is_step):
        print(position)
    cuforge_shown[0] = position


gdb.events.stop.connect(cuforge_on_stop)
end
