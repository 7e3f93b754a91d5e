# SPDX-License-Identifier: GPL-2.0-or-later
"""Trees as script text, with only the parentheses that the language's precedence needs."""
from .generate import STATS, STRING

LEVELS = {operator: level for level, operators in enumerate(
    ["=", "?", "||", "&&", "|", "^", "&", "in", "== != < <= > >= =~ !~", "<< >> >>>", ".", "+ -", "* / %", "unary"])
    for operator in operators.split()}


def literal(value):
    return str(value) if isinstance(value, int) else '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def listed(trees):
    return ", ".join("*" if tree is None else expression(tree) for tree in trees)


def expression(tree, least=0):
    def at(operator, text):
        return text if LEVELS[operator] >= least else f"({text})"

    kind, *parts = tree
    if kind == "literal":
        value, = parts
        return literal(value)
    elif kind == "variable":
        name, = parts
        return name
    elif kind == "element":
        array, keys = parts
        return f"{array}[{listed(keys)}]"
    elif kind == "call":
        name, arguments = parts
        return f"{name}({listed(arguments)})"
    elif kind == "sprint":
        arguments, = parts
        return f"sprint({listed(arguments)})"
    elif kind == "extract":
        extractor, array, keys = parts
        return f"@{extractor}({array}[{listed(keys)}])"
    elif kind == "in":
        array, keys = parts
        return at("in", f"[{listed(keys)}] in {array}")
    elif kind == "step":
        sign, place, after = parts
        return expression(place) + sign * 2 if after else sign * 2 + expression(place)
    elif kind == "unary":
        operator, operand = parts
        return at("unary", f"{operator} {expression(operand, LEVELS['unary'])}")
    elif kind == "binary":
        operator, left, right = parts
        level = LEVELS[operator]
        after_match = level == LEVELS["=~"] and left[:2] in [("binary", "=~"), ("binary", "!~")]
        return at(operator, f"{expression(left, level + after_match)} {operator} {expression(right, level + 1)}")
    elif kind == "ternary":
        condition, then, otherwise = parts
        return at("?", f"{expression(condition, 2)} ? {expression(then)} : {expression(otherwise, 1)}")
    elif kind == "assign":
        operator, place, value = parts
        return at("=", f"{expression(place)} {operator}{'=' * (operator != '<<<')} {expression(value)}")
    raise ValueError(tree)


def statement(tree):
    kind, *parts = tree
    if kind == "block":
        statements, = parts
        return "{\n" + "".join(statement(each) + "\n" for each in statements) + "}"
    elif kind == "evaluate":
        value, = parts
        return expression(value) + ";"
    elif kind == "print":
        values, = parts
        return f'println("> ", {listed(values)});'
    elif kind == "delete":
        array, keys = parts
        return f"delete {array}[{listed(keys)}];"
    elif kind == "if":
        condition, then, otherwise = parts
        return f"if ({expression(condition)}) {statement(then)} else {statement(otherwise)}"
    elif kind == "for":
        name, rounds, body = parts
        return f"for ({name} = 0; {name} < {rounds}; {name}++) {statement(body)}"
    elif kind == "foreach":
        key, order, array, limit, body = parts
        return f"foreach ({key}{order} in {array}{' limit ' + expression(limit) if limit else ''}) " \
               + statement(body)
    elif kind == "try":
        attempt, message, recovery = parts
        return f"try {statement(attempt)} catch ({message}) {statement(recovery)}"
    elif kind == "error":
        message, = parts
        return f"error({expression(message)});"
    elif kind == "return":
        value, = parts
        return f"return {expression(value)};"
    return tree[0] + ";"


def summary(name, key_types, kind):
    """Sums that depend on every row, and not on their order."""
    keys = ", ".join(f"k{i}" for i in range(len(key_types)))
    parts = [f"strlen(k{i})" if each == STRING else f"k{i}" for i, each in enumerate(key_types)]
    row = f"{name}[{keys}]"
    parts += [f"@min({row})", f"@max({row})"] if kind == STATS else [f"strlen({row})" if kind == STRING else row]
    return f'{{ n = 0; t = 0; foreach ([{keys}] in {name}) {{ n++; t += {" + ".join(parts)} }} ' \
           'printdln(" ", n, t) }'


def render(program, seed, padding):
    """The padding starts each body."""
    lines = [f"global {name} = {literal(value)}" for name, value in program.scalars.items()]
    lines += [f"global {name}" for name in program.arrays]
    for function in program.functions.values():
        def typed(name, kind):
            return f"{name}:{kind}" if function.annotated else name
        parameters = ", ".join(typed(*parameter) for parameter in function.parameters.items())
        lines += [f"function {typed(function.name, function.type)}({parameters}) {{ {padding} {statement(body)} }}"
                  for body in function.bodies]
    lines.append(f"probe begin({seed}) {{ {padding} try {statement(program.body)} catch (m) {{ println(m) }} }}")
    lines.append(f'probe begin({seed}) {{ printdln(" ", {", ".join(program.scalars)}) }}')
    lines += [f"probe begin({seed}) {summary(name, *shape)}" for name, shape in program.arrays.items()]
    return "\n".join(lines) + "\n"
