//! The grammar of timelines. Each form is printed and parsed in one file, and every line that is printed reads back as
//! exactly the call that it came from. A game links only the printing.

mod calls;
mod commands;
mod imports;
mod line;
mod music;
mod settings;
mod sounds;
#[cfg(test)]
mod tests;

pub use self::calls::Call;
pub use self::commands::{Names, is_grid, register_value, show_grid};
pub use self::imports::{ImportKind, ImportLine, Supply};
pub use self::line::{Help, Line, Problem, Word, quoted};
pub use self::music::Question;
pub use self::settings::Setting;
