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

_MATH = re.compile(
    r"@_?(?:a?(?:cos|sin|tan)h?|atan2|cbrt|ceil|copysign|erfc?|exp(?:10|2|m1)?|fabs|fdim|floor|fma"
    r"|fmax|fmin|fmod|frexp|hypot|ilogb|[jy][01n]|ldexp|[lt]gamma|l{0,2}(?:rint|round)"
    r"|log(?:10|1p|2|b)?|modf|nan|nearbyint|nextafter|pow|remainder|remquo|scalbl?n|sincos|sqrt"
    r"|trunc)[fl]?|@__(?:mul|div)[sd]c3"
)
_API = re.compile(
    r"@cuda(?:(?:Get|PeekAt)LastError|GetError(?:Name|String)|GetDevice(?:Count)?|RuntimeGetVersion"
    r"|Device(?:GetAttribute|GetLimit|Synchronize)|Mem(?:cpy|set)Async|GetParameterBuffer)"
)
_VECTOR_FORMS = re.compile(
    r"@llvm\.(?:[su](?:min|max)|abs|ctpop|ct[lt]z|bswap|bitreverse|fsh[lr]|[su](?:add|sub)\.sat"
    r"|fabs|sqrt|fma|fmuladd|copysign|floor|ceil|trunc|rint|nearbyint|round)\.[if]\d+"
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
    return bool(_MATH.fullmatch(name))


def is_provided(name: str) -> bool:
    is_ours = name.startswith(("@llvm.", "@cuforge_", "@_ZN7cuforge"))
    return is_ours or is_math(name) or bool(_API.fullmatch(name))
