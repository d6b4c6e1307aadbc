//! What every benchmark shares: the clock, the way that contenders take turns, and the tables.

pub mod head;

use std::hint::black_box;

/// Seconds of CPU that this thread has used. Unlike the wall clock, it stands still while other programs run.
pub fn thread_time() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// The CPU seconds that `work` takes.
pub fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = thread_time();
    black_box(work());
    thread_time() - start
}

/// Each contender's best time. They take turns, so that a busy spell on the machine falls on all of them alike.
///
/// A contender returns its own time, usually from [`timed`], so that it can leave its set-up out.
pub fn race(rounds: usize, contenders: &mut [impl FnMut() -> f64]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; contenders.len()];
    for _ in 0..rounds {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            *best = best.min(contender());
        }
    }
    best
}

/// Prints a Markdown table under a heading.
pub fn print_table(title: &str, header: &[&str], rows: &[Vec<String>]) {
    println!("\n### {title}\n\n| {} |\n|{}", header.join(" | "), "---|".repeat(header.len()));
    for row in rows {
        println!("| {} |", row.join(" | "));
    }
}
