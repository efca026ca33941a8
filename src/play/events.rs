//! What the rules' scripts send and wait for.

use gas_schema::{
    Action, RuleSet, Tag, Wait,
    visit::{self, Part},
};

/// Every statement of the rules, those of native callbacks included.
pub(super) fn actions(rules: &RuleSet) -> Vec<&Action> {
    let mut actions = Vec::new();
    visit::parts(rules, &mut |part| {
        if let Part::Script(_, script) = part {
            actions.extend(visit::statements(script).map(|statement| &statement.action));
        }
    });
    actions
}

/// The events that the host or a script can send. `None` stands for all that any ability waits for.
pub(super) fn sendable_events(rules: &RuleSet) -> Option<Vec<Tag>> {
    // By default the host sends whatever is listened for and no script sends.
    let by_host = rules.check.events.as_ref()?;
    let by_scripts = actions(rules).into_iter().filter_map(|action| match action {
        Action::Event(tag, ..) => Some(tag),
        _ => None,
    });
    Some(by_host.iter().chain(by_scripts).cloned().collect())
}

/// The list of each `wait_any`.
pub(super) fn waits(rules: &RuleSet) -> impl Iterator<Item = &Vec<Wait>> {
    let written = actions(rules).into_iter().filter_map(|action| match action {
        Action::Wait(_, waits) => Some(waits),
        _ => None,
    });
    written.chain(rules.natives.iter().flat_map(|native| &native.waits).map(|waits| &waits.body))
}
