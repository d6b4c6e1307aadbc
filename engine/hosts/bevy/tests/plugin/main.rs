//! Runs the plug-in with no window or device, and listens to it. `DALSEGNO` names the command.
#![cfg(test)]

mod banks;
mod game;
mod messages;
mod space;
