#![no_main]
dalsegno_fuzz::target!("mp4");
