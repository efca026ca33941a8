//! The interface that the harness drives an engine through, and its three implementations.

mod core;
mod oracle;
mod untraced;

pub(crate) use self::core::global_id;
pub use self::core::{CoreClient, CoreEngine, compile_rules, seal};
pub use gas_oracle::Oracle;
pub use untraced::UntracedEngine;

use gas_oracle::{OneShot, Update};
use gas_schema::{
    ActorNumber, ActorState, AttributeName, Command, Diagnostic, Micros, Name, Outcome, Refusal, Request,
};
use gas_schema::{RequestKey, RuleSet, State, Vocabulary};

/// An implementation of the rules, with one world. It speaks the plain data of gas-schema.
///
/// A method with a default is an optional capability, which `None` says that the engine lacks.
pub trait Engine: Send + Sync {
    /// Checks the rules, and gives an empty world. `vocabulary` has the tags and caller values that steps will use.
    fn load(rules: &RuleSet, vocabulary: &Vocabulary) -> Result<Self, Vec<Diagnostic>>
    where
        Self: Sized;

    /// What a report of a difference calls it.
    fn name(&self) -> &'static str;

    /// Another empty world under the same rules.
    fn start(&self, seed: u64) -> Box<dyn Engine>;

    /// Runs a command from the host, with its resolving. Without [`Tracing`] the outcome has no entries.
    fn run(&mut self, command: &Command) -> Outcome;

    /// Makes an effect label name nothing. A line that ends in `as L` does this first.
    fn forget_effect_label(&mut self, label: &Name);

    /// Moves the clock to `time`, and does all that is due by then.
    fn advance_to(&mut self, time: Micros);

    /// All that can be seen of the world (TRACE-3).
    fn observe(&self) -> State;

    /// One actor of [`observe`](Self::observe), unless it is forgotten. `reuse` is an old state that may lend its memory.
    fn observe_actor(&self, actor: ActorNumber, _reuse: Option<ActorState>) -> Option<ActorState> {
        self.observe().actors.into_iter().find(|state| state.number == actor)
    }

    /// Gives timer-by-timer tracing, so that each step can be compared.
    fn tracing(&mut self) -> Option<&mut dyn Tracing> {
        None
    }

    /// An independent copy of the world.
    fn try_clone(&self) -> Option<Box<dyn Engine>> {
        None
    }

    /// Saves the world and replaces it with the restored copy. The error says why that failed.
    fn save_and_restore(&mut self) -> Option<Result<(), String>> {
        None
    }

    /// Serves clients that exchange messages with it.
    fn server(&mut self) -> Option<&mut dyn MessageServer> {
        None
    }

    /// Says what clients should see, with no messages.
    fn server_model(&mut self) -> Option<&mut dyn ServerModel> {
        None
    }

    /// gas-core itself, for the laws about the parts of its API that no command reaches.
    fn core(&self) -> Option<&CoreEngine> {
        None
    }

    /// What an activation would give, asked without making it.
    fn can_activate(&self, _: &Request<Name>) -> Option<Result<(), Refusal>> {
        None
    }

    /// How an actor's attribute comes to its value, on several lines.
    fn explain(&self, _: &Name, _: &AttributeName) -> Option<String> {
        None
    }
}

/// An engine that fires timers one at a time, and gives the trace of each.
pub trait Tracing {
    /// When the first timer is due.
    fn next_timer(&mut self) -> Option<Micros>;

    /// Fires the first timer due by `until`, with its resolving. With none it moves the clock there, and gives `None`.
    fn fire_timer(&mut self, until: Micros) -> Option<Outcome>;
}

/// The server's end of the messages of NET-2 and NET-8. Clients are numbered from 0 in the order of joining.
pub trait MessageServer {
    /// Adds a client that owns these actors, and returns its number and the client.
    fn join(&mut self, owns: &[ActorNumber]) -> (u32, CoreClient);

    fn leave(&mut self, client: u32);

    /// Limits the actors that a client is told of (NET-13). A server that withholds none need not.
    fn set_relevant(&mut self, _client: u32, _relevant: Option<&[ActorNumber]>) {}

    /// Has a client predict a request, and gives its key. The server only turns actors' numbers into handles.
    fn predict(&self, client: &mut CoreClient, request: &Request<ActorNumber>) -> Result<u32, Refusal>;

    /// Takes a client's message, which arrives after the timers due by `arrival` and before the requests due then.
    fn receive(&mut self, client: u32, message: &[u8], arrival: Micros) -> Result<(), String>;

    /// Runs the first request that is due now. The outcome's refusal is why it was rejected.
    fn serve_next(&mut self) -> Option<(RequestKey, Outcome)>;

    fn update(&mut self, client: u32) -> Vec<u8>;

    /// Whether a step has run that a client is not known to have heard of.
    fn has_news(&self, client: u32) -> bool;
}

/// A server that is handed requests as plain data, and says what each update should hold.
pub trait ServerModel {
    /// Runs a request now. The outcome's refusal is why it was rejected.
    fn serve(&mut self, request: &DueRequest<'_>) -> Outcome;

    /// What an update made now should hold (NET-8).
    fn update_for(&self, client: u32, owns: &[ActorNumber]) -> Update;

    /// As [`Self::update_for`], with only the relevant actors, for a server that withholds the others (NET-13).
    fn update_within(&self, client: u32, owns: &[ActorNumber], _relevant: Option<&[ActorNumber]>) -> Update {
        self.update_for(client, owns)
    }

    /// The one-shots of the last step (NET-6).
    fn one_shots(&self) -> &[OneShot];
}

/// A client's request that the server is to run now.
pub struct DueRequest<'a> {
    pub key: RequestKey,
    pub owns: &'a [ActorNumber],
    pub request: &'a Request<ActorNumber>,
    /// The client's clock when it was made.
    pub stamp: Micros,
    /// The server's clock when it arrived.
    pub arrival: Micros,
}

/// TIME-1: the instant `length` after `time`, on a clock that stops at 2^62 microseconds.
pub(crate) fn later(time: Micros, length: Micros) -> Micros {
    Micros(time.0.saturating_add(length.0).min(1 << 62))
}
