use super::place::keys;
use super::splice::{Step, get, push, set};

fn path(text: &str) -> Vec<Step> {
    let step = |step: &str| step.strip_prefix('@').map_or(keys(&[step]), |name| vec![Step::Effect(name.to_owned())]);
    text.split('/').flat_map(step).collect()
}

#[test]
fn a_value_is_written_in_the_manner_of_what_is_there() {
    for (before, at, after) in [
        (
            "[buses.Music] # loud\r\ngain  =  2 # dB\r\n",
            "buses/music/gain",
            "[buses.Music] # loud\r\ngain  =  X # dB\r\n",
        ),
        (
            "[buses.a]\r\n  b = 1 # b\r\n\r\n# c\r\n[c]",
            "buses/a/gain",
            "[buses.a]\r\n  b = 1 # b\r\n  gain = X\r\n\r\n# c\r\n[c]",
        ),
        ("[buses.a] # none\n[c]\n", "buses/a/sends/far off", "[buses.a] # none\nsends = { \"far off\" = X }\n[c]\n"),
        ("[buses.a]\nb = 1\n\n# c\n[c]\n", "buses/z/gain", "[buses.a]\nb = 1\n\n[buses.z]\ngain = X\n\n# c\n[c]\n"),
        ("[c]\nd = 1\n# end\n", "buses/z/gain", "[c]\nd = 1\n# end\n\n[buses.z]\ngain = X\n"),
        ("[buses]\na = {}\n", "buses/a/gain", "[buses]\na = { gain = X }\n"),
        ("[buses]\na = {}\n", "buses/b/gain", "[buses]\na = {}\nb = { gain = X }\n"),
        ("buses = { a.b = 1, c = {} }", "buses/a/gain", "buses = { a.b = 1, a.gain = X, c = {} }"),
        (
            "buses.a.b = 1\nc = 2\nbuses.d.b = 1\n",
            "buses/a/gain",
            "buses.a.b = 1\nbuses.a.gain = X\nc = 2\nbuses.d.b = 1\n",
        ),
        ("[buses.a.sends]\nb = 1\n", "buses/a/gain", "[buses.a.sends]\nb = 1\n\n[buses.a]\ngain = X\n"),
        (
            "[[e]]\ntype = 'bell'\n[[e]]\ntype = 'delay'\n",
            "e/@bell/q",
            "[[e]]\ntype = 'bell'\nq = X\n[[e]]\ntype = 'delay'\n",
        ),
        (
            "e = [{ type = 'bell', name = 'a' }, { type = 'bell' }]",
            "e/@bell/q",
            "e = [{ type = 'bell', name = 'a' }, { type = 'bell', q = X }]",
        ),
        ("e = { type = 'bell' }", "e/@bell/q", "e = { type = 'bell', q = X }"),
        ("[sounds.a]\nsamples = \"sfx\\a.wav\"\n", "sounds/a/gain", "[sounds.a]\nsamples = \"sfx\\a.wav\"\ngain = X\n"),
    ] {
        assert_eq!(set(before, &path(at), Some("-1.5")), Ok(after.replace('X', "-1.5")), "{before}");
    }
}

#[test]
fn a_value_is_taken_out_and_its_comment_stays() {
    for (before, at, after) in [
        ("[a]\r\nb = 1\r\nc = 2\r\n", "a/b", "[a]\r\nc = 2\r\n"),
        ("[a]\nb.c = 1 # why\n", "a/b/c", "[a]\n# why\n"),
        ("a = { b = 1, c = 2 }", "a/b", "a = { c = 2 }"),
        ("a = { b = 1, c = 2 }", "a/c", "a = { b = 1 }"),
        ("a = { b = 1 }", "a/b", "a = { }"),
        ("e = [\n  { type = 'a' },\n  { type = 'b' },\n]", "e/@b", "e = [\n  { type = 'a' },\n]"),
    ] {
        assert_eq!(set(before, &path(at), None).as_deref(), Ok(after));
    }
}

#[test]
fn an_item_is_added_to_any_kind_of_list() {
    for (before, after) in [
        ("[a]\n", "[a]\ne = [X]\n"),
        ("a.e = []", "a.e = [X]"),
        ("a.e = { b = 1 }", "a.e = [{ b = 1 }, X]"),
        ("a.e = [{}]", "a.e = [{}, X]"),
        ("a.e = [\n  {}, # one\n]", "a.e = [\n  {}, # one\n  X,\n]"),
    ] {
        assert_eq!(push(before, &path("a/e"), "{ c = 2 }"), Ok(after.replace('X', "{ c = 2 }")));
    }
}

#[test]
fn what_cannot_be_edited_safely_is_refused() {
    assert!(set("a = { reverb = { mix = 1 } }", &path("a/reverb"), Some("0.5")).is_err());
    assert!(set("a = { reverb = 1 }", &path("a/reverb/mix"), Some("0.5")).is_err());
    assert!(set("e = []", &path("e/@gone/mix"), Some("0.5")).is_err());
    assert!(set("a = { b = ", &path("a/b"), Some("0.5")).is_err());
    assert_eq!(get("a.b = 1", &path("a")), None);
}
