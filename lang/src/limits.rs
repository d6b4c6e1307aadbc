//! What the compiler refuses, beside the limits of the bytecode itself.

/// Bytes in one `.dsg` file: a hundred thousand lines, and far more than anyone reads.
pub const MAX_FILE: usize = 4 << 20;
/// Bytes of commands on one line. Finding a statement's column reads its line from the start.
pub const MAX_LINE: usize = 16_384;
/// Blocks inside one another, and likewise brackets, which are parsed by recursion.
pub const MAX_NESTING: usize = 64;
/// Values in one expression: its tree is walked by recursion, and a chain of operators is as deep as it is long.
pub const MAX_TERMS: usize = 256;
/// The highest channel: sixteen on each of sixteen ports.
pub const MAX_CHANNEL: i64 = 256;
/// Errors, and likewise warnings, that one build reports. Each suggestion reads every name in the bank.
pub const MAX_MESSAGES: usize = 100;
/// Procedures that run one another, which are expanded by recursion.
pub const MAX_RUN_DEPTH: usize = 16;
/// Lines that all the `run`s of a bank stand for. Procedures that each run the next twice would otherwise fill memory.
pub const MAX_RUN_LINES: usize = 1 << 17;
/// Bytes in those lines.
pub const MAX_RUN_BYTES: usize = 16 << 20;
