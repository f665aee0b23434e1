//! The sections of a run's page, and the section that a URL without one refers to.

use serde::{Deserialize, Serialize};

use super::{Query, share_prefix};

/// The query parameters that select among a run's questions.
pub const FILTER_KEYS: &[&str] = &["show", "strategy", "topic", "q", "among", "page"];
/// The query parameters that are kept from one section to another.
pub const VIEW_KEYS: &[&str] = &["benchmark", "baseline"];
const ANALYSIS_KEYS: &[&str] = &["analysis", "analysed", "by", "crossed", "colour", "dot"];

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    #[default]
    Overview,
    Questions,
    Analyses,
    Review,
    Provenance,
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Questions => "Questions",
            Self::Analyses => "Analyses",
            Self::Review => "Review",
            Self::Provenance => "Provenance",
        }
    }

    /// What follows `/runs/ID` in the section's path.
    pub fn path_suffix(self) -> String {
        match self {
            Self::Overview => String::new(),
            section => format!("/{section}"),
        }
    }

    /// The section that the parameters of `query` belong to.
    fn infer_from(query: &Query) -> Self {
        let is_open = |id: &str| query.list("open").iter().any(|open| open == id);
        match query.value("section") {
            Some(section) => section,
            None if query.has_any(FILTER_KEYS) => Self::Questions,
            None if query.has_any(ANALYSIS_KEYS) => Self::Analyses,
            None if query.has_any(&["rulings"]) || is_open("rulings") => Self::Review,
            None if is_open("provenance") || is_open("templates") => Self::Provenance,
            None => Self::Overview,
        }
    }
}

/// Splits the path of a run's section into the run's path, with any share prefix, and the section.
pub fn parse_section_path(path: &str) -> Option<(&str, Section)> {
    let path = path.trim_end_matches('/');
    let rest = path[share_prefix(path).len()..].strip_prefix("/runs/")?;
    match rest.split_once('/') {
        None => Some((path, Section::Overview)),
        Some((_, name)) => Some((path.rsplit_once('/')?.0, name.parse().ok()?)),
    }
}

fn format_url(run_path: &str, section: Section, query: Query) -> String {
    let query = match section {
        // With a filter, the URL would be the review queue's.
        Section::Review => query.without(FILTER_KEYS),
        _ => query,
    };
    let query = query.without(&["section"]);
    format!("{run_path}{}{query}", section.path_suffix())
}

/// The URL of the section that `query` names or implies.
pub fn resolve_run_url(run_path: &str, query: Query) -> String {
    format_url(run_path, Section::infer_from(&query), query)
}

/// Where a run's URL leads, if its query or `fragment` refers to something outside its section.
pub fn find_redirect(path: &str, query: &Query, fragment: &str) -> Option<String> {
    let (run_path, section) = parse_section_path(path)?;
    let target = match (section, fragment.trim_start_matches('#').parse()) {
        (_, Ok(anchored)) => anchored,
        (Section::Overview, _) => Section::infer_from(query),
        (Section::Review, _) if query.has_any(FILTER_KEYS) || query.has_any(&["row"]) => {
            return Some(format!("{run_path}/review/queue{query}"));
        }
        _ => section,
    };
    (target != section).then(|| format_url(run_path, target, query.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redirect(url: &str) -> Option<String> {
        let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
        let (path, query) = url.split_once('?').unwrap_or((url, ""));
        find_redirect(path, &Query::parse(query), fragment)
    }

    #[test]
    fn a_url_without_a_section_redirects_to_the_section_of_its_parameters() {
        for (url, expected) in [
            ("/runs/1?show=wrong", "/runs/1/questions?show=wrong"),
            ("/runs/1#questions", "/runs/1/questions"),
            ("/runs/1?analysis=map", "/runs/1/analyses?analysis=map"),
            ("/runs/1/questions?q=a#analyses", "/runs/1/analyses?q=a"),
            ("/runs/1?q=a#review", "/runs/1/review"),
            ("/runs/1?open=rulings", "/runs/1/review?open=rulings"),
            (
                "/runs/1?open=templates",
                "/runs/1/provenance?open=templates",
            ),
            ("/runs/1?section=provenance", "/runs/1/provenance"),
            ("/runs/1/review?row=4", "/runs/1/review/queue?row=4"),
            ("/runs/1/review?q=a", "/runs/1/review/queue?q=a"),
            ("/share/s/runs/1?page=2", "/share/s/runs/1/questions?page=2"),
        ] {
            assert_eq!(redirect(url).as_deref(), Some(expected), "{url}");
            assert_eq!(redirect(expected), None, "{expected}");
        }
    }

    #[test]
    fn other_urls_do_not_redirect() {
        for url in [
            "/runs/1?benchmark=medqa&open=replies#main",
            "/runs/1/review?benchmark=medqa",
            "/runs/1/questions/7?show=wrong#review",
            "/compare?a=1&b=2#questions",
            "/other/runs/1?q=a",
        ] {
            assert_eq!(redirect(url), None, "{url}");
        }
    }
}
