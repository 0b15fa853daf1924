"""Properties of the tokenizers, the MSBuild evaluator and the editors, on generated input."""

import codecs
import json
from pathlib import Path
from xml.sax.saxutils import escape

from hypothesis import given
from hypothesis import strategies as st
from support.properties import TEXT, seeded

from cuforge.cxx.tokens import blank_comments
from cuforge.export.vs import spelling
from cuforge.export.vscode import jsonc
from cuforge.msbuild import edits
from cuforge.msbuild.document import parse_document, read_document
from cuforge.msbuild.evaluation import evaluate
from cuforge.occupancy.launches import find_launches

CODE = ["x", "größe", "1'000", "0x1p-3", "1.e+5f", "::", "->", "<<=", "(", ")", "{", ";", "/", "*"]
CODE += ["'\"'", r"'\''", "L'/'"]
STRINGS = ['"//"', r'"\\"', r'"\"/*"', 'u8"a\\\nb"', 'R"x()"\n//)x"', '""']
COMMENTS = ["// it's \"\n", "// a\\\nb\n", '/* " \n // */', "/**/", "/*/ */"]
PIECES = st.lists(
    st.tuples(
        st.sampled_from(CODE + STRINGS + COMMENTS), st.sampled_from([" ", "\n", "\r\n", "\t"])
    )
)
NAMES = st.sampled_from(["Aa", "aA", "Bb", "BB", "Cc"])
CONDITIONS = st.recursive(
    st.tuples(*[st.integers(0, 20)] * 2).map(lambda p: (f"'{p[0]}' &lt; {p[1]:#x}", p[0] < p[1]))
    | st.sampled_from([("'a'=='A'", True), ("'$(Unset)' != ''", False), ("TRUE", True)]),
    lambda inner: (
        inner.map(lambda a: (f"!({a[0]})", not a[1]))
        | st.tuples(inner, inner, inner).map(
            lambda t: (f"({t[0][0]} Or {t[1][0]} AND {t[2][0]})", t[0][1] or (t[1][1] and t[2][1]))
        )
    ),
    max_leaves=8,
)
JSON = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def evaluated(properties, items=""):
    text = f"<Project><PropertyGroup>{properties}</PropertyGroup><ItemGroup>{items}</ItemGroup>"
    return evaluate(parse_document(Path("a.proj").absolute(), f"{text}</Project>"), {})


@seeded
@given(PIECES, st.booleans())
def test_blanking_hides_comments_and_moves_nothing(pieces, strings):
    def shown(piece):
        is_hidden = piece in COMMENTS or (strings and piece in STRINGS)
        return "".join(c if c == "\n" or not is_hidden else " " for c in piece)

    text = "".join(piece + gap for piece, gap in pieces)
    assert blank_comments(text, strings=strings) == "".join(shown(p) + gap for p, gap in pieces)


@seeded
@given(st.lists(st.sampled_from(["open", "close", "declare", "launch"]), max_size=30))
def test_a_launch_sees_the_innermost_declaration(steps):
    code, scopes, expected = "const int t = 999; void f() {", [999, None], []
    for number, step in enumerate(steps, 1):
        if step == "open":
            code += "{"
            scopes.append(None)
        elif step == "close" and len(scopes) > 2:
            code += "}"
            scopes.pop()
        elif step == "declare" and not scopes[-1]:
            code += f"const int t = {number};"
            scopes[-1] = number
        elif step == "launch":
            code += "k<<<1, t>>>();"
            expected.append([*filter(None, scopes)][-1])
    found = find_launches(f'# 1 "a.cu"\n{code}{"}" * (len(scopes) - 1)}', "/cuda")
    assert [launch.block for launch in found] == expected


@seeded
@given(st.lists(st.tuples(NAMES, st.sampled_from("xyz"), NAMES, CONDITIONS), max_size=6))
def test_properties_are_set_in_order_and_in_any_case(assignments):
    model, text = {}, ""
    for name, word, other, (condition, holds) in assignments:
        text += f'<{name} Condition="{condition}">{word}$({other})</{name}>'
        if holds:
            model[name.lower()] = word + model.get(other.lower(), "")
    project = evaluated(text)
    assert {
        name: value for name in ("aa", "bb", "cc") if (value := project.property(name))
    } == model
    assert not project.findings


@seeded
@given(st.lists(st.tuples(st.booleans(), st.lists(st.sampled_from("abcd"), min_size=1))))
def test_items_are_included_and_removed_in_order(steps):
    model, text = [], ""
    for includes, names in steps:
        text += f'<I {"Include" if includes else "Remove"}="{" ; ".join(names)}" />'
        model = model + names if includes else [name for name in model if name not in names]
    assert [item.include for item in evaluated("", text).items("I")] == model


@seeded
@given(TEXT)
def test_text_escaped_for_msbuild_stays_text(text):
    written = escape(spelling.text(f"[{text}]"))
    project = evaluated(f"<A>{written}</A><B>$(A)</B>", '<I Include="a"><M>$(B)</M></I>')
    assert project.property("B") == f"[{text}]"


@seeded
@given(
    old=TEXT,
    new=TEXT,
    saved=st.sampled_from(
        [
            (b"", "utf-8"),
            (codecs.BOM_UTF8, "utf-8"),
            (codecs.BOM_UTF16_BE, "utf-16-be"),
            (b"", "gbk"),
        ]
    ),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    last=st.sampled_from(["", "\r\n", "\x1a"]),
)
def test_an_edit_keeps_every_other_byte(tmp_path_factory, old, new, saved, end, last):
    mark, encoding = saved
    head = mark + f"<P>{end}<!-- 向量加法 -->{end}\t<A  x = '1' >".encode(encoding)
    tail = f"</A >{end}  <B/>{end}</P>{last}".encode(encoding)
    file = tmp_path_factory.getbasetemp() / "edited.props"
    file.write_bytes(head + escape(old).encode(encoding, "xmlcharrefreplace") + tail)
    document = read_document(file)
    assert document.encode(document.text) == file.read_bytes()
    changes = edits.set_text(document, document.root.children[0], new)
    edited = edits.apply(document.text, changes)
    assert document.encode(edited).startswith(head)
    assert document.encode(edited).endswith(tail)
    assert parse_document(file, edited).root.children[0].text == new


@seeded
@given(st.lists(JSON, max_size=3), JSON, st.sampled_from(["", " ", "\r\n\t", " // c\n", "/* ] */"]))
def test_jsonc_keeps_values_and_comments(values, new, gap):
    text = f"[{gap}{f',{gap}'.join(map(json.dumps, values))}{gap}]"
    root = jsonc.parse(text)
    assert root.value == values
    longer = jsonc.appended(text, root, [(None, new)])
    assert jsonc.parse(longer).value == [*values, new]
    assert longer.count(gap.strip()) >= text.count(gap.strip()) or not gap.strip()
    assert jsonc.parse(jsonc.removed(text, root, root.items[::2])).value == values[1::2]
