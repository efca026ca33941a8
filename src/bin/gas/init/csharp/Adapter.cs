// Connects an engine to `gas conform`, in JSON lines on standard input and output.
//
// To test your own engine, change the calls into Engine.cs. Start with a few capabilities, and add one at a time.
// `gas schema --protocol` describes every message. Print your own logs to standard error.

using System.Text.Json;
using System.Text.Json.Nodes;
using Combat;

string[] capabilities =
[
    "instant", "infinite", "duration", "periodic", "execute_on_apply", "add", "multiply", "override", "bounds",
    "stack_by_target", "stack_limit", "stack_duration_reset", "stack_duration_extend", "stack_duration_keep",
    "stack_period_reset", "stack_period_keep", "stack_expiry_remove_one", "remove_stacks", "bases", "stacks",
];
// Where the engine differs from the rules on purpose, such as `new { whole_numbers = true }`.
var dialect = new { };

Dictionary<string, Actor> actors = [];
Dictionary<string, Effect> effects = [];
Dictionary<int, ActiveEffect?> handles = [];

while (Console.ReadLine() is { } line)
{
    Console.WriteLine(JsonSerializer.Serialize(Answer(JsonNode.Parse(line)!)));
}

object Answer(JsonNode request)
{
    switch (Text(request["command"]))
    {
        case "reset":
            (actors, effects, handles) = ([], [], []);
            return new { version = 1, capabilities, dialect };
        case "define":
            var stats = Items(request["attributes"]).ToDictionary(data => Text(data["name"]), StatOf);
            actors = Items(request["actors"]).ToDictionary(Text, _ => new Actor(stats));
            effects = Items(request["effects"]).Select(EffectOf).ToDictionary(effect => effect.Name);
            break;
        case "apply":
            handles[(int)request["handle"]!] = actors[Text(request["target"])].Apply(effects[Text(request["effect"])]);
            break;
        case "remove":
            if (handles[(int)request["handle"]!] is { } active) actors[Text(request["target"])].Remove(active, (int?)request["stacks"]);
            break;
        case "advance":
            foreach (var actor in actors.Values) actor.Advance((long)request["microseconds"]!);
            break;
        case var command:
            return new { error = $"the adapter has no command {command}" };
    }
    return new { actors = actors.ToDictionary(actor => actor.Key, actor => Show(actor.Value)) };
}

object Show(Actor actor) => new
{
    current = actor.Bases.Keys.ToDictionary(name => name, actor.Current),
    @base = actor.Bases,
    stacks = actor.Effects.GroupBy(it => it.Effect.Name).ToDictionary(group => group.Key, group => group.Sum(it => it.Stacks)),
};

static string Text(JsonNode? node) => (string)node!;

static IEnumerable<JsonNode> Items(JsonNode? list) => list!.AsArray().Select(item => item!);

static T Word<T>(JsonNode? node) where T : struct => Enum.Parse<T>(Text(node), ignoreCase: true);

static long? Microseconds(JsonNode? seconds) => seconds is null ? null : (long)Math.Round((double)seconds * 1000) * 1000;

static Stat StatOf(JsonNode data) =>
    new((double)data["base"]!, (double?)data["min"] ?? double.MinValue, (double?)data["max"] ?? double.MaxValue);

static Effect EffectOf(JsonNode data) => new(
    Text(data["name"]),
    [.. Items(data["modifiers"]).Select(it => new Modifier(Text(it["attribute"]), Word<Operation>(it["operation"]), (double)it["magnitude"]!))],
    IsInstant: data["duration"] is null && !(bool)data["infinite"]!,
    Microseconds(data["duration"]),
    Microseconds(data["period"]),
    (bool)data["execute_on_apply"]!,
    data["stacking"] is { } stacking ? StackingOf(stacking) : null);

static Stacking StackingOf(JsonNode data) =>
    new((int?)data["limit"], Word<Restack>(data["duration"]), Word<Restack>(data["period"]), Text(data["expiry"]) == "remove_one");
