//! The table of lines, as spreadsheets and people save it.

use dalsegno_tests::*;

use super::DIALOGUE;

const TABLE: &str = "key,speaker,en,fr\nhi,Zoé,\"Well, \"\"hi\"\";\nyou\",Ça va ?\nbye,,Bye,\n";

fn read(table: impl AsRef<[u8]>) -> Vec<String> {
    let bank = Project::new(DIALOGUE).file("lines.csv", table).build().bank;
    let lines = bank.dialogue.lines.iter();
    lines.map(|it| format!("{}|{}|{}", bank.sounds[it.sound as usize].name, it.speaker, it.texts.join("|"))).collect()
}

#[test]
fn every_usual_form_gives_the_same_lines() {
    let with = |delimiter: &str| TABLE.replace(", ", "\0").replace(',', delimiter).replace('\0', ", ");
    let utf16 = |text: String| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 11] = [
        TABLE.into(),
        format!("\u{feff}{}", TABLE.replace('\n', "\r\n")).into(),
        format!("sep=;\n{}", with(";")).into(),
        utf16(with("\t")),
        TABLE.chars().map(|letter| letter as u8).collect(),
        TABLE.trim_end().replace('\n', "\r").into(),
        format!("Lines; final, v2,,,\n\n,,,\n{TABLE},,,\n\n# Act 2,,,\nkey,speaker,en,fr\n").into(),
        TABLE.replace("key,speaker,en,fr", "\"Key\", Speaker ,EN,fr\u{a0},,").into(),
        TABLE.replace("?\n", "?,\n").replace("Bye,\n", "Bye\n").into(),
        "fr,notes,en,key,speaker\nÇa va ?,shout,\"Well, \"\"hi\"\";\nyou\", hi ,Zoé\n,,Bye,bye,".into(),
        "\"key\",\"speaker\",\"en\",\"fr\"\n\"hi\",\"Zoé\",\"Well, \"\"hi\"\";\nyou\",\"Ça va ?\"\n\"bye\",\"\",\"Bye\",\"\"".into(),
    ];
    for (number, form) in forms.iter().enumerate() {
        assert_eq!(read(form), ["hi|Zoé|Well, \"hi\";\nyou|Ça va ?", "bye||Bye|"], "form {number}");
    }
}

#[test]
fn what_would_be_misread_is_an_error_on_its_line() {
    for (row, fault) in [
        ("b,Ann,Well, hello,Salut", "5 cells for 4 columns"),
        ("b,Ann,Well, hello,", "5 cells for 4 columns"),
        ("b,Ann,\"Hello,Salut\nc,Ann,Bye,Adieu", "does not close"),
        ("b,Ann,\"Go\" he said,Va", "does not close"),
        ("b,Ann, \"Well, hello\"", "space before this quote"),
        (",Ann,Hello,Salut", "no key"),
        ("A,Ann,Hello,Salut", "already on line 2"),
    ] {
        let messages =
            Project::new(DIALOGUE).file("lines.csv", format!("key,speaker,en,fr\na,,,\n\n{row}\n")).messages();
        assert!(messages.contains(fault) && messages.contains("lines.csv:4:"), "{messages}");
    }
    for (table, fault) in [
        ("id,speaker,English\na,b,c", "no row is a header"),
        ("", "no row is a header"),
        ("key,en,EN,fr", "several columns"),
        ("key,speaker,en,French", "no column `fr`"),
    ] {
        let messages = Project::new(DIALOGUE).file("lines.csv", table).messages();
        assert!(messages.contains(fault), "{messages}");
    }
}
