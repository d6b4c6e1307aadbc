//! The header of a bank's names, compiled and run.

use std::process::Command;

use dalsegno_format::bank::{Contents, Register, Sound};
use dalsegno_format::name::NameId;

use super::*;

#[test]
fn any_name_gives_valid_c_with_its_text_and_its_id() {
    let Some(compiler) = program("cc") else { return };
    let long = "long".repeat(20);
    let names = [
        "a_b",
        "a b",
        "a-b",
        "a b id",
        "7",
        "",
        "é",
        "日本",
        "*/ \"x\\",
        "??/",
        "a\nb",
        "\u{1}1",
        &long,
        &(long.clone() + "er"),
    ];
    let mut bank = Contents::default();
    bank.about.name = "9 */ lives".into();
    bank.sounds = names.iter().map(|&name| Sound { name: name.into(), ..Sound::default() }).collect();
    let values = vec![("id".into(), 3), ("on/off".into(), 4)];
    bank.registers =
        vec![Register { name: "int".into(), doc: "*/ #error /* ???/\n\\".into(), values, ..Register::default() }];
    let header = dalsegno_author::header::generate(&bank);
    assert!(header.is_ascii() && header.contains("#define BANK_9_LIVES_SOUND_A_B \"a_b\"\n"), "{header}");

    let constants = header.lines().filter(|line| line.contains("_SOUND_") && line.ends_with('"'));
    let print = |line: &str| {
        let constant = line.split(' ').nth(1).unwrap();
        format!("printf(\"%llx %s|\", (unsigned long long){constant}_ID, {constant});\n")
    };
    let body: String = constants.map(print).collect();
    let source = format!(
        "#include <stdio.h>\n#include \"bank.h\"\n#include \"bank.h\"\nint main(void) {{ {body} return 0; }}\n"
    );
    let folder = Project::empty().file("bank.h", &header).file("main.c", source);
    let flags = "-std=c99 -pedantic -Wall -Wextra -Werror main.c -o main".split(' ');
    let compiled = Command::new(compiler).args(flags).current_dir(folder.folder()).output().unwrap();
    assert!(compiled.status.success(), "{header}\n{}", String::from_utf8_lossy(&compiled.stderr));
    let printed = String::from_utf8(Command::new(folder.path("main")).output().unwrap().stdout).unwrap();
    let mut printed: Vec<_> = printed.split_terminator('|').collect();
    let mut expected = names.map(|name| format!("{:x} {name}", NameId::of(name).0));
    printed.sort_unstable();
    expected.sort_unstable();
    assert_eq!(printed, expected);
}
