//! The last resort, for a reply that states no answer and yet speaks for just one option.

use super::mentions::Mention;
use super::sentences::{Place, Sentence};
use super::words::{self, Word};
use super::{loops, phrases};

/// The only option that a finished reply names in its closing conclusion, or else at all.
pub fn named_in<'a>(words: &[Word], sentences: &'a [Sentence]) -> Option<&'a Mention> {
    let last = sentences.last()?;
    let concludes = phrases::CONCLUDES.is_match(&last.outline) && last.places().next().is_some();
    let considered = &sentences[if concludes { sentences.len() - 1 } else { 0 }..];
    let places = || considered.iter().flat_map(Sentence::places);

    // A remark on one option is how a walk through them all begins.
    let is_first_item = |place: &Place| place.opens_sentence() && place.after.starts_with(" :");
    // The language tables hold too few negative words to tell what a predicate says of an option.
    let has_predicate = |place: &Place| {
        place.is_translated
            && ![" |", " ,", " because "]
                .iter()
                .any(|it| place.after.starts_with(it))
    };
    // A number or an abbreviation turns up in passing.
    let is_distinct = |place: &Place| {
        let is_long =
            |word: &Word| word.text.len() > 3 && word.text.starts_with(char::is_alphabetic);
        let stands_out = concludes || words[place.mention.words.clone()].iter().any(is_long);
        stands_out
            && !has_predicate(place)
            && !is_first_item(place)
            && phrases::ENDS_NAME.is_match(place.after)
    };
    let by_letter = places()
        .filter(|place| place.mention.has_letter && !is_first_item(place) && !has_predicate(place))
        .last();
    let in_closing = || last.places().find(is_distinct);
    let is_equated = |place: &Place| is_distinct(place) && phrases::EQUATES.is_match(place.before);
    let in_opening = || considered[0].places().find(is_equated);
    let mention = by_letter.or_else(in_closing).or_else(in_opening)?.mention;

    let is_alone = |place: Place| {
        let is_linked = |link: &&str| place.before.ends_with(link) || place.after.starts_with(link);
        place.mention.choice == mention.choice && ![" and ", " or "].iter().any(is_linked)
    };
    let stands = words::ends_with_stop(last.ending)
        && !mention.needs_declaration
        && places().all(is_alone)
        && !considered.iter().any(casts_doubt)
        && !loops::repeats_itself(words);
    stands.then_some(mention)
}

fn casts_doubt(sentence: &Sentence) -> bool {
    let outline = &sentence.outline;
    if sentence.places().next().is_none() {
        // It gives something else as the answer, or rejects the option above it.
        return phrases::GIVES_ANSWER.is_match(outline) || phrases::REJECTS_ITEM.is_match(outline);
    }
    sentence.is_question()
        || phrases::NEGATES.is_match(outline)
        || phrases::SUPPOSES.is_match(outline)
}
