"""Connects an engine to `gas conform`, in JSON lines on standard input and output.

To test your own engine, change the calls into engine.py. Start with a few capabilities, and add one at a time.
`gas schema --protocol` describes every message. Print your own logs to standard error.
"""

from __future__ import annotations

import json
import math
import sys
from typing import Any

from engine import ActiveEffect, Actor, Attribute, Effect, Modifier, Stacking

Json = dict[str, Any]

CAPABILITIES = [
    "instant",
    "infinite",
    "duration",
    "periodic",
    "execute_on_apply",
    "add",
    "multiply",
    "override",
    "bounds",
    "stack_by_target",
    "stack_limit",
    "stack_duration_reset",
    "stack_duration_extend",
    "stack_duration_keep",
    "stack_period_reset",
    "stack_period_keep",
    "stack_expiry_remove_one",
    "remove_stacks",
    "bases",
    "stacks",
]
# Where the engine differs from the rules on purpose, such as {"whole_numbers": True}.
DIALECT: Json = {}


def microseconds(seconds: float | None) -> int | None:
    return None if seconds is None else round(seconds * 1000) * 1000


def attribute_of(data: Json) -> Attribute:
    minimum, maximum = data["min"], data["max"]
    return Attribute(data["base"], -math.inf if minimum is None else minimum, math.inf if maximum is None else maximum)


def stacking_of(data: Json) -> Stacking:
    return Stacking(data["limit"], data["duration"], data["period"] == "reset", data["expiry"] == "remove_one")


def effect_of(data: Json) -> Effect:
    return Effect(
        name=data["name"],
        modifiers=[Modifier(it["attribute"], it["operation"], it["magnitude"]) for it in data["modifiers"]],
        is_instant=data["duration"] is None and not data["infinite"],
        duration=microseconds(data["duration"]),
        period=microseconds(data["period"]),
        executes_on_apply=data["execute_on_apply"],
        stacking=stacking_of(data["stacking"]) if data["stacking"] else None,
    )


class Adapter:
    def __init__(self) -> None:
        self.actors: dict[str, Actor] = {}
        self.effects: dict[str, Effect] = {}
        self.handles: dict[int, ActiveEffect | None] = {}

    def answer(self, request: Json) -> Json:
        command = request["command"]
        if command == "reset":
            self.actors, self.effects, self.handles = {}, {}, {}
            return {"version": 1, "capabilities": CAPABILITIES, "dialect": DIALECT}
        if command == "define":
            attributes = {data["name"]: attribute_of(data) for data in request["attributes"]}
            self.actors = {name: Actor(attributes) for name in request["actors"]}
            self.effects = {data["name"]: effect_of(data) for data in request["effects"]}
        elif command == "apply":
            self.handles[request["handle"]] = self.actors[request["target"]].apply(self.effects[request["effect"]])
        elif command == "remove":
            if (active := self.handles[request["handle"]]) is not None:
                self.actors[request["target"]].remove(active, request["stacks"])
        elif command == "advance":
            for actor in self.actors.values():
                actor.advance(request["microseconds"])
        else:
            return {"error": f"the adapter has no command {command}"}
        return {"actors": {name: self.show(actor) for name, actor in self.actors.items()}}

    def show(self, actor: Actor) -> Json:
        return {
            "current": {name: actor.current(name) for name in actor.attributes},
            "base": actor.bases,
            "stacks": {name: sum(it.stacks for it in actor.effects if it.effect.name == name) for name in self.effects},
        }


def main() -> None:
    adapter = Adapter()
    for line in sys.stdin.buffer:
        print(json.dumps(adapter.answer(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
