//! Hides what may hold an endpoint's credentials from reviewers and link visitors:
//! the path of its URL, the values in `extra_body`, and error notes, which may quote either.
//!
//! Members see them, since they launch runs with these settings.

use medladder_core::access::Role;
use medladder_core::generation::Generation;
use medladder_core::model::ExtraBody;
use medladder_core::probes::{Exchange, ProbeReply, ProbeSummary};
use medladder_core::spec::Teacher;
use medladder_core::view::{QuestionDetail, RunReport};
use medladder_core::vote::Vote;
use medladder_store::{FinishedRun, StoredRun};
use serde_json::{Map, Value};
use url::Url;

use crate::Lab;

const PLACEHOLDER: &str = "[hidden]";

const NOTE_PLACEHOLDER: &str =
    "Only members and admins can read the reason, because error messages can contain credentials.";

const PUBLIC_PATH_SUFFIXES: [&str; 4] = [
    "/v1",
    "/v1/chat/completions",
    "/v1/completions",
    "/api/generate",
];

/// The fields of a `sent` record that MedLadder sets. Any other may come from `extra_body`.
const PUBLIC_REQUEST_FIELDS: [&str; 10] = [
    "model",
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "logprobs",
    "stop",
    "max_tokens",
    "max_completion_tokens",
    "reasoning_effort",
];

/// Gives different secrets different placeholders, so that settings that differ still compare unequal.
#[derive(Default)]
pub(crate) struct Redactor {
    secrets: Vec<String>,
}

impl Redactor {
    fn get_placeholder(&mut self, secret: &str) -> String {
        let index = self.secrets.iter().position(|known| known == secret);
        let index = index.unwrap_or_else(|| {
            self.secrets.push(secret.to_owned());
            self.secrets.len() - 1
        });
        match index {
            0 => PLACEHOLDER.to_owned(),
            _ => format!("[hidden-{}]", index + 1),
        }
    }

    /// Keeps the origin, and the API's own part of the path.
    fn redact_url(&mut self, text: &mut String) {
        let Ok(url) = Url::parse(text) else {
            *text = self.get_placeholder(text);
            return;
        };
        let path = url.path().trim_end_matches('/');
        let (prefix, suffix) = (PUBLIC_PATH_SUFFIXES.into_iter())
            .find_map(|suffix| Some((path.strip_suffix(suffix)?, suffix)))
            .unwrap_or((path, ""));
        if !prefix.is_empty() {
            let origin = url.origin().ascii_serialization();
            *text = format!("{origin}/{}{suffix}", self.get_placeholder(prefix));
        }
    }

    fn redact_request(&mut self, fields: &mut Map<String, Value>) {
        for (name, value) in fields {
            match (name.as_str(), value) {
                ("url", Value::String(url)) => self.redact_url(url),
                // It holds the thinking switch, and perhaps fields from `extra_body`.
                ("chat_template_kwargs", Value::Object(fields)) => self.redact_request(fields),
                (name, value) if value.is_boolean() || PUBLIC_REQUEST_FIELDS.contains(&name) => {}
                (_, value) => *value = PLACEHOLDER.into(),
            }
        }
    }

    fn redact_model(
        &mut self,
        endpoint: &mut Option<String>,
        replicas: &mut [String],
        extra_body: &mut Option<ExtraBody>,
    ) {
        for url in endpoint.iter_mut().chain(replicas) {
            self.redact_url(url);
        }
        for value in extra_body.iter_mut().flat_map(ExtraBody::values_mut) {
            *value = self.get_placeholder(&value.to_string()).into();
        }
    }

    /// Returns whether the run has anything to hide.
    fn redact_settings(
        &mut self,
        StoredRun {
            spec, provenance, ..
        }: &mut StoredRun,
    ) -> bool {
        let teacher = match &mut spec.teacher {
            Teacher::Model(teacher) => Some(teacher),
            _ => None,
        };
        for model in [&mut spec.model].into_iter().chain(teacher) {
            self.redact_model(
                &mut model.endpoint,
                &mut model.replicas,
                &mut model.extra_body,
            );
        }
        for model in [&mut provenance.model]
            .into_iter()
            .chain(&mut provenance.teacher)
        {
            self.redact_model(
                &mut model.endpoint,
                &mut model.replicas,
                &mut model.extra_body,
            );
        }
        !self.secrets.is_empty()
    }
}

pub(crate) trait Redact {
    fn redact(&mut self, redactor: &mut Redactor);
}

impl Lab {
    pub(crate) fn redact_secrets<T: Redact>(&self, mut value: T) -> T {
        if !self.viewer().may(Role::Member) {
            value.redact(&mut Redactor::default());
        }
        value
    }
}

/// An endpoint may quote a secret encoded or truncated, so no search for it would be reliable.
fn redact_note(note: &mut Option<String>) {
    if let Some(note) = note {
        NOTE_PLACEHOLDER.clone_into(note);
    }
}

impl Redact for StoredRun {
    fn redact(&mut self, redactor: &mut Redactor) {
        if redactor.redact_settings(self) {
            redact_note(&mut self.note);
        }
    }
}

impl Redact for Vec<FinishedRun> {
    fn redact(&mut self, redactor: &mut Redactor) {
        for finished in self {
            finished.run.redact(redactor);
        }
    }
}

/// It is built from a run that is redacted already.
impl Redact for RunReport {
    fn redact(&mut self, _: &mut Redactor) {}
}

/// It does not name its run's endpoint, so every note counts as sensitive.
impl Redact for ProbeSummary {
    fn redact(&mut self, _: &mut Redactor) {
        redact_note(&mut self.note);
    }
}

impl Redact for Generation {
    fn redact(&mut self, redactor: &mut Redactor) {
        if let Some(Value::Object(fields)) = &mut self.sent {
            redactor.redact_request(fields);
        }
    }
}

impl Redact for Vote {
    fn redact(&mut self, redactor: &mut Redactor) {
        for attempt in &mut self.attempts {
            attempt.generation.redact(redactor);
        }
    }
}

impl Redact for Exchange {
    fn redact(&mut self, redactor: &mut Redactor) {
        if let ProbeReply::Written { generation, .. } = &mut self.reply {
            generation.redact(redactor);
        }
    }
}

impl Redact for QuestionDetail {
    fn redact(&mut self, redactor: &mut Redactor) {
        for rung in &mut self.rungs {
            rung.votes.iter_mut().for_each(|vote| vote.redact(redactor));
            let examples = rung.examples.iter_mut();
            for attempt in examples.flat_map(|example| &mut example.teacher_tries) {
                attempt.generation.redact(redactor);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_url_keeps_only_its_origin_and_api_path() {
        let mut redactor = Redactor::default();
        for (url, expected) in [
            ("http://a.test:8000/v1/", "http://a.test:8000/v1/"),
            ("https://a.test/key/v1", "https://a.test/[hidden]/v1"),
            (" https:a.test\\key/v1/ ", "https://a.test/[hidden]/v1"),
            (
                "https://a.test/v1/key/v1/chat/completions",
                "https://a.test/[hidden-2]/v1/chat/completions",
            ),
            ("https://a.test/key", "https://a.test/[hidden]"),
            (
                "https://a.test/v1/key/api/generate",
                "https://a.test/[hidden-2]/api/generate",
            ),
            ("not a URL", "[hidden-3]"),
        ] {
            let mut redacted = url.to_owned();
            redactor.redact_url(&mut redacted);
            assert_eq!(redacted, expected);
        }
    }

    #[test]
    fn a_request_keeps_only_its_known_settings_and_switches() {
        let build_request = |token: &str| json!({"seed": 1, "user": token, "chat_template_kwargs": {"enable_thinking": false, "key": token}});
        let mut request = build_request("secret");
        Redactor::default().redact_request(request.as_object_mut().unwrap());
        assert_eq!(request, build_request(PLACEHOLDER));
    }
}
