//! Model-written replies in each language: choices, rejections, conditions and one-letter words.

use crate::check;

#[test]
fn spanish_replies_are_read() {
    let options = &[
        "Warfarina",
        "Heparina",
        "Aspirina",
        "Alteplasa",
        "Ninguna de las anteriores",
    ];
    check(
        options,
        'B',
        &[
            "La respuesta correcta es **b) Heparina**.",
            "**Respuesta final:** B",
            "**La respuesta correcta es:**\n\n**B) Heparina**\n\nNo atraviesa la placenta.",
            "A) Warfarina se descarta. La respuesta correcta es la B",
            "A) Warfarina: teratógena. La respuesta correcta es la B.",
            "*   **A) Warfarina:** Incorrecta. Es teratógena.\n*   **B) Heparina:** Correcta. Es segura.\n*   **C) Aspirina:** Incorrecta.",
            "La opción A es incorrecta. La opción B es la correcta.",
            "La respuesta no es la A, sino la B.",
            "Por lo tanto, el tratamiento más adecuado es la heparina.",
            "La opcion correcta para esta paciente es la B porque no cruza la placenta.",
            "La respuesta es A. Espera, está embarazada. La respuesta es B.",
            "Respuesta: B\n\nSi no estuviera embarazada, la respuesta sería la A.",
            "Respuesta: B\n\nPregunta: ¿Cuál es un antiagregante?\nRespuesta: C",
            "Veamos.\n\n**Pregunta:** ¿qué fármaco es seguro?\n\nLa warfarina es teratógena.\n\n**Respuesta:** B",
            "Respuesta: B. The other drugs are not safe in this patient.",
            "A la paciente se le debe dar un fármaco seguro. Elijo la B.",
            "La opción correcta es la 2.",
            "Es la B.",
            "Conclusión: B",
            "{\"respuesta_correcta\": \"B\"}",
        ],
    );
    check(
        options,
        'A',
        &["La respuesta correcta es la A.", "Respuesta final: a"],
    );
    check(options, 'E', &["Respuesta: ninguna de las anteriores."]);
    check(
        options,
        None,
        &[
            "La respuesta correcta no es la A.",
            "No creo que la respuesta sea A.",
            "La respuesta A es incorrecta.",
            "A) Warfarina se descarta.",
            "A pesar de todo, necesita reposo.",
            "Respuesta: A veces basta con observar.",
            "La respuesta es A o B.",
            "Tanto la A como la B son correctas.",
            "¿La respuesta es la A?",
            "Si fuera un varón, la respuesta sería la A.",
            "La respuesta correcta es la vitamina D.",
            "No puedo determinar la respuesta sin la imagen.",
            "La opción A atraviesa la placenta.",
            "A) Warfarina es teratógena, así que no se usa como la heparina.",
            "Las opciones son:\nA) Warfarina: oral.\nB) Heparina: inyectable.",
            "Veamos cada respuesta:\nA) Warfarina: oral.\nB) Heparina: inyectable.",
            "Respuesta: A) Heparina",
            "1. Reposo\n2. Medias\n\nLa opción correcta es la 2.",
        ],
    );
}

#[test]
fn portuguese_replies_are_read() {
    let options = &[
        "Varfarina",
        "Heparina",
        "Aspirina",
        "Alteplase",
        "Apixabana",
    ];
    check(
        options,
        'B',
        &[
            "A alternativa correta é a **B) Heparina**.",
            "Gabarito: letra B",
            "A resposta é a heparina.",
            "Resposta: A heparina.",
            "A letra A está errada, pois é teratogênica. A letra B está correta.",
            "A B é a correta.",
            "Portanto, a melhor opção no caso é a B.",
        ],
    );
    check(options, 'A', &["A resposta correta é a A."]);
    check(options, 'E', &["A resposta correta é a letra E."]);
    check(
        options,
        None,
        &[
            "A paciente precisa de repouso.",
            "E a paciente precisa de repouso.",
            "A que atravessa a placenta deve ser suspensa.",
            "A resposta não é a letra A.",
            "As alternativas A e B estão corretas.",
            "Se não estivesse grávida, a resposta seria a A.",
        ],
    );
}

#[test]
fn french_replies_are_read() {
    let options = &["Warfarine", "Héparine", "Aspirine", "Altéplase"];
    check(
        options,
        'B',
        &[
            "Réponse : B",
            "La réponse correcte est donc **B. Héparine**.",
            "La bonne réponse est l'héparine.",
            "C'est la réponse B.",
            "La réponse A est fausse. La réponse B est correcte.",
            "L'option B est la bonne réponse.",
            "La réponse n'est pas A, mais B.",
        ],
    );
    check(options, 'C', &["C est la bonne réponse."]);
    check(
        options,
        None,
        &[
            "C'est une question difficile.",
            "La bonne réponse n'est pas la A.",
            "Réponse A : fausse.",
            "Elle a de la fièvre. A priori, il faut attendre.",
            "Les réponses A et B sont exactes.",
            "Si elle n'était pas enceinte, la réponse serait A.",
        ],
    );
}

#[test]
fn german_replies_are_read() {
    let options = &["Warfarin", "Heparin", "Aspirin", "Alteplase"];
    check(
        options,
        'B',
        &[
            "Die richtige Antwort lautet: **B) Heparin**",
            "Richtig ist Antwort B.",
            "Somit ist Option B die beste Wahl.",
            "Nur B ist richtig.",
            "Antwort A ist falsch. Antwort B ist richtig.",
            "In der Schwangerschaft ist A kontraindiziert. Daher ist B die richtige Antwort.",
            "Daher ist die richtige Antwort B.",
            "Ich wähle B, weil es sicher ist.",
            "Die Antwort ist nicht A, sondern B.",
            "Lösung: B\nOhne Schwangerschaft wäre die richtige Antwort A.",
        ],
    );
    check(
        options,
        None,
        &[
            "Daher ist A kontraindiziert.",
            "Antwort A scheidet aus.",
            "Ich glaube nicht, dass die Antwort A ist.",
            "Die richtige Antwort ist A nicht.",
            "Sie braucht ein Medikament, z. B. Enoxaparin.",
            "Wenn sie nicht schwanger wäre, wäre die richtige Antwort A.",
            "Die Antworten A und B sind richtig.",
        ],
    );
}

#[test]
fn italian_replies_are_read() {
    let options = &["Warfarin", "Eparina", "Aspirina", "Alteplase", "Apixaban"];
    check(
        options,
        'B',
        &[
            "La risposta corretta è la **B**.",
            "Risposta esatta: b) eparina",
            "Risposta: E' la B.",
            "L'opzione A è errata. Quindi la risposta giusta e' la B.",
            "A causa della gravidanza, il farmaco di scelta è l'eparina.",
        ],
    );
    check(
        options,
        'E',
        &["La risposta è E perché si prende per bocca."],
    );
    check(
        options,
        None,
        &[
            "La risposta corretta non è la A.",
            "A causa della gravidanza serve prudenza.",
            "Le risposte corrette sono A e B.",
            "Se non fosse incinta, la risposta sarebbe la A.",
        ],
    );
}

#[test]
fn polish_replies_are_read() {
    let options = &["Warfaryna", "Heparyna", "Aspiryna", "Alteplaza"];
    check(
        options,
        'B',
        &[
            "Prawidłowa odpowiedź to **B**.",
            "Poprawną odpowiedzią jest B. Heparyna.",
            "Odpowiedź A jest błędna, a odpowiedź B jest poprawna.",
            "A więc wybieram B.",
            "Odpowiedź: B, a nie A.",
        ],
    );
    check(
        options,
        None,
        &[
            "A to oznacza, że trzeba czekać.",
            "Odpowiedź A nie jest poprawna.",
            "Prawidłowa odpowiedź to nie A.",
            "Odpowiedź: A lub B",
            "Gdyby nie była w ciąży, poprawną odpowiedzią byłaby A.",
        ],
    );
}

#[test]
fn russian_replies_are_read() {
    let options = &["Варфарин", "Гепарин", "Аспирин", "Альтеплаза"];
    check(
        options,
        'B',
        &[
            "Правильный ответ: **B**",
            "Правильный ответ — гепарин.",
            "Ответ: В",
            "Ответ: Б",
            "В данном случае вариант A не подходит. Вариант B является правильным.",
            "Таким образом, правильным ответом является B) Гепарин.",
            "Ответ не A, а B.",
        ],
    );
    check(
        options,
        'C',
        &[
            "Ответ: С",
            "А) Варфарин: опасен.\nБ) Гепарин: инъекции.\nВ) Аспирин: подходит.\n\nОтвет: В",
        ],
    );
    check(
        options,
        None,
        &[
            "В этом случае нужен покой.",
            "С учётом беременности нужен покой.",
            "Ответ: В первую очередь нужен покой.",
            "Ответ A неверен.",
            "Правильный ответ: витамин С.",
            "Ответ: A и B",
            "Если бы не беременность, ответом был бы A.",
        ],
    );
}

#[test]
fn chinese_replies_are_read() {
    let options = &["华法林", "肝素", "阿司匹林", "阿替普酶"];
    check(
        options,
        'B',
        &[
            "正确答案是：**B. 肝素**",
            "【解析】华法林可致畸。\n【答案】B",
            "答案为（Ｂ）。",
            "A项错误，B项正确，C项错误。",
            "答案是B，A错误。",
            "综上所述，本题应选择B选项。",
            "答案不是A，而是B。",
            "答：B",
            "孕妇首选的药物是肝素。因此答案是肝素。",
            "B是正确答案，因为它不通过胎盘。",
            "答案是A。等等，患者是孕妇。答案是B。",
            "答案：B\n\n问题：哪个是抗血小板药？\n答案：C",
        ],
    );
    check(
        options,
        None,
        &[
            "答案是B超。",
            "答案是维生素C。",
            "C反应蛋白升高。",
            "不应选A。",
            "我不认为答案是A。",
            "选A是错误的。",
            "答案是A和B。",
            "答案：A、C",
            "答案是A吗？",
            "所以选项A是正确的。所以选项B也是正确的。所以选项C是错误的。",
            "答案是A肝素。",
            "答案是低分子肝素。",
            "如果没有怀孕，则选A。",
        ],
    );
}

#[test]
fn japanese_replies_are_read() {
    let options = &["ワルファリン", "ヘパリン", "アスピリン", "アルテプラーゼ"];
    check(
        options,
        'B',
        &[
            "答え: **b: ヘパリン**",
            "正解は「Ｂ」です。",
            "Aは誤りです。Bが正解です。",
            "正解はAではなく、Bです。",
            "最も適切なのはBと考えられます。",
            "正解はヘパリンです。",
            "したがって、選択肢Bを選びます。",
            "正解は②です。",
        ],
    );
    check(
        options,
        None,
        &[
            "正解はAではありません。",
            "Aを選ぶべきではありません。",
            "Aが正解とは言えません。",
            "正解はAだと思いません。",
            "Aは正解ではありません。",
            "正解はAとBです。",
            "正解はAでしょうか。",
            "正解はB細胞です。",
            "C型肝炎の検査が必要です。",
        ],
    );
}

#[test]
fn korean_replies_are_read() {
    let options = &["와파린", "헤파린", "아스피린", "알테플라제"];
    check(
        options,
        'B',
        &[
            "정답은 **B. 헤파린**입니다.",
            "따라서 정답은 (B)입니다.",
            "A는 오답입니다. B가 정답입니다.",
            "정답은 A가 아니라 B입니다.",
            "가장 적절한 것은 B입니다.",
            "정답은 헤파린입니다.",
            "정답은 'B'입니다.",
            "정답은 2번입니다.",
        ],
    );
    check(
        options,
        None,
        &[
            "정답은 A가 아닙니다.",
            "A가 정답이 될 수 없습니다.",
            "A는 정답이 아닙니다.",
            "정답은 A와 B입니다.",
            "정답은 B형 간염입니다.",
            "정답은 비타민 C입니다.",
        ],
    );
}
