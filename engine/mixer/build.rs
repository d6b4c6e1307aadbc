//! A build for size keeps only the plain kernels and those for AVX2. All give the same samples.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(every_x86_unit)");
    let setting = |name| std::env::var(name).unwrap_or_default();
    if setting("CARGO_CFG_TARGET_ARCH").starts_with("x86") && !["s", "z"].contains(&setting("OPT_LEVEL").as_str()) {
        println!("cargo::rustc-cfg=every_x86_unit");
    }
}
