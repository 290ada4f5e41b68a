"""The nouns, names and other content words in stopwordsiso's lists, which are no stop words here.

Some of those lists were cut from frequency counts, so the Russian one has "war" and "Moscow", and a
query for either would match nothing. The choice is model-made, from reading the lists of these
languages. Stored models depend on it, as they do on the lists.
"""

CONTENT_WORDS = {
    "ar": """
        أب أخ اطار اعادة الوقت ايار ايام برس زيارة سنة سنوات شخصا صباح عام عاما عامة عدد عين قوة
        لقاء للامم لوكالة مايو مساء مليار مليون نهاية يوم
    """,
    "da": "far mand",
    "de": """
        ag beispiel dasein ei ende ernst gott jahr jahre jahren mann mensch menschen mittel ordnung
        recht rechte rechten sache schluss startseite suche tag tage tagen tat teil uhr wissen zeit
    """,
    "es": """
        0 1 2 3 4 5 6 7 8 9 acuerdo cosas cuenta dia dias día días ejemplo empleo estado estados
        final general horas lugar medio momento pais parte pasado poder sal tiempo total trabaja
        trabajan trabajar trabajo uso valor verdad
    """,
    "fi": "aika aikaa ajan apu asia asiaa asian asiat avun jää kukka olli vuoden vuosi vuotta",
    "fr": """
        bas dos droite début effet essai force gens mine mot naturel naturelle naturelles parole
        passé personnes pièce retour sein sujet valeur voie état
    """,
    "hu": "cikk cikkek cikkeket búcsú lehetőség napot év évben évek",
    "it": """
        anni anno ansa attesa caso citta città comprare conclusione consiglio esempio favore fine
        forza futuro generale gente giorni giorno gruppo luogo mesi mezzo miliardi milioni momento
        mondo nome ore paese parte persone piedi posto registrazione scopo stati tempo titolo uomo
        vita
    """,
    "no": "arbeid folk makt navn part punkt start tid tilstand verdi",
    "pt": """
        ano anos apoio caminho coisa conselho corrente dia direita dúvida estado exemplo falta fim
        final forma grupo hora horas local lugar maioria meio meses momento mês noite nome nível
        número obra parte pessoas poder ponto pontos posição povo questão relação sistema tempo tipo
        trabalhar trabalho valor verdade viagem área
    """,
    "ro": "acord capat halbă nevoie noroc spate timp vreme zi",
    "ru": """
        белый вечер взгляд вид вода война вопрос времени время глаз год года году голова голос город
        дверь дел дело день деньги дом дорога душа жена женщина жизнь жить земля имя книга комната
        конец лет лицо любить люди мать машина место миллионов минута мир мира мор москва народ нога
        ночь окно отец писать плечо пол правда процентов путь работа работать ребенок россия рука
        русский ряд свет сила слово случай советский стол сторона страна суть товарищ улица утро час
        часть человек
    """,
    "sv": "beslut dag dagar dagarna del delen höger nummer sex vänster",
    "vi": """
        bài bác cha chuyện chính cây cơ ngày người nhà nóc năm nền quyết quả răng số thanh tháng toà
        việc điều
    """,
}
