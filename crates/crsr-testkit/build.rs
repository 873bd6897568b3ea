//! Sets `cfg(corpus)` when the corpus is at hand, so that its tests show as ignored when it is not.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(corpus)");
    println!("cargo::rerun-if-env-changed=CRSR_CORPUS");
    if std::env::var_os("CRSR_CORPUS").is_some() {
        println!("cargo::rustc-cfg=corpus");
    }
}
