"""Asks gcc or clang where it searches unasked, and whether its linker lists what it reads."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

from cuforge.build.copies import plain_name
from cuforge.build.fingerprint.model import tool_environment
from cuforge.build.plan import Step
from cuforge.machine import cache
from cuforge.system.signatures import signature

_ABSENT_FOLDER = re.compile(r'^ignoring nonexistent directory "(.+)"', re.M)
_SEARCH_LIST = re.compile(r"^#include .*?^End of search list", re.M | re.S)
_PREPROCESS_NOTHING = ("-E", "-v", "-x", "c++", "-")  # zig cannot open Windows' NUL
_DEPFILE_FLAG = "--dependency-file"


class CompilerDriver:
    """Asks gcc or clang where it searches. `command` is empty for MSVC, whose variables say."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self.command = tuple(command)
        self.environment = environment
        self._answers: dict[tuple[str, ...], str] = {}

    @cached_property
    def header_folders(self) -> list[str]:
        """The folders that it searches, after those that it would search if they existed."""
        return [*_ABSENT_FOLDER.findall(self._answer(*_PREPROCESS_NOTHING)), *self.search_list]

    @property
    def search_list(self) -> list[str]:
        listed = _SEARCH_LIST.search(self._answer(*_PREPROCESS_NOTHING))
        return re.findall(r"^ (\S[^\r\n]*)", listed[0], re.M) if listed else []

    @property
    def macros(self) -> list[str]:
        """The macros that a clang's driver adds unasked, by which zig configures its libraries."""
        return [*dict.fromkeys(re.findall(r" -D (_[\w=]+)", self._answer(*_PREPROCESS_NOTHING)))]

    @cached_property
    def library_folders(self) -> list[str]:
        listed = re.search(r"^libraries: =?([^\r\n]*)", self._answer("-print-search-dirs"), re.M)
        folders = listed[1].split(os.pathsep) if listed else []
        return [*dict.fromkeys(map(os.path.realpath, filter(None, folders)))]

    def refuses(self, flags: Sequence[str]) -> bool:
        return "error: " in self._answer(*flags, "-fsyntax-only", "-x", "c++", os.devnull)

    def with_link_depfile(self, step: Step) -> Step:
        # zig builds its C++ library before it answers, and has no such flag.
        is_own = len(self.command) == 1 and step.command[0] == self.command[0]
        if step.searches != "libraries" or not is_own:
            return step
        linker = (word for word in step.command if word.startswith(("-fuse-ld=", "--ld-path=")))
        if _DEPFILE_FLAG not in self._answer(*linker, "-Wl,--help"):
            return step
        depfile = f"{plain_name(PurePath(step.output))}.d"
        flag = f"-Wl,{_DEPFILE_FLAG}={depfile}"
        return replace(step, command=(*step.command, flag), depfile=depfile)

    def _answer(self, *arguments: str) -> str:
        if self.command and arguments not in self._answers:
            self._answers[arguments] = self._ask([*self.command, *arguments])
        return self._answers.get(arguments, "")

    def _ask(self, command: list[str]) -> str:
        key = ascii([command, self.environment.get("PATH"), tool_environment()])
        if isinstance(known := cache.load("driver", key), str):
            return known
        from cuforge.system.programs import ask

        environment = {**self.environment, "LC_ALL": "C"}
        answer = ask(command, environment=environment)
        if os.name == "nt" and "\ufffd" in answer.output:  # an older gcc writes in the code page
            answer = ask(command, environment=environment, encoding="mbcs")
        if answer.code == 0:  # a failure may pass with no change to the compiler
            cache.store("driver", key, {command[0]: signature(command[0])}, answer.output)
        return answer.output
