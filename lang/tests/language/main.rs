//! The compiler's tests. What compiled scripts do is tested end to end, in the workspace's `tests/language`.

mod bank;
mod damage;
mod layout;
mod limits;
mod manual;
mod scripts;
mod spelling;
