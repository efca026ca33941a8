//! Counts a client's rejections and corrections, and checks them under the law Prophecy.

use super::{Client, SentUpdate};
use crate::compare::same_state;
use crate::flaws::Fault;
use crate::laws::Law;
use crate::run::host::Host;
use crate::run::network::prophecy::{UnpredictableStep, is_correction, matches_server};
use crate::run::network::requests::for_oracle;
use crate::run::network::{Cause, NetCounts};
use gas_schema::State;

impl Client {
    /// What the client could not have predicted between its confirmed update and this one.
    fn unpredictable_until(&self, update: &SentUpdate) -> &[UnpredictableStep] {
        &self.unpredictable_steps[self.update.progress.unpredictable_steps..update.progress.unpredictable_steps]
    }

    pub(super) fn try_prophecy(&self, host: &Host, update: &SentUpdate, counts: &mut NetCounts) -> Result<(), Fault> {
        let answered = self.requests.answered_by(update.progress.requests);
        let (Some(old), Some(new)) = (&self.update.expected, &update.expected) else { return Ok(()) };
        if self.update.withholds_simulated
            || update.withholds_simulated
            || !self.unpredictable_until(update).is_empty()
            || self.update.simulated.reach_frozen(answered)
        {
            return Ok(());
        }
        counts.prophecies += u64::from(!answered.is_empty());
        let predicted = gas_oracle::view(old, &for_oracle(answered), new.now()).state;
        matches_server([&predicted, &new.state()], &self.owns, &host.setup.rules, &host.names)
    }

    pub(super) fn count_rejections(&mut self, host: &mut Host, update: &SentUpdate, counts: &mut NetCounts) {
        for sent in self.requests.answered_by(update.progress.requests) {
            let Some(reason) = sent.rejection else { continue };
            host.last.note_refusal(reason);
            self.rejected.extend(sent.label.clone());
            counts.rejections += 1;
            counts.undoing_rejections += u64::from(self.undone.contains(&sent.key) || self.affects_view(sent.key));
        }
        self.note_early_undoing(update);
    }

    /// Whether the view would differ without a pending request.
    fn affects_view(&self, key: u32) -> bool {
        let others = for_oracle(self.requests.pending().iter().filter(|other| other.key != key));
        let differs = |expected| !same_state(self.view(), &gas_oracle::view(expected, &others, self.view().now).state);
        self.update.expected.as_ref().is_some_and(differs)
    }

    /// Notes the pending requests that this update's replay already undoes, before a later update rejects them.
    fn note_early_undoing(&mut self, update: &SentUpdate) {
        let left = &self.requests.pending()[self.requests.answered_by(update.progress.requests).len()..];
        let Some(expected) = update.expected.as_ref().filter(|_| left.iter().any(|sent| sent.ability.is_some())) else {
            return;
        };
        let refusals = gas_oracle::view(expected, &for_oracle(left), self.view().now).refusals;
        let refused = left.iter().zip(refusals).filter_map(|(sent, refusal)| refusal.and(Some(sent.key)));
        let undone: Vec<u32> = refused.filter(|key| !self.undone.contains(key) && self.affects_view(*key)).collect();
        self.undone.extend(undone);
    }

    /// Returns the cause to record if this update turns out to be a correction.
    pub(super) fn correction_cause(&self, update: &SentUpdate) -> Option<UnpredictableStep> {
        let pending = self.requests.pending();
        let unanswered = &pending[self.requests.answered_by(update.progress.requests).len()..];
        let unpredictable = self.unpredictable_until(update).first().cloned().or_else(|| {
            let cause = if unanswered.first().is_some_and(|sent| sent.stamp < update.progress.time) {
                Cause::Late
            } else if self.update.simulated.reach_frozen(pending) {
                Cause::FrozenActor
            } else {
                (self.update.withholds_simulated || update.withholds_simulated).then_some(Cause::Withheld)?
            };
            Some(UnpredictableStep { cause, ability: None })
        })?;
        let ability = unpredictable.ability.or_else(|| pending.iter().find_map(|sent| sent.ability.clone()));
        Some(UnpredictableStep { ability, ..unpredictable })
    }

    /// NET-9: each correction needs a cause that the client could not predict, and the client must count it too.
    pub(super) fn count_correction(
        &mut self,
        before: &State,
        correction_cause: Option<UnpredictableStep>,
        counts: &mut NetCounts,
    ) -> Result<(), Fault> {
        if is_correction(before, &self.engine.owned_view(), &self.owns) {
            let unexplained =
                || Law::Prophecy.broken("it was corrected, and nothing happened that it could not predict".into());
            let UnpredictableStep { cause, ability } = correction_cause.ok_or_else(unexplained)?;
            self.corrections += 1;
            *counts.corrections.entry((ability, cause)).or_default() += 1;
        }
        match (self.engine.corrections(), self.corrections) {
            (told, seen) if told == seen => Ok(()),
            (told, seen) => Err(Law::View.broken(format!("it counts {told} corrections, and has had {seen}"))),
        }
    }
}
