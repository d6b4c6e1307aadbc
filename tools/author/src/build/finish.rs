//! Makes a bank of its tables and its audio.

use std::sync::Arc;

use dalsegno_format::bank::{Bank, Contents};

use super::budget;
use super::layout::Layout;
use super::messages::Messages;
use crate::Message;
use crate::project::value::At;

pub(super) fn into_bank(
    messages: &mut Messages,
    contents: &Contents,
    audio: Layout,
    budget: Option<&At<u64>>,
) -> Result<Bank, Vec<Message>> {
    budget::check_decoded(messages, contents);
    messages.stop_on_errors()?;
    let bank = Bank::from_bytes(Arc::new(contents.to_file(&audio.resident, &audio.streamed)))
        .map_err(|error| vec![Message::error(&messages.document.name, format!("this makes no valid bank: {error}"))])?;
    budget.inspect(|budget| budget::check(messages, &bank, budget));
    messages.stop_on_errors()?;
    Ok(bank)
}
