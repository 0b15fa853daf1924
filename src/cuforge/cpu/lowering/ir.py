"""Reads and writes the text of LLVM IR, as the one pinned clang prints it.

Only the outline is parsed: globals, functions, blocks and instructions. Operands stay text, which
each pass takes apart where it needs to.
"""

import re
from collections.abc import Iterator, Mapping

LOCAL = re.compile(r"%(?!struct\.)[-\w.$]+")
GLOBAL = re.compile(r'@(?:"[^"]*"|[-\w.$]+)')
STRING = re.compile(r'(?<= )c"[^"]*"')
_NUMBERED = re.compile(r"%(\d+)\b")
_QUOTED_LOCAL = re.compile(r'(?:^|(?<=[ (]%))"([^"\n]*)"', re.M)
_ATTACHMENT = re.compile(r", (![a-z][\w.]*) (!\d+)")
_ATTACHMENTS = re.compile(r"(?:, ![a-z][\w.]* !\d+)+$")
_BRACKET = re.compile(r'[][(){}<>,]|"[^"]*"')
_LINKAGE = re.compile(
    r"(?:(private|internal|available_externally|linkonce_odr|linkonce|weak_odr|weak|common"
    r"|appending|extern_weak|external) )?(?:(?:dso_local|hidden|protected) )*"
)
_VARIABLE = re.compile(r"(.*?)\b(global|constant|alias) (.*)")
_KEPT_ATTACHMENTS = ("!llvm.loop", "!range")


class Instruction:
    """`result = op text`, with the id of its source location and its other metadata."""

    __slots__ = ("location", "notes", "op", "result", "text")

    def __init__(
        self, result: str, op: str, text: str, location: str = "", notes: str = ""
    ) -> None:
        self.result, self.op, self.text = result, op, text
        self.location, self.notes = location, notes

    def __str__(self) -> str:
        start = f"  {self.result} = {self.op}" if self.result else f"  {self.op}"
        location = f", !dbg {self.location}" if self.location else ""
        return f"{start} {self.text}{location}{self.notes}"

    def beside(self, result: str, op: str, text: str) -> "Instruction":
        """Makes another instruction for the same line of source."""
        return Instruction(result, op, text, self.location)

    def locals(self) -> list[str]:
        """Lists the values and labels that it names."""
        return LOCAL.findall(self.text)

    def rename(self, names: Mapping[str, str]) -> None:
        self.text = LOCAL.sub(lambda found: names.get(found[0], found[0]), self.text)

    @property
    def callee(self) -> str:
        """The function or pointer that a call calls; empty for inline assembly and the rest."""
        found = self.op == "call" and _CALLEE.search(self.text)
        return found[1] if found and not is_assembly(self) else ""

    @property
    def arguments(self) -> list[str]:
        start = self.text.index(f"{self.callee}(") + len(self.callee) + 1
        return split(self.text[start : self.text.rindex(")")])


_CALLEE = re.compile(r'(@"[^"]*"|[@%][-\w.$]+|\bnull|\bundef|\bpoison)\(')
_ASSEMBLY = re.compile(r'(?:^| )asm (?:\w+ )*"')

Blocks = dict[str, list[Instruction]]  # by label, which has its % sign; the entry comes first


def is_assembly(instruction: Instruction) -> bool:
    text = instruction.text
    return instruction.op == "call" and " asm " in text and bool(_ASSEMBLY.search(text))


class Function:
    def __init__(self, name: str, returns: str, parameters: list[str]) -> None:
        self.name, self.returns, self.parameters = name, returns, parameters
        self.linkage = "internal"
        self.attributes: list[str] = []
        self.subprogram = ""  # the id of its debug information
        self.blocks: Blocks = {}  # none in a declaration
        self._names = 0

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks.values():
            yield from block

    @property
    def entry(self) -> list[Instruction]:
        return next(iter(self.blocks.values()))

    def new_name(self, stem: str) -> str:
        self._names += 1
        return f"%{stem}._{self._names}"  # the optimiser's own names end in plain numbers

    def definitions(self) -> dict[str, Instruction]:
        return {each.result: each for each in self.instructions() if each.result}

    def globals(self) -> set[str]:
        texts = (each.text for each in self.instructions() if "@" in each.text)
        return {name for text in texts for name in GLOBAL.findall(text)}

    def __str__(self) -> str:
        head = f"{self.returns} {self.name}({', '.join(self.parameters)})"
        head = " ".join([head, *self.attributes])
        if not self.blocks:
            return f"declare {head}"
        debug = f" !dbg {self.subprogram}" if self.subprogram else ""
        lines = [f"define {self.linkage} {head}{debug} {{"]
        for label, block in self.blocks.items():
            lines += [f"{label[1:]}:", *map(str, block)]
        return "\n".join([*lines, "}"])


class Variable:
    """`name = linkage qualifiers kind content, options`."""

    def __init__(self, name: str, linkage: str, kind: str, content: str) -> None:
        self.name, self.linkage, self.kind, self.content = name, linkage, kind, content
        self.qualifiers = ""
        self.options: list[str] = []

    def option(self, word: str) -> str:
        found = (each for each in self.options if each.startswith(f"{word} "))
        return next(found, " ").partition(" ")[2]

    def globals(self) -> set[str]:
        return set(GLOBAL.findall(STRING.sub("", self.content)))

    def __str__(self) -> str:
        start = f"{self.name} = {self.linkage} {self.qualifiers}{self.kind} {self.content}"
        return ", ".join([start, *self.options])


class Module:
    def __init__(self) -> None:
        self.types: dict[str, str] = {}
        self.variables: dict[str, Variable] = {}
        self.functions: dict[str, Function] = {}
        self.metadata: dict[str, str] = {}
        self.other_lines: list[str] = []
        self._next_node = 0

    def defined(self) -> list[Function]:
        return [function for function in self.functions.values() if function.blocks]

    def declare(self, name: str, returns: str, parameters: str, attributes: str = "") -> str:
        if name not in self.functions:
            self.functions[name] = Function(name, returns, [parameters])
            self.functions[name].attributes = [attributes]
        return name

    def define_inline(self, name: str, returns: str, parameters: str, body: list[str]) -> str:
        """Adds a small function of our own, once, which the optimiser will inline."""
        name = f"@cuforge.{name}"
        if name not in self.functions:
            function = self.functions[name] = Function(name, returns, split(parameters))
            lines = (line if line.endswith(":") else f"  {line}" for line in body)
            function.blocks, function.attributes = parse_blocks("\n".join(lines)), ["alwaysinline"]
        return name

    def new_node(self, text: str) -> str:
        """Adds a node of metadata, in which `!self` names the node itself."""
        self._next_node = max(self._next_node, len(self.metadata))
        while (name := f"!{self._next_node}") in self.metadata:
            self._next_node += 1
        self.metadata[name] = text.replace("!self", name)
        return name

    def __str__(self) -> str:
        lines = [*self.other_lines, *(f"{name} = type {body}" for name, body in self.types.items())]
        lines += map(str, self.variables.values())
        lines += map(str, self.functions.values())
        lines += (f"{name} = {text}" for name, text in self.metadata.items())
        return "\n".join([*lines, ""])


def split(text: str) -> list[str]:
    """Splits at the commas that are outside all brackets and quotes."""
    parts, depth, start = [], 0, 0
    for found in _BRACKET.finditer(text):
        sign = found[0]
        if sign == ",":
            if not depth:
                parts.append(text[start : found.start()].strip())
                start = found.end()
        elif len(sign) == 1:
            depth += 1 if sign in "[({<" else -1
    last = text[start:].strip()
    return [*parts, last] if last else parts


def closing(text: str, opening: int) -> int:
    """Finds the bracket that closes the one at `opening`."""
    depth = 0
    for found in _BRACKET.finditer(text, opening):
        if len(found[0]) == 1 and found[0] != ",":
            depth += 1 if found[0] in "[({<" else -1
            if not depth:
                return found.start()
    raise ValueError(f"a bracket is not closed in: {text}")


def value_of(operand: str) -> str:
    """Returns the value of an operand that ends in a name or a number."""
    return operand.rpartition(" ")[2]


def quoted(text: str) -> str:
    data = text.encode("utf-8", "surrogateescape")
    return "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in data)


def unquoted(text: str) -> str:
    def byte(found: re.Match[bytes]) -> bytes:
        return b"\\" if found[1] == b"\\" else bytes.fromhex(found[1].decode())

    data = re.sub(rb"\\(\\|[0-9A-Fa-f]{2})", byte, text.encode())
    return data.decode("utf-8", "surrogateescape")


def suffixed(name: str, suffix: str) -> str:
    return f'{name[:-1]}{suffix}"' if name.endswith('"') else name + suffix


def parse(text: str, prefix: str) -> Module:
    """Reads a module. Numbered values get `prefix`, so that passes may add and move them."""
    module = Module()
    groups = dict(re.findall(r"^attributes (#\d+) = \{ (.*) \}$", text, re.M))
    lines = iter(text.split("\n"))
    for line in lines:
        sign = line[:1]
        if sign == "!":
            name, _, body = line.partition(" = ")
            module.metadata[name] = body
        elif sign == "%":
            name, _, body = line.partition(" = type ")
            module.types[name] = body
        elif sign == "@":
            variable = _variable(line)
            module.variables[variable.name] = variable
        elif line.startswith(("define ", "declare ")):
            function = _function(_NUMBERED.sub(rf"%{prefix}\1", line), groups)
            if line.startswith("define "):
                body = "\n".join(iter(lines.__next__, "}"))
                unnamed = len(_NUMBERED.findall(line))
                function.blocks = parse_blocks(body, prefix, f"%{prefix}{unnamed}")
            module.functions[function.name] = function
        elif line.startswith(("target ", "source_filename")):
            module.other_lines.append(line)
    return module


def _variable(line: str) -> Variable:
    name, _, rest = line.partition(" = ")
    linkage = _LINKAGE.match(rest)
    assert linkage
    found = _VARIABLE.match(rest, linkage.end())
    assert found
    content, *options = split(found[3])
    variable = Variable(name, linkage[1] or "", found[2], content)
    variable.qualifiers, variable.options = found[1], options
    return variable


def _function(line: str, groups: Mapping[str, str]) -> Function:
    line = re.sub(r"^\w+ (?:!dbg !\d+ )?", "", line)
    linkage, name = _LINKAGE.match(line), GLOBAL.search(line)
    assert linkage
    assert name
    end = closing(line, name.end())
    returns = line[linkage.end() : name.start()].strip()
    function = Function(name[0], returns, split(line[name.end() + 1 : end]))
    function.linkage = linkage[1] or ""
    if group := re.search(r" (#\d+)", line[end:]):
        function.attributes = re.findall(
            r'"[^"]*"(?:="[^"]*")?|\w+(?:\([^)]*\))?', groups[group[1]]
        )
    if debug := re.search(r" !dbg (!\d+)", line[end:]):
        function.subprogram = debug[1]
    return function


def parse_blocks(body: str, prefix: str = "", entry: str = "%entry") -> Blocks:
    body = _NUMBERED.sub(rf"%{prefix}\1", body)
    if '%"' in body:  # the optimiser names blocks after functions, in whatever letters those have
        body = _QUOTED_LOCAL.sub(lambda found: f"quoted.{found[1].encode().hex()}", body)
    if "switch " in body:
        body = re.sub(r"\n +(?=i\d+ -?\w+, label |\])", " ", body)
    blocks: Blocks = {}
    block: list[Instruction] = []
    for line in body.split("\n"):
        if line.startswith(" "):
            if not blocks:
                blocks[entry] = block
            block.append(_instruction(line.lstrip()))
        elif line:
            label = line.partition(":")[0]
            block = blocks[f"%{prefix}{label}" if label.isdigit() else f"%{label}"] = []
    return blocks


def _instruction(line: str) -> Instruction:
    result = location = notes = ""
    if line[0] == "#":  # a record for debuggers
        opening = line.index("(")
        return Instruction("", line[:opening], line[opening:])
    if line[0] == "%":
        result, _, line = line.partition(" = ")
    if ", !" in line and (attached := _ATTACHMENTS.search(line)):
        line = line[: attached.start()]
        for kind, node in _ATTACHMENT.findall(attached[0]):
            if kind == "!dbg":
                location = node
            elif kind in _KEPT_ATTACHMENTS:
                notes += f", {kind} {node}"
    op, _, text = line.partition(" ")
    if op in ("tail", "notail", "musttail"):
        op, _, text = text.partition(" ")
    if op == "call" and text.endswith(" ]"):
        text = text[: text.rindex(' [ "')]  # what llvm.assume may assume of a pointer
    if op == "call" and not text.endswith(")"):
        text = text[: text.rindex(")") + 1]  # the callee has these attributes too
    return Instruction(result, op, text, location, notes)
