use std::collections::HashSet;

use medladder_banks::{BuiltIn, Sources};
use medladder_core::bank::Bank;
use medladder_core::parse::{explanation_in, read_answer};
use medladder_hub::Hub;

use crate::keys;

async fn sample() -> Bank {
    let offline = |name: &str| (name == "HF_HUB_OFFLINE").then(|| "1".to_owned());
    let sources = Sources {
        hub: Hub::from_variables(offline),
        pubmedqa_url: String::new(),
    };
    let built_in = BuiltIn::named("sample").unwrap();
    let bank = built_in.fetch_from(&sources, &|_, _| ()).await.unwrap();
    assert_eq!(bank.scored.len(), built_in.scored as usize);
    assert_eq!(bank.pool.len(), built_in.pool as usize);
    bank
}

#[tokio::test]
async fn its_questions_are_distinct_and_its_keys_even() {
    let bank = sample().await;
    let mut stems = HashSet::new();
    for part in [&bank.scored, &bank.pool] {
        for letter in ['A', 'B', 'C', 'D'] {
            let count = keys(part).matches(letter).count();
            assert!((count * 4).abs_diff(part.len()) < 4, "{letter}");
        }
        for question in part {
            assert!(stems.insert(&question.stem), "{}", question.stem);
            assert_eq!(HashSet::<_>::from_iter(&question.options).len(), 4);
        }
    }
    assert!(bank.credit.unwrap().starts_with("Model-written"));
}

#[tokio::test]
async fn its_explanations_would_pass_as_a_teachers() {
    for question in sample().await.pool {
        let (explanation, gold) = (question.explanation.clone().unwrap(), question.gold);
        let reply = format!(
            " {explanation}\nAnswer: {gold}. {}",
            question.options[gold.index()]
        );
        let reading = read_answer(&reply, &question.options).expect(&reply);
        assert_eq!(reading.choice, gold);
        assert_eq!(
            reply[explanation_in(&reply, &reading, &question).expect(&reply)],
            explanation
        );
    }
}
