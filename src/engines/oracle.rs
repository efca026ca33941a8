//! Implements [`Engine`] for the oracle, which already uses the plain data of gas-schema.

use super::{DueRequest, Engine, ServerModel, Tracing};
use gas_oracle::{OneShot, Oracle, Update};
use gas_schema::{ActorNumber, Command, Diagnostic, Micros, Name, Outcome, RuleSet, Span, State, Vocabulary};

impl Engine for Oracle {
    fn load(rules: &RuleSet, _: &Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        Self::new(rules, 0).map_err(|why| vec![Diagnostic::error(Span::default(), why.to_string())])
    }

    fn name(&self) -> &'static str {
        "oracle"
    }

    fn start(&self, seed: u64) -> Box<dyn Engine> {
        Box::new(self.with_seed(seed))
    }

    fn run(&mut self, command: &Command) -> Outcome {
        self.run(command)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        self.forget_effect_label(label);
    }

    fn advance_to(&mut self, time: Micros) {
        while self.fire_timer(time).is_some() {}
    }

    fn observe(&self) -> State {
        self.state()
    }

    fn tracing(&mut self) -> Option<&mut dyn Tracing> {
        Some(self)
    }

    fn try_clone(&self) -> Option<Box<dyn Engine>> {
        Some(Box::new(self.clone()))
    }

    fn server_model(&mut self) -> Option<&mut dyn ServerModel> {
        Some(self)
    }
}

impl Tracing for Oracle {
    fn next_timer(&mut self) -> Option<Micros> {
        Oracle::next_timer(self)
    }

    fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        self.fire_timer(until)
    }
}

impl ServerModel for Oracle {
    fn serve(&mut self, due: &DueRequest<'_>) -> Outcome {
        let served = self.serve(due.key, due.owns, due.request, due.stamp, due.arrival);
        Outcome { refusal: served.rejection, trace: served.outcome.trace }
    }

    fn update_for(&self, client: u32, owns: &[ActorNumber]) -> Update {
        self.update_for(client, owns)
    }

    fn update_within(&self, client: u32, owns: &[ActorNumber], relevant: Option<&[ActorNumber]>) -> Update {
        self.update_within(client, owns, relevant)
    }

    fn one_shots(&self) -> &[OneShot] {
        self.one_shots()
    }
}
