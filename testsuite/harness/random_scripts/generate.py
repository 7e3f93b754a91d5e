# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes the trees. Only error() raises errors, since the optimiser may drop any other."""
import dataclasses
import random

LONG, STRING, STATS = "long", "string", "stats"
NUMBERS = [0, 0, 1, 1, 2, 3, 5, 7, 63, 64, 255, -1, -2, -100, 2**31, 2**32 + 1, 2**63 - 1, -2**63]
STRINGS = ["", "a", "b", "ab", "abab", "B c", "%d", 'q"\\', "0123456789", "longer than a word"]
PATTERNS = ["a", "^a*$", "(ab)+", "[0-9]{3}", "b$|^B", "^.?.?$", "[^a-z]", "(a|ab)(b|)a"]
ARITHMETIC = ["+", "-", "*", "&", "|", "^", "<<", ">>"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


@dataclasses.dataclass
class Function:
    name: str
    type: str
    parameters: dict
    annotated: bool
    bodies: list  # overloads; all but the last may say `next`
    writes: set


@dataclasses.dataclass
class Program:
    scalars: dict  # name: initial value
    arrays: dict  # name: (key types, value type)
    functions: dict
    body: tuple


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed = seed
        self.pick = self.random.choice
        self.globals = {f"g{seed}_{i}": kind for i, kind in enumerate([LONG, LONG, STRING, STRING])}
        self.arrays = {f"a{seed}_{i}": ([self.any_type() for _ in range(self.pick([1, 1, 2]))], kind)
                       for i, kind in enumerate([LONG, STRING, self.any_type(), STATS])}
        self.functions = {}
        self.locals, self.writes, self.frozen = {}, set(), set()
        self.result, self.may_defer, self.loops, self.names = None, False, 0, 0

    def any_type(self):
        return self.pick([LONG, LONG, STRING])

    def chance(self, probability):
        return self.random.random() < probability

    def new_name(self):
        self.names += 1
        return f"v{self.names}"

    def literal(self, kind):
        return "literal", self.pick(NUMBERS if kind == LONG else STRINGS)

    def variable(self, kind):
        return "variable", self.pick([name for name, has in {**self.globals, **self.locals}.items() if has == kind])

    def keys(self, array, depth, slices=False):
        return [None if slices and self.chance(0.4) else self.expression(kind, min(depth, 1))
                for kind in self.arrays[array][0]]

    def array_of(self, *kinds):
        return self.pick([name for name, (_, kind) in self.arrays.items() if kind in kinds])

    def place(self, kind, depth, changes):
        array = self.array_of(kind)
        if self.chance(0.6) or (changes and array in self.frozen):
            return self.variable(kind)
        if changes:
            self.writes.add(array)
        return "element", array, self.keys(array, depth)

    def call(self, kind, depth):
        fit = [each for each in self.functions.values() if each.type == kind and not each.writes & self.frozen]
        if not fit:
            return self.literal(kind)
        function = self.pick(fit)
        self.writes |= function.writes
        return "call", function.name, [self.expression(each, depth) for each in function.parameters.values()]

    def assignment(self, kind, depth):
        operator = self.pick(["", ""] + (ARITHMETIC if kind == LONG else ["."]))
        return "assign", operator, self.place(kind, depth, True), self.expression(kind, depth)

    def expression(self, kind, depth):
        if depth <= 0 or self.chance(0.1):
            return self.literal(kind) if self.chance(0.4) else self.variable(kind)
        depth -= 1

        def number():
            return self.expression(LONG, depth)

        def string():
            return self.expression(STRING, depth)

        array, statistics = self.pick(list(self.arrays)), self.array_of(STATS)
        return self.pick([
            lambda: self.place(kind, depth, False),
            lambda: self.assignment(kind, depth),
            lambda: self.call(kind, depth),
            lambda: ("ternary", number(), self.expression(kind, depth), self.expression(kind, depth)),
        ] + ([
            lambda: ("binary", ".", string(), string()),
            lambda: ("binary", ".", string(), string()),
            lambda: ("sprint", [string(), number()]),
            lambda: ("call", "substr", [string(), number(), number()]),
        ] if kind == STRING else [
            lambda: ("binary", self.pick(ARITHMETIC), number(), number()),
            lambda: ("binary", self.pick(ARITHMETIC + [">>>"]), number(), number()),
            lambda: ("binary", self.pick("/%"), number(), ("binary", "|", number(), ("literal", 1))),
            lambda: ("binary", self.pick(COMPARISONS), number(), number()),
            lambda: ("binary", self.pick(COMPARISONS), string(), string()),
            lambda: ("binary", self.pick(["&&", "||"]), number(), number()),
            lambda: ("binary", self.pick(["=~", "!~"]), string(), ("literal", self.pick(PATTERNS))),
            lambda: ("unary", self.pick("-!~"), number()),
            lambda: ("step", self.pick("+-"), self.place(LONG, depth, True), self.chance(0.5)),
            lambda: ("in", array, self.keys(array, depth, True)),
            lambda: ("extract", self.pick(["count", "sum"]), statistics, self.keys(statistics, depth)),
            lambda: ("call", "strlen", [string()]),
        ]))()

    def change_array(self):
        array = self.pick(list(self.arrays))
        if array in self.frozen:
            return "block", []
        self.writes.add(array)
        if self.chance(0.15):
            return "delete", array, self.keys(array, 1, True)
        kind = self.arrays[array][1]
        return "evaluate", ("assign", "<<<" if kind == STATS else "", ("element", array, self.keys(array, 1)),
                            self.expression(LONG if kind == STATS else kind, 2))

    def loop_body(self, depth, **names):
        before = dict(self.locals)
        self.locals.update(names)
        self.loops += 1
        body = self.block(depth)
        self.loops -= 1
        self.locals = before
        return body

    def foreach(self, depth):
        """Rows that sort alike have no set order, so only arrays with one key are looped over."""
        single = [name for name, (keys, _) in self.arrays.items() if len(keys) == 1]
        if not single:
            return "block", []
        array, key, frozen = self.pick(single), self.new_name(), self.frozen
        self.frozen = frozen | {array}
        limit = self.expression(LONG, 1) if self.chance(0.3) else None
        loop = "foreach", key, self.pick("+-"), array, limit, self.loop_body(depth, **{key: self.arrays[array][0][0]})
        self.frozen = frozen
        return loop

    def jump(self):
        choices = [("error", self.expression(STRING, 1))]
        choices += [("break",), ("continue",)] * bool(self.loops) + [("next",)] * 3 * self.may_defer
        if self.result:
            choices += [("return", self.expression(self.result, 2))] * 2
        return "if", self.expression(LONG, 2), self.pick(choices), ("block", [])

    def attempt(self, depth):
        return "try", self.block(depth), self.variable(STRING)[1], self.block(depth)

    def statement(self, depth):
        simple = [
            lambda: ("evaluate", self.assignment(self.any_type(), 3)),
            lambda: ("evaluate", self.expression(self.any_type(), 3)),
            lambda: ("print", [self.expression(self.any_type(), 3) for _ in range(2)]),
            lambda: ("print", [self.expression(self.any_type(), 3)]),
            self.change_array, self.change_array, self.jump,
        ]
        nested = [
            lambda: ("if", self.expression(LONG, 2), self.block(depth - 1), self.block(depth - 1)),
            lambda: ("for", self.new_name(), self.pick([0, 2, 3]), self.loop_body(depth - 1)),
            lambda: self.foreach(depth - 1),
            lambda: self.attempt(depth - 1),
        ]
        return self.pick(simple + nested * (depth > 0))()

    def block(self, depth):
        return "block", [self.statement(depth) for _ in range(self.random.randint(0, 3))]

    def start_body(self, parameters):
        own = {self.new_name(): kind for kind in [LONG, LONG, STRING]}
        self.locals = {**parameters, **own}
        return [("evaluate", ("assign", "", ("variable", name), self.literal(kind))) for name, kind in own.items()]

    def add_function(self):
        parameters = {self.new_name(): self.any_type() for _ in range(self.random.randint(0, 3))}
        self.result, self.writes, bodies = self.any_type(), set(), []
        for self.may_defer in self.pick([[False], [False], [True, False]]):
            start = self.start_body(parameters)
            bodies.append(("block", start + [self.block(1), ("return", self.expression(self.result, 2))]))
        name = f"f{self.seed}_{len(self.functions)}"
        self.functions[name] = Function(name, self.result, parameters, self.chance(0.5), bodies, self.writes)

    def program(self):
        for _ in range(3):
            self.add_function()
        self.result, self.writes = None, set()
        body = self.start_body({}) + [self.change_array() for _ in range(6)] + [self.attempt(2) for _ in range(4)]
        scalars = {name: self.literal(kind)[1] for name, kind in self.globals.items()}
        return Program(scalars, self.arrays, self.functions, ("block", body))
