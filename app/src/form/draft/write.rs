//! From a specification to the fields' texts.

use medladder_core::currency::Currency;
use medladder_core::generation::Sampling;
use medladder_core::model::ModelSpec;
use medladder_core::spec::{RunSpec, Teacher};
use medladder_core::strategy::{Reasoning, Strategy};
use medladder_core::template::Templates;

use super::TEMPLATES;
use crate::address::Query;

fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Every field's text. `strategies` lists presets by name, and others by the prefix of their fields.
pub fn write(spec: &RunSpec) -> Query {
    let RunSpec {
        name,
        model,
        benchmarks,
        split,
        strategies,
        limit,
        seed,
        profile,
        teacher,
        embedder,
        sampling,
        max_tokens,
        thinking_tokens,
        tries,
        templates,
        reuse,
        spending_cap,
        // The form has no fields for these pins, so a clone uses the newest versions.
        benchmark_versions: _,
        embedder_revision: _,
    } = spec;
    let mut draft = Query::default();
    draft.set("name", optional(name.as_ref()));
    write_model(&mut draft, "model", model);
    draft.set("benchmarks", benchmarks.join(","));
    draft.set("split", split);
    draft.set("limit", optional(*limit));
    draft.set("seed", seed);
    draft.set("repeats", 1);
    draft.set("profile", profile);
    let (explanations, teacher) = match teacher {
        Teacher::Subject => ("subject", &ModelSpec::default()),
        Teacher::Pool => ("pool", &ModelSpec::default()),
        Teacher::Model(teacher) => ("teacher", teacher),
    };
    draft.set("explanations", explanations);
    write_model(&mut draft, "teacher", teacher);
    draft.set("embedder", embedder);
    write_sampling(&mut draft, "sampling", sampling);
    draft.set("max_tokens", max_tokens);
    draft.set("thinking_tokens", thinking_tokens);
    draft.set("tries", tries);
    draft.set("reuse", reuse);
    draft.set("spending_cap", optional(*spending_cap));
    for template in TEMPLATES {
        draft.set(template.key, (template.text)(&mut templates.clone()));
    }
    draft.set("strategies", "");
    for strategy in strategies {
        add_strategy(&mut draft, strategy);
    }
    draft
}

pub fn write_model(draft: &mut Query, prefix: &str, model: &ModelSpec) {
    let ModelSpec {
        id,
        revision,
        endpoint,
        precision,
        device,
        format,
        context_length,
        replicas,
        key_variable,
        concurrency,
        timeout_seconds,
        prices,
        thinking,
        system_prompt,
        extra_body,
        // The server sets it at launch.
        registered_name: _,
    } = model;
    draft.set(prefix, id);
    let mut set = |field, value| draft.set(format!("{prefix}.{field}"), value);
    set("revision", optional(revision.as_ref()));
    set("endpoint", optional(endpoint.as_ref()));
    set("precision", optional(*precision));
    set("device", optional(device.as_ref()));
    set("format", optional(*format));
    set("context_length", optional(*context_length));
    set("replicas", replicas.join(", "));
    set("key_variable", optional(key_variable.as_ref()));
    set("concurrency", optional(*concurrency));
    set("timeout_seconds", optional(*timeout_seconds));
    set("input_price", optional(prices.map(|prices| prices.input)));
    set("output_price", optional(prices.map(|prices| prices.output)));
    let currency = prices.map_or(Some(Currency::USD), |prices| prices.currency);
    set("currency", optional(currency));
    set("thinking", optional(*thinking));
    set("system_prompt", optional(system_prompt.as_ref()));
    set(
        "extra_body",
        optional(extra_body.clone().map(serde_json::Value::Object)),
    );
}

fn write_sampling(
    draft: &mut Query,
    prefix: &str,
    Sampling {
        temperature,
        top_k,
        top_p,
    }: &Sampling,
) {
    draft.set(format!("{prefix}.temperature"), temperature);
    draft.set(format!("{prefix}.top_k"), top_k);
    draft.set(format!("{prefix}.top_p"), top_p);
}

/// Appends a strategy to the list.
pub fn add_strategy(draft: &mut Query, strategy: &Strategy) {
    let mut listed = draft.list("strategies");
    if Strategy::preset(&strategy.name).as_ref() == Some(strategy) {
        listed.push(strategy.name.clone());
        return draft.set("strategies", listed.join(","));
    }
    let prefix = (1..)
        .map(|number| format!("s{number}"))
        .find(|prefix| !listed.contains(prefix))
        .expect("numbers do not run out");
    let Strategy {
        name,
        scoring,
        examples,
        shots,
        reasoning,
        votes,
        shuffle,
        sampling,
        instruction,
        thinking,
        system_prompt,
    } = strategy;
    let mut set =
        |field, value: &dyn ToString| draft.set(format!("{prefix}.{field}"), value.to_string());
    set("name", name);
    set("scoring", scoring);
    set("examples", examples);
    // Fields that are switched off get the value that the user would want on switching them on.
    set("shots", if *shots == 0 { &5 } else { shots });
    set("reasoning", reasoning);
    set("votes", votes);
    set("shuffle", shuffle);
    set("own_sampling", &sampling.is_some());
    set("thinking", &optional(*thinking));
    set("own_system_prompt", &system_prompt.is_some());
    set("system_prompt", &optional(system_prompt.as_ref()));
    set("own_instruction", &instruction.is_some());
    let usual = match reasoning {
        Reasoning::Direct => Templates::default().direct_instruction,
        Reasoning::Explained => Templates::default().explained_instruction,
    };
    set("instruction", instruction.as_ref().unwrap_or(&usual));
    write_sampling(draft, &prefix, &sampling.unwrap_or_default());
    listed.push(prefix);
    draft.set("strategies", listed.join(","));
}
