//! What a project's paths and globs find, and what they say of the rest.

use dalsegno_tests::*;

fn with_files(samples: &str, names: &[&str]) -> Project {
    let project = Project::new(&format!("sounds.a.samples = {samples}"));
    names.iter().fold(project, |project, name| project.wav(name, &impulse()))
}

/// The names of the samples, and the warnings.
fn found(project: &Project) -> (Vec<String>, String) {
    let built = dalsegno_author::build::build(project.folder(), &Default::default()).unwrap();
    (built.bank.samples.iter().map(|sample| sample.name.clone()).collect(), project.messages())
}

#[test]
fn a_glob_matches_in_any_letter_case_and_either_unicode_form() {
    let names =
        ["E\u{301}te\u{301}/cafe\u{301}_1.WAV", "E\u{301}te\u{301}/café_2.wav", "SFX [v2]/deep/z.wav", "a [1].wav"];
    let cases: [(_, &[_]); 7] = [
        ("'été/CAFÉ*.wav'", &[0, 1]),
        ("'?t?/caf?_[12].wav'", &[0, 1]),
        ("'**/*e\u{301}_2*'", &[1]),
        ("'sfx [V2]/*/*.wav'", &[2]),
        ("'sfx [V2]/**'", &[2]),
        ("'A [1].WAV'", &[3]),
        ("'**/**/*.wav'", &[3, 2, 0, 1]),
    ];
    for (glob, expected) in cases {
        let expected = expected.iter().map(|&index| names[index].to_owned()).collect();
        assert_eq!(found(&with_files(glob, &names)), (expected, String::new()), "{glob}");
    }
}

#[test]
fn a_glob_says_what_it_leaves_out() {
    let cases = [
        (".b.wav", "hidden"),
        ("b.wma", "cannot be decoded"),
        ("b", "does not end as"),
        ("b.m4a", "other formats match too"),
    ];
    for (name, cause) in cases {
        let (names, warnings) = found(&with_files("'*'", &["a.wav", name]));
        assert!(names == ["a.wav"] && warnings.contains(cause) && warnings.contains(name), "{warnings}");
    }
    let unrelated = with_files("'*'", &["a.wav", "._a.wav"]).file("notes.txt", "a").file(".DS_Store", "a");
    assert_eq!(found(&unrelated), (vec!["a.wav".into()], String::new()));
    for (samples, names) in
        [("'*'", &["b.m4a"][..]), ("['*', '*.m4a']", &["a.wav", "b.m4a"]), ("'.*.wav'", &[".b.wav"])]
    {
        assert_eq!(
            found(&with_files(samples, names)),
            (names.iter().map(|name| name.to_string()).collect(), String::new())
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_in_a_code_page_is_found_and_a_link_that_is_not_followed_is_warned_of() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let project = with_files("'s/**/*.wav'", &["s/a.wav", "elsewhere/b.wav", "old"]);
    std::fs::rename(project.path("old"), project.path("s").join(std::ffi::OsStr::from_bytes(b"caf\xe9 noir.wav")))
        .unwrap();
    symlink(project.path("elsewhere"), project.path("s/linked")).unwrap();
    symlink(project.path("nowhere"), project.path("s/broken.wav")).unwrap();
    let (names, warnings) = found(&project);
    assert_eq!(names, ["s/a.wav", "s/café noir.wav"]);
    assert!(warnings.contains("linked folder") && warnings.contains("link to nothing"), "{warnings}");
    let project = project.file("dalsegno.toml", "[sequences.'s/caf*.wav']");
    assert_eq!(project.build().bank.sequences[0].name.text(), "café noir");
}
