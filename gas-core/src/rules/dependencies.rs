//! Builds the graph of dependencies between attributes, ranks them, and finds cycles (ATTR-2).

use super::{AttributeDef, Dependents, FormulaReads};
use crate::id::{AttributeId, Id};
use gas_schema::{AttributeName, Diagnostic, Side, Span};

/// An attribute's base or current value.
#[derive(Clone, Copy, PartialEq)]
struct ValueNode {
    attribute: usize,
    base: bool,
}

impl ValueNode {
    fn index(self) -> usize {
        self.attribute * 2 + usize::from(self.base)
    }
}

#[derive(Clone, Copy)]
enum VisitState {
    Unseen,
    Open,
    Ranked(u32),
}

pub(super) struct DependencyGraph {
    /// The nodes that each node reads, with the span of the formula that reads them.
    edges: Vec<Vec<(ValueNode, Span)>>,
    dependents: Vec<Dependents>,
    pub tag_readers: Dependents,
}

impl DependencyGraph {
    pub fn new(attributes: usize) -> Self {
        let own_base = |attribute| [vec![(ValueNode { attribute, base: true }, Span::default())], Vec::new()];
        Self {
            edges: (0..attributes).flat_map(own_base).collect(),
            dependents: (0..attributes).map(|_| Dependents::default()).collect(),
            tag_readers: Dependents::default(),
        }
    }

    /// Adds what a bound reads, which both the base and the current value depend on.
    pub fn bound_reads(&mut self, reader: AttributeId, uses: &FormulaReads, span: Span) {
        self.connect(ValueNode { attribute: reader.index(), base: true }, uses, span);
        self.current_reads(reader, uses, span);
    }

    /// Adds what a `pre_change` or a lasting modifier reads, which the current value depends on.
    pub fn current_reads(&mut self, reader: AttributeId, uses: &FormulaReads, span: Span) {
        self.connect(ValueNode { attribute: reader.index(), base: false }, uses, span);
        let note = |dependents: &mut Dependents, side| {
            dependents.own.push(reader);
            dependents.others.extend((side == Side::Source).then_some(reader));
        };
        uses.live.iter().for_each(|read| note(&mut self.dependents[read.attribute.index()], read.side));
        uses.tags_of.iter().for_each(|&side| note(&mut self.tag_readers, side));
    }

    fn connect(&mut self, from: ValueNode, uses: &FormulaReads, span: Span) {
        let reads =
            uses.live.iter().map(|read| (ValueNode { attribute: read.attribute.index(), base: read.base }, span));
        self.edges[from.index()].extend(reads);
    }

    /// Gives each attribute its rank and dependents, or names each cycle.
    pub fn finish(&mut self, defs: &mut [AttributeDef], names: &[AttributeName]) -> Result<(), Vec<Diagnostic>> {
        let (mut visits, mut cycles) = (vec![VisitState::Unseen; self.edges.len()], Vec::new());
        for (attribute, def) in defs.iter_mut().enumerate() {
            let root = ValueNode { attribute, base: false };
            cycles.extend(self.rank(root, &mut visits).err().map(|cycle| describe(&cycle, names)));
            if let VisitState::Ranked(rank) = visits[root.index()] {
                def.rank = rank;
            }
            def.dependents = std::mem::take(&mut self.dependents[attribute]);
            tidy(&mut def.dependents);
        }
        tidy(&mut self.tag_readers);
        if cycles.is_empty() { Ok(()) } else { Err(cycles) }
    }

    /// Ranks nodes depth first, with an explicit stack, since a long chain could overflow the call stack.
    fn rank(&self, root: ValueNode, visits: &mut [VisitState]) -> Result<(), Vec<(ValueNode, Span)>> {
        // Each entry is a node, the edge that it has reached, and its rank so far.
        let mut path = if matches!(visits[root.index()], VisitState::Unseen) { vec![(root, 0, 0)] } else { Vec::new() };
        while let Some(&mut (node, ref mut edge, ref mut rank)) = path.last_mut() {
            let Some(&(next, _)) = self.edges[node.index()].get(*edge) else {
                visits[node.index()] = VisitState::Ranked(*rank);
                path.pop();
                continue;
            };
            visits[node.index()] = VisitState::Open;
            match visits[next.index()] {
                VisitState::Unseen => path.push((next, 0, 0)),
                VisitState::Ranked(below) => {
                    *rank = (*rank).max(below + u32::from(next.attribute != node.attribute));
                    *edge += 1;
                }
                VisitState::Open => {
                    path.iter().for_each(|(node, ..)| visits[node.index()] = VisitState::Ranked(0));
                    let cycle = path.iter().skip_while(|(node, ..)| *node != next);
                    return Err(cycle.map(|&(node, edge, _)| (node, self.edges[node.index()][edge].1)).collect());
                }
            }
        }
        Ok(())
    }
}

fn tidy(dependents: &mut Dependents) {
    for list in [&mut dependents.own, &mut dependents.others] {
        list.sort_unstable();
        list.dedup();
    }
}

fn describe(cycle: &[(ValueNode, Span)], names: &[AttributeName]) -> Diagnostic {
    let name = |&(node, _): &(ValueNode, Span)| match (&names[node.attribute].name, node.base) {
        (name, true) => format!("base({name})"),
        (name, false) => name.to_string(),
    };
    let chain: Vec<String> = cycle.iter().chain(cycle.first()).map(name).collect();
    let span = cycle.iter().map(|(_, span)| *span).rfind(|span| span.file != 0).unwrap_or_default();
    Diagnostic::error(span, format!("these values depend on each other in a cycle: {}", chain.join(" -> ")))
        .with_help("in a modifier, read `base(X)` in place of `X`, or `snapshot(base(X))` to keep the value that it had when applied")
}
