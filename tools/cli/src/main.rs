//! The `dalsegno` command.

fn main() {}
