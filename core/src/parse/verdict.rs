//! Weighs a reply's statements against each other.

use super::lists::{Listed, Lists};
use super::mentions::Mention;
use super::sentences::{Place, Sentence};
use super::statements::{self, Claim, Force, Statement};
use super::words::Word;
use super::{phrases, sole_option};

/// The mention that stands as the reply's answer.
pub fn chosen<'a>(
    words: &'a [Word],
    sentences: &'a [Sentence],
    is_cut_off: bool,
) -> Option<&'a Mention> {
    let (held, needs_text) = weigh_statements(words, sentences, is_cut_off);
    let mention = match held {
        // The other case, or the other options, may have been still to come.
        _ if is_cut_off && held.is_none_or(|held| held.force == Force::Supposed) => None,
        Some(held) => held.mention(),
        None => sole_option::named_in(words, sentences),
    };
    mention.filter(|mention| mention.has_text || !needs_text)
}

/// Whether the text states an answer, even one that is not an offered option.
pub fn has_statement(words: &[Word], sentences: &[Sentence]) -> bool {
    let (held, _) = weigh_statements(words, sentences, false);
    held.is_some_and(|held| held.force > Force::Supposed) || sentences.iter().any(gives_answer)
}

pub fn gives_answer(sentence: &Sentence) -> bool {
    phrases::GIVES_ANSWER.is_match(&sentence.outline)
}

/// The statement that stands at the end, and whether its letter counts only with the option's text.
fn weigh_statements<'a>(
    words: &'a [Word],
    sentences: &'a [Sentence],
    is_cut_off: bool,
) -> (Option<Statement<'a>>, bool) {
    let lists = Lists::new(words, sentences);
    let mut held: Option<Statement> = None;
    // After an invented question, a letter is ours only with our text.
    let mut needs_text = false;
    for (index, sentence) in sentences.iter().enumerate() {
        for statement in statements::made_in(sentences, index, &lists, is_cut_off) {
            held = Some(held.map_or(statement, |held| weigh(held, statement)));
        }
        if let Some(held) = &mut held
            && takes_back(sentence, held)
        {
            held.claim = Claim::Declines;
            held.force = Force::Suggested;
        }
        let has_answered = held.is_some_and(|held| held.force >= Force::Concluded);
        let new_options = lists.options_after(sentence);
        if has_answered && (new_options.is_some() || starts_over(sentences, index)) {
            break;
        }
        needs_text |= new_options == Some(Listed::Others);
    }
    (held, needs_text)
}

impl<'a> Statement<'a> {
    fn mention(&self) -> Option<&'a Mention> {
        match self.claim {
            Claim::Names(mention) => Some(mention),
            Claim::Declines | Claim::Wavers => None,
        }
    }
}

/// What stands after `later` is said.
fn weigh<'a>(held: Statement<'a>, later: Statement<'a>) -> Statement<'a> {
    let wavering = Statement {
        claim: Claim::Wavers,
        force: held.force.max(later.force),
        ..later
    };
    let firmer = if later.force >= held.force {
        later
    } else {
        held
    };
    let Claim::Names(mention) = later.claim else {
        return firmer;
    };
    match held.claim {
        Claim::Names(earlier) if earlier.choice == mention.choice => return firmer,
        Claim::Declines if mention.has_letter && later.force > Force::Supposed => return later,
        Claim::Declines => return firmer,
        Claim::Names(_) | Claim::Wavers => {}
    }
    let is_reasoned = later.concludes || later.corrects;
    if later.force == Force::Supposed {
        if held.force == Force::Supposed {
            wavering
        } else {
            held
        }
    } else if later.corrects
        || (later.concludes && later.force >= Force::Concluded && mention.choice.is_some())
    {
        Statement {
            force: wavering.force,
            ..later
        }
    } else if held.force >= Force::Opening && later.is_conditional && !is_reasoned {
        held
    } else if held.force >= Force::Opening && later.force == Force::Declared {
        // Two answers in a row, with nothing to say why, are a list of answers.
        let follows_at_once = later.sentence == held.sentence + 1 && !held.has_remark;
        if follows_at_once || !mention.has_letter {
            wavering
        } else {
            later
        }
    } else if later.force > held.force
        || (later.force == held.force && is_reasoned && !mention.has_letter)
    {
        later
    } else if later.force == held.force || is_reasoned {
        wavering
    } else {
        held
    }
}

/// `Wait, A is wrong.`
fn takes_back(sentence: &Sentence, held: &Statement) -> bool {
    let rejects = |place: Place| {
        held.mention()
            .is_some_and(|held| held.choice == place.mention.choice)
            && (phrases::IS_WRONG.is_match(place.after)
                || phrases::IS_DENIED.is_match(place.after)
                || phrases::DENIES.is_match(place.before))
    };
    sentence.places().any(rejects) && phrases::RECONSIDERS.is_match(&sentence.outline)
}

/// Whether a rule of `===`, or a question with an answer heading of its own, comes next.
fn starts_over(sentences: &[Sentence], index: usize) -> bool {
    let sentence = &sentences[index];
    let is_answered = |next: &Sentence| phrases::HEADS_ANSWER.is_match(&next.outline);
    sentence.ending.contains("===")
        || (sentence.is_question() && sentences.get(index + 1).is_some_and(is_answered))
}
