//! Where a bar, a cell or a dot leads, for this viewer.

use leptos::prelude::*;
use medladder_core::access::{Role, Subject, Viewer};
use medladder_core::analysis::{Link, Presentation, SideName};

use crate::address::{Address, Query, question_list_path, question_path, queue_path};
use crate::live::part;
use crate::viewer::viewer;

#[derive(Clone, Copy)]
pub struct Links {
    address: Address,
    sides: Memo<Vec<SideName>>,
    viewer: StoredValue<Viewer>,
}

fn listing(side: &SideName, among: &str) -> Query {
    let query = Query::default().with("benchmark", &side.benchmark);
    query.with("strategy", &side.strategy).with("among", among)
}

impl Links {
    pub fn new(data: Memo<Presentation>) -> Self {
        Self {
            address: Address::current(),
            sides: part(data, |data| data.sides.clone()),
            viewer: StoredValue::new(viewer()),
        }
    }

    /// A comparison's share link does not open its runs.
    pub fn is_open(self) -> bool {
        let run = self.sides.read()[0].run;
        self.viewer.read_value().may(Subject::Run(run))
    }

    pub fn href(self, link: &Link) -> Option<String> {
        let sides = self.sides.read();
        let open = |side: usize| sides.get(side).filter(|_| self.is_open());
        Some(match link {
            Link::Dot(row) => self.address.link(|query| query.with("dot", row)),
            Link::Question(side, row) => {
                let side = open(*side)?;
                let query = Query::default().with("benchmark", &side.benchmark);
                format!(
                    "{}{}",
                    question_path(side.run, *row),
                    query.with("rung", &side.strategy)
                )
            }
            Link::Questions(side, among) => {
                let side = open(*side)?;
                let query = listing(side, among);
                format!("{}{query}", question_list_path(side.run))
            }
            Link::StrategyQuestions(side, strategy, among) => {
                let side = open(*side)?;
                let query = listing(side, among).with("strategy", strategy);
                format!("{}{query}", question_list_path(side.run))
            }
        })
    }

    /// The review queue of a set of questions.
    pub fn queue(self, side: usize, among: &str) -> Option<String> {
        let sides = self.sides.read();
        let side = sides
            .get(side)
            .filter(|_| self.viewer.read_value().may(Role::Reviewer))?;
        Some(format!("{}{}", queue_path(side.run), listing(side, among)))
    }

    pub fn follow(self, link: &Link) {
        if let Link::Dot(row) = link {
            self.address.push(|query| query.with("dot", row));
        } else if let Some(href) = untrack(|| self.href(link)) {
            self.address.go(href);
        }
    }
}
