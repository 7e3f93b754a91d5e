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

    match tree:
        case "literal", value:
            return literal(value)
        case "variable", name:
            return name
        case "element", array, keys:
            return f"{array}[{listed(keys)}]"
        case "call", name, arguments:
            return f"{name}({listed(arguments)})"
        case "sprint", arguments:
            return f"sprint({listed(arguments)})"
        case "extract", extractor, array, keys:
            return f"@{extractor}({array}[{listed(keys)}])"
        case "in", array, keys:
            return at("in", f"[{listed(keys)}] in {array}")
        case "step", sign, place, after:
            return expression(place) + sign * 2 if after else sign * 2 + expression(place)
        case "unary", operator, operand:
            return at("unary", f"{operator} {expression(operand, LEVELS['unary'])}")
        case "binary", operator, left, right:
            level = LEVELS[operator]
            after_match = level == LEVELS["=~"] and left[:2] in [("binary", "=~"), ("binary", "!~")]
            return at(operator, f"{expression(left, level + after_match)} {operator} {expression(right, level + 1)}")
        case "ternary", condition, then, otherwise:
            return at("?", f"{expression(condition, 2)} ? {expression(then)} : {expression(otherwise, 1)}")
        case "assign", operator, place, value:
            return at("=", f"{expression(place)} {operator}{'=' * (operator != '<<<')} {expression(value)}")
    raise ValueError(tree)


def statement(tree):
    match tree:
        case "block", statements:
            return "{\n" + "".join(statement(each) + "\n" for each in statements) + "}"
        case "evaluate", value:
            return expression(value) + ";"
        case "print", values:
            return f'println("> ", {listed(values)});'
        case "delete", array, keys:
            return f"delete {array}[{listed(keys)}];"
        case "if", condition, then, otherwise:
            return f"if ({expression(condition)}) {statement(then)} else {statement(otherwise)}"
        case "for", name, rounds, body:
            return f"for ({name} = 0; {name} < {rounds}; {name}++) {statement(body)}"
        case "foreach", key, order, array, limit, body:
            return f"foreach ({key}{order} in {array}{' limit ' + expression(limit) if limit else ''}) " \
                   + statement(body)
        case "try", attempt, message, recovery:
            return f"try {statement(attempt)} catch ({message}) {statement(recovery)}"
        case "error", message:
            return f"error({expression(message)});"
        case "return", value:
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


def render(program, seed):
    lines = [f"global {name} = {literal(value)}" for name, value in program.scalars.items()]
    lines += [f"global {name}" for name in program.arrays]
    for function in program.functions.values():
        def typed(name, kind):
            return f"{name}:{kind}" if function.annotated else name
        parameters = ", ".join(typed(*parameter) for parameter in function.parameters.items())
        lines += [f"function {typed(function.name, function.type)}({parameters}) {statement(body)}"
                  for body in function.bodies]
    lines.append(f"probe begin({seed}) {{ try {statement(program.body)} catch (m) {{ println(m) }} }}")
    lines.append(f'probe begin({seed}) {{ printdln(" ", {", ".join(program.scalars)}) }}')
    lines += [f"probe begin({seed}) {summary(name, *shape)}" for name, shape in program.arrays.items()]
    return "\n".join(lines) + "\n"
