"""A small engine of attributes and effects. `gas conform -- python3 engine.py` tests it, through adapter.py."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Attribute:
    base: float
    minimum: float
    maximum: float

    def clamp(self, value: float) -> float:
        return max(self.minimum, min(value, self.maximum))


@dataclass(frozen=True)
class Modifier:
    attribute: str
    operation: str  # "add", "multiply" or "override"
    magnitude: float

    def scaled(self, stacks: int) -> float:
        if self.operation == "add":
            return self.magnitude * stacks
        if self.operation == "multiply":
            return (self.magnitude - 1) * stacks + 1
        return self.magnitude


@dataclass(frozen=True)
class Stacking:
    limit: int | None
    duration: str  # What a restack does to the expiry: "reset", "extend" or "keep".
    resets_period: bool
    expires_singly: bool


@dataclass(frozen=True)
class Effect:
    """Times are whole microseconds, so that ten ticks of 0.1 s are exactly 1 s."""

    name: str
    modifiers: list[Modifier]
    is_instant: bool
    duration: int | None
    period: int | None
    executes_on_apply: bool
    stacking: Stacking | None


@dataclass(eq=False)
class ActiveEffect:
    effect: Effect
    stacks: int = 1
    expiry: int | None = None
    next_tick: int | None = None


class Actor:
    def __init__(self, attributes: dict[str, Attribute]) -> None:
        self.attributes = attributes
        self.bases = {name: attribute.base for name, attribute in attributes.items()}
        self.effects: list[ActiveEffect] = []
        self.now = 0

    def current(self, name: str) -> float:
        """The value is computed afresh from the base, so that removing a buff leaves nothing behind."""
        bonus, factor = 0.0, 1.0
        for active in self.effects:
            for modifier in active.effect.modifiers:
                if modifier.attribute != name or active.effect.period is not None:
                    continue
                magnitude = modifier.scaled(active.stacks)
                if modifier.operation == "override":
                    return self.attributes[name].clamp(magnitude)
                if modifier.operation == "add":
                    bonus += magnitude
                else:
                    factor += magnitude - 1
        return self.attributes[name].clamp((self.bases[name] + bonus) * factor)

    def apply(self, effect: Effect) -> ActiveEffect | None:
        """Gives the effect that was added or restacked."""
        if effect.is_instant:
            self._execute(effect, 1)
            return None
        if effect.stacking is not None:
            for active in self.effects:
                if active.effect is effect:
                    self._restack(active, effect.stacking)
                    return active
        active = ActiveEffect(effect)
        self.effects.append(active)
        self._start_duration(active)
        self._start_period(active)
        return active

    def remove(self, active: ActiveEffect, stacks: int | None = None) -> None:
        if active not in self.effects:
            return
        if stacks is not None and stacks < active.stacks:
            active.stacks -= stacks
        else:
            self.effects.remove(active)

    def advance(self, microseconds: int) -> None:
        """Fires each timer at its own time. On a tie the oldest effect goes first, and its tick before its expiry."""
        end = self.now + microseconds
        while (due := self._next_due()) is not None and due <= end:
            self.now = due
            active = next(active for active in self.effects if due in (active.next_tick, active.expiry))
            if active.next_tick == due and active.effect.period is not None:
                active.next_tick = due + active.effect.period
                self._execute(active.effect, active.stacks)
            else:
                self._expire(active)
        self.now = end

    def _next_due(self) -> int | None:
        times = (time for active in self.effects for time in (active.next_tick, active.expiry) if time is not None)
        return min(times, default=None)

    def _execute(self, effect: Effect, stacks: int) -> None:
        for modifier in effect.modifiers:
            base, magnitude = self.bases[modifier.attribute], modifier.scaled(stacks)
            value = {"add": base + magnitude, "multiply": base * magnitude, "override": magnitude}[modifier.operation]
            self.bases[modifier.attribute] = self.attributes[modifier.attribute].clamp(value)

    def _start_duration(self, active: ActiveEffect) -> None:
        if active.effect.duration is not None:
            active.expiry = self.now + active.effect.duration

    def _start_period(self, active: ActiveEffect) -> None:
        if active.effect.period is not None:
            active.next_tick = self.now + active.effect.period
            if active.effect.executes_on_apply:
                self._execute(active.effect, active.stacks)

    def _restack(self, active: ActiveEffect, stacking: Stacking) -> None:
        if stacking.limit is None or active.stacks < stacking.limit:
            active.stacks += 1
        if stacking.duration == "reset":
            self._start_duration(active)
        elif stacking.duration == "extend" and active.expiry is not None and active.effect.duration is not None:
            active.expiry += active.effect.duration
        if stacking.resets_period:
            self._start_period(active)

    def _expire(self, active: ActiveEffect) -> None:
        if active.effect.stacking is not None and active.effect.stacking.expires_singly and active.stacks > 1:
            active.stacks -= 1
            self._start_duration(active)
        else:
            self.effects.remove(active)


if __name__ == "__main__":
    import adapter

    adapter.main()
