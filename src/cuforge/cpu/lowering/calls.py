"""Names the functions that device code may call without defining them."""

import re

# Each waits for other threads. runtime/include/cuforge/threads.h says what for.
BARRIERS = frozenset(("@cuforge_barrier", "@cuforge_vote"))
WARP_WAITS = frozenset(("@cuforge_sync_warp", "@cuforge_shuffle", "@cuforge_ballot"))
CONVERGE = "@cuforge_converge"
DIVIDED = "@cuforge_divided"  # takes whether the divisor was zero
PRINT, ASSERT = "@cuforge_print", "@cuforge_assert"
# Only a thread with a fiber of its own can wait in these.
FIBER_WAITS = frozenset(
    f"@cuforge_{name}" for name in ("gather", "spin", "sync_grid", "sync_tile", "shuffle_in_tile")
)
WAITS = BARRIERS | WARP_WAITS | FIBER_WAITS | {CONVERGE}

_MATH = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround
    log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint
    round scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn"""
_LIBRARY = re.compile(rf"@_?(?:{'|'.join(_MATH.split())})[fl]?|@__(?:mul|div)[sd]c3")


_API = frozenset(
    f"@cuda{name}"
    for name in ["GetLastError", "PeekAtLastError", "GetErrorName", "GetErrorString", "GetDeviceCount", "GetDevice", "DeviceGetAttribute", "DeviceGetLimit", "RuntimeGetVersion", "DeviceSynchronize", "MemcpyAsync", "MemsetAsync", "GetParameterBuffer"]
)


_VECTOR_FORMS = re.compile(
    r"@llvm\.(?:[su](?:min|max)|abs|ctpop|ct[lt]z|bswap|bitreverse|fsh[lr]|[su](?:add|sub)\.sat|fabs|sqrt"
    r"|fma|fmuladd|copysign|floor|ceil|trunc|rint|nearbyint|round)\.[if]\d+"
)


def has_vector_form(name: str) -> bool:
    """Says whether it is a function of numbers that a vector instruction or a few can do."""
    return bool(_VECTOR_FORMS.fullmatch(name))


def is_pure(name: str) -> bool:
    """Says whether its result, if it has one, depends on nothing but its arguments."""
    takes_pointer = "frexp" in name or "modf" in name or "remquo" in name or "sincos" in name
    return name.startswith("@llvm.") or (is_math(name) and not takes_pointer)


def is_math(name: str) -> bool:
    """Says whether the C library's own function serves."""
    return bool(_LIBRARY.fullmatch(name))


def is_provided(name: str) -> bool:
    return name.startswith(("@llvm.", "@cuforge_", "@_ZN7cuforge")) or name in _API or is_math(name)
