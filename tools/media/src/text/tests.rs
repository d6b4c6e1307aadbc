use encoding_rs::{EUC_KR, Encoding, GBK, MACINTOSH, SHIFT_JIS, UTF_8, WINDOWS_1251, WINDOWS_1252};
use proptest::prelude::*;

use super::*;

fn encoded(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let (bytes, _, is_lossy) = encoding.encode(text);
    assert!(!is_lossy, "{text} in {}", encoding.name());
    bytes.into_owned()
}

#[test]
fn every_unicode_form_gives_the_same_text() {
    let text = "at 1:1\r\n\tgoto \"forêt 森\"\rend\n";
    let marked = format!("\u{feff}{text}");
    let mut forms = vec![text.as_bytes().to_vec(), marked.as_bytes().to_vec(), format!("{text}\u{1a}").into_bytes()];
    for text in [text, &marked] {
        forms.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        forms.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    for word in [u32::to_le_bytes, u32::to_be_bytes] {
        forms.push(marked.chars().flat_map(|letter| word(letter.into())).collect());
    }
    for form in forms {
        assert_eq!(decode(&form), "at 1:1\n\tgoto \"forêt 森\"\nend\n", "{form:?}");
    }
}

#[test]
fn legacy_encodings_are_told_apart_in_short_commands() {
    let western =
        ["#goto café", "forêt", "été", "Höhle", "größer", "niño à x", "#goto “big room”", "don’t", "a\u{a0}b"];
    let cases: [(_, &[&str]); 7] = [
        (WINDOWS_1252, &western),
        (UTF_8, &western),
        (MACINTOSH, &["#goto café", "forêt", "Grün", "#goto “big room”", "#set\u{a0}x –3"]),
        (SHIFT_JIS, &["label 表ソ", "#goto 戦闘", "森", "Aメロ", "サビ2", "＃ｇｏｔｏ　ａ"]),
        (WINDOWS_1251, &["#goto Главная тема"]),
        (GBK, &["#goto 战斗音乐开始"]),
        (EUC_KR, &["#goto 전투 음악 시작"]),
    ];
    for (encoding, texts) in cases {
        for text in texts {
            assert_eq!(decode(&encoded(text, encoding)), *text, "{}", encoding.name());
        }
    }
}

#[test]
fn a_field_obeys_its_tag_and_ends_at_its_nul() {
    assert_eq!(decode_field(b"{@JP}\xe9\x78"), SHIFT_JIS.decode(b"\xe9\x78").0);
    assert_eq!(decode_field(b"{@LATIN}\x90X\xe9"), "\u{90}Xé");
    assert_eq!(decode_field("{@UTF-8}#goto é\0".as_bytes()), "#goto é");
    assert_eq!(decode_field(b"\xff\xfe#\0e\0n\0d\0\0\0"), "#end");
    assert_eq!(decode_field(b" caf\xc3\xa9 \0\xff\x93junk"), "café");
    assert_eq!(decode_field(b"A\0"), "A");
    assert_eq!(decode_field(b"{@verse}one"), "{@verse}one");
    assert_eq!(decode_field(b"\0"), "");
}

#[test]
fn tidying_undoes_autocorrection() {
    assert_eq!(tidy("if\u{a0}x ≥ −3 then goto “fore\u{302}t”\u{200b}"), "if x >= -3 then goto \"forêt\"");
    assert_eq!(tidy("＃ｓｅｔ　ｘ　–１"), "#set x -1");
}

#[test]
fn paths_are_found_despite_backslashes_case_and_accents() {
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().join("Sons/Fore\u{302}t Noire.WAV");
    std::fs::create_dir(real.parent().unwrap()).unwrap();
    std::fs::write(&real, "found").unwrap();
    for written in ["sons\\forêt noire.wav", ".\\SONS\\..\\sons/FORÊT NOIRE.wav"] {
        assert_eq!(read(&find_path(folder.path(), written)).unwrap(), "found");
    }
    let missing = read(&find_path(folder.path(), "sons\\Fore\u{302}t Noir.wav")).unwrap_err();
    assert_eq!(missing.text, "there is no such file");
    assert!(missing.help.as_ref().unwrap().contains("Noire.WAV"));
}

#[test]
fn what_is_not_text_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.dsg");
    let cases: [(&[u8], _); 4] = [
        (b"{\\rtf1\\ansi goto a}", "rich text"),
        (b"PK\x03\x04....", "ZIP"),
        (b"MThd\0\0\0\x06 and so on and so on", "binary"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ];
    for (bytes, name) in cases {
        std::fs::write(&path, bytes).unwrap();
        assert!(read(&path).unwrap_err().text.contains(name), "{name}");
    }
    assert!(read(folder.path()).unwrap_err().text.contains("folder"));
}

#[test]
fn a_size_limit_holds_on_both_sides() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 20).unwrap();
    assert_eq!(read_bytes(file.path(), 1 << 20).unwrap().len(), 1 << 20);
    assert!(read_bytes(file.path(), (1 << 20) - 1).is_err());
    file.as_file().set_len(MAX_TEXT_BYTES + 1).unwrap();
    assert!(read(file.path()).unwrap_err().text.contains("limit of 64 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_bytes_decode_to_a_tidy_field(bytes: Vec<u8>) {
        prop_assert!(!decode(&bytes).contains('\r'));
        let field = decode_field(&bytes);
        prop_assert!(!field.contains(['\0', '\r', '\u{a0}']) && field.trim() == field, "{field:?}");
    }
}
