"""Works out what a step's tool read, and where it looked for a file that may appear later.

The tool's own list names what it read. No tool lists what it looked for, so each name that those
files mention is sought in each folder that the tool searches. That is a superset: it follows no
#if, and ignores the order of the folders.
"""

import functools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from cuforge.build.fingerprint.arguments import Arguments, read_arguments
from cuforge.build.fingerprint.compiler_queries import CompilerDriver
from cuforge.build.fingerprint.depfiles import compiler_list, linker_list
from cuforge.build.fingerprint.observer import Observer
from cuforge.build.plan import Step
from cuforge.cxx.header_names import HeaderSearch
from cuforge.system.files import content_of

Search = tuple[tuple[str, ...], str]  # folders, and the name that is sought in them

_LIBRARY_NAMES = ("lib{}.so", "lib{}.a", "lib{}.dylib", "lib{}.dll.a", "{}.lib", "{}.dll")
# Nothing ends the last directive of an object, so any bytes may follow its name.
_DEFAULT_LIBRARY = re.compile(rb'/DEFAULTLIB:(?:"([^"\0]+)"|([^\0- "]+?(?i:\.lib)|[^\0- "]+))')


@dataclass
class Inputs:
    files: set[str] = field(default_factory=set)
    searches: set[Search] = field(default_factory=set)


class InputFinder:
    """Serves the steps of one build, which ran in the folder `cwd`, and reads each file once."""

    def __init__(self, cwd: str, driver: CompilerDriver, observer: Observer) -> None:
        self._cwd = cwd
        self._driver = driver
        self._observer = observer
        self._real = functools.cache(os.path.realpath)
        self._is_file = functools.cache(os.path.isfile)
        self._headers = HeaderSearch()

    def inputs_of(self, step: Step, listed: list[str] | None = None) -> Inputs:
        """Finds a step's inputs. `listed` is what the tool read, if not known from its depfile."""
        arguments = read_arguments(step.command, self._driver.environment, self._cwd)
        named = self._paths([*arguments.words, *arguments.response_files])
        written = self._paths([step.output, *step.side_outputs, step.depfile or step.output])
        inputs = Inputs({*self._paths(step.inputs), *filter(self._is_file, named)})
        depfile = step.depfile and os.path.join(self._cwd, step.depfile)
        if step.searches == "headers":
            listed = compiler_list(depfile) if depfile else listed
            self._add_headers(inputs, step, arguments, listed)
        elif step.searches == "libraries":
            self._add_libraries(inputs, step, arguments, linker_list(depfile) if depfile else [])
        inputs.files -= set(written)
        return inputs

    def _add_headers(
        self, inputs: Inputs, step: Step, arguments: Arguments, listed: list[str] | None
    ) -> None:
        read = self._paths([*step.inputs[:1], *(listed or ())])
        is_whole = listed is not None and all(map(self._is_file, read))
        inputs.files.update(read)
        folders = self._folders([*arguments.header_folders, *self._driver.header_folders])
        # cl.exe also looks beside each file that led to the #include.
        if os.name == "nt" and not self._driver.command:
            folders = self._folders([*folders, *map(os.path.dirname, read)])
        beside_source = self._folders([self._cwd, *map(os.path.dirname, read[:1])])

        def search(folders: tuple[str, ...], name: str) -> Iterable[str]:
            if os.path.isabs(name):
                folders, name = (os.path.dirname(name),), os.path.basename(name)
            if (folders, name) in inputs.searches:
                return ()
            inputs.searches.add((folders, name))
            found = self._observer.search(folders, name)
            inputs.files.update(found)
            return () if is_whole else found  # any of them may have been read

        forced = (search(each, n) for n in arguments.headers for each in (beside_source, folders))
        self._headers.repeat([*read, *chain(*forced)], folders, arguments.defines, search)

    def _add_libraries(
        self, inputs: Inputs, step: Step, arguments: Arguments, listed: list[str]
    ) -> None:
        read = [path for path in self._paths(listed) if self._is_file(path)]
        given = [*arguments.library_folders, *self._driver.library_folders]
        folders = self._folders([*given, *(self._real(os.path.dirname(path)) for path in read)])
        # link.exe searches for a file that is named without a folder, or by an object.
        names = [word for word in arguments.words if word.lower().endswith((".lib", ".obj"))]
        for path in self._paths(step.inputs):
            if path.lower().endswith((".obj", ".lib")):
                wanted = (a or b for a, b in _DEFAULT_LIBRARY.findall(content_of(path)))
                arguments.libraries += [name.decode(errors="replace") for name in wanted]
        for name in arguments.libraries:
            names += [name.removeprefix(":"), *(each.format(name) for each in _LIBRARY_NAMES)]
        inputs.files.update(read)
        for name in names:
            if os.path.isabs(name):
                inputs.files.add(name)
            else:
                inputs.searches.add((folders, name))
                inputs.files.update(self._observer.search(folders, name))

    def _paths(self, names: Iterable[str]) -> list[str]:
        return [os.path.join(self._cwd, name) for name in names]

    def _folders(self, names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._paths(names)))
