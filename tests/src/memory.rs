//! The allocator of every test: it guards the render call, and counts what is in use.

use std::process::Command;

use assert_no_alloc::AllocDisabler;
use cap::Cap;

#[global_allocator]
pub(crate) static ALLOCATOR: Cap<AllocDisabler> = Cap::new(AllocDisabler, usize::MAX);

/// Bytes allocated by the whole process. See [`is_alone`].
pub fn memory_in_use() -> usize {
    ALLOCATOR.allocated()
}

/// For a test that needs the process to itself, and so begins `if !is_alone() { return; }`.
///
/// Among other tests it runs the calling one again in a new process, fails if that fails, and gives false.
pub fn is_alone() -> bool {
    const MARK: &str = "DALSEGNO_TEST_IS_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(MARK, "1").args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]);
    let output = command.stderr(std::process::Stdio::inherit()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    println!("{report}");
    assert!(output.status.success() && report.contains("1 passed"), "it failed in a process of its own");
    false
}
