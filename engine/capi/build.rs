//! Names the shared library, so that programs find it by name and not by the path at which they were linked.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(no_backtrace)");
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("VENDOR") == "apple" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libdalsegno.dylib");
    } else if target("FAMILY") == "unix" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libdalsegno.so");
        if target("OS") == "android" {
            // Newer phones have pages of 16 KB, and will not load a library that is aligned to less.
            println!("cargo::rustc-cdylib-link-arg=-Wl,-z,max-page-size=16384");
        }
        // Nothing unwinds in the `small` profile, so the tables for it can go. Only the path names a custom profile.
        let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
        if target("OS") == "linux" && out.ancestors().nth(3).is_some_and(|profile| profile.ends_with("small")) {
            let script = concat!(env!("CARGO_MANIFEST_DIR"), "/package/no-unwind-tables.ld");
            println!("cargo::rustc-cdylib-link-arg=-T{script}");
            println!("cargo::rustc-cdylib-link-arg=-Wl,--no-eh-frame-hdr");
            // Rust links this target with its own LLD, which can keep one copy of functions and texts that are alike.
            if target("ARCH") == "x86_64" && target("ENV") == "gnu" {
                println!("cargo::rustc-cdylib-link-arg=-Wl,--icf=all,-O2");
            }
        }
    }
}
