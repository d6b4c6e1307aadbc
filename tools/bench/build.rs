//! Links the C++ library of Signalsmith Stretch statically, so that OpenAL Soft can load the newer one that it needs.

fn main() {
    println!("cargo::rustc-link-arg-bins=-l:libstdc++.a");
}
