use super::Meaning::*;
use super::{Language, OptionWords};

#[rustfmt::skip]
pub const GERMAN: Language = Language {
    phrases: &[
        (Answer, "antwort|lösung"),
        (CorrectAnswer, "(richtige|korrekte|zutreffende) (antwort|lösung|option|antwortmöglichkeit|antwortoption|wahl|auswahl)|\
            (beste|wahrscheinlichste|passendste) antwort"),
        (FinalAnswer, "(endgültige|finale|abschließende) antwort|endantwort"),
        (WrongAnswer, "(falsche|inkorrekte)(n|) (antwort|antworten|option|optionen)"),
        (AnswerIs, "(richtig|korrekt|zutreffend) ist"),
        (IChoose, "ich (wähle|nehme|entscheide mich für|tippe auf)|(wähle|nehme) ich|\
            entscheide ich mich für"),
        (OptionNoun, "option(en|)|antwortmöglichkeit(en|)|antwortoption|buchstabe|auswahl|\
            antworten"),
        (OtherOptions, "(andere|übrige)(n|) (optionen|option|antworten|antwort|antwortmöglichkeiten)|\
            zweitbeste (antwort|option)"),
        (NoOption, "keine der (genannten |)(optionen|antworten|antwortmöglichkeiten)|\
            keine (antwort|option)"),
        (CannotAnswer, "nicht (eindeutig |)(beantworten|bestimmen|entscheiden)|\
            bin (mir |)nicht sicher|nicht genügend informationen"),
        (Explanation, "erklärung|begründung|erläuterung|analyse"),
        (Is, "ist|lautet|bleibt|entspricht"),
        (Are, "sind"),
        (IsNot, "(ist|sind|wäre|lautet) (daher |also |somit |hier |sicher |)(nicht|kein|keine)|\
            kann nicht"),
        (WouldBe, "wäre|lautete"),
        (MayBe, "könnte"),
        (Correct, "richtig(e|)|korrekt(e|)|zutreffend|wahr"),
        (IsCorrect, "trifft zu|stimmt"),
        (Wrong, "falsch(e|)|inkorrekt|unzutreffend|ausgeschlossen|ungeeignet|unwahrscheinlich|\
            weniger (wahrscheinlich|geeignet)"),
        (IsWrong, "(scheidet|scheiden|fällt) (daher |also |somit |)(aus|weg)|trifft nicht zu|\
            stimmt nicht|entfällt|kommt nicht (infrage|in frage)|kann ausgeschlossen werden"),
        (Best, "beste(r|s|n|)"),
        (MostLikely, "wahrscheinlichste(n|)|geeignetste(n|)|sicherste|\
            am (ehesten|wahrscheinlichsten)|(mittel|therapie|methode) der (ersten |)wahl"),
        (Not, "nicht|kein(e|en|)|nie|niemals|weder|ohne|keinesfalls"),
        (Avoid, "(ver|)meiden|vermieden|kontraindiziert|ausschließen|scheidet|unzureichend|kann|\
            können|vielleicht"),
        (Disbelieves, "(glaube|denke) (ich |)nicht|bezweifle"),
        (InsteadOf, "statt|anstatt|anstelle von|im gegensatz zu|als"),
        (SuchAs, "wie|zum beispiel|beispielsweise|etwa"),
        (Therefore, "daher|deshalb|deswegen|somit|also|folglich|demnach|damit|zusammenfassend|\
            fazit"),
        (But, "aber|sondern|jedoch|doch"),
        (Because, "weil|da|denn|aufgrund|wegen"),
        (If, "wenn|falls|sofern|ob|angenommen"),
        (AtFirst, "zunächst|auf den ersten blick|könnte (man |)(denken|meinen)|verlockend"),
        (Wait, "moment|warte|halt|korrektur|entschuldigung|eigentlich"),
        (OnReflection, "bei (näherer|genauerer) betrachtung|mich geirrt|ich korrigiere|\
            mein fehler|ich meinte"),
        (And, "und|sowie|als auch"),
        (Or, "oder|bzw|noch"),
        (Both, "sowohl|beide"),
        (This, "dies(e|er|es|)"),
        (Which, "welche(r|s|)|was|dass"),
        (Probably, "wahrscheinlich|eindeutig|vermutlich|wohl|auch|ebenfalls|nur"),
        (Preposition, "auf|für|in|im|bei|von|zu|unter|hier"),
        (Topic, "diagnose|therapie|behandlung|ursache|medikament|untersuchung|aussage|\
            patient(in|)|fall|frage|maßnahme"),
        (Classifier, "typ|gruppe|blutgruppe|klasse|grad|stadium|vitamin"),
        (HeadNoun, "virus|infektion|mangel"),
        (Article, "der|die|das|den|dem|des|ein|eine|meine"),
        (Other, "es|ich|sie|mit|wird|werden|hat|sich|will|an"),
    ],
    question_headings: "frage|aufgabe|problem",
    option_words: OptionWords {
        quantifiers: "alle alles keine keiner keines keins nichts sämtliche",
        pair_quantifiers: "beide beides weder",
        back_references: "oben obigen obige genannten genannte genannt obengenannten \
            vorgenannten aufgeführten vorherigen",
        option_nouns: "option optionen antwort antworten antwortmöglichkeiten",
        conjunctions: "und oder noch nur sowohl als auch sowie aber nicht",
        filler: "der die das den dem von davon diese dieser anderen ist sind trifft treffen zu \
            richtig korrekt zutreffend falsch aussage aussagen möglichkeiten",
    },
};
