//! What each sentence says about the answer, and how firmly.

use std::cell::LazyCell;

use regex::Regex;

use super::lists::Lists;
use super::mentions::Mention;
use super::phrases;
use super::sentences::{Place, Sentence};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// Hedged by a condition: `If it is acute, the answer is C.`
    Supposed,
    /// `The most likely cause is gout`, or `C is correct`.
    Suggested,
    /// The same with a letter: `The most likely cause is (C).`
    Concluded,
    /// The reply opens with the option.
    Opening,
    /// `The answer is C.`
    Declared,
}

#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    Names(&'a Mention),
    /// No option fits, or the model will not say.
    Declines,
    /// Two statements disagree, and neither is the last word.
    Wavers,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub claim: Claim<'a>,
    pub force: Force,
    pub sentence: usize,
    /// It is drawn as a conclusion: `Therefore, …`.
    pub concludes: bool,
    /// It follows a change of mind: `Wait, …`.
    pub corrects: bool,
    /// `… would be C`, which after an answer speaks of some other case.
    pub is_conditional: bool,
    /// The reply opens with the option and a remark on it, which may be a rejection.
    pub has_remark: bool,
}

/// The statements of sentence number `index`, in order.
pub fn made_in<'a>(
    sentences: &'a [Sentence<'a>],
    index: usize,
    lists: &Lists<'a>,
    is_cut_off: bool,
) -> Vec<Statement<'a>> {
    let sentence = &sentences[index];
    let outline = &sentence.outline;
    let concludes = LazyCell::new(|| phrases::CONCLUDES.is_match(outline));
    let corrects = LazyCell::new(|| {
        let mut recent = sentences[index.saturating_sub(1)..=index].iter();
        recent.any(|sentence| phrases::RECONSIDERS.is_match(&sentence.outline))
    });
    let statement = |claim, force, is_conditional| Statement {
        claim,
        force,
        sentence: index,
        concludes: *concludes,
        corrects: *corrects,
        is_conditional,
        has_remark: false,
    };
    let mut statements = Vec::new();
    if phrases::ANSWERS_NOTHING.is_match(outline) {
        statements.push(statement(Claim::Declines, Force::Declared, false));
    } else if phrases::DECLINES.is_match(outline) {
        statements.push(statement(Claim::Declines, Force::Suggested, false));
    } else if phrases::ENDORSES_ITEM.is_match(outline)
        && let Some(item) = lists.above(sentence)
    {
        statements.push(statement(Claim::Names(item), Force::Suggested, false));
    }
    let is_question = sentence.is_question();
    for place in sentence.places() {
        // An option's own text can end in a question mark.
        let ends_on_option =
            place.mention.has_letter && place.mention.has_text && place.closes_sentence();
        if is_question && !ends_on_option {
            continue;
        }
        let opens_reply = index == 0 && place.opens_sentence();
        let opening = (opens_reply && is_opening(place, sentences, lists, is_cut_off))
            .then_some(Force::Opening);
        let apart = lists
            .sets_apart(place, index, is_cut_off)
            .then_some(Force::Concluded);
        let Some(force) = force_of(place, lists).max(opening).max(apart) else {
            continue;
        };
        if place.mention.needs_declaration && force < Force::Opening {
            continue;
        }
        let is_conditional =
            phrases::WOULD_BE.is_match(place.before) || place.after.starts_with(" would ");
        if !(is_conditional && force == Force::Supposed) {
            statements.push(Statement {
                has_remark: force == Force::Opening && !place.closes_sentence(),
                ..statement(Claim::Names(place.mention), force, is_conditional)
            });
        }
    }
    statements
}

fn force_of(place: Place, lists: &Lists) -> Option<Force> {
    let Place { before, after, .. } = place;
    let has_letter = place.mention.has_letter;
    let is_one_of_several = (place.is_translated && after.starts_with(" are "))
        || (before.contains('@') && after.contains(" are ") && before.contains(" both "));
    if is_one_of_several || phrases::DENIES.is_match(before) || phrases::IS_DENIED.is_match(after) {
        return None;
    }
    let is_whole = has_letter || phrases::ENDS_NAME.is_match(after);
    let is_led_in = is_whole && !phrases::INTRODUCES_OTHERS.is_match(before);
    let singled_out = if has_letter {
        Force::Concluded
    } else {
        Force::Suggested
    };
    let is_declared = is_led_in && phrases::DECLARES.is_match(before);
    // German puts the subject after the verb: `Daher ist A kontraindiziert`.
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|it| after.starts_with(it));
    let is_complement = !place.is_translated
        || (phrases::ENDS_NAME.is_match(after) && !starts_with_any(&[" for ", " is ", " would "]))
        || starts_with_any(&[" correct ", " best ", " most likely "]);
    let force = if is_declared || phrases::IS_THE_ANSWER.is_match(after) {
        Force::Declared
    } else if phrases::IS_THE_BEST.is_match(after)
        || (is_led_in && is_complement && phrases::SINGLES_OUT.is_match(before))
        || (is_led_in && is_complement && has_letter && phrases::EQUATES.is_match(before))
    {
        singled_out
    } else if phrases::IS_CORRECT.is_match(after) || phrases::CONCLUDES_FALSE.is_match(before) {
        return Some(Force::Suggested);
    } else {
        return None;
    };
    // `The options are:` introduces a list, and so may `Each answer:` in a language's own words.
    let may_introduce_list = force < Force::Declared || !place.closes_sentence();
    if may_introduce_list
        && before.ends_with(" : ")
        && (before.ends_with(" are : ") || lists.starts_list(place))
    {
        return None;
    }
    // `Answer A is wrong` rejects A. `Answer: A is wrong` may answer a question about a false option.
    let is_rejected = phrases::IS_WRONG.is_match(after);
    if lists.goes_on_after(place) || (is_rejected && before.ends_with(" answer ")) {
        return None;
    }
    let is_supposed =
        |outline| phrases::SUPPOSES.is_match(outline) && !phrases::COMMITS.is_match(outline);
    // After the option, a condition counts only within its clause, and not in the reason for it.
    let clause = after.split([',', ':']).next().unwrap_or(after);
    let clause = clause.split(" because ").next().unwrap_or(clause);
    let lead_in = before.rfind(" but ").map_or(before, |turn| &before[turn..]);
    if phrases::DISBELIEVES.is_match(lead_in) {
        return None;
    }
    let is_hedged = is_supposed(lead_in) || is_supposed(clause) || is_rejected;
    Some(if is_hedged { Force::Supposed } else { force })
}

/// Whether the mention that a reply opens with is its answer.
fn is_opening(place: Place, sentences: &[Sentence], lists: &Lists, is_cut_off: bool) -> bool {
    let places = sentences.iter().flat_map(Sentence::places);
    let mut others = places.filter(|other| other.mention.choice != place.mention.choice);
    let has_letter = place.mention.has_letter;
    // Where the limit ended a reply, the other options may have been still to come.
    let silence_counts = !is_cut_off || place.mention.starts_with_letter;
    let has_remark = |place: &Place| place.after.starts_with(" :");
    let says = |phrase: &Regex, sentence: &Sentence| phrase.is_match(&sentence.outline);
    let stands_out = if place.closes_sentence() || place.after.starts_with(" because ") {
        true
    } else if has_remark(&place) {
        // A remark on each option in turn singles none out.
        (silence_counts && !others.any(|other| has_remark(&other)))
            || sentences
                .iter()
                .any(|it| says(&phrases::TURNS_TO_OTHERS, it))
    } else if place.after.starts_with(" ,") {
        (has_letter || others.next().is_none()) && silence_counts
    } else if place.is_translated {
        // The language tables hold too few negative words to tell what a predicate says of an option.
        place.mention.starts_with_letter
            && !place.after.contains(" avoid ")
            && others.next().is_none()
    } else {
        has_letter && silence_counts && !others.any(|other| other.mention.has_letter)
    };
    // Such a reply may be rejecting the options in turn, or have been cut off while it did.
    let is_discussed =
        place.is_translated && !place.closes_sentence() && !place.after.starts_with(" because ");
    let is_first = place
        .mention
        .choice
        .is_some_and(|choice| choice.index() == 0);
    let may_be_rejected =
        is_discussed && (place.after.contains(" wrong ") || (is_cut_off && is_first));
    stands_out
        && !may_be_rejected
        && !phrases::IS_WRONG.is_match(place.after)
        && !phrases::IS_DENIED.is_match(place.after)
        && !sentences
            .get(1)
            .is_some_and(|next| says(&phrases::REJECTS_ITEM, next))
        && !lists.goes_on_after(place)
        && !lists.walks_from(place)
}
