//! The C header only grows.

use std::collections::BTreeSet;

use dalsegno_tests::in_repository;

/// What a compiled program relies on: each constant, type and function, and each field with its place in its struct.
fn promises(header: &str) -> BTreeSet<String> {
    let code = header.split_once("*/").unwrap().1.lines().map(|line| line.split("//").next().unwrap().trim());
    let (mut promises, mut statement) = (BTreeSet::new(), String::new());
    let mut fields: Option<Vec<&str>> = None;
    for line in code.filter(|line| !line.is_empty()) {
        match &mut fields {
            None if line.starts_with("typedef struct") && line.ends_with('{') => fields = Some(Vec::new()),
            Some(open) if line.starts_with('}') => {
                let named = open.iter().enumerate().filter(|(_, field)| !field.ends_with(" reserved;"));
                promises.extend(named.map(|(place, field)| format!("{field} is field {place} of {line}")));
                // Only a struct that begins with its size can grow.
                promises.extend((open[0] != "uint32_t size;").then(|| format!("{} fields in {line}", open.len())));
                fields = None;
            }
            Some(open) => open.push(line),
            None if line.starts_with("#define") || line.starts_with("DSG_") => _ = promises.insert(line.to_owned()),
            None if statement.is_empty() && !line.contains('(') && !line.starts_with("typedef") => {}
            None if line.starts_with('#') => {}
            None if line.ends_with(';') => _ = promises.insert(std::mem::take(&mut statement) + line),
            None => statement += &format!("{line} "),
        }
    }
    promises
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

fn broken_by(header: &str) -> Vec<String> {
    promises(&read("tests/release-1/programs/dalsegno.h")).difference(&promises(header)).cloned().collect()
}

#[test]
fn the_header_keeps_all_that_it_had() {
    assert_eq!(broken_by(&read("engine/capi/include/dalsegno.h")), [""; 0]);
}

#[test]
fn a_change_to_the_header_is_noticed_and_an_addition_is_not() {
    let header = read("tests/release-1/programs/dalsegno.h");
    for (from, to, is_allowed) in [
        ("DSG_BARS 3", "DSG_BARS 4", false),
        ("DSG_EVENT_JUMP = 8", "DSG_EVENT_JUMP = 80", false),
        ("typedef uint64_t dsg_sound", "typedef uint32_t dsg_sound", false),
        ("float value,", "double value,", false),
        ("dsg_status dsg_unload(", "dsg_status dsg_drop(", false),
        ("float load;", "float first;\nfloat load;", false),
        ("} dsg_vector;", "float w;\n} dsg_vector;", false),
        ("} dsg_stats;", "uint64_t more;\n} dsg_stats;", true),
        ("uint32_t reserved;", "uint32_t taken;", true),
    ] {
        assert_eq!(broken_by(&header.replace(from, to)).is_empty(), is_allowed, "{to}");
    }
}
