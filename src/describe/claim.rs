//! What one line of a sheet says, and its wording.

use gas_schema::Name;
use std::fmt;

/// The sections of a sheet, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Effects,
    Abilities,
    Attributes,
    Tags,
}

/// A line without its amounts. Plays that make the same claim share the line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Claim {
    pub section: Section,
    /// The effect, ability, attribute or tag.
    pub subject: String,
    pub behaviour: Behaviour,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Behaviour {
    /// This comes first, so that a search of the ordered claims about one subject can start from it.
    Incomplete,
    BehindIncomplete,
    Costs {
        attribute: String,
    },
    IsPaid {
        attribute: String,
    },
    ActsWithoutCost,
    HasCooldown,
    ActsWithoutCooldown,
    Changes {
        holder: Holder,
        attribute: String,
        direction: Direction,
        timing: Timing,
    },
    Applies {
        holder: Holder,
        effect: Name,
    },
    Launches {
        effect: Name,
    },
    Cancels {
        ability: Name,
    },
    Lasts,
    LastsUntilRemoved,
    Removes {
        effect: Name,
    },
    SetsOff {
        rule: Name,
    },
    SetsOffOnExpiry {
        rule: Name,
    },
    CanMiss,
    Ranges,
    IsHeld,
    IsHeldUntilRemoved,
    IsKeptUp {
        ability: Name,
    },
    /// An ability was activated. The line is kept only if the ability has no other.
    Runs,
    Unseen,
}

/// Whose attribute or effect it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Holder {
    Target,
    Source,
    User,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Direction {
    Lowers,
    Raises,
    Sets,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timing {
    Once,
    EachTick,
    WhileItLasts,
}

/// The least and the greatest amount, each already rounded.
#[derive(Clone, Copy)]
pub(super) struct Amounts(pub f32, pub f32);

impl fmt::Display for Amounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, greatest] = [self.0, self.1].map(crate::wording::Number);
        if self.0 == self.1 { write!(f, "{least}") } else { write!(f, "{least} to {greatest}") }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Target => "its target",
            Self::Source => "its source",
            Self::User => "its user",
        })
    }
}

impl Claim {
    /// Whether this claim makes the other one needless or untrue.
    pub fn replaces(&self, other: &Self) -> bool {
        let says_more = match other.behaviour {
            Behaviour::Runs => self.behaviour != Behaviour::Runs,
            Behaviour::IsHeld => matches!(self.behaviour, Behaviour::IsHeldUntilRemoved | Behaviour::IsKeptUp { .. }),
            _ => false,
        };
        says_more && self.section == other.section && self.subject == other.subject
    }

    /// A whole sentence, so that a diff of two sheets can be read without the lines around it.
    pub fn sentence(&self, amounts: Amounts) -> String {
        let greatest = Amounts(amounts.1, amounts.1);
        let rest = match &self.behaviour {
            Behaviour::Costs { attribute } => format!("costs {amounts} {attribute}"),
            Behaviour::IsPaid { attribute } => format!("gives {amounts} {attribute} in place of a cost"),
            Behaviour::ActsWithoutCost => "can act with no cost".into(),
            Behaviour::HasCooldown => format!("has a cooldown of {amounts} s"),
            Behaviour::ActsWithoutCooldown => "can act with no cooldown".into(),
            Behaviour::Changes { holder, attribute, direction, timing } => {
                let (verb, preposition) = match direction {
                    Direction::Lowers => ("lowers", "by"),
                    Direction::Raises => ("raises", "by"),
                    Direction::Sets => ("sets", "to"),
                };
                let timing = match timing {
                    Timing::Once => "",
                    Timing::EachTick => " on each tick",
                    Timing::WhileItLasts => " while it lasts",
                };
                format!("{verb} {holder}'s {attribute} {preposition} {amounts}{timing}")
            }
            Behaviour::Applies { holder, effect } => format!("puts {effect} on {holder}"),
            Behaviour::Launches { effect } => format!("launches {effect}"),
            Behaviour::Cancels { ability } => format!("cancels {ability}"),
            Behaviour::Lasts => format!("lasts {amounts} s"),
            Behaviour::LastsUntilRemoved => "lasts until it is removed".into(),
            Behaviour::Removes { effect } => format!("removes {effect}"),
            Behaviour::SetsOff { rule } => format!("sets off {rule}"),
            Behaviour::Ranges if amounts.0 == amounts.1 => format!("is always {amounts}"),
            Behaviour::Ranges => format!("ranges from {amounts}"),
            Behaviour::IsHeld => format!("is held for up to {greatest} s"),
            Behaviour::IsHeldUntilRemoved => "can be held until something removes it".into(),
            Behaviour::IsKeptUp { ability } => format!("can be kept up with no break by using {ability}"),
            Behaviour::Incomplete => "is incomplete, or uses something that is".into(),
            Behaviour::BehindIncomplete => "is used only by incomplete rules".into(),
            Behaviour::Unseen => "was never reached".into(),
            Behaviour::Runs => "runs, and was not seen to change any attribute or effect".into(),
            Behaviour::CanMiss => "can fail by chance".into(),
            Behaviour::SetsOffOnExpiry { rule } => format!("sets off {rule} when it expires"),
        };
        format!("{} {rest}", self.subject)
    }
}
