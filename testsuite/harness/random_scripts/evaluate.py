# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a tree by the language's rules. It shares nothing with the translator."""
import operator
import re

from .generate import STATS, STRING

STEPS_MAX = 20000


class TooLong(Exception):
    pass


class Jump(Exception):
    def __init__(self, kind, value=None):
        self.kind, self.value = kind, value


def wrap(number):
    return (number + 2**63) % 2**64 - 2**63


def divide(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "%": lambda a, b: a - b * divide(a, b),
    "&": operator.and_, "|": operator.or_, "^": operator.xor, ".": operator.add, "": lambda a, b: b,
    "<<": lambda a, b: a << b % 64, ">>": lambda a, b: a >> b % 64, ">>>": lambda a, b: a % 2**64 >> b % 64,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=~": lambda a, b: bool(re.search(b, a)), "!~": lambda a, b: not re.search(b, a),
}
LIBRARY = {"strlen": len, "substr": lambda text, start, length: text[start:start + max(length, 0)] * (start >= 0)}


class Machine:
    def __init__(self, program, string_size):
        self.program, self.string_size = program, string_size
        self.globals, self.locals = dict(program.scalars), {}
        self.arrays = {name: {} for name in program.arrays}
        self.output, self.steps = "", 0

    def fit(self, value):
        return value[:self.string_size - 1] if isinstance(value, str) else wrap(value)

    def values(self, trees):
        return tuple(None if tree is None else self.value(tree) for tree in trees)

    def slice(self, array, trees):
        wanted = self.values(trees)
        return [keys for keys in self.arrays[array] if all(want in (None, key) for want, key in zip(wanted, keys))]

    def locate(self, place):
        """The dictionary, the key, and the value if the key is missing."""
        if place[0] == "variable":
            return self.globals if place[1] in self.globals else self.locals, place[1], None
        return self.arrays[place[1]], self.values(place[2]), "" if self.program.arrays[place[1]][1] == STRING else 0

    def assign(self, sign, place, tree):
        """Returns the values before and after."""
        holder, key, missing = self.locate(place)
        value = self.value(tree)
        if sign == "<<<":
            holder.setdefault(key, []).append(value)
            return value, value
        before = holder.get(key, missing)
        holder[key] = self.fit(OPERATORS[sign](before, value))
        return before, holder[key]

    def call(self, name, arguments):
        if name in LIBRARY:
            return LIBRARY[name](*arguments)
        function, callers = self.program.functions[name], self.locals
        for body in function.bodies:
            self.locals = dict(zip(function.parameters, arguments))
            try:
                self.execute(body)
            except Jump as jump:
                if jump.kind == "return":
                    return jump.value
                if jump.kind != "next":
                    raise
            finally:
                self.locals = callers

    def value(self, tree):
        kind, *parts = tree
        if kind == "literal":
            value, = parts
            return value
        elif kind in ("variable", "element"):
            holder, key, missing = self.locate(tree)
            return holder.get(key, missing)
        elif kind == "call":
            name, arguments = parts
            return self.call(name, self.values(arguments))
        elif kind == "sprint":
            arguments, = parts
            return self.fit("".join(map(str, self.values(arguments))))
        elif kind == "extract":
            extractor, array, keys = parts
            keys = self.values(keys)
            return wrap((len if extractor == "count" else sum)(self.arrays[array].get(keys, [])))
        elif kind == "in":
            array, keys = parts
            return int(bool(self.slice(array, keys)))
        elif kind == "step":
            sign, place, after = parts
            return self.assign(sign, place, ("literal", 1))[not after]
        elif kind == "unary":
            sign, operand = parts
            return wrap({"-": operator.neg, "!": operator.not_, "~": operator.invert}[sign](self.value(operand)))
        elif kind == "binary" and parts[0] == "&&":
            _, left, right = parts
            return int(bool(self.value(left) and self.value(right)))
        elif kind == "binary" and parts[0] == "||":
            _, left, right = parts
            return int(bool(self.value(left) or self.value(right)))
        elif kind == "binary":
            sign, left, right = parts
            return self.fit(OPERATORS[sign](self.value(left), self.value(right)))
        elif kind == "ternary":
            condition, then, otherwise = parts
            return self.value(then if self.value(condition) else otherwise)
        elif kind == "assign":
            sign, place, value = parts
            return self.assign(sign, place, value)[1]
        raise ValueError(tree)

    def loop(self, name, values, body):
        for self.locals[name] in values:
            try:
                self.execute(body)
            except Jump as jump:
                if jump.kind == "break":
                    return
                if jump.kind != "continue":
                    raise

    def attempt(self, body):
        """Returns the error's text, or None."""
        try:
            self.execute(body)
        except Jump as jump:
            if jump.kind != "error":
                raise
            return jump.value

    def write(self, values, separator=""):
        self.output += separator.join(map(str, values)) + "\n"

    def execute(self, tree):
        self.steps += 1
        if self.steps > STEPS_MAX:
            raise TooLong
        kind, *parts = tree
        if kind == "block":
            statements, = parts
            for each in statements:
                self.execute(each)
        elif kind == "evaluate":
            value, = parts
            self.value(value)
        elif kind == "print":
            values, = parts
            self.write(("> ",) + self.values(values))
        elif kind == "delete":
            array, keys = parts
            for found in self.slice(array, keys):
                del self.arrays[array][found]
        elif kind == "if":
            condition, then, otherwise = parts
            self.execute(then if self.value(condition) else otherwise)
        elif kind == "for":
            name, rounds, body = parts
            self.loop(name, range(rounds), body)
        elif kind == "foreach":
            name, order, array, limit, body = parts
            most = max(self.value(limit), 0) if limit else None
            self.loop(name, sorted((key for key, in self.arrays[array]), reverse=order == "-")[:most], body)
        elif kind == "try":
            attempt, name, recovery = parts
            message = self.attempt(attempt)
            if message is not None:
                self.assign("", ("variable", name), ("literal", message))
                self.execute(recovery)
        else:
            value = parts
            raise Jump(kind, *self.values(value))

    def run(self):
        message = self.attempt(self.program.body)
        if message is not None:
            self.write([message])
        self.write(self.globals.values(), " ")
        for name, rows in self.arrays.items():
            has_statistics = self.program.arrays[name][1] == STATS
            parts = [part for keys, value in rows.items()
                     for part in keys + ((min(value), max(value)) if has_statistics else (value,))]
            self.write([len(rows), wrap(sum(len(part) if isinstance(part, str) else part for part in parts))], " ")
        return self.output
