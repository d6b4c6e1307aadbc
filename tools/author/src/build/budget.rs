//! Fails a build whose bank needs more memory than it may have.

use bytesize::ByteSize;
use dalsegno_format::bank::{Bank, Contents, MAX_DECODED_BYTES};

use super::messages::Messages;
use crate::Message;
use crate::project::value::{At, TextOr};
use crate::sizes::{Ranking, Sizes};

const ADVICE: &str =
    "shorten the largest, or give them `stream = true`, a lower `rate` or `mono = true` under [samples]";

/// The bytes that a budget allows.
pub(super) fn allowance(messages: &mut Messages, written: &At<TextOr<u64>>) -> Option<At<u64>> {
    let bytes = match &written.value {
        TextOr::Value(bytes) => Some(*bytes),
        TextOr::Text(text) => text.trim().parse::<ByteSize>().ok().map(|size| size.as_u64()),
    };
    if bytes.is_none() {
        messages.error(&written.span, "a budget is a number of bytes, or a size such as \"8 MiB\" or \"500 kB\"");
    }
    Some(At { value: bytes?, span: written.span.clone() })
}

pub(super) fn check(messages: &mut Messages, bank: &Bank, budget: &At<u64>) {
    let Ranking { total, parts } = Sizes::of(bank).in_memory;
    if total > budget.value {
        let [name, needs, has] = [bank.about.name.to_string(), shown(total), shown(budget.value)];
        let text =
            format!("`{name}` needs {needs} of memory, {} over its budget of {has}", shown(total - budget.value));
        let largest: String = parts.iter().take(10).map(|part| format!("\n{part}")).collect();
        messages.report(|document| document.error(&budget.span, text).with_help(format!("{ADVICE}:{largest}")));
    }
}

/// No engine would load more.
pub(super) fn check_decoded(messages: &mut Messages, contents: &Contents) {
    if contents.decoded_length() > MAX_DECODED_BYTES {
        let (needs, most) = (shown(contents.decoded_length()), shown(MAX_DECODED_BYTES));
        let text = format!("`{}` would decode {needs} of audio at load, and the limit is {most}", contents.about.name);
        messages.report(|document| Message::error(&document.name, text).with_help(ADVICE));
    }
}

fn shown(bytes: u64) -> String {
    ByteSize(bytes).to_string()
}
