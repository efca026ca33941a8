// A small engine of attributes and effects. Adapter.cs connects it to `gas conform`.

namespace Combat;

public enum Operation { Add, Multiply, Override }

/// <summary>What a restack does to a timer.</summary>
public enum Restack { Reset, Keep, Extend }

public sealed record Stat(double Base, double Minimum, double Maximum)
{
    public double Clamp(double value) => Math.Max(Minimum, Math.Min(value, Maximum));
}

public sealed record Modifier(string Attribute, Operation Operation, double Magnitude)
{
    public double Scaled(int stacks) => Operation switch
    {
        Operation.Add => Magnitude * stacks,
        Operation.Multiply => (Magnitude - 1) * stacks + 1,
        _ => Magnitude,
    };
}

public sealed record Stacking(int? Limit, Restack Duration, Restack Period, bool ExpiresSingly);

/// <summary>Times are whole microseconds, so that ten ticks of 0.1 s are exactly 1 s.</summary>
public sealed record Effect(
    string Name, Modifier[] Modifiers, bool IsInstant, long? Duration, long? Period, bool ExecutesOnApply, Stacking? Stacking);

public sealed class ActiveEffect(Effect effect)
{
    public Effect Effect { get; } = effect;
    public int Stacks { get; set; } = 1;
    public long? Expiry { get; set; }
    public long? NextTick { get; set; }
}

public sealed class Actor(IReadOnlyDictionary<string, Stat> stats)
{
    private long now;

    public Dictionary<string, double> Bases { get; } = stats.ToDictionary(stat => stat.Key, stat => stat.Value.Base);
    public List<ActiveEffect> Effects { get; } = [];

    /// <summary>The value is computed afresh from the base, so that removing a buff leaves nothing behind.</summary>
    public double Current(string attribute)
    {
        double bonus = 0, factor = 1;
        foreach (var active in Effects.Where(active => active.Effect.Period is null))
        {
            foreach (var modifier in active.Effect.Modifiers.Where(modifier => modifier.Attribute == attribute))
            {
                var magnitude = modifier.Scaled(active.Stacks);
                if (modifier.Operation == Operation.Override) return stats[attribute].Clamp(magnitude);
                if (modifier.Operation == Operation.Add) bonus += magnitude;
                else factor += magnitude - 1;
            }
        }
        return stats[attribute].Clamp((Bases[attribute] + bonus) * factor);
    }

    /// <summary>Gives the effect that was added or restacked.</summary>
    public ActiveEffect? Apply(Effect effect)
    {
        if (effect.IsInstant)
        {
            Execute(effect, 1);
            return null;
        }
        if (effect.Stacking is { } stacking && Effects.Find(active => active.Effect.Name == effect.Name) is { } stack)
        {
            if (stacking.Limit is null || stack.Stacks < stacking.Limit) stack.Stacks++;
            if (stacking.Duration == Restack.Reset) stack.Expiry = now + effect.Duration;
            if (stacking.Duration == Restack.Extend) stack.Expiry += effect.Duration;
            if (stacking.Period == Restack.Reset) StartPeriod(stack);
            return stack;
        }
        var added = new ActiveEffect(effect) { Expiry = now + effect.Duration };
        Effects.Add(added);
        StartPeriod(added);
        return added;
    }

    public void Remove(ActiveEffect active, int? stacks = null)
    {
        if (stacks < active.Stacks) active.Stacks -= stacks.Value;
        else Effects.Remove(active);
    }

    /// <summary>Fires each timer at its own time. On a tie the oldest effect goes first, and its tick before its expiry.</summary>
    public void Advance(long microseconds)
    {
        var end = now + microseconds;
        while (Effects.SelectMany(active => new[] { active.NextTick, active.Expiry }).Min() is { } due && due <= end)
        {
            now = due;
            var active = Effects.First(active => active.NextTick == due || active.Expiry == due);
            if (active.NextTick == due)
            {
                active.NextTick += active.Effect.Period;
                Execute(active.Effect, active.Stacks);
            }
            else
            {
                active.Expiry += active.Effect.Duration;
                Remove(active, active.Effect.Stacking is { ExpiresSingly: true } ? 1 : null);
            }
        }
        now = end;
    }

    private void StartPeriod(ActiveEffect active)
    {
        active.NextTick = now + active.Effect.Period;
        if (active.Effect.ExecutesOnApply) Execute(active.Effect, active.Stacks);
    }

    private void Execute(Effect effect, int stacks)
    {
        foreach (var modifier in effect.Modifiers)
        {
            double old = Bases[modifier.Attribute], magnitude = modifier.Scaled(stacks);
            Bases[modifier.Attribute] = stats[modifier.Attribute].Clamp(modifier.Operation switch
            {
                Operation.Add => old + magnitude,
                Operation.Multiply => old * magnitude,
                _ => magnitude,
            });
        }
    }
}
