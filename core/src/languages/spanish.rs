use super::Meaning::*;
use super::{Language, OptionWords};

#[rustfmt::skip]
pub const SPANISH: Language = Language {
    phrases: &[
        (Answer, "respuesta|contestación"),
        (CorrectAnswer, "(respuesta|opción|alternativa|letra|elección|clave) (correcta|acertada|más correcta)|\
            (inciso|literal) correcto|mejor respuesta|(respuesta|opción) más cercana|\
            respuesta más (probable|adecuada|apropiada|precisa|acertada)"),
        (FinalAnswer, "respuesta (final|definitiva|final correcta|correcta final)"),
        (WrongAnswer, "(respuesta|opción|alternativa)(s|es|) (incorrecta|errónea|falsa|equivocada)(s|)"),
        (AnswerIs, "la correcta es|es correcta la"),
        (IChoose, "elijo|escojo|elegiría|escogería|selecciono|elegimos|marco la|marcaría|\
            me (quedo con|inclino por|decanto por)|opto por"),
        (OptionNoun, "opción|opciones|alternativa(s|)|letra|inciso|literal|respuestas"),
        (OtherOptions, "(otras|demás) (opciones|alternativas|respuestas)|\
            resto de (las |)(opciones|alternativas)|(otra|segunda mejor) (opción|respuesta)"),
        (NoOption, "(ninguna de|todas) (las|estas) (opciones|anteriores|alternativas|respuestas)|\
            ninguna (opción|alternativa)"),
        (CannotAnswer, "no (puedo|se puede|es posible) (determinar|responder|elegir|saber)|\
            no estoy segur(o|a)|información insuficiente|\
            no hay (suficiente información|información suficiente)"),
        (Explanation, "explicación|justificación|razonamiento|análisis|fundamento"),
        (Conclusion, "conclusión"),
        (Is, "es|será|sea|debe ser|sigue siendo|parece ser|resulta|corresponde a|queda"),
        (Are, "son|serían"),
        (IsNot, "no (es|son|sería|será|sea|parece|parece ser|puede ser|debe ser|podría ser|corresponde a)|\
            tampoco es"),
        (WouldBe, "sería|habría sido|hubiera sido"),
        (MayBe, "(puede|podría) ser"),
        (Correct, "correct(a|o)(s|)|verdader(a|o)|ciert(a|o)|acertada"),
        (Wrong, "incorrect(a|o)(s|)|fals(a|o)(s|)|erróne(a|o)|equivocad(a|o)|descartad(a|o)(s|)|\
            improbable|inadecuad(a|o)|(menos|poco) (probable|adecuada|adecuado)"),
        (IsWrong, "se (descarta|descartan|excluye|elimina|puede descartar)|\
            (queda|está) descartad(a|o)|(puede|debe) descartarse|está mal"),
        (Best, "mejor"),
        (MostLikely, "más (probable|adecuad(a|o)|apropiad(a|o)|indicad(a|o)|precis(a|o)|acertad(a|o)|segur(a|o)|recomendable)|\
            de (primera |)elección"),
        (Not, "no|nunca|ni|tampoco|sin|descart(o|amos|ar|ando)|excluir|eliminamos"),
        (Avoid, "evit(ar|a|arse|an)|contraindicad(a|o)(s|)|ningun(a|o)|ningún|insuficiente|\
            puede|pueden|podría|quizá(s|)|tal vez"),
        (Disbelieves, "no (creo|pienso|considero|es cierto|parece que)|dudo"),
        (InsteadOf, "en (lugar|vez) de|a diferencia de|frente a"),
        (SuchAs, "como|por ejemplo|incluye(n|ndo|)"),
        (Therefore, "por (lo tanto|tanto|ende|consiguiente|eso|ello|lo que)|\
            en (conclusión|resumen|consecuencia|definitiva)|así (que|pues)|entonces|de modo que"),
        (But, "pero|sino|sin embargo|no obstante"),
        (Because, "porque|(ya|dado|puesto) que|pues|debido a|por ser"),
        (If, "si|a (menos|no ser) que|en caso de|suponiendo"),
        (AtFirst, "inicialmente|al principio|a primera vista|\
            (podría|puede) (pensar|pensarse|parecer)|tentador(a|)"),
        (Wait, "espera|un momento|perdón|corrección|en realidad|corrijo"),
        (OnReflection, "pensándolo (bien|mejor)|me (equivoqué|he equivocado|corrijo)|\
            reconsiderando|rectifico|quise decir"),
        (And, "y|e|así como"),
        (Or, "o|u|o bien"),
        (Both, "tanto|amb(a|o)s"),
        (This, "est(a|e|o)|es(a|e)"),
        (Which, "que|(la|lo|el) cual"),
        (Probably, "probablemente|claramente|definitivamente|sin duda|también|efectivamente|\
            solo|sólo|únicamente"),
        (Preposition, "a|al|de|del|en|para|por|entre|según|aquí"),
        (Topic, "diagnóstico|tratamiento|causa|fármaco|medicamento|conducta|prueba|examen|\
            afirmación|paciente|caso|pregunta|manejo"),
        (Classifier, "tipo|grupo|grupo sanguíneo|clase|grado|estadio|vitamina|virus de la|\
            infección por"),
        (Article, "el|la|los|las|lo|un|una|mi"),
        (Other, "se|su|con|más|está|tiene|hay|cuál"),
    ],
    question_headings: "pregunta|problema",
    option_words: OptionWords {
        quantifiers: "todas todos todo ninguna ninguno ningún nada cualquiera",
        pair_quantifiers: "ambas ambos",
        back_references: "anteriores anterior arriba previas previos mencionadas mencionados \
            precedentes",
        option_nouns: "opción opciones respuesta respuestas alternativa alternativas inciso \
            incisos",
        conjunctions: "y e o ni solo solamente tanto como pero no",
        filler: "de la las los lo el estas estos ellas ellos otras demás es son correcta \
            correctas correcto correctos cierta ciertas ciertos verdadera verdaderas falsa \
            falsas incorrecta incorrectas válidas afirmaciones",
    },
};
