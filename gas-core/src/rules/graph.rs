//! ATTR-2: what depends on what, cycles, and ranks.

use super::code::Uses;
use super::defs::{AttributeDef, Dependents};
use crate::id::{AttributeId, Id};
use gas_schema::{AttributeName, Diagnostic, Side, Span};

/// An attribute's base or current value.
#[derive(Clone, Copy, PartialEq)]
struct Node {
    attribute: usize,
    base: bool,
}

impl Node {
    fn index(self) -> usize {
        self.attribute * 2 + usize::from(self.base)
    }
}

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    Open,
    Ranked(u32),
}

pub(super) struct Graph {
    /// What each node reads, and the formula that does.
    edges: Vec<Vec<(Node, Span)>>,
    dependents: Vec<Dependents>,
    pub tag_readers: Dependents,
}

impl Graph {
    pub fn new(attributes: usize) -> Self {
        let own_base = |attribute| [vec![(Node { attribute, base: true }, Span::default())], Vec::new()];
        Self {
            edges: (0..attributes).flat_map(own_base).collect(),
            dependents: (0..attributes).map(|_| Dependents::default()).collect(),
            tag_readers: Dependents::default(),
        }
    }

    /// Notes a bound, which both the base and the current value depend on.
    pub fn bound_reads(&mut self, reader: AttributeId, uses: &Uses, span: Span) {
        self.connect(Node { attribute: reader.index(), base: true }, uses, span);
        self.current_reads(reader, uses, span);
    }

    /// Notes a `pre_change` or a lasting modifier.
    pub fn current_reads(&mut self, reader: AttributeId, uses: &Uses, span: Span) {
        self.connect(Node { attribute: reader.index(), base: false }, uses, span);
        let note = |dependents: &mut Dependents, side| {
            dependents.own.push(reader);
            dependents.others.extend((side == Side::Source).then_some(reader));
        };
        uses.live.iter().for_each(|read| note(&mut self.dependents[read.attribute.index()], read.side));
        uses.tags_of.iter().for_each(|&side| note(&mut self.tag_readers, side));
    }

    fn connect(&mut self, from: Node, uses: &Uses, span: Span) {
        let reads = uses.live.iter().map(|read| (Node { attribute: read.attribute.index(), base: read.base }, span));
        self.edges[from.index()].extend(reads);
    }

    /// Gives each attribute its rank and dependents, or names each cycle.
    pub fn finish(&mut self, defs: &mut [AttributeDef], names: &[AttributeName]) -> Result<(), Vec<Diagnostic>> {
        let (mut visits, mut cycles) = (vec![Visit::Unseen; self.edges.len()], Vec::new());
        for (attribute, def) in defs.iter_mut().enumerate() {
            let root = Node { attribute, base: false };
            cycles.extend(self.rank(root, &mut visits).err().map(|cycle| describe(&cycle, names)));
            if let Visit::Ranked(rank) = visits[root.index()] {
                def.rank = rank;
            }
            def.dependents = std::mem::take(&mut self.dependents[attribute]);
            tidy(&mut def.dependents);
        }
        tidy(&mut self.tag_readers);
        if cycles.is_empty() { Ok(()) } else { Err(cycles) }
    }

    /// A depth-first walk with its own stack, since a chain can be as long as the rules.
    fn rank(&self, root: Node, visits: &mut [Visit]) -> Result<(), Vec<(Node, Span)>> {
        // Each entry is a node, the edge that it has reached, and its rank so far.
        let mut path = if matches!(visits[root.index()], Visit::Unseen) { vec![(root, 0, 0)] } else { Vec::new() };
        while let Some(&mut (node, ref mut edge, ref mut rank)) = path.last_mut() {
            let Some(&(next, _)) = self.edges[node.index()].get(*edge) else {
                visits[node.index()] = Visit::Ranked(*rank);
                path.pop();
                continue;
            };
            visits[node.index()] = Visit::Open;
            match visits[next.index()] {
                Visit::Unseen => path.push((next, 0, 0)),
                Visit::Ranked(below) => {
                    *rank = (*rank).max(below + u32::from(next.attribute != node.attribute));
                    *edge += 1;
                }
                Visit::Open => {
                    path.iter().for_each(|(node, ..)| visits[node.index()] = Visit::Ranked(0));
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

fn describe(cycle: &[(Node, Span)], names: &[AttributeName]) -> Diagnostic {
    let name = |&(node, _): &(Node, Span)| match (&names[node.attribute].name, node.base) {
        (name, true) => format!("base({name})"),
        (name, false) => name.to_string(),
    };
    let chain: Vec<String> = cycle.iter().chain(cycle.first()).map(name).collect();
    let span = cycle.iter().map(|(_, span)| *span).rfind(|span| span.file != 0).unwrap_or_default();
    Diagnostic::error(span, format!("these values depend on each other in a cycle: {}", chain.join(" -> ")))
        .with_help("in a modifier, read `snapshot(X)` or `base(X)` in place of `X`")
}
