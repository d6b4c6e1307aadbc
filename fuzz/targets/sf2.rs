#![no_main]
dalsegno_fuzz::target!("sf2");
