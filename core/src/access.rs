//! Who may do what. Every page, call and route asks [`Viewer::may`].

use serde::{Deserialize, Serialize};

use crate::run::RunId;

pub type PersonId = i64;

/// Each role may do all that those before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    utoipa::ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// Reads, comments and flags.
    Reviewer,
    /// Launches, imports and shares.
    Member,
    /// Manages people and models, and rules on flags.
    Admin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Person {
    pub id: PersonId,
    pub name: String,
    pub role: Role,
}

/// Something that a link can share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Run(RunId),
    Question {
        run: RunId,
        benchmark: String,
        row: u32,
    },
    Comparison {
        runs: [RunId; 2],
        benchmark: String,
    },
}

impl Subject {
    pub fn runs(&self) -> &[RunId] {
        match self {
            Self::Run(run) | Self::Question { run, .. } => std::slice::from_ref(run),
            Self::Comparison { runs, .. } => runs,
        }
    }

    /// Absent for a run, which may have several.
    pub fn benchmark(&self) -> Option<&str> {
        match self {
            Self::Run(_) => None,
            Self::Question { benchmark, .. } | Self::Comparison { benchmark, .. } => {
                Some(benchmark)
            }
        }
    }

    /// Equal, apart from the order of a comparison's runs.
    pub fn is_equivalent_to(&self, other: &Self) -> bool {
        self.covers(other) && other.covers(self)
    }

    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Run(shared), Self::Question { run, .. }) => shared == run,
            (Self::Comparison { runs: [a, b], .. }, Self::Comparison { runs, .. }) => {
                [[*a, *b], [*b, *a]].contains(runs) && self.benchmark() == other.benchmark()
            }
            _ => self == other,
        }
    }
}

/// What the holder of a share link may see.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    pub subject: Subject,
    pub with_comments: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Viewer {
    SignedOut,
    Visitor(Visit),
    Person(Person),
    /// The command line, which can read the data folder anyway.
    Operator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    /// This role or a higher one.
    Role(Role),
    /// Any role, or a share link that covers it.
    Sight(Subject),
}

impl From<Role> for Need {
    fn from(role: Role) -> Self {
        Self::Role(role)
    }
}

impl From<Subject> for Need {
    fn from(subject: Subject) -> Self {
        Self::Sight(subject)
    }
}

impl Viewer {
    pub fn may(&self, need: impl Into<Need>) -> bool {
        match (self, need.into()) {
            (Self::Operator, _) | (Self::Person(_), Need::Sight(_)) => true,
            (Self::Person(person), Need::Role(role)) => person.role >= role,
            (Self::Visitor(visit), Need::Sight(subject)) => visit.subject.covers(&subject),
            (Self::SignedOut, _) | (Self::Visitor(_), Need::Role(_)) => false,
        }
    }

    pub fn person(&self) -> Option<&Person> {
        match self {
            Self::Person(person) => Some(person),
            _ => None,
        }
    }

    pub fn visit(&self) -> Option<&Visit> {
        match self {
            Self::Visitor(visit) => Some(visit),
            _ => None,
        }
    }

    /// Whether it may read what people wrote, and their names.
    pub fn sees_comments(&self) -> bool {
        self.may(Role::Reviewer) || self.visit().is_some_and(|visit| visit.with_comments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn question(run: RunId, row: u32) -> Subject {
        Subject::Question {
            run,
            benchmark: "medqa".into(),
            row,
        }
    }

    fn comparison(runs: [RunId; 2], benchmark: &str) -> Subject {
        Subject::Comparison {
            runs,
            benchmark: benchmark.into(),
        }
    }

    #[test]
    fn a_share_link_covers_its_subject_and_nothing_beside_it() {
        let all = [
            Subject::Run(1),
            Subject::Run(2),
            question(1, 7),
            question(1, 8),
            question(2, 7),
            comparison([1, 2], "medqa"),
            comparison([2, 1], "medqa"),
            comparison([1, 2], "private"),
            comparison([1, 3], "medqa"),
        ];
        let seen_by = |shared: usize| {
            let visitor = Viewer::Visitor(Visit {
                subject: all[shared].clone(),
                with_comments: true,
            });
            assert!(!visitor.may(Role::Reviewer));
            Vec::from_iter((0..all.len()).filter(|&other| visitor.may(all[other].clone())))
        };
        assert_eq!(seen_by(0), [0, 2, 3]);
        assert_eq!(seen_by(2), [2]);
        assert_eq!(seen_by(5), [5, 6]);
    }
}
