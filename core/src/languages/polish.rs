use super::Meaning::*;
use super::{Language, OptionWords};

#[rustfmt::skip]
pub const POLISH: Language = Language {
    phrases: &[
        (Answer, "odpowied(ź|zią)|odp"),
        (CorrectAnswer, "(poprawn|prawidłow|właściw)(a|ą) (odpowiedź|odpowiedzią|opcja|opcją)|\
            odpowiedź (poprawna|prawidłowa)|najlepsz(a|ą) odpowied(ź|zią)"),
        (FinalAnswer, "(ostateczn|końcow)(a|ą) odpowied(ź|zią)|odpowiedź (końcowa|ostateczna)"),
        (WrongAnswer, "(błędn|niepoprawn|nieprawidłow)(a|e) odpowied(ź|zi|zią)"),
        (AnswerIs, "(poprawna|prawidłowa|właściwa) (jest|to)"),
        (IChoose, "wybieram|wybrał(bym|abym)|zaznaczam|stawiam na|należy (wybrać|zaznaczyć)"),
        (OptionNoun, "opcj(a|e|i)|wariant|litera|odpowiedzi"),
        (OtherOptions, "(pozostałe|inne|inna) (opcje|opcja|odpowiedzi|odpowiedź)"),
        (NoOption, "żadna z (podanych |powyższych |)(odpowiedzi|opcji)|\
            żadna (odpowiedź|opcja|z powyższych)"),
        (CannotAnswer, "nie (mogę|można|da się) (jednoznacznie |)(określić|odpowiedzieć|ustalić|wybrać)|\
            nie jestem (pewien|pewna)|za mało informacji"),
        (Explanation, "wyjaśnienie|uzasadnienie|analiza"),
        (Conclusion, "wniosek"),
        (Is, "jest|to|brzmi|będzie|pozostaje|wydaje się"),
        (Are, "są"),
        (IsNot, "nie (jest|są|będzie|może być|byłaby)|to nie"),
        (WouldBe, "był(aby|by|oby)"),
        (MayBe, "(może|mogłaby) być"),
        (Correct, "poprawn(a|e|y)|prawidłow(a|e|y)|prawdziw(a|e)|właściw(a|e|y)|prawda"),
        (Wrong, "błędn(a|e|y)|niepoprawn(a|e|y)|nieprawidłow(a|e|y)|fałszyw(a|e)|fałsz|\
            wykluczon(a|e|y)|niewłaściw(a|e|y)|(mniej|mało) prawdopodobn(a|e)"),
        (IsWrong, "odpada|(można|należy) (wykluczyć|odrzucić)"),
        (Best, "najlepsz(a|y|e|ym)"),
        (MostLikely, "najbardziej (prawdopodobn(a|e|y|ym)|odpowiedni(a|e|m|))|\
            najwłaściwsz(a|e|y|ym)|najbezpieczniejsz(a|y|ym)|z wyboru"),
        (Not, "nie|nigdy|ani|bez|wyklucz(am|amy|yć)|odrzuc(am|amy|ić)"),
        (Avoid, "unika(ć|my)|przeciwwskazan(a|e|y)|żadn(a|e)|żaden|niewystarczając(a|y)|może|\
            mogą"),
        (Disbelieves, "nie (sądzę|uważam|myślę)|wątpię"),
        (InsteadOf, "zamiast|niż|w przeciwieństwie do"),
        (SuchAs, "np|na przykład|(takie|takich) jak"),
        (Therefore, "dlatego|zatem|więc|stąd|podsumowując|w związku z tym|wobec tego"),
        (But, "ale|lecz|a|jednak|tylko|natomiast"),
        (Because, "ponieważ|bo|gdyż|ze względu|z powodu"),
        (If, "jeśli|jeżeli|gdyby|o ile|czy|zakładając"),
        (AtFirst, "początkowo|na pierwszy rzut oka|można by (pomyśleć|sądzić)"),
        (Wait, "chwila|chwileczkę|zaraz|przepraszam|poprawka|korekta|właściwie"),
        (OnReflection, "po (namyśle|zastanowieniu)|pomylił(em|am) się|mój błąd"),
        (And, "i|oraz|jak i"),
        (Or, "lub|albo|bądź"),
        (Both, "zarówno|ob(ie|a)"),
        (This, "ta|ten|tym|tej"),
        (Which, "któr(a|y|e)|że"),
        (Probably, "prawdopodobnie|najprawdopodobniej|zdecydowanie|również|także|też"),
        (Preposition, "na|w|we|z|dla|u|do|spośród|tutaj"),
        (Topic, "rozpoznanie(m|)|leczenie(m|)|przyczyna|lek(iem|)|badanie(m|)|stwierdzenie|\
            pacjent(a|ka|ki|)|przypadku|pytanie|postępowanie(m|)|wybór|wyborem"),
        (Classifier, "typ(u|)|grupa|grupa krwi|klasa|stopień|stadium|witamina"),
        (Other, "się|przez|przy|po|od|jak|ma|o"),
    ],
    question_headings: "pytanie|zadanie|problem",
    option_words: OptionWords {
        quantifiers: "wszystkie wszystko żadna żadne żaden żadnej żadnego każda każde brak",
        pair_quantifiers: "obie oba obydwie obydwa",
        back_references: "powyższe powyższych wymienione wymienionych wyżej podane podanych",
        option_nouns: "odpowiedź odpowiedzi opcja opcje",
        conjunctions: "i oraz lub albo ani tylko zarówno jak ale nie",
        filler: "z ze tych jest są prawidłowa prawidłowe prawidłowej poprawna poprawne \
            poprawnej prawdziwa prawdziwe fałszywe błędne stwierdzenia",
    },
};
