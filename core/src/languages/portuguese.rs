use super::Meaning::*;
use super::{Language, OptionWords};

#[rustfmt::skip]
pub const PORTUGUESE: Language = Language {
    phrases: &[
        (Answer, "resposta"),
        (CorrectAnswer, "(resposta|opção|alternativa|letra|assertiva) (correta|correcta|certa|mais correta)|\
            item correto|melhor resposta|gabarito|(resposta|alternativa) mais próxima|\
            resposta mais (provável|adequada|apropriada)"),
        (FinalAnswer, "resposta (final|definitiva)"),
        (WrongAnswer, "(resposta|opção|opções|alternativa)(s|) (incorreta|errada|falsa)(s|)"),
        (AnswerIs, "(correta|certa) é|está correta a (alternativa|opção|letra)"),
        (IChoose, "escolho|escolheria|seleciono|marcaria|assinalo|fico com|opto pel(a|o)"),
        (OptionNoun, "opção|opções|alternativa(s|)|letra|item|assertiva|respostas"),
        (OtherOptions, "(outras|demais) (opções|alternativas|respostas)|\
            (outra|segunda melhor) (opção|resposta|alternativa)"),
        (NoOption, "(nenhuma das|todas as) (opções|anteriores|alternativas|respostas)|\
            nenhuma (opção|alternativa)"),
        (CannotAnswer, "não (posso|consigo|é possível|se pode) (determinar|responder|escolher|saber)|\
            não tenho certeza|informações insuficientes"),
        (Explanation, "explicação|justificativa|justificação|raciocínio|análise|comentário"),
        (Conclusion, "conclusão"),
        (Is, "é|está|será|seja|deve ser|parece ser|corresponde (à|ao)|resta"),
        (Are, "são|estão"),
        (IsNot, "não (é|são|está|estão|seria|será|seja|parece|parece ser|pode ser|deve ser)"),
        (WouldBe, "seria|estaria|teria sido"),
        (MayBe, "(pode|poderia) ser"),
        (Correct, "corret(a|o)(s|)|correct(a|o)|verdadeir(a|o)|cert(a|o)"),
        (Wrong, "incorret(a|o)(s|)|fals(a|o)(s|)|errad(a|o)(s|)|descartad(a|o)(s|)|excluíd(a|o)|\
            improvável|inadequad(a|o)|(menos|pouco) (provável|adequada|adequado)"),
        (IsWrong, "(pode|deve) ser (descartad|excluíd|eliminad)(a|o)"),
        (Best, "melhor"),
        (MostLikely, "mais (provável|adequad(a|o)|apropriad(a|o)|indicad(a|o)|segur(a|o))|\
            de (primeira |)escolha|de eleição"),
        (Not, "não|não se|nunca|nem|sem|descart(o|amos|ar|a se|ando)|exclui se|excluir|\
            eliminamos"),
        (Avoid, "evit(ar|a|ada|ado)|contra( |)indicad(a|o)(s|)|nenhum(a|)|insuficiente|pode|\
            podem|poderia|talvez"),
        (Disbelieves, "não (acho|creio|acredito|é verdade)|duvido"),
        (InsteadOf, "em vez d(e|a|o)|ao (invés|contrário) d(e|a|o)"),
        (SuchAs, "como|por exemplo|inclu(i|em|indo)"),
        (Therefore, "portanto|logo|assim|por (isso|conseguinte)|em (conclusão|resumo|suma)|\
            (dessa|desta) forma|então|diante disso"),
        (But, "mas|porém|mas sim|no entanto|contudo|entretanto"),
        (Because, "porque|pois|(já|visto|dado|uma vez) que|devido|por ser"),
        (If, "se|caso fosse|supondo|a (menos|não ser) que"),
        (AtFirst, "inicialmente|à primeira vista|a princípio|(poderia|pode) (pensar|parecer)|\
            tentador(a|)"),
        (Wait, "espere|espera|desculpe|correção|na verdade|corrigindo"),
        (OnReflection, "pensando (bem|melhor)|me enganei|reconsiderando|quis dizer"),
        (And, "e|bem como|quanto"),
        (Or, "ou"),
        (Both, "tanto|amb(a|o)s"),
        (This, "est(a|e)|ess(a|e)|isso|isto"),
        (Which, "que"),
        (Probably, "provavelmente|claramente|certamente|sem dúvida|também|apenas|somente|só"),
        (Preposition, "à|ao|de|d(a|o)(s|)|em|n(a|o)(s|)|para|por|entre|ness(e|a)|nest(e|a)|aqui"),
        (Topic, "diagnóstico|tratamento|causa|fármaco|medicamento|conduta|exame|afirmação|\
            afirmativa|paciente|caso|questão|pergunta"),
        (Classifier, "tipo|grupo|(grupo|tipo) sanguíneo|classe|grau|estágio|vitamina|vírus da|\
            infecção por"),
        (Article, "o|a|os|as|um|uma|minha"),
        (Other, "que se|com|mais|tem|há|qual|seu|sua|pel(a|o)|ou seja"),
    ],
    question_headings: "pergunta|questão|problema",
    option_words: OptionWords {
        quantifiers: "todas todos tudo nenhuma nenhum qualquer",
        pair_quantifiers: "ambas ambos",
        back_references: "anteriores anterior acima citadas citados mencionadas mencionados",
        option_nouns: "opção opções resposta respostas alternativa alternativas letra letras",
        conjunctions: "e ou nem apenas somente só tanto quanto mas não",
        filler: "de da das do dos a as o os estas essas destas dessas delas outras é são está \
            estão correta corretas correto corretos correctas certa certas verdadeiras falsas \
            erradas incorretas afirmativas afirmações",
    },
};
