//! Gives shared and mutable access to the direct children of formulas, queries and statements.

use crate::{Action, Argument, Formula, Query, Script, Statement, Term, Wait};

macro_rules! children {
    ($children:ident, $formula:ident, $formulas:ident, $blocks:ident, $arguments:ident, $one:ident $(, $mut:tt)?) => {
        impl Formula {
            /// Its operands or arguments.
            pub fn $children(&$($mut)? self) -> Vec<&$($mut)? Formula> {
                match &$($mut)? self.term {
                    Term::Negate(a) | Term::Not(a) | Term::Caller(_, Some(a)) | Term::Curve(_, a) | Term::Before(a) => {
                        vec![a]
                    }
                    Term::Binary(_, a, b) => vec![a, b],
                    Term::Call(_, arguments) => IntoIterator::into_iter(arguments).collect(),
                    _ => Vec::new(),
                }
            }
        }

        impl Query {
            /// Its operands.
            pub fn $children(&$($mut)? self) -> &$($mut)? [Query] {
                match self {
                    Self::Tag(_) | Self::Exact(_) => &$($mut)? [],
                    Self::Not(query) => std::slice::$one(query),
                    Self::All(queries) | Self::Any(queries) => queries,
                }
            }
        }

        impl Wait {
            /// Its time or condition.
            pub fn $formula(&$($mut)? self) -> Option<&$($mut)? Formula> {
                match self {
                    Self::Time(formula) | Self::Until(formula) => Some(formula),
                    _ => None,
                }
            }
        }

        impl Argument {
            /// Its value.
            pub fn $formula(&$($mut)? self) -> Option<&$($mut)? Formula> {
                match self {
                    Self::Level(formula) | Self::Caller(_, formula) => Some(formula),
                    Self::Tag(_) | Self::From(_) => None,
                }
            }
        }

        impl Statement {
            /// Its own formulas, without those in its blocks.
            pub fn $formulas(&$($mut)? self) -> Vec<&$($mut)? Formula> {
                match &$($mut)? self.action {
                    Action::Let(_, a)
                    | Action::If(a, ..)
                    | Action::Assign(_, _, a)
                    | Action::Absorb(_, _, a)
                    | Action::Output(_, _, a)
                    | Action::Shift(_, _, a)
                    | Action::Notify(_, a)
                    | Action::Repeat(a, _)
                    | Action::While(a, _)
                    | Action::Play(_, a) => vec![a],
                    Action::Apply(_, _, list) | Action::Hold(_, _, list) | Action::Launch(_, list) => {
                        IntoIterator::into_iter(list).filter_map(Argument::$formula).collect()
                    }
                    Action::Event(_, _, magnitude, list) => IntoIterator::into_iter(magnitude)
                        .chain(IntoIterator::into_iter(list).filter_map(Argument::$formula))
                        .collect(),
                    Action::Remove(_, _, counts) => IntoIterator::into_iter(counts).map(|(_, count)| count).collect(),
                    Action::Wait(_, waits) => IntoIterator::into_iter(waits).filter_map(Wait::$formula).collect(),
                    Action::Stop
                    | Action::Cue(_)
                    | Action::Commit
                    | Action::CommitOnly(_)
                    | Action::Cancel
                    | Action::ForTarget(_)
                    | Action::AddTag(_)
                    | Action::Activate(_)
                    | Action::Native(_) => Vec::new(),
                }
            }

            /// The blocks of an `if` or a loop.
            pub fn $blocks(&$($mut)? self) -> Vec<&$($mut)? Script> {
                match &$($mut)? self.action {
                    Action::If(_, then, otherwise) => vec![then, otherwise],
                    Action::Repeat(_, body) | Action::While(_, body) | Action::ForTarget(body) => vec![body],
                    _ => Vec::new(),
                }
            }

            /// The optional arguments of an `apply`, `hold`, `launch` or `event`.
            pub fn $arguments(&$($mut)? self) -> &$($mut)? [Argument] {
                match &$($mut)? self.action {
                    Action::Apply(_, _, list)
                    | Action::Hold(_, _, list)
                    | Action::Launch(_, list)
                    | Action::Event(_, _, _, list) => list,
                    _ => &$($mut)? [],
                }
            }
        }
    };
}
children!(children, formula, formulas, blocks, arguments, from_ref);
children!(children_mut, formula_mut, formulas_mut, blocks_mut, arguments_mut, from_mut, mut);
