#![no_main]
dalsegno_fuzz::target!("attach");
